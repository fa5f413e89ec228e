"""The result of `explain`."""

from typing import TYPE_CHECKING

from bfckit.analysis.incident import Incident
from bfckit.model.heap import Heap
from bfckit.results.result import Result

if TYPE_CHECKING:
    from bfckit._generated.report_v1 import Report
    from bfckit.reporters.terminal.style import Style


class Explanation(Result):
    """What holds the memory of one or more heaps."""

    def __init__(self, incidents: tuple[Incident, ...]) -> None:
        self._incidents = incidents

    @property
    def heaps(self) -> tuple[Heap, ...]:
        """The heap behind each of `report.incidents`."""
        return tuple(incident.heap for incident in self._incidents)

    def _build_report(self) -> "Report":
        from bfckit.reporters.message import build_report

        return build_report(incidents=self._incidents)

    def render(self, style: "Style") -> str:
        from bfckit.reporters.terminal.incident import render_incidents

        return render_incidents(self._incidents, style)
