"""Gives the same seeded operations to TensorFlow's allocators and to bfckit's, and compares the answers.

Importing this package or its modules imports no TensorFlow.
"""
