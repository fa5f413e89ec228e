"""Runs benchmarks, and prints their rows as they come."""

import importlib
import inspect
import multiprocessing
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from string import Formatter

import bfckit
from conformance.benchmarks.rounds import MismatchError
from conformance.benchmarks.row import Row
from conformance.jobs import JobError
from conformance.oracle import OracleError

LINE = "{Work:<50} {Peer:<22} {The peer:>9} {bfckit:>9} {Ratio:>22} {Target:>9}"
HEADING = LINE.format_map({title: title for _, title, _, _ in Formatter().parse(LINE) if title})
_CANNOT_RUN = (OracleError, JobError, bfckit.InputError, ImportError, MemoryError, OSError)


def run(name: str, inputs: Sequence[str]) -> tuple[list[Row], int]:
    """Gives the rows and the exit status of one benchmark. There are no rows if it failed."""
    # In a new process, so that it finds no imports, threads or state of malloc that another one left.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        try:
            rows = process.submit(_measure, name, inputs).result()
        except (MismatchError, *_CANNOT_RUN) as error:
            print(f"{name}: {error}", file=sys.stderr)
            return [], 1 if isinstance(error, MismatchError) else 2
    return rows, int(any(row.missed for row in rows))


def _measure(name: str, inputs: Sequence[str]) -> list[Row]:
    # TensorFlow's notices would break up the table.
    os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
    benchmark = importlib.import_module(f"conformance.benchmarks.cases.{name}").rows
    if inputs and not inspect.signature(benchmark).parameters:
        raise bfckit.InputError("it makes its own inputs, so --on does not apply")
    rows = []
    for row in benchmark(*inputs):
        cells = {title: cell.replace("`", "") for title, cell in row.cells().items()}
        print(LINE.format_map(cells) + " MISSED" * row.missed, flush=True)
        rows.append(row)
    return rows
