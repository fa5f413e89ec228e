"""Follows the messages of one log in order, and hands each to the part that understands it."""

from collections.abc import Callable

from bfckit._core.log_scanner import Message
from bfckit.model.evidence import Evidence, OtherKind
from bfckit.model.failure import Framework
from bfckit.readers import limits
from bfckit.readers.logs.attempt import Attempt
from bfckit.readers.logs.bursts import Burst
from bfckit.readers.logs.errors import error_in, is_trial
from bfckit.readers.logs.executable import ExecutableReader
from bfckit.readers.logs.grammar import Part, Plan, Setting, Sign
from bfckit.readers.logs.others import OtherFailures
from bfckit.readers.logs.outcomes import Outcomes
from bfckit.readers.logs.run import Run
from bfckit.readers.logs.sizes import as_request
from bfckit.readers.logs.text import is_source_code, marks_a_cut, name_in, squeeze

_ONCE_PER_PROCESS = (Setting.CPU_BANNER, Setting.CPU_FREQUENCY, Setting.LOGGING_BANNER, Setting.DRIVER_LOADED)
_FIRST_WORDS = (Setting.CPU_BANNER, Setting.CARD_FOUND, Setting.DEVICE_CREATED, Setting.XLA_PREALLOCATES)
_AT_START = (*_ONCE_PER_PROCESS, *_FIRST_WORDS)
_REFUSALS = (Setting.DEVICE_REFUSAL, Setting.HOST_REFUSAL)
_START_UP_TEXT = 1 << 16
"""Bytes before the first known line of a run that may already be its own."""
_SAME_MESSAGE = 1024
"""Bytes within which one message is taken to belong to the one before."""


