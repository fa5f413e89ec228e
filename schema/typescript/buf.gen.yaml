# `nox -s generate` installs the generator and runs this from the repository's root.
version: v2
clean: true
inputs:
  - directory: schema/proto
plugins:
  - local: [node, schema/typescript/node_modules/@bufbuild/protoc-gen-es/bin/protoc-gen-es]
    out: schema/typescript/src
    strategy: all
    opt:
      - target=ts
      - import_extension=js
