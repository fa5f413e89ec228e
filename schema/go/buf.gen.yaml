# `nox -s generate` runs this from the repository's root. `clean` would delete go.mod, so it removes old output itself.
version: v2
inputs:
  - directory: schema/proto
plugins:
  # The generator is part of the runtime's module, so go.mod pins both.
  - local: [go, -C, schema/go, tool, protoc-gen-go]
    out: schema/go
    opt: module=bfckit
