"""Runs consecutive seeds in worker processes, so that an abort or a hang in either side names its seed."""

import contextlib
import itertools
import multiprocessing
from collections import Counter
from collections.abc import Generator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from conformance.differential.comparison import Oracle
from conformance.differential.coverage import paths_reached

HANG_SECONDS = 60


class WorkerError(RuntimeError):
    """A sequence killed or hung its process."""


class Result(NamedTuple):
    seed: int
    operation_count: int
    reached: Counter[str]
    differs: bool


def results(library: Path, first_seed: int, jobs: int) -> Generator[Result, None, None]:
    """Gives one result for each seed, in order and without end. Close it to end the workers."""
    context = multiprocessing.get_context("spawn")
    with contextlib.ExitStack() as stack:
        workers = []
        for job in range(jobs):
            reader, writer = context.Pipe(duplex=False)
            process = context.Process(
                target=_work, args=(library, first_seed + job, jobs, writer), daemon=True
            )
            process.start()
            writer.close()
            stack.enter_context(reader)
            stack.callback(process.join)
            stack.callback(process.kill)
            workers.append((process, reader))
        for seed, (process, reader) in zip(itertools.count(first_seed), itertools.cycle(workers)):
            if not reader.poll(HANG_SECONDS):
                raise WorkerError(f"seed {seed} did not finish in {HANG_SECONDS} s")
            try:
                yield reader.recv()
            except EOFError:
                process.join()
                raise WorkerError(f"seed {seed} ended its process with status {process.exitcode}") from None


def _work(library: Path, first_seed: int, step: int, writer: Connection) -> None:
    oracle = Oracle(library)
    for seed in itertools.count(first_seed, step):
        outcome = oracle.compare(oracle.generate(seed))
        writer.send(Result(seed, outcome.operation_count, paths_reached(outcome), bool(outcome.difference)))
