"""A batch of images that is larger than the limit."""

import tensorflow as tf

batch_size = 1024
# advice
images = tf.ones((batch_size, 224, 224, 3))
print(float(tf.reduce_mean(tf.nn.relu(images))))
