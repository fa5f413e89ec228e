"""Small tensors that outlive their neighbours, and then a large one."""

import tensorflow as tf

ROWS_PER_MIB = 256
tensors = [tf.ones((3 * ROWS_PER_MIB, 1024)) for _ in range(78)]
kept = tensors[::3]
del tensors
print(tf.ones((48 * ROWS_PER_MIB, 1024)).shape)
