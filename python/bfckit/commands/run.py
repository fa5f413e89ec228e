"""`bfckit run`."""

import signal
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bfckit.analysis.answer import conclude
from bfckit.analysis.incident import Incident
from bfckit.analysis.platform import Memory, Origin, find_platform
from bfckit.commands.job.dumps import watch_dumps
from bfckit.commands.job.process import count_kernel_kills, run_process
from bfckit.commands.job.settings import job_environment
from bfckit.model.evidence import Evidence, OtherFailure, OtherKind
from bfckit.model.failure import Failure, OutcomeEvidence, Place
from bfckit.readers import LogReader
from bfckit.results.explanation import Explanation

_CRASHES = (signal.SIGSEGV, signal.SIGABRT)


class FinishedJob(NamedTuple):
    status: int
    """Negative for a signal."""
    explanation: Explanation
    ends_mid_line: bool


class _Listener:
    """Reads the job's output as it comes, so none is stored. Nothing that goes wrong here touches the job."""

    def __init__(self) -> None:
        self._reader = LogReader(name="the job's output")
        self._lock = threading.Lock()
        self._problems: list[str] = []

    def feed(self, data: bytes, stream: int) -> None:
        with self._lock:
            try:
                if not self._problems:
                    self._reader.feed(data, channel=stream)
            except Exception as error:
                self._problems.append(f"The rest of the job's output was not read: {error}")

    def finish(self, dumps: list[str], status: int) -> Evidence:
        try:
            evidence = self._reader.finish(*dumps, exit_status=status)
        except Exception as error:
            evidence = Evidence(skipped=(f"The evidence could not be read: {error}",))
        return replace(evidence, skipped=(*evidence.skipped, *self._problems))


def run_job(command: Sequence[str], *, cpu_limit_bytes: int | None, stdout: int) -> FinishedJob:
    """Run a job on this process's streams, with its standard output on the descriptor `stdout`."""
    listener, earlier_kills = _Listener(), count_kernel_kills()
    with watch_dumps() as dumps:
        environment = job_environment(dumps.prefix, cpu_limit_bytes)
        status, ends_mid_line = run_process(
            command, environment, stdout=stdout, listen=listener.feed, tick=dumps.prune
        )
        evidence = listener.finish(dumps.readable(), status)
    if -status in _CRASHES or status - 128 in _CRASHES:
        evidence = replace(evidence, failures=tuple(map(_crashed, evidence.failures)))
    if status in (-signal.SIGKILL, 128 + signal.SIGKILL):
        evidence = replace(evidence, other_failures=_with_kill(evidence, earlier_kills))
    incidents = [
        _incident(failure, cpu_limit_bytes, dumps.prefix if dumps.ours else None)
        for failure in evidence.failures
    ]
    return FinishedJob(status, Explanation(conclude(incidents, evidence, status)), ends_mid_line)


def _incident(failure: Failure, cpu_limit_bytes: int | None, removed_prefix: str | None) -> Incident:
    if removed_prefix is not None:
        kept = (place for place in failure.places if not (place.source or "").startswith(removed_prefix))
        failure = replace(failure, places=tuple(kept))
    if cpu_limit_bytes is None or find_platform(failure, Origin.RUN).memory is not Memory.CPU:
        return Incident(failure, Origin.RUN)
    # A job that silences its log gives no limit. One that differs from ours was set by the job itself.
    if abs((failure.limit_bytes or cpu_limit_bytes) - cpu_limit_bytes) <= cpu_limit_bytes // 100:
        failure = replace(
            failure, limit_bytes=cpu_limit_bytes, approximate=failure.approximate - {"limit_bytes"}
        )
    return Incident(failure, Origin.REHEARSAL)


def _crashed(failure: Failure) -> Failure:
    """Some callers, `tf.constant` among them, use the memory without checking that they got it."""
    is_last_word = failure.outcome_evidence is OutcomeEvidence.LOG_ENDS
    return replace(failure, outcome_evidence=OutcomeEvidence.OP_FAILED) if is_last_word else failure


def _with_kill(evidence: Evidence, earlier_kills: int | None) -> tuple[OtherFailure, ...]:
    kind, text = OtherKind.KILLED, "SIGKILL ended the job."
    if count_kernel_kills() != earlier_kills:
        kind, text = OtherKind.KERNEL_OOM_KILLER, f"{text} The kernel's count of OOM kills rose while it ran."
    rest = (other for other in evidence.other_failures if other.kind not in (OtherKind.KILLED, kind))
    return (*rest, OtherFailure(kind=kind, text=text, place=Place(None)))
