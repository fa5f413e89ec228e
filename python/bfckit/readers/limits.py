"""How much the readers take. Each limit is far above real use."""

MOST_BYTES = 2 << 30
"""Of a binary file once decompressed. Protobuf itself can write no more."""
MOST_ROWS = 20_000_000
"""Chunks in a dump; memory events, or different names, in a profile."""
MOST_ALLOCATORS = 1024
