# `nox -s generate` fetches protoc and runs this from the repository's root.
version: v2
clean: true
inputs:
  - directory: schema/proto
plugins:
  - protoc_builtin: java
    protoc_path: build/bindings/protoc.exe
    out: schema/java/src/main/java
