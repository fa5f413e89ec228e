"""One module for each benchmark. Its `rows` yields what it measured, and raises if a result is wrong."""
