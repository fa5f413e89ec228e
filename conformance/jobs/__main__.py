"""The jobs themselves. Each writes into the current folder."""

import argparse
import random
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from conformance.jobs.models import MODELS

MIB = 1 << 20


def train(model: str, batch: int, steps: int, profile: str | None) -> None:
    """Trains a model, profiling either the whole run or the steps after a warm-up."""
    options = tf.profiler.experimental.ProfilerOptions(python_tracer_level=0)
    if profile == "from-start":
        tf.profiler.experimental.start("profile", options)
    keras.utils.set_random_seed(0)
    task = MODELS[model](batch)
    if profile == "mid-run":
        task.train(steps)
        tf.profiler.experimental.start("profile", options)
    task.train(steps)
    if profile:
        tf.profiler.experimental.stop()


def fragment() -> None:
    """Fills most of a 64 MiB limit, drops every other tensor, and asks for more than any hole holds."""
    lengths = random.Random(0)
    tensors = [tf.fill([lengths.randrange(MIB // 4, MIB)], np.uint8(1)) for _ in range(90)]
    del tensors[::2]
    tf.fill([16 * MIB], np.uint8(1))


def trace_step() -> None:
    """Writes the RunMetadata of one fully traced step of gradient descent."""
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        inputs = v1.placeholder(tf.float32, (None, 64), name="inputs")
        encoded = tf.nn.relu(inputs @ v1.get_variable("encoder", (64, 16)))
        loss = tf.reduce_mean(tf.square(encoded @ v1.get_variable("decoder", (16, 64)) - inputs))
        step = v1.train.GradientDescentOptimizer(0.1).minimize(loss)
        session.run(v1.global_variables_initializer())
        metadata = v1.RunMetadata()
        options = v1.RunOptions(trace_level=v1.RunOptions.FULL_TRACE)
        session.run(step, {inputs: np.ones((200, 64))}, options, metadata)
    Path("run_metadata.pb").write_bytes(metadata.SerializeToString())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.jobs", description=__doc__)
    jobs = parser.add_subparsers(required=True)
    training = jobs.add_parser("train", help=train.__doc__)
    training.add_argument("model", choices=MODELS)
    training.add_argument("--batch", type=int, required=True)
    training.add_argument("--steps", type=int, required=True)
    training.add_argument("--profile", choices=["from-start", "mid-run"])
    training.set_defaults(job=train)
    jobs.add_parser("fragment", help=fragment.__doc__).set_defaults(job=fragment)
    jobs.add_parser("trace-step", help=trace_step.__doc__).set_defaults(job=trace_step)
    arguments = vars(parser.parse_args())

    if not arguments.get("profile"):
        # One op at a time, so that failures do not interleave and the last dump is the last heap in the log.
        tf.config.threading.set_inter_op_parallelism_threads(1)
    arguments.pop("job")(**arguments)


if __name__ == "__main__":
    main()
