"""What the results of all commands share."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING

from bfckit.allocators.numpy_blocks import outside_the_pool

if TYPE_CHECKING:
    from bfckit._generated.report_v1 import Report
    from bfckit.reporters.html.panels import Panel
    from bfckit.reporters.terminal.style import Style


class Result(ABC):
    """A command's answer. Each view is made, and its reporter imported, only when it is asked for."""

    @cached_property
    @outside_the_pool
    def report(self) -> "Report":
        """The figures as a message; `report.to_json()` is what `--json` prints."""
        return self._build_report()

    @abstractmethod
    def _build_report(self) -> "Report": ...

    @abstractmethod
    def render(self, style: "Style") -> str:
        """Return the terminal report, fitted to a width and with or without colour."""

    @outside_the_pool
    def __str__(self) -> str:
        from bfckit.reporters.terminal.style import Style

        return self.render(Style())

    __repr__ = __str__

    @abstractmethod
    def _panels(self) -> "list[Panel]": ...

    @outside_the_pool
    def to_html(self) -> str:
        """Return the page that `--html` writes. It needs no server or network; save it as UTF-8."""
        from bfckit.reporters.html.page import render_page

        return render_page(self.render, self._panels())

    def _repr_html_(self) -> str:
        from bfckit.reporters.html.page import notebook_view

        return notebook_view(self.to_html(), str(self))
