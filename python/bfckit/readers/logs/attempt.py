"""One occurrence of a failed request."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from bfckit._core.log_scanner import Message
from bfckit.model.failure import Executable, Framework, OutcomeEvidence, Quote, Refusals
from bfckit.readers.logs.figures import Figures
from bfckit.readers.logs.sizes import Size, agree, as_request
from bfckit.readers.logs.text import quote, squeeze

_ROUNDED = re.compile(r"\(roundedto(\d{1,18})\)")
_SOFT = re.compile(r"(\(roundedto\d+\))?(fromthe[a-z]+?end)?(withfreed_by|\.Thecaller)")
_ERA_OF_ENDING = (
    (re.compile(r"\(roundedto\d+\)fromthe"), "2.22"),
    (re.compile(r"\(roundedto\d+\)requestedby"), "2.2-2.21"),
    (re.compile(r"\(roundedto\d+\)\."), "1.14-2.1"),
    (re.compile(r"\.Currentallocation"), "1.4-1.13"),
    (re.compile(r"\.Seelogs"), "0.8-1.3"),
)
_PATH = re.compile(r"(?P<TENSORFLOW>tensorflow/(core|tsl)|external/local_)|(?P<XLA>external/)")


@dataclass(eq=False, kw_only=True)
class Attempt:
    line: int
    allocator_name: str | None = None
    request: Size | None = None
    has_request_line: bool = False
    is_soft: bool = False
    era: str | None = None
    framework: Framework | None = None
    op_name: str | None = None
    shape: tuple[int, ...] | None = None
    data_type: str | None = None
    executable: Executable | None = None
    refusals: Refusals | None = None
    garbage_collections: int = 0
    evidence: OutcomeEvidence = OutcomeEvidence.LOG_ENDS
    quote: Quote | None = None
    has_error: bool = False
    is_cut_off: bool = False
    """Lines are missing between it and what follows."""
    follows_cut: bool = False
    """It is the end of a report, perhaps of the one that was cut off."""
    figures: Figures = field(default_factory=Figures)
    on_figures: "Callable[[Attempt], None] | None" = None

    @classmethod
    def of_request(cls, message: Message) -> "Attempt":
        *name, size, before, after = message.values
        ending, request = squeeze(after[:200]), as_request(size)
        if (rounded := _ROUNDED.match(ending)) and agree(request, exact := (int(rounded[1]), 0)):
            request = exact
        paths = list(_PATH.finditer(squeeze(before[-100:])))
        attempt = cls(
            line=message.line,
            allocator_name=name[0] if name else None,
            request=request,
            has_request_line=True,
            era=next((era for pattern, era in _ERA_OF_ENDING if pattern.match(ending)), None),
            framework=Framework[paths[0].lastgroup or ""] if paths else None,
        )
        if _SOFT.match(ending):
            attempt.is_soft, attempt.quote = True, quote(message)
            attempt.evidence = OutcomeEvidence.SOFT_WARNING
        return attempt

    @property
    def proven_evidence(self) -> OutcomeEvidence:
        """What follows a cut may be another run, whose progress says nothing of this one."""
        is_cut_off = self.is_cut_off or self.figures.is_cut_off
        is_unproven = is_cut_off and self.evidence is OutcomeEvidence.CARRIED_ON
        return OutcomeEvidence.LOG_CUT if is_unproven else self.evidence

    def take_request(self, other: "Attempt") -> None:
        self.allocator_name, self.request = other.allocator_name, other.request
        self.era, self.framework, self.has_request_line = other.era, other.framework, True

    def take_figures(self, figures: Figures) -> None:
        self.figures = figures
        if self.on_figures:
            self.on_figures(self)
