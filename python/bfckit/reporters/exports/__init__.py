"""Heaps, traces and messages in the formats of other programs. Each yields blocks of bytes."""
