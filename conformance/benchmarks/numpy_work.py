"""NumPy workloads. As a program it runs one, and times a batch for each line that it reads."""

import sys
from collections.abc import Callable
from contextvars import Context

import numpy as np

import bfckit
from conformance.benchmarks.rounds import Side, statement

Work = Callable[[], object]

# Whether glibc gives pages back between two evaluations depends on how much is alive at once.
EXPRESSIONS = {"short": "(a + b) * (a - b)", "long": "(a * a + b * b) / (a * b + a * a)"}


def arithmetic(num_bytes: int, expression: str = "short") -> Work:
    a, b = np.full(num_bytes // 8, 3.0), np.full(num_bytes // 8, 2.0)
    work: Work = eval(f"lambda: {EXPRESSIONS[expression]}", {"a": a, "b": b})
    return work


def gaussian_mixture() -> Work:
    from sklearn.mixture import GaussianMixture

    points = np.random.default_rng(0).normal(size=(20_000, 8))
    model = GaussianMixture(8, max_iter=5, tol=0, init_params="random", random_state=0)
    return lambda: model.fit(points)


def main(workload: str, num_bytes: str, calls: str) -> None:
    loops: dict[str, Side] = {}

    def batch(side: str) -> float:
        if side not in loops:
            work = arithmetic(int(num_bytes), workload) if workload in EXPRESSIONS else gaussian_mixture()
            loops[side] = statement("work()", {"work": work}, int(calls))
        return loops[side]()

    on_pool = bfckit.numpy_allocator(bfckit.BFCAllocator("64GiB"))(batch)
    for side in sys.stdin:
        # A context that was ever set slows NumPy a little, and the default side must not pay for that.
        print(Context().run(on_pool, side) if "pool" in side else batch(side), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
