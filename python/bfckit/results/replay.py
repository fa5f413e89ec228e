"""The result of `replay`."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bfckit.analysis.incident import Incident
from bfckit.analysis.recorded_pool import RecordedPool
from bfckit.analysis.replay_run import ReplayRun
from bfckit.analysis.replay_summary import ReplaySummary, first_incident, summarize
from bfckit.analysis.settings import Settings
from bfckit.model.heap import Heap
from bfckit.model.trace import Trace
from bfckit.results.result import Result

if TYPE_CHECKING:
    from bfckit._generated.report_v1 import Report
    from bfckit.reporters.html.panels import Panel
    from bfckit.reporters.terminal.style import Style


class ReplayResult(Result):
    """What came of running a trace on an allocator."""

    def __init__(self, run: ReplayRun, recorded: RecordedPool | None, given: Settings) -> None:
        self._run = run
        self._recorded = recorded
        self._given = given

    @property
    def fits(self) -> bool:
        """Whether every request was met, and any peak from before the trace began is within the limit."""
        return self._run.fits

    @property
    def addresses(self) -> NDArray[np.uint64]:
        """One address for each event; 0 for a free, a failure, or a request that was not reached."""
        return self._run.addresses

    @property
    def trace(self) -> Trace:
        return self._run.trace

    @property
    def heaps(self) -> tuple[Heap, ...]:
        """The heap behind each of `report.incidents`: that of the first failure, if there was one."""
        return () if self._incident is None else (self._incident.heap,)

    @cached_property
    def _summary(self) -> ReplaySummary:
        return summarize(self._run, self._recorded, self._given)

    @cached_property
    def _incident(self) -> Incident | None:
        return first_incident(self._run)

    def _build_report(self) -> "Report":
        from bfckit.reporters.message import build_report

        return build_report(incidents=(self._incident,) if self._incident else (), replay=self._summary)

    def render(self, style: "Style") -> str:
        from bfckit.reporters.terminal.replay import render_replay

        return render_replay(self._summary, self._incident, self.trace, style)

    def _panels(self) -> "list[Panel]":
        from bfckit.reporters.html.replay import replay_panels

        return replay_panels(self._summary, self._incident, self.trace)
