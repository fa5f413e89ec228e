"""The pytest plugin that puts NumPy's tests on a pool."""

from collections.abc import Generator

import pytest

import bfckit

# The ids of tests that fail because they assert the default allocator. The pinned release has none.
EXPECT_THE_DEFAULT: frozenset[str] = frozenset()


class OnThePool:
    def __init__(self) -> None:
        self.pool = bfckit.BFCAllocator("64GiB", garbage_collection=True)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, object, object]:
        # A block for each test, since some of them set a handler of their own.
        with bfckit.numpy_allocator(self.pool):
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if missing := EXPECT_THE_DEFAULT - {item.nodeid for item in items}:
            raise pytest.UsageError(f"these listed tests do not exist: {sorted(missing)}")
        for item in items:
            if item.nodeid in EXPECT_THE_DEFAULT:
                item.add_marker(pytest.mark.xfail(raises=AssertionError, strict=True))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.pool.check_invariants()
        if not self.pool.get_stats().num_allocs:
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.line(f"The pool served {self.pool.get_stats().num_allocs:,} requests.")
