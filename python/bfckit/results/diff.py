"""The result of `diff`."""

from typing import TYPE_CHECKING

from bfckit.analysis.diff import Diff
from bfckit.results.result import Result

if TYPE_CHECKING:
    from bfckit._generated.report_v1 import Report
    from bfckit.reporters.html.panels import Panel
    from bfckit.reporters.terminal.style import Style


class DiffResult(Result):
    """What grew between two heaps or runs."""

    def __init__(self, diff: Diff, notes: tuple[str, ...]) -> None:
        self._diff = diff
        self._notes = notes

    @property
    def growth_bytes(self) -> int:
        """How much more is in use afterwards; negative if it is less."""
        return self._diff.growth_bytes

    def _build_report(self) -> "Report":
        from bfckit.reporters.message import build_report

        return build_report(diff=self._diff, notes=self._notes)

    def render(self, style: "Style") -> str:
        from bfckit.reporters.terminal.diff import render_diff

        return render_diff(self._diff, self._notes, style)

    def _panels(self) -> "list[Panel]":
        from bfckit.reporters.html.diff import diff_panels

        return diff_panels(self._diff)
