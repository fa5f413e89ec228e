"""The result of `fit`."""

from typing import TYPE_CHECKING

from bfckit.analysis.fit.summary import FitChoice, FitSummary
from bfckit.model.trace import Trace
from bfckit.results.result import Result

if TYPE_CHECKING:
    from bfckit._generated.report_v1 import Report
    from bfckit.reporters.html.panels import Panel
    from bfckit.reporters.terminal.style import Style


class FitResult(Result):
    """What a job needs. With several batches, the limits are those of the largest recorded one.

    Attributes:
        traces: The traces behind the answer, smallest batch first.
    """

    def __init__(self, summary: FitSummary, traces: tuple[Trace, ...]) -> None:
        self._summary = summary
        self.traces = traces

    @property
    def minimum_limit_bytes(self) -> int:
        """The smallest limit that the trace fits, under the recorded settings."""
        return self._summary.minimum_limit_bytes

    @property
    def safe_limit_bytes(self) -> int:
        """A limit that other runs of the job should fit too, under the recorded settings."""
        return self._summary.safe_limit_bytes

    @property
    def largest_batch(self) -> int | None:
        """The largest batch that is safe in the limit; 0 if none is, and `None` for a single profile."""
        return self._summary.largest_batch

    @property
    def choices(self) -> tuple[FitChoice, ...]:
        """Each choice of settings that was tried, best first, with the limits that fit and fail under it."""
        return self._summary.choices

    def _build_report(self) -> "Report":
        from bfckit.reporters.message import build_report

        return build_report(fit=self._summary)

    def render(self, style: "Style") -> str:
        from bfckit.reporters.terminal.fit import render_fit

        return render_fit(self._summary, style)

    def _panels(self) -> "list[Panel]":
        from bfckit.reporters.html.fit import fit_panels

        return fit_panels(self._summary)
