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
hooks:
  - docs/hooks/samples.py
  - docs/hooks/options.py
exclude_docs: hooks/
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/hooks/compiled.py]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_if_no_docstring: true
            show_source: false
            show_bases: false
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
            inherited_members: true
            members_order: source
            filters: ["!^_"]
nav:
  - Start:
      - In five minutes: index.md
      - My TensorFlow job ran out of memory: tensorflow.md
      - My JAX job ran out of memory: jax.md
      - How BFC works: bfc.md
  - Commands:
      - explain: explain.md
      - explain, for profiles: profiles.md
      - run: run.md
      - replay: replay.md
      - fit: fit.md
      - diff: diff.md
      - convert: convert.md
      - The HTML report: html.md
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
      - Messages and Builders: builders.md
      - Java, Go and TypeScript: bindings.md
  - Reference:
      - Logs: logs.md
      - Files, heaps and traces: inputs.md
      - API reference: api.md
      - Schema reference: schema.md
      - Limits: limits.md
  - Project:
      - Benchmarks: benchmarks.md
      - Conformance: conformance.md
      - The allocator's oracle: oracle.md
      - Testing your own implementation: testees.md
      - Architecture: architecture.md
      - Contributing: contributing.md
