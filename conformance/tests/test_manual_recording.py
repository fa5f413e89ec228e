"""Each way of recording a profile that the manual shows gives one that bfckit reads."""

import os
import subprocess
import sys

import bfckit
from conformance.manual import PAGES, python_examples

JOB = """
import os, sys
import tensorflow as tf

def train(steps=1):
    for _ in range(steps):
        tf.ones((256, 1024)) * 2

for folder, example in zip(sys.argv[1::2], sys.argv[2::2]):
    os.chdir(folder)
    exec(example)
"""


def test_the_examples_that_call_tensorflow_record_a_profile(tmp_path_factory):
    examples = [example for page in PAGES for example in python_examples(page, with_tensorflow=True)]
    folders = [tmp_path_factory.mktemp("job") for _ in examples]
    arguments = [each for pair in zip(folders, examples, strict=True) for each in pair]
    env = {**os.environ, "TF_CPU_ALLOCATOR_USE_BFC": "true", "TF_ENABLE_ONEDNN_OPTS": "0"}
    subprocess.run([sys.executable, "-c", JOB, *arguments], env=env, check=True)
    assert {1 << 20 in bfckit.read_trace(folder / "logs").size for folder in folders} == {True}
