"""The compiled core: every per-allocation and per-byte loop."""
