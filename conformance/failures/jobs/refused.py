"""A tensor that the limit allows, but the cap on the process's address space does not."""

import tensorflow as tf

# Its pages are never touched, so it needs no RAM.
print(tf.raw_ops.Empty(shape=(1024, 1024, 1024), dtype=tf.float32).shape)
