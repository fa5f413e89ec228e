"""Turns a case into conversions for a testee to make, and judges its answers by TensorFlow's classes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from conformance.suite import SuiteError, compare, reference
from conformance.suite.cases import MessageCase
from conformance.suite.pipe import Testee


@dataclass(frozen=True)
class Check:
    """`run` returns what went wrong, or None."""

    name: str
    features: set[str]
    run: Callable[[Testee], str | None]


def checks_of(case: MessageCase) -> Iterator[Check]:
    form, content = case.format, case.content
    if form == "value":
        (value,) = reference.read(case.message, "text", content)
        form, content = "binary", reference.write(value, "binary")
    expected = _expected(case.message, form, content)
    if case.refused != (expected is None):
        verdict = "refuses" if expected is None else "accepts"
        raise SuiteError(f"the case {case.name} is wrong: TensorFlow {verdict} its input")

    def check(source: str, target: str, sent: Callable[[], bytes] = lambda: content) -> Check:
        def run(testee: Testee) -> str | None:
            if case.truncate:
                return _every_prefix(testee, case.message, source, sent(), target)
            return _convert(testee, case.message, source, sent(), target, expected)

        return Check(f"{case.name}/{source}>{target}", {source, target}, run)

    yield check(form, "fields")
    if expected is None:
        return
    yield check(form, "delimited" if form == "delimited" else "binary")
    if form == "binary" and not (case.truncate or case.binary_only) and compare.is_modelled(expected[0]):
        for other in ("json", "text"):
            yield check("binary", other)
            yield check(other, "binary", cache(partial(reference.write, expected[0], other)))


def _expected(name: str, form: str, content: bytes) -> list[Any] | None:
    try:
        return reference.read(name, form, content)
    except reference.PARSE_ERRORS:
        return None


def _every_prefix(testee: Testee, name: str, source: str, content: bytes, target: str) -> str | None:
    lengths: dict[str, list[str]] = {}
    for length in range(len(content)):
        prefix = content[:length]
        if failure := _convert(testee, name, source, prefix, target, _expected(name, source, prefix)):
            lengths.setdefault(failure, []).append(str(length))
    lines = [f"{failure}, when cut to these lengths: {' '.join(cuts)}." for failure, cuts in lengths.items()]
    return "\n".join(lines) or None


def _convert(
    testee: Testee, name: str, source: str, content: bytes, target: str, expected: list[Any] | None
) -> str | None:
    reply = testee.ask(f"convert {reference.our_descriptors()[name].full_name} {source} {target}", content)
    if expected is None:
        if reply.status == "refused":
            return None
        return "accepted what TensorFlow refuses" if reply.status == "ok" else str(reply)
    if reply.status != "ok":
        return str(reply)
    if target == "fields":
        expected = [reference.modelled_part(message) for message in expected]
    try:
        actual = reference.read(name, target, reply.body)
    except reference.PARSE_ERRORS as error:
        return f"TensorFlow refuses the output: {str(error)[:200]!r}"
    if len(actual) != len(expected):
        return f"the output has {len(actual)} messages, not {len(expected)}"
    if difference := next(filter(None, map(compare.first_difference, expected, actual)), None):
        return difference
    # Text and JSON do not carry the bits of a NaN, so TensorFlow's bytes are those of what it reads back.
    if target in ("binary", "delimited") and all(map(compare.has_one_encoding, expected)):
        written = actual if source in ("json", "text") else expected
        return compare.first_different_byte(b"".join(reference.write(m, target) for m in written), reply.body)
    return None
