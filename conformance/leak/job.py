"""Trains a small model on batches of varying size, and profiles it into the current folder."""

import argparse
from typing import Any

import keras
import numpy as np
import tensorflow as tf

WIDTH = 512
STEPS = 12


def train(leak: bool, eager: bool, warm_up: int) -> None:
    def start_profiler() -> None:
        options = tf.profiler.experimental.ProfilerOptions(python_tracer_level=0)
        tf.profiler.experimental.start("profile", options)

    if not warm_up:
        start_profiler()
    keras.utils.set_random_seed(0)
    encoder = keras.layers.Dense(WIDTH, activation="tanh", name="encoder")
    head = keras.layers.Dense(1, name="head")
    head(encoder(tf.zeros((1, 64))))
    weights = encoder.trainable_variables + head.trainable_variables
    optimizer = keras.optimizers.Adam()

    def step(inputs: Any, targets: Any) -> Any:
        with tf.GradientTape() as tape:
            features = encoder(inputs)
            loss = tf.reduce_mean(tf.square(head(features) - targets))
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        return tf.math.cumsum(features[:64], name="summary")

    signature = [tf.TensorSpec((None, 64)), tf.TensorSpec((None, 1))]
    run_step = step if eager else tf.function(step, input_signature=signature)
    history = []
    for number in range(warm_up + STEPS):
        if warm_up and number == warm_up:
            start_profiler()
        batch = np.random.rand(np.random.randint(96, 160), 65).astype(np.float32)
        summary = run_step(tf.constant(batch[:, 1:]), tf.constant(batch[:, :1]))
        # The leak: a tensor of float32[64,512] is kept, where a number would do.
        history.append(summary if leak else float(tf.reduce_sum(summary)))
    tf.profiler.experimental.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m conformance.leak.job", description=__doc__)
    parser.add_argument("--leak", action="store_true", help="keep one tensor from each step")
    parser.add_argument("--eager", action="store_true", help="run op by op, not as a graph")
    parser.add_argument("--warm-up", type=int, default=0, help="steps before the profiler starts")
    train(**vars(parser.parse_args()))
