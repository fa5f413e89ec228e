"""bfckit's own messages, under their public names."""

import pickle

import pytest
from google.protobuf import descriptor_pool

import bfckit
from bfckit._generated import memory_v1, profile_v1, report_v1


@pytest.mark.parametrize("module", [memory_v1, profile_v1, report_v1])
def test_every_class_is_public(module):
    for name in module.__all__:
        assert getattr(bfckit, name) is getattr(module, name)
        assert getattr(module, name).__module__ == "bfckit"


def test_pickle_and_repr_use_the_public_name():
    chunk = bfckit.MemChunk.new_builder().set_size(256).set_bin(-1).build()
    assert repr(chunk) == "bfckit.MemChunk(size=256, bin=-1)"
    assert b"_generated" not in pickle.dumps(chunk) + pickle.dumps(chunk.to_builder())
    assert pickle.loads(pickle.dumps(chunk)) == chunk


def test_a_partial_message_keeps_what_it_does_not_model():
    with_cost_graph = b"\x0a\x00" + b"\x12\x02\x0a\x00"
    metadata = memory_v1.RunMetadata.parse_from(with_cost_graph)
    assert metadata.to_builder().build().to_bytes() == with_cost_graph
    with pytest.raises(ValueError, match="JSON would drop field 2 of RunMetadata"):
        metadata.to_json()


def test_the_default_pool_is_left_alone():
    with pytest.raises(KeyError):
        descriptor_pool.Default().FindMessageTypeByName(memory_v1.MemoryDump.get_descriptor().full_name)
