import math
import threading

import bfckit

from .support import BASE, GIB, KIB, MIB, free, take


def test_stats_and_clearing_them(simulated):
    allocator = simulated()
    _, large = take(allocator, 1000, MIB // 2)
    free(allocator, large)
    stats = allocator.get_stats()
    assert (stats.num_allocs, stats.bytes_in_use, stats.peak_bytes_in_use) == (2, KIB, KIB + MIB // 2)
    assert (stats.largest_alloc_size, stats.bytes_limit, stats.pool_bytes) == (MIB // 2, GIB, 2 * MIB)
    assert allocator.clear_stats()
    assert allocator.get_stats()[:4] == (0, KIB, KIB, 0)
    assert allocator.allocation_id(*take(allocator, 1)) == 3


def test_the_memory_map_has_every_chunk_and_bin(simulated):
    allocator = simulated(4 * KIB, name="GPU_0_bfc")
    hole, _ = take(allocator, 256, 1000)
    free(allocator, hole)
    dump = allocator.record_memory_map()
    assert dump.allocator_name == "GPU_0_bfc"
    assert [(c.address - BASE, c.size, c.requested_size, c.bin, c.in_use) for c in dump.chunk] == [
        (0, 256, 0, 0, False),
        (256, 1024, 1000, -1, True),
        (1280, 2816, 0, 3, False),
    ]
    assert [summary.total_bytes_in_bin for summary in dump.bin_summary] == [256, 0, 1024, 2816] + [0] * 17
    assert math.isclose(dump.stats.fragmentation_metric, 256 / 3072, rel_tol=1e-6)
    assert not dump.snap_shot


def test_an_empty_allocator_has_an_empty_map(simulated):
    allocator = simulated(record_history=True)
    assert len(allocator.record_memory_map().chunk) == 0
    assert allocator.render_occupancy() == "<allocator contains no memory>"


def test_any_overlap_paints_a_cell_of_the_bar(simulated):
    allocator = simulated(100 * KIB)
    _, hole, _ = take(allocator, 1, 10 * KIB, 50 * KIB)
    free(allocator, hole)
    assert allocator.render_occupancy() == "*" + "_" * 9 + "*" * 51 + "x" * 39


def test_history_has_names_steps_and_action_counts(simulated):
    allocator = simulated(record_history=True)
    take(allocator, 1)
    with bfckit.annotate("outer", step_id=7):
        with bfckit.annotate("inner"):
            take(allocator, 1)
        _, last = take(allocator, 1, 1)
    free(allocator, last)
    dump = allocator.record_memory_map()
    assert [(c.op_name, c.step_id, c.action_count) for c in dump.chunk] == [
        ("", 0, 1),
        ("inner", 7, 2),
        ("outer", 7, 3),
        ("", 0, 0),
    ]
    assert [(s.action_count, s.size) for s in dump.snap_shot] == [
        (1, 256),
        (2, 512),
        (3, 768),
        (4, 1024),
        (5, 768),
    ]


def test_history_keeps_the_last_4096_actions(simulated):
    allocator = simulated(record_history=True)
    take(allocator, *[1] * 5000)
    history = allocator.heap().history
    assert history.action_count.tolist() == list(range(905, 5001))
    assert history.in_use_bytes.tolist() == [256 * count for count in range(905, 5001)]


def test_a_name_belongs_to_its_thread(simulated):
    allocator = simulated(record_history=True)
    with bfckit.annotate("main"):
        other = threading.Thread(target=take, args=(allocator, 1))
        other.start()
        other.join()
    assert allocator.heap().op_name[0] is None


def test_blocks_may_end_out_of_order(simulated):
    allocator = simulated(record_history=True)
    first, second = bfckit.annotate("first"), bfckit.annotate("second")
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    take(allocator, 1)
    second.__exit__(None, None, None)
    take(allocator, 1)
    names = allocator.heap().op_name
    assert (names[0], names[1]) == ("second", None)
