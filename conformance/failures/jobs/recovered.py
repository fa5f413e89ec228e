"""A job that falls back to a smaller batch when the large one fails."""

import tensorflow as tf

try:
    images = tf.ones((1024, 224, 224, 3))
except tf.errors.ResourceExhaustedError:
    images = tf.ones((64, 224, 224, 3))
print(float(tf.reduce_mean(images)))
