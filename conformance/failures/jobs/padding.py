"""Two tensors a little over half of their regions, which they get whole."""

import tensorflow as tf

ROWS_PER_MIB = 256
tensors = [tf.ones((mib * ROWS_PER_MIB, 1024)) for mib in (70, 70, 40)]
print(len(tensors))
