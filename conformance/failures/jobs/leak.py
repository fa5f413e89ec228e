"""A loop that keeps each step's tensor."""

import tensorflow as tf

results = []
for step in range(400):
    result = tf.fill((256, 1024), float(step))
    results.append(result)  # advice
print(len(results))
