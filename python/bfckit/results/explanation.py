"""The result of `explain` and `run`."""

from typing import TYPE_CHECKING

from bfckit.analysis.answer import Answer
from bfckit.results.result import Result

if TYPE_CHECKING:
    from bfckit._generated.report_v1 import Report
    from bfckit.model.heap import Heap
    from bfckit.model.trace import Trace
    from bfckit.reporters.html.panels import Panel
    from bfckit.reporters.terminal.style import Style


class Explanation(Result):
    """Whether a job ran out of memory, why, and what to change; and what held the memory in a trace."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    @property
    def found_failure(self) -> bool:
        """Whether there is an incident, or a memory failure that is not a BFC allocator's."""
        return bool(self._answer.incidents or self._answer.other_failures)

    @property
    def heaps(self) -> "tuple[Heap | None, ...]":
        """The heap behind each of `report.incidents`; `None` where the evidence does not list every chunk."""
        return tuple(incident.failure.heap for incident in self._answer.incidents)

    @property
    def traces(self) -> "tuple[Trace, ...]":
        """The trace behind each of `report.usage`."""
        return tuple(usage.trace for usage in self._answer.usage)

    def _build_report(self) -> "Report":
        from bfckit.reporters.message import build_report

        return build_report(**self._answer._asdict())

    def render(self, style: "Style") -> str:
        from bfckit.reporters.terminal.answer import render_answer

        return render_answer(self._answer, style)

    def _panels(self) -> "list[Panel]":
        from bfckit.reporters.html.panels import answer_panels

        return answer_panels(self._answer)
