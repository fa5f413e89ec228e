version: v2
modules:
  - path: schema/proto
  # Every kind of field, for the plugin's tests. It ships nowhere and promises no compatibility.
  - path: schema/testing
    breaking:
      ignore:
        - schema/testing
lint:
  use:
    - STANDARD
    - COMMENTS
breaking:
  use:
    - FILE
