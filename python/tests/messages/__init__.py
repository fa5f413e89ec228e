"""Tests of the generated messages, on the test-only schema in schema/testing and on bfckit's own."""
