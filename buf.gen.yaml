version: v2
clean: true
inputs:
  - directory: schema/proto
plugins:
  - local: [python, schema/plugin/protoc_gen_builders.py]
    out: python/bfckit/_generated
    strategy: all
    opt:
      - public_module=bfckit
      - input_error=bfckit._core.errors.InputError
