import contextlib
import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bfckit._core.dump_scanner import scan_dump
from bfckit._core.errors import InputError
from bfckit._generated.memory_v1 import MemoryDump
from bfckit.readers import read_heap

from .samples import LATEST, SEEDED, corpus_files, field, mutated, shuffled

DUMPS = corpus_files("training.dump", "fragmented.dump")
REAL = (LATEST / "fragmented.dump").read_bytes()
NUMBERS = st.sampled_from([0, 1, 127, 128, 2**32 - 1, 2**32, 2**63, 2**64 - 1]) | st.integers(0, 2**64 - 1)


def parsed(data=REAL):
    return MemoryDump.parse_from(data).to_protobuf()


@pytest.mark.parametrize(("path", "expected"), DUMPS)
def test_real_dump_gives_tensorflows_figures(path, expected):
    heap = read_heap(path)
    assert {name: getattr(heap, name) for name in expected} == expected
    assert (heap.limit_bytes, heap.regions, heap.op_name, heap.step_id, heap.history) == (None,) * 5


@pytest.mark.parametrize(("path", "expected"), DUMPS)
def test_real_dump_is_written_back_as_tensorflow_wrote_it(path, expected):
    message = parsed(path.read_bytes())
    for chunk in message.chunk:
        chunk.requested_size *= chunk.in_use
    assert read_heap(path).to_dump_bytes() == message.SerializeToString()


def test_dump_cut_at_any_byte_is_refused_with_the_offset():
    for length in range(1, len(REAL)):
        with pytest.raises(InputError, match=rf"cut short.* byte {length:,}\b" if length > 1 else "is text"):
            read_heap(REAL[:length])


def remove_chunk(dump):
    del dump.chunk[5]


def remove_summary(dump):
    del dump.bin_summary[20]


def enlarge_request(dump):
    next(chunk for chunk in dump.chunk if chunk.in_use).requested_size = 2**40


def move_chunk(dump):
    dump.chunk[1].address -= 1


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (remove_chunk, "do not add up to its summary of bin"),
        (remove_summary, "20 bin summaries"),
        (move_chunk, "overlap"),
        (lambda dump: setattr(dump.stats, "bytes_in_use", 256), "its stats to 256"),
        (lambda dump: setattr(dump.stats, "num_allocs", -1), "negative"),
        (lambda dump: setattr(dump.chunk[0], "size", -256), "chunk 0 has size -256"),
        (lambda dump: setattr(dump.chunk[0], "size", 2**63 - 1), "more memory than"),
        (enlarge_request, "for a request of"),
        (lambda dump: setattr(dump.chunk[0], "address", 2**64 - 1), "highest address"),
    ],
)
def test_dump_that_contradicts_itself_is_refused(damage, complaint):
    dump = parsed()
    damage(dump)
    with pytest.raises(InputError, match=f"is damaged: .*{complaint}"):
        read_heap(dump.SerializeToString())


def test_damage_inside_a_chunk_is_refused_with_the_offset():
    with pytest.raises(InputError, match=f"damaged: there is no valid field at byte {len(REAL) + 2:,}"):
        read_heap(REAL + field(3, b"\x08\x80"))


def test_chunks_come_in_address_order():
    dump = parsed()
    addresses = [chunk.address for chunk in dump.chunk]
    dump.chunk.reverse()
    assert read_heap(dump).address.tolist() == addresses


def test_built_message_needs_only_chunks_and_lacks_the_rest():
    builder = MemoryDump.new_builder()
    builder.add_chunk_builder().set_address(4096).set_size(512).set_in_use(True)
    for source in (builder, builder.build(), builder.build().to_protobuf()):
        heap = read_heap(source)
        assert heap.in_use_bytes == 512
        assert (heap.padding_bytes, heap.peak_bytes, heap.allocation_count, heap.allocator_name) == (
            None,
        ) * 4


