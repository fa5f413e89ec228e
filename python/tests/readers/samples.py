"""The corpus, and wire bytes made by hand in forms that no protobuf writer would choose."""

import json
import struct
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st

CORPUS = Path(__file__).parents[3] / "conformance" / "corpus"
LATEST = CORPUS / "tf2.22"
SEEDED = settings(derandomize=True, deadline=None, max_examples=100, database=None)

UNKNOWN_FIELDS = st.sampled_from([b"\xa0\x06\x07", b"\xaa\x06\x02\xff\xfe", b"\x0d1234", b"\x0912345678"])


def corpus_files(*names):
    """Each release's files of these names, with TensorFlow's own figures."""
    cases = [
        pytest.param(manifest.parent / name, files[name]["expected"], id=f"{manifest.parent.name}/{name}")
        for manifest in sorted(CORPUS.glob("tf*/manifest.json"))
        for files in [json.loads(manifest.read_text())["files"]]
        for name in names
    ]
    assert cases
    return cases


def varint(value):
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    body = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(body)) + body


def shuffled(draw, fields):
    """The fields in any order, among unknown ones."""
    return b"".join(draw(st.permutations([*fields, *draw(st.lists(UNKNOWN_FIELDS, max_size=2))])))


def mutated(data, random):
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(data))
        data[at : at + random.choice([0, 1, 1, 1, 2])] = random.randbytes(random.choice([0, 1, 1, 1, 2]))
    return bytes(data)


def event(time, address, size, in_use, **stats):
    """A memory event; a negative size frees."""
    usual = {"addr": address, "requested_bytes": abs(size), "allocation_bytes": abs(size)}
    return time, size >= 0, {"allocator_name": "pool", "bytes_allocated": in_use, **usual, **stats}


def profile(*lines, start_ns=None):
    """An `XSpace` with a line for each list of events. A stat that is None is left out."""
    ids = {}
    plane = field(2, "/host:CPU")
    for index, events in enumerate(lines):
        line = field(3, start_ns[index] if start_ns else 0)
        for time, is_allocation, stats in events:
            body = field(1, 1 if is_allocation else 2) + field(2, time)
            for name, value in stats.items():
                if value is not None:
                    number = {int: 4, float: 2, str: 5}[type(value)]
                    body += field(4, field(1, ids.setdefault(name, len(ids) + 1)) + field(number, value))
            line += field(4, body)
        plane += field(3, line)
    plane += metadata(4, 1, "MemoryAllocation") + metadata(4, 2, "MemoryDeallocation")
    return field(1, plane + b"".join(metadata(5, key, name) for name, key in ids.items()))


def metadata(number, key, name):
    return field(number, field(1, key) + field(2, field(1, key) + field(2, name)))
