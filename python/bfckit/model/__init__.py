"""Heaps and traces as columns. What a source does not record is `None`, never zero."""