class Interpreter:
    def __init__(self, source: str | None) -> None:
        self._source = source
        self._runs = [Run(0)]
        self._burst = Burst()
        self._outcomes = Outcomes()
        self._others = OtherFailures(source)
        self._attempt_count = 0
        self._previous: Message | None = None
        self._stray_stats: list[Message] = []
        self._failed: list[Attempt] = []
        self._executable = ExecutableReader()
        self._refusal: Message | None = None
        self._refusal_count = 0
        self._follows_cut = False
        self._handlers: dict[object, Callable[[Message], None]] = {
            **dict.fromkeys(Part, self._report_part),
            **dict.fromkeys(Setting, self._setting),
            **dict.fromkeys(Plan, self._plan),
            **dict.fromkeys(OtherKind, self._other),
            **{sign: self._error for sign in Sign if sign.name.endswith("_ERROR")},
            Part.REQUEST: self._request,
            Sign.REQUESTING_OP: self._requesting_op,
            Sign.FAILED_OP: self._failed_op,
            Sign.TRACEBACK: self._outcomes.traceback,
            Sign.PROGRESS: self._outcomes.progress,
            Sign.CUT: self._cut,
            Sign.TENSORFLOW_EXCEPTION: self._exception,
            Sign.OTHER_EXCEPTION: self._exception,
        }

    def take(self, messages: list[Message]) -> None:
        for message in messages:
            self._handlers[message.kind](message)
            if message.kind is not Sign.PROGRESS and message.kind is not Sign.CUT:
                self._previous = message

    def finish(self, length: int, exited_cleanly: bool) -> Evidence:
        self._end_run(length)
        runs = [run for run in self._runs if run.attempts]
        failures = [f for n, run in enumerate(runs) for f in run.failures(self._source, n, exited_cleanly)]
        return Evidence(failures=tuple(failures), other_failures=tuple(self._others.finish()))

    def _add(self, attempt: Attempt) -> Attempt:
        self._attempt_count += 1
        limits.check(self._attempt_count, limits.MOST_ATTEMPTS, "failed requests")
        self._runs[-1].add(attempt)
        self._refusal, self._refusal_count, self._follows_cut = None, 0, False
        if not attempt.is_soft:
            self._outcomes.add(attempt)
        return attempt

    def _start_over(self, offset: int, is_new_run: bool = False) -> None:
        self._outcomes.start_over(offset, is_new_run)
        if executable := self._executable.finish():
            self._executable = ExecutableReader()
            for attempt in self._failed:
                attempt.executable = attempt.executable or executable
        self._failed = []

    def _end_run(self, offset: int) -> None:
        self._burst.close()
        self._start_over(offset, is_new_run=True)
        if self._refusal:
            self._others.add(OtherKind.CUDA, self._refusal, self._refusal_count)
        self._refusal, self._refusal_count = None, 0

    def _follows(self, message: Message, *kinds: object) -> bool:
        previous = self._previous
        return (
            previous is not None
            and previous.kind in kinds
            and message.offset - previous.offset < _SAME_MESSAGE
        )

    def _request(self, message: Message) -> None:
        attempt, attempts = Attempt.of_request(message), self._runs[-1].attempts
        if attempt.is_soft:
            self._add(attempt)
            return
        if attempt.era != "0.8-1.3":
            self._start_over(message.offset)
            self._burst.begin(self._add(attempt), [message])
        else:  # these releases print the request after the report
            self._burst.close()
            if attempts and not attempts[-1].has_request_line and self._follows(message, *Part):
                attempts[-1].take_request(attempt)
            else:
                self._start_over(message.offset)
                self._add(attempt)
        self._outcomes.heard_of_failure(message)

    def _requesting_op(self, message: Message) -> None:
        if self._follows(message, Part.REQUEST):
            self._runs[-1].attempts[-1].op_name = name_in(message.values[0])

    def _cut(self, message: Message) -> None:
        if (self._burst.is_open or self._outcomes.is_undecided) and marks_a_cut(message):
            self._burst.cut()
            self._outcomes.cut(message.offset)

    def _report_part(self, message: Message) -> None:
        if self._burst.is_open:
            self._follows_cut = self._burst.close_before(message, self._runs[-1].has_several_pools)
        if not self._burst.is_open:
            self._begin_without_request(message)
        elif self._burst.add(message):
            self._outcomes.heard_of_failure(message)
        if message.kind in (Part.ALLOCATOR, Part.REQUEST_BIN) and (attempt := self._burst.lone_attempt):
            if message.kind is Part.ALLOCATOR:
                attempt.allocator_name = attempt.allocator_name or name_in(message.values[0])
            else:
                attempt.request = attempt.request or as_request(message.values[0])

    def _begin_without_request(self, message: Message) -> None:
        """Other programs print `Limit:` too, so stats prove a failure only in their usual order."""
        if OtherKind.CUDA_MALLOC_ASYNC in self._others:
            return
        messages = [message]
        if message.kind >= Part.GROWTH:
            messages = self._stray_stats = [*self._stray_stats[-2:], message]
            if [each.kind for each in messages] != [Part.LIMIT, Part.IN_USE, Part.PEAK]:
                return
        self._start_over(messages[0].offset if message.kind is not Part.CHUNKS else 0)
        self._burst.begin(self._add(Attempt(line=messages[0].line, follows_cut=self._follows_cut)), messages)
        self._outcomes.heard_of_failure(message)

    def _error(self, message: Message) -> None:
        outcomes, run = self._outcomes, self._runs[-1]
        is_vague = message.kind is Sign.VAGUE_ERROR and not (outcomes.is_raising or outcomes.is_undecided)
        if is_vague or is_source_code(message) or (is_trial(message) and not outcomes.is_raising):
            return
        error = error_in(message)
        if (error.allocator_name or "").startswith("gpu_async"):
            if OtherKind.CUDA_MALLOC_ASYNC not in self._others:
                self._others.add(OtherKind.CUDA_MALLOC_ASYNC, message)
            return
        attempts = outcomes.attempts_of(error, run.first_line)
        if not attempts:
            outcomes.settle(message.offset)
            attempts = [self._add(Attempt(line=message.line, allocator_name=error.allocator_name))]
        for attempt in attempts:
            error.describe(attempt)
        outcomes.fail(attempts, message)
        outcomes.heard_of_failure(message)
        run.has_raised |= outcomes.is_raising
        self._failed = attempts

    def _failed_op(self, message: Message) -> None:
        name = message.values[0]
        if self._follows(message, Sign.TENSOR_ERROR, Sign.VAGUE_ERROR) and not name.startswith("__inference"):
            for attempt in self._failed[-1:]:
                attempt.op_name = attempt.op_name or name

    def _exception(self, message: Message) -> None:
        if is_source_code(message):
            return
        is_tensorflows = message.kind is Sign.TENSORFLOW_EXCEPTION
        self._outcomes.exception(message, is_about_memory=is_tensorflows)
        if is_tensorflows:
            self._runs[-1].raising_framework = Framework.TENSORFLOW
        elif "RuntimeError" in squeeze(message.text):
            self._runs[-1].raising_framework = Framework.JAX

    def _plan(self, message: Message) -> None:
        if self._failed:
            self._executable.add(message)
            self._outcomes.heard_of_failure(message)
            if message.kind is Plan.OP_NAME and message.values[0].startswith(("jit(", "pjit(", "pmap(")):
                self._runs[-1].mentions.add(Framework.JAX)

    def _other(self, message: Message) -> None:
        if not self._follows(message, *_REFUSALS) or message.kind is not OtherKind.CUDA:
            self._others.add(message.kind, message)

    def _setting(self, message: Message) -> None:
        kind, run = message.kind, self._runs[-1]
        is_cut_off = kind in _FIRST_WORDS and self._outcomes.is_undecided
        if kind in run.banners or is_cut_off or (kind in _AT_START and run.has_raised):
            self._end_run(message.offset - _START_UP_TEXT)
            if not run.attempts:
                self._runs.pop()
            self._runs.append(run := Run(message.line))
        if kind in _ONCE_PER_PROCESS:
            run.banners.add(kind)
        if kind in (Setting.CPU_BANNER, Setting.DEVICE_CREATED, Setting.JAX):
            run.mentions.add(Framework.JAX if kind is Setting.JAX else Framework.TENSORFLOW)
        if kind in _REFUSALS:
            self._refusal, self._refusal_count = self._refusal or message, self._refusal_count + 1
        run.devices.add(message)
