site_name: bfckit
site_description: TensorFlow's BFC allocator as a small, fast library that explains out-of-memory failures
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
markdown_extensions:
  - tables
  - toc:
      permalink: true
  - pymdownx.superfences
  - pymdownx.snippets:
      check_paths: true
validation:
  omitted_files: warn
  anchors: warn
nav:
  - Start: index.md
  - Commands:
      - explain: explain.md
      - explain, for profiles: profiles.md
      - run: run.md
      - replay: replay.md
      - fit: fit.md
      - diff: diff.md
      - Logs: logs.md
      - Files, heaps and traces: inputs.md
  - Causes:
      - The request exceeds the limit: causes/request-exceeds-limit.md
      - Growth refused: causes/growth-refused.md
      - Pool full: causes/pool-full.md
      - Padding: causes/padding.md
      - Fragmentation: causes/fragmentation.md
      - Unknown: causes/unknown.md
  - Library:
      - Allocators: allocators.md
      - NumPy on the pool: numpy.md
      - From Cython: cython.md
      - How BFC works: bfc.md
      - Messages and Builders: builders.md
      - Java, Go and TypeScript: bindings.md
      - Schema reference: schema.md
  - Project:
      - Conformance: conformance.md
      - Testing your own implementation: testees.md
      - The allocator's oracle: oracle.md
      - Benchmarks: benchmarks.md
      - Contributing: contributing.md
