"""A deep network whose activations, kept for the backward pass, fill the pool."""

import tensorflow as tf

batch_size = 16384
# advice
weights = [tf.Variable(tf.eye(256)) for _ in range(10)]
with tf.GradientTape() as tape:
    hidden = tf.ones((batch_size, 256))
    for layer in weights:
        hidden = tf.tanh(hidden @ layer)
        hidden = hidden * hidden
    loss = tf.reduce_mean(hidden)
print(len(tape.gradient(loss, weights)))