def assert_same_as_protobuf(data):
    scanned, message = scan_dump(data, 1000), parsed(data)
    chunks, absent = scanned["chunks"], np.zeros(len(message.chunk))
    for name in ("address", "size", "in_use", "freed_at_count", "action_count", "step_id"):
        assert chunks.get(name, absent).tolist() == [getattr(chunk, name) for chunk in message.chunk]
    assert chunks["requested_size"].tolist() == [c.requested_size * c.in_use for c in message.chunk]
    names = (*scanned["op_names"], "")
    assert [names[int(code)] for code in chunks.get("op_name", absent - 1)] == [
        c.op_name for c in message.chunk
    ]
    gaps = [row for row, chunk in enumerate(message.chunk) if chunk.bin == -1 and not chunk.in_use]
    assert scanned["gap_row"] == (gaps[0] if len(gaps) == 1 else -1)
    assert scanned["allocator_name"] == message.allocator_name
    assert scanned["snap_shots"][:, 1].tolist() == [shot.size for shot in message.snap_shot]
    assert scanned["summaries"][:, 1:].tolist() == [
        [s.total_bytes_in_use, s.total_bytes_in_bin, s.total_chunks_in_use, s.total_chunks_in_bin]
        for s in message.bin_summary
    ]
    stats = message.stats
    figures = [stats.num_allocs, stats.bytes_in_use, stats.peak_bytes_in_use, stats.largest_alloc_size]
    assert scanned["stats"] == (figures if message.HasField("stats") else None)


@st.composite
def odd_dumps(draw):
    """Any field may come twice, out of order or with the wrong wire type."""
    any_field = st.builds(field, st.integers(1, 10), NUMBERS | st.text(max_size=3))
    numbers = draw(st.lists(st.sampled_from([2, 3, 3, 3, 4, 5]), max_size=6))
    parts = [field(number, shuffled(draw, draw(st.lists(any_field, max_size=10)))) for number in numbers]
    return shuffled(
        draw, parts + [field(1, name) for name in draw(st.lists(st.text(max_size=3), max_size=2))]
    )


@SEEDED
@given(odd_dumps())
def test_scanner_agrees_with_protobuf(data):
    assert_same_as_protobuf(data)


def test_mutated_dump_is_refused_or_read_as_protobuf_reads_it():
    generator, accepted = random.Random(1), 0
    for _ in range(3000):
        data = mutated(REAL, generator)
        with contextlib.suppress(InputError):
            read_heap(data)
        try:
            scan_dump(data, 1000)
        except InputError:
            continue
        assert_same_as_protobuf(data)
        accepted += 1
    assert 100 < accepted < 2900


@st.composite
def nearly_usual_chunks(draw):
    """Fields in TensorFlow's order, which the scanner takes a short cut through, and near misses."""
    numbers = [field(number, draw(NUMBERS)) for number in (1, 2, 3) if draw(st.booleans())]
    used = field(4, -1) + field(8, 1)
    ends = [b"", used, used + field(9, 7), used[:-1] + b"\x00", field(4, -1), field(4, 20), field(4, 128)]
    return field(3, b"".join(numbers) + draw(st.sampled_from(ends)))


@SEEDED
@given(st.lists(nearly_usual_chunks() | st.builds(field, st.integers(1, 4), NUMBERS), min_size=8))
def test_short_cut_agrees_with_protobuf(parts):
    # The short cut keeps away from the end of the data.
    assert_same_as_protobuf(b"".join(parts) + field(1, "name" * 50))


@pytest.mark.parametrize("cut_field", [b"\x08\x80", b"\x10", b"\x18\xff\xff", b"\x20", b"\x20\x80"])
def test_field_that_runs_into_the_next_chunk_is_refused(cut_field):
    chunk = field(3, field(1, 4096) + field(2, 256))
    with pytest.raises(InputError, match=f"no valid field at byte {len(chunk) + 2}$"):
        scan_dump(chunk + field(3, cut_field) + chunk * 50, 1000)


@pytest.mark.parametrize(
    "use",
    [
        lambda dump: (dump.to_bytes(), dump.get_serialized_size()),
        lambda dump: (dump.allocator_name, dump.to_bytes()),
        lambda dump: dump.has_stats(),
        lambda dump: dump.chunk[3],
        lambda dump: dump.get_unknown_fields(),
        lambda dump: dump.to_builder().build(),
        lambda dump: dump.to_protobuf().SerializeToString(),
        lambda dump: dump.to_text(),
        lambda dump: dump.to_json(),
        lambda dump: pickle.loads(pickle.dumps(dump)),
        lambda dump: dump,
        hash,
        repr,
    ],
)
def test_dump_of_a_heap_acts_as_a_parsed_one_from_its_first_use(use):
    heap = read_heap(REAL)
    assert use(heap.to_memory_dump()) == use(MemoryDump.parse_from(heap.to_dump_bytes()))
