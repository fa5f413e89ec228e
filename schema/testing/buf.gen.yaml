# Run from the repository's root: buf generate --template schema/testing/buf.gen.yaml
version: v2
clean: true
inputs:
  - directory: schema/testing
plugins:
  - local: [python, schema/plugin/protoc_gen_builders.py]
    out: python/tests/messages/generated_kinds
    strategy: all
    opt:
      - runtime_from=bfckit._generated
