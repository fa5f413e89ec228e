"""What became of each attempt, from what the log has after it."""

from collections import deque

from bfckit._core.log_scanner import Message
from bfckit.model.failure import OutcomeEvidence
from bfckit.readers.logs.attempt import Attempt
from bfckit.readers.logs.errors import Error
from bfckit.readers.logs.text import quote

_REMEMBERED = 64
_MUCH_TEXT = 4096
"""So many bytes with no word of an error are the job's own, whatever they say."""


class Outcomes:
    def __init__(self) -> None:
        self.recent: deque[Attempt] = deque(maxlen=_REMEMBERED)
        self._open: list[Attempt] = []
        self._progress: Message | None = None
        self._exception: Message | None = None
        self._unexplained_exception: Message | None = None
        self._in_traceback = False
        self._last_offset = 0

    @property
    def is_raising(self) -> bool:
        return self._exception is not None

    @property
    def is_undecided(self) -> bool:
        """Nothing has been heard of the job since a request failed."""
        return bool(self._open) and self._progress is None

    def add(self, attempt: Attempt) -> None:
        self.recent.append(attempt)
        self._open.append(attempt)

    def heard_of_failure(self, message: Message) -> None:
        """Progress that was printed before the failure's own last line proves nothing."""
        self._progress, self._last_offset = None, message.offset

    def progress(self, message: Message) -> None:
        if not self._in_traceback:
            self._progress = self._progress or message

    def cut(self, offset: int) -> None:
        if self._progress is None:
            for attempt in self._open[-_REMEMBERED:]:
                attempt.is_cut_off |= attempt.has_error or not self._is_silent(offset)

    def _is_silent(self, offset: int) -> bool:
        return offset - self._last_offset > _MUCH_TEXT and not self._in_traceback

    def traceback(self, message: Message) -> None:
        self.settle(message.offset)
        self._in_traceback = True

    def exception(self, message: Message, is_about_memory: bool) -> None:
        """The error's text follows, and says which attempts it is about."""
        self._exception, self._in_traceback = message, True
        if is_about_memory:
            self._unexplained_exception = message

    def attempts_of(self, error: Error, run_start: int) -> list[Attempt]:
        """Return the attempts that an error may be about. Those before `run_start` must lack an exception."""
        fitting = [attempt for attempt in self._open[-_REMEMBERED:] if error.fits(attempt)]
        if fitting:
            is_sized = error.requests and (fitting[-1].request or fitting[-1].follows_cut)
            return fitting if is_sized else fitting[-1:]
        for attempt in reversed(self.recent):
            is_over = attempt.line < run_start and attempt.evidence is OutcomeEvidence.EXCEPTION
            if (
                error.fits(attempt)
                and not is_over
                and (attempt.has_error or (error.requests and attempt.request))
            ):
                return [attempt]
        return []

    def fail(self, attempts: list[Attempt], message: Message) -> None:
        self._unexplained_exception = None
        evidence = OutcomeEvidence.EXCEPTION if self._exception else OutcomeEvidence.OP_FAILED
        for attempt in attempts:
            if attempt.evidence not in (evidence, OutcomeEvidence.EXCEPTION):
                attempt.evidence, attempt.quote = evidence, quote(self._exception or message)

    def settle(self, offset: int) -> None:
        """Decide on the open attempts, if the log has shown enough by `offset`."""
        if self._unexplained_exception and self._open:
            self.fail([a for a in self._open if a.has_error] or self._open[-1:], self._unexplained_exception)
        went_on = self._progress is not None
        is_silent = self._is_silent(offset)
        for attempt in self._open if went_on or is_silent else ():
            # An error without an exception was caught, but its own text can be long.
            if attempt.evidence is not OutcomeEvidence.EXCEPTION and (went_on or not attempt.has_error):
                attempt.evidence = OutcomeEvidence.CARRIED_ON
                attempt.quote = quote(self._progress) if self._progress else None
        if went_on or is_silent:
            self._open = []

    def start_over(self, offset: int, is_new_run: bool = False) -> None:
        """Another request has failed, or the run is over."""
        self.settle(offset)
        if is_new_run or self._in_traceback:
            self._open = []
        self._progress = self._exception = self._unexplained_exception = None
        self._in_traceback = False
