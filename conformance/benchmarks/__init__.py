"""Benchmarks of bfckit beside its peers. Each target is a ratio, measured in one run."""
