"""TensorFlow's BFC allocator, its messages, and the tools that explain a memory failure."""
