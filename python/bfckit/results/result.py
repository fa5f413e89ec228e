"""What the results of all commands share."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bfckit._generated.report_v1 import Report
    from bfckit.reporters.terminal.style import Style


class Result(ABC):
    """A command's answer. Each view is made, and its reporter imported, only when it is asked for."""

    @cached_property
    def report(self) -> "Report":
        """The figures as a message; `report.to_json()` is what `--json` prints."""
        return self._build_report()

    @abstractmethod
    def _build_report(self) -> "Report": ...

    @abstractmethod
    def render(self, style: "Style") -> str:
        """Return the terminal report, fitted to a width and with or without colour."""

    def __str__(self) -> str:
        from bfckit.reporters.terminal.style import Style

        return self.render(Style())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from bfckit.reporters.notebook import notebook_view

        return notebook_view(self.render)
