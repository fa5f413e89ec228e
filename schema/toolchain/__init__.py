"""Generates and builds the Java, Go and TypeScript bindings. `python -m schema.toolchain` is its command."""
