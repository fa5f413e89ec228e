"""Figures worked out from heaps and traces. Nothing here reads a file or formats text."""
