"""Runs the tests that NumPy ships for its core, with every array on a pool."""
