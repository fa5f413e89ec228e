"""Holds `bfckit.fit` to real reruns on TensorFlow's BFC allocator for the CPU."""
