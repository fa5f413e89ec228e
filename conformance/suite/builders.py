"""Makes the same calls on two testees' Builders, and requires the same answers."""

from conformance.suite import compare, reference
from conformance.suite.cases import BuilderCase
from conformance.suite.pipe import Reply, Testee
from conformance.suite.random_calls import RandomCalls


class _DisagreementError(Exception):
    pass


class _Pair:
    """Two testees that have had the same calls since they made a builder of one message."""

    def __init__(self, testee: Testee, peer: Testee, message: str) -> None:
        self._testees = testee, peer
        self.calls: list[str] = []
        self._ask(f"start {reference.our_descriptors()[message].full_name}")

    def call(self, words: str) -> bool:
        """Returns whether both accepted the call."""
        self.calls.append(words)
        return self._ask(f"call {words}").status == "ok"

    def _ask(self, line: str) -> Reply:
        testee, peer = self._testees
        ours, theirs = testee.ask(line), peer.ask(line)
        if ours.status != theirs.status or ours.status.partition(" ")[0] not in ("ok", "refused"):
            raise _DisagreementError(f"{testee.name} says {ours}, {peer.name} says {theirs}")
        if (
            ours.status == "ok"
            and ours.body != theirs.body
            and (found := _difference(theirs.body, ours.body))
        ):
            raise _DisagreementError(f"{testee.name} against {peer.name}: {found}")
        return ours


def disagreement(case: BuilderCase, testee: Testee, peer: Testee) -> str | None:
    """The first call that the two answer differently, after the calls that led to it."""
    for seed in [None] if case.script else range(case.seeds):
        pair = None
        try:
            pair = _Pair(testee, peer, case.message)
            if seed is None:
                for words in case.script.strip().splitlines():
                    pair.call(words)
            else:
                _run_random_calls(pair, seed, case)
        except _DisagreementError as error:
            return f"{error}, at the end of this script:\n" + "\n".join(pair.calls if pair else [])
    return None


def _run_random_calls(pair: _Pair, seed: int, case: BuilderCase) -> None:
    calls = RandomCalls(seed, reference.our_descriptors()[case.message])
    for _ in range(case.length):
        call = calls.next()
        if pair.call(call.words) and call.makes:
            calls.held.append(call.makes)
    # Only now is everything looked at, since building resets the state that Java's builders keep. This also
    # shows whether a message has changed since it was built.
    for number in range(len(calls.held)):
        pair.call(f"{number} show")


def _difference(expected: bytes, actual: bytes) -> str | None:
    name, _, content = expected.partition(b"=")
    other_name, _, other_content = actual.partition(b"=")
    if not name.startswith(b"message:") or name != other_name:
        return f"{actual[:200]!r}, not {expected[:200]!r}"
    short_name = name.decode().rpartition(".")[2]
    try:
        wanted, found = bytes.fromhex(content.decode()), bytes.fromhex(other_content.decode())
        (one,), (other,) = (reference.read(short_name, "binary", each) for each in (wanted, found))
    except reference.PARSE_ERRORS as error:
        return f"TensorFlow refuses the output: {error}"
    if difference := compare.first_difference(one, other):
        return difference
    return compare.first_different_byte(wanted, found) if compare.has_one_encoding(one) else None
