"""The suite catches faults planted in the Python testee, and says what is wrong with a broken one."""

import shlex
import sys

import pytest

from conformance import CORPUS
from conformance.suite import SuiteError, reference
from conformance.suite import __main__ as command_line
from conformance.suite.cases import MessageCase, load_cases
from conformance.suite.compare import first_difference
from conformance.suite.conversions import checks_of
from conformance.suite.languages import TESTEES
from conformance.suite.pipe import Testee

SHALLOW_NESTED_BUILDER = """
import bfckit
live = bfckit.MemoryDump.Builder.get_chunk_builder
bfckit.MemoryDump.Builder.get_chunk_builder = lambda self, index: live(self, index).clone()
"""
NEGATIVE_INDEXES = """
import bfckit
remove = bfckit.MemoryDump.Builder.remove_chunk
bfckit.MemoryDump.Builder.remove_chunk = lambda self, index: self if index < 0 else remove(self, index)
"""


def wrapping(function, replacement):
    return f"real = testee.{function}; testee.{function} = {replacement}"


ROUNDS_INTEGERS = wrapping("plain", "lambda value: real(int(float(value)) if type(value) is int else value)")
ECHOES = wrapping("convert", "lambda *a: ('ok', a[3]) if a[2] == 'binary' else real(*a)")
ACCEPTS_ALL = wrapping("convert", "lambda *a: real(*a) if real(*a)[0] == 'ok' else ('ok', b'{}')")
DROPS_UNKNOWN = wrapping("write", "lambda m, *a: real(m.to_builder().set_unknown_fields(b'').build(), *a)")


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    """Runs the command line on the Python testee with a fault planted in it."""
    # Any release of TensorFlow reads any corpus.
    monkeypatch.setattr(reference, "release", lambda: "2.22")

    def run(fault, only, known=None):
        program = (
            f"import sys; sys.path.append({str(TESTEES / 'python')!r}); import testee\n{fault}\ntestee.main()"
        )
        arguments = ["--testee", shlex.join([sys.executable, "-B", "-c", program]), "--only", only]
        if known is not None:
            (tmp_path / "known.toml").write_text(known)
            arguments += ["--known", str(tmp_path / "known.toml")]
        status = command_line.main(arguments)
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("fault", "only", "complaint"),
    [
        (ROUNDS_INTEGERS, "values/past_*", "MemChunk.address is 9007199254740992, not 9007199254740993"),
        (ECHOES, "wire/fields_out_of_order/*", "bytes differ at offset 0: 48 07"),
        (ACCEPTS_ALL, "invalid/utf8_*", "accepted what TensorFlow refuses"),
        (ACCEPTS_ALL, "truncation/every_wire_type/*", "when cut to these lengths: 1 2 4 5 6 7 9 "),
        (DROPS_UNKNOWN, "wire/unknown_group/*", "MemChunk's unknown part is []"),
        (SHALLOW_NESTED_BUILDER, "builders/random_dump", "get_chunk_builder"),
        (NEGATIVE_INDEXES, "builders/random_dump", "custom says ok 'self', python says refused index"),
    ],
    ids=["rounding", "echo", "lenient", "truncation", "unknown fields", "nested builder", "refusal"],
)
def test_a_planted_fault_is_found(run, fault, only, complaint):
    assert run("", only)[0] == 0
    status, output = run(fault, only)
    assert status == 1
    assert complaint in output


def test_a_crash_fails_one_check_and_the_rest_still_run(run):
    fault = wrapping("convert", "lambda *a: sys.exit(7) if a[2] == 'fields' else real(*a)")
    status, output = run(fault, "values/bin_minus_one/*")
    assert status == 1
    assert "crashed 'exit status 7'" in output
    assert "custom: 5 passed, 0 known, 1 failed" in output


