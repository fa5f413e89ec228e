"""A job that hides TensorFlow's log, which leaves only the exception and the dumps."""

import os

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"

import tensorflow as tf

batch_size = 1024
# advice
print(tf.ones((batch_size, 224, 224, 3)).shape)
