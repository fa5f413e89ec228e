import lzma
import random

import numpy as np
import pytest

from bfckit._core.errors import InputError
from bfckit.readers import limits, read_trace, read_traces

from .samples import LATEST, corpus_files, event, profile


@pytest.mark.parametrize(
    ("path", "expected"), corpus_files("from_start.xplane.pb.xz", "mid_run.xplane.pb.xz")
)
def test_real_profile_gives_tensorflows_figures(path, expected):
    trace = read_trace(path)
    found = {name: getattr(trace, name) for name in expected if name != "peak_bytes"}
    assert found | {"peak_bytes": trace.in_use_bytes.max()} == expected
    change = np.where(trace.size > 0, trace.allocated_size, -trace.allocated_size)
    assert np.array_equal(np.diff(trace.in_use_bytes), change[1:])
    linked = trace.origin >= 0
    assert np.array_equal(trace.address[trace.origin[linked]], trace.address[linked])
    assert np.array_equal(trace.size[trace.origin[linked]], trace.requested_size[linked])
    assert (linked.sum() == trace.deallocation_count) == path.name.startswith("from_start")
    assert "float32" in trace.data_type.names
    assert "output" in trace.region_type.names


def test_columns():
    details = {"tf_op": "MatMul", "shape": "[2,3]", "data_type": 19, "region_type": "temp", "id": -7}
    totals = {"bytes_reserved": 0, "peak_bytes_in_use": 4096, "fragmentation": 0.5}
    trace = read_trace(
        profile(
            [
                event(10, 0x500, -256, 0, bytes_available=8192, **totals, tf_op="(null)", data_type=0),
                event(20, 0x100, 512, 512, bytes_available=7680, **totals, **details, requested_bytes=300),
                event(30, 0x100, -512, 0, bytes_available=8192, **totals | {"fragmentation": 0}, tf_op=12),
            ]
        )
    )
    assert (trace.allocator_name, trace.limit_bytes, trace.pool_bytes) == ("pool", 8192, None)
    assert trace.size.tolist() == [0, 300, 0]
    assert trace.origin.tolist() == [-1, -1, 1]
    assert trace.allocated_size.tolist() == [256, 512, 512]
    assert trace.lifetime_peak_bytes.tolist() == [4096] * 3
    assert trace.fragmentation.tolist() == [0.5, 0.5, 0]
    assert trace.step_id.tolist() == [0, -7, 0]
    assert [trace.op_name[row] for row in range(3)] == [None, "MatMul", "12"]
    assert [trace.data_type[row] for row in range(3)] == [None, "float16", None]
    assert (trace.shape.names, trace.region_type.names) == (("[2,3]",), ("temp",))


def test_what_is_not_recorded_is_absent():
    trace = read_trace(profile([event(1, 0x100, 8, None, allocator_name=None, allocation_bytes=None)]))
    present = {name for name, value in vars(trace).items() if value is not None}
    assert present == {"size", "origin", "address", "requested_size", "time_ps"}


def test_time_counts_from_each_lines_start():
    epoch_ns = 1_800_000_000 * 10**9
    lines = [event(1, 0x200, 256, 512)], [event(1500, 0x100, 256, 256)]
    trace = read_trace(profile(*lines, start_ns=[epoch_ns + 2, epoch_ns]))
    assert (trace.address.tolist(), trace.time_ps.tolist()) == ([0x100, 0x200], [1500, 2001])


def test_tie_is_settled_by_the_totals_even_where_the_first_choice_is_a_dead_end():
    first = [event(1, 0x100, 256, 256), event(2, 0x200, 256, 512)]
    second = [event(2, 0x900, 1024, 1280), event(2, 0x900, -1024, 256)]
    assert read_trace(profile(first, second)).in_use_bytes.tolist() == [256, 1280, 256, 512]


def test_tie_that_the_totals_leave_open_is_settled_by_addresses():
    first = [event(1, 0x100, 256, 256), event(2, 0x200, -256, 0), event(2, 0x300, 256, 256)]
    second = [event(2, 0x300, 256, 512), event(2, 0x300, -256, 256)]
    assert read_trace(profile(first, second)).in_use_bytes.tolist() == [256, 512, 256, 0, 256]


