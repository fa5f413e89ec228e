"""Random use of real memory under random options, checked against a plain record of who holds what."""

import ctypes

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import bfckit

from .support import KIB, MIB

MODES = [
    {},
    {"garbage_collection": True},
    {"allow_growth": False},
    {"timing_counter": True},
    {"allow_growth": False, "enable_spatial_partitioning": True},
]
SIZES = st.integers(1, 2 * KIB) | st.integers(1, 256 * KIB) | st.integers(MIB // 2, 5 * MIB)


class HostHeap(RuleBasedStateMachine):
    @initialize(
        mode=st.sampled_from(MODES),
        limit=st.sampled_from([64 * KIB, 3 * MIB + 300, 12 * MIB]),
        fraction=st.sampled_from([0, 1e-9, 0.01]),
        history=st.booleans(),
    )
    def open(self, mode, limit, fraction, history):
        self.pool = bfckit.BFCAllocator(
            limit, fragmentation_fraction=fraction, record_history=history, **mode
        )
        self.tracker = bfckit.TrackingAllocator(self.pool)
        self.contents = {}

    @rule(
        size=SIZES,
        alignment=st.sampled_from([1, 64, 256, 4096]),
        upper=st.booleans(),
        bound=st.integers(0, 3),
    )
    def allocate(self, size, alignment, upper, bound):
        partitioned = self.pool.enable_spatial_partitioning
        attributes = None
        if bound or partitioned:
            end = bfckit.AllocationEnd(upper and partitioned)
            attributes = bfckit.AllocationAttributes(freed_by_func=lambda: bound, allocation_end=end)
        try:
            address = self.tracker.allocate_raw(alignment, size, attributes)
        except bfckit.OutOfMemoryError as error:
            any_hole_would_do = alignment <= 256 and attributes is None
            self.check_refusal(error, any_hole_would_do)
            return
        assert address % alignment == 0
        allocated = self.pool.allocated_size(address)
        self.contents[address] = (self.pool.allocation_id(address).to_bytes(4, "little") * allocated)[
            :allocated
        ]
        ctypes.memmove(address, self.contents[address], allocated)

    def check_refusal(self, error, any_hole_would_do):
        assert error.heap.in_use_bytes == error.in_use_bytes
        if any_hole_would_do:
            assert error.heap.largest_free_bytes < error.requested_bytes
            assert error.limit_bytes - error.pool_bytes < error.requested_bytes

    @precondition(lambda self: self.contents)
    @rule(choice=st.integers(0, 1000))
    def free(self, choice):
        # By age, since real addresses differ from run to run.
        self.read_back_and_free(list(self.contents)[choice % len(self.contents)])

    def read_back_and_free(self, address):
        expected = self.contents.pop(address)
        assert ctypes.string_at(address, len(expected)) == expected
        self.tracker.deallocate_raw(address)

    @rule(lag=st.integers(0, 3))
    def release_what_is_safe(self, lag):
        self.pool.set_safe_frontier(max(0, self.pool.timing_count + 1 - lag))
        before = self.pool.get_stats().pool_bytes
        assert self.pool.release_free_regions() == before - self.pool.get_stats().pool_bytes

    @invariant()
    def is_whole(self):
        self.pool.check_invariants()
        heap = self.pool.heap()
        held = sum(map(len, self.contents.values()))
        assert heap.address[heap.in_use].tolist() == sorted(self.contents)
        assert heap.in_use_bytes == self.tracker.get_sizes()[2] == held
        assert heap.pool_bytes <= self.pool.memory_limit

    def teardown(self):
        for address in list(getattr(self, "contents", ())):
            self.read_back_and_free(address)
        if hasattr(self, "pool"):
            self.release_what_is_safe(0)
            assert self.pool.get_stats().pool_bytes == 0


TestHostHeap = HostHeap.TestCase
TestHostHeap.settings = settings(
    max_examples=80, stateful_step_count=60, derandomize=True, deadline=None, database=None
)
