"""Runs someone's job as if bfckit were not there, and keeps the evidence that it leaves."""
