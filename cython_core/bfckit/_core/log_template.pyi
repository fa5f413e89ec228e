"""Only the log scanner uses this module."""
