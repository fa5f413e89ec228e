"""bfckit and TensorFlow share a process, and with it one protobuf runtime."""

import subprocess
import sys

import pytest

# bfckit imports lazily, so it takes real work to load its descriptors and its core.
USE_BFCKIT = """
import bfckit
allocator = bfckit.BFCAllocator(memory_limit=1 << 20)
allocator.allocate_raw(64, 1000)
dump = allocator.record_memory_map()
assert bfckit.XSpace.new_builder().add_hostnames("a").build().to_bytes()
"""
USE_TENSORFLOW = """
import tensorflow as tf
from tensorflow.core.protobuf.bfc_memory_map_pb2 import MemoryDump
from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace
total = int(tf.reduce_sum(tf.range(5)))
"""
USE_BOTH = """
print(total, MemoryDump.FromString(dump.to_bytes()).stats.bytes_in_use)
print(*bfckit.XSpace.parse_from(XSpace(hostnames=["b"]).SerializeToString()).hostnames)
"""


@pytest.mark.parametrize(
    "script",
    [USE_BFCKIT + USE_TENSORFLOW, USE_TENSORFLOW + USE_BFCKIT],
    ids=["bfckit first", "TensorFlow first"],
)
def test_both_work_in_either_import_order(script):
    process = subprocess.run([sys.executable, "-c", script + USE_BOTH], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    assert process.stdout.split() == ["10", "1024", "b"]
