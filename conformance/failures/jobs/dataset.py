"""A whole dataset, made into a tensor and scaled in one go."""

import numpy as np
import tensorflow as tf

x = np.ones((10_000, 64, 64), np.float32)
y = np.zeros(10_000, np.int32)
scale = tf.fill((1,), 255.0)
data = [(tf.constant(x), tf.constant(y))]  # advice
print(sum(float(tf.reduce_sum(images / scale)) for images, _ in data))