def test_tie_at_the_very_start_is_settled_by_what_follows():
    first = [event(1, 0x100, -256, 1024), event(2, 0x300, 512, 1536)]
    second = [event(1, 0x200, 256, 1280)]
    assert read_trace(profile(first, second)).address.tolist() == [0x200, 0x100, 0x300]


@pytest.mark.parametrize("seed", range(5))
def test_order_across_threads_survives_a_coarse_clock(seed):
    generator, live, lines, expected = random.Random(seed), {}, [[], [], [], []], []
    for step in range(2000):
        address = generator.randrange(1, 50) << 32
        size = (
            -live.pop(address) if address in live else live.setdefault(address, generator.randrange(1, 2**30))
        )
        generator.choice(lines).append(event(step // 16, address, size, sum(live.values())))
        expected.append(sum(live.values()))
    found = read_trace(profile(*lines)).in_use_bytes.tolist()
    assert found == expected


def test_tie_with_no_consistent_order_keeps_every_event():
    lines = [[event(1, line << 8, 256, 256), event(1, line << 8, -256, 0)] for line in range(1, 41)]
    assert len(read_trace(profile(*lines, [event(1, 0x9900, 256, 7777)]))) == 81


def test_failed_request_is_no_allocation():
    trace = read_trace(profile([event(1, 0, 2**63 - 1, 0), event(2, 0x100, 256, 256)]))
    assert trace.size.tolist() == [256]


def test_each_allocator_has_its_own_trace():
    data = profile(
        [
            event(1, 0x100, 256, 256, allocator_name="host"),
            event(2, 0x100, 512, 512),
            event(3, 0x100, -512, 0),
        ]
    )
    found = [(trace.allocator_name, trace.origin.tolist()) for trace in read_traces(data)]
    assert found == [("pool", [-1, 0]), ("host", [-1])]
    assert read_trace(data, "host").size.tolist() == [256]
    with pytest.raises(InputError, match="has 2 allocators; choose one of 'pool', 'host'"):
        read_trace(data)
    with pytest.raises(InputError, match="no allocator named 'gpu'; choose one of 'pool', 'host'"):
        read_trace(data, "gpu")


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (profile([]), "no memory events; .*TF_CPU_ALLOCATOR_USE_BFC=true"),
        (profile([event(1, 0, 256, 0)]), "but failed requests"),
        (profile([event(1, None, 256, 256)]), "no address"),
        (profile([event(1, 0x100, 256, 256, requested_bytes="many")]), "no size"),
        (profile([event(1, 0x100, 256, -256)]), "impossible value for bytes_allocated"),
        (profile([event(1, 2**64 - 256, 512, 512)]), "ends past the highest address"),
        (profile(*[[event(1, 0x100, 256, 256)]] * 2, start_ns=[0, 2**62]), "100 days apart"),
    ],
)
def test_profile_that_gives_no_trace_says_why(data, complaint):
    with pytest.raises(InputError, match=complaint):
        read_trace(data)


def test_profile_cut_at_any_byte_is_refused():
    data = profile([event(time, time << 8, 256, time * 256) for time in range(1, 6)])
    for length in range(4, len(data)):
        with pytest.raises(InputError, match=rf"cut short.* byte {length:,}\b"):
            read_trace(data[:length])


def test_real_profile_cut_short_is_refused_with_the_offset():
    data = lzma.decompress((LATEST / "from_start.xplane.pb.xz").read_bytes())
    with pytest.raises(InputError, match="is cut short: it ends at byte 100,000, inside a field"):
        read_trace(data[:100_000])


def test_too_many_events_are_refused(monkeypatch):
    data = profile([event(time, time << 8, 256, time * 256) for time in range(1, 52)])
    monkeypatch.setattr(limits, "MOST_ROWS", 51)
    assert len(read_trace(data)) == 51
    monkeypatch.setattr(limits, "MOST_ROWS", 50)
    with pytest.raises(InputError, match="more than 50 memory events"):
        read_trace(data)