@pytest.mark.parametrize(
    ("fault", "entry", "status", "complaint"),
    [
        (ECHOES, "", 0, "1 passed, 1 known, 0 failed"),
        ("", "", 1, "passes, so its known difference is stale"),
        (wrapping("convert", "lambda *a: ('refused', b'no')"), "", 1, "0 known, 2 failed"),
        (ECHOES, 'releases = ["2.15"]', 1, "bytes differ"),
        (ECHOES, 'reasons = "typo"', 2, "cannot read the known differences"),
    ],
    ids=["known", "stale", "another failure", "another release", "malformed"],
)
def test_known_differences(run, fault, entry, status, complaint):
    known = f"""
        [[difference]]
        checks = ["wire/explicit_zeros/binary>binary"]
        fails_with = "bytes differ"
        reason = "It echoes."
        {entry}"""
    found, output = run(fault, "wire/explicit_zeros/*", known)
    assert found == status
    assert complaint in output


def test_a_known_difference_of_no_check_is_stale(run):
    status, output = run(
        "", "streams/*", '[[difference]]\nchecks=["streams/gone"]\nfails_with="x"\nreason="y"'
    )
    assert status == 1
    assert "FAILED custom streams/gone" in output


@pytest.mark.parametrize(
    ("fault", "only", "complaint"),
    [
        ("print('Listening', flush=True)", "*", "wrote b'List', which is no frame's length"),
        ("sys.exit(3)", "*", "answered `features` with crashed 'exit status 3'"),
        ("testee.answer = lambda *a: ('ok', b'binary')", "*", "answered `features` with ok 'binary'"),
        ("", "no/such/check", "no check matches no/such/check"),
    ],
)
def test_a_run_that_cannot_start_says_why(run, fault, only, complaint):
    status, output = run(fault, only)
    assert status == 2
    assert complaint in output


def test_a_testee_that_never_answers_is_stopped():
    with pytest.raises(SuiteError, match="gave no answer to `features`"):
        Testee("mute", [sys.executable, "-c", "import sys; sys.stdin.read()"], timeout_seconds=0.2)


def test_a_missing_testee_is_named():
    with pytest.raises(SuiteError, match="cannot start `no-such-testee`"):
        Testee("missing", ["no-such-testee"])


@pytest.mark.parametrize(("content", "refused"), [(b"\x08", False), (b"\x08\x01", True)])
def test_a_case_must_agree_with_tensorflow(content, refused):
    with pytest.raises(SuiteError, match="the case typo is wrong"):
        list(checks_of(MessageCase("typo", "MemChunk", "binary", content, refused=refused)))


def test_the_cases_set_every_field_of_the_schema():
    cases = [case for case in load_cases(CORPUS / "tf2.22") if case.name.startswith("values/every_field")]
    pending = [reference.read(case.message, "text", case.content)[0] for case in cases]
    unset = {
        (name, field.name) for name, each in reference.our_descriptors().items() for field in each.fields
    }
    for message in pending:
        pending += reference.children(message)
        for field, value in message.ListFields():
            unset.discard((message.DESCRIPTOR.name, field.name))
            if reference.is_map(field):
                pending += [entry for entry in value.values() if not isinstance(entry, str)]
    assert unset == set()


@pytest.mark.parametrize(
    ("one", "other", "difference"),
    [
        ("11000000000000f87f", "11000000000000f8ff", None),
        ("a00601 a80602", "a80602 a00601", None),
        ("110000000000000080", "110000000000000000", "XStat.double_value is 0.0, not -0.0"),
        ("1800", "2000", "XStat.uint64_value is absent, not 0"),
        (
            "4001 4002",
            "4002 4001",
            "XStat's unknown part is [(8, 0, 2), (8, 0, 1)], not [(8, 0, 1), (8, 0, 2)]",
        ),
    ],
)
def test_equality(one, other, difference):
    (one,), (other,) = (reference.read("XStat", "binary", bytes.fromhex(each)) for each in (one, other))
    assert first_difference(one, other) == difference
