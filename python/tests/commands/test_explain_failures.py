import json
import re
import subprocess
import sys

import pytest

import bfckit
from bfckit.cli import main
from conformance import CORPUS
from conformance.failures import CASES

FAILURES = CORPUS / "failures"
MIB = 1 << 20
JAX_ERROR = "RESOURCE_EXHAUSTED: Out of memory while trying to allocate 1048576 bytes."


def lead(result):
    return result.report.incidents[result.report.lead_incident]


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("with_dump", [True, False])
@pytest.mark.parametrize("case", [case for case in CASES if case.is_recorded], ids=lambda case: case.name)
def test_a_job_built_to_fail_gets_its_cause_on_one_screen(case, with_dump):
    result = bfckit.explain(FAILURES / case.name / ("" if with_dump else "train.log"))
    incident = lead(result)
    assert (incident.outcome.name, incident.cause.name) == ("OUTCOME_FATAL", f"CAUSE_{case.cause}")
    findings = [finding.kind.name.removeprefix("FINDING_KIND_") for finding in incident.findings]
    assert findings == [*case.findings, "HOST_ALLOCATOR"]
    assert incident.advice[0].kind.name == f"ADVICE_KIND_{case.advice}"
    assert len(str(result).splitlines()) <= 45


def test_the_miss_is_the_request_less_the_limit():
    assert lead(bfckit.explain(FAILURES / "giant")).missed_by_bytes == 1024 * 224 * 224 * 3 * 4 - 256 * MIB


def test_pasted_text_gives_the_report_of_its_file():
    path = FAILURES / "leak" / "train.log"
    assert (
        lead(bfckit.explain(path.read_text()))
        == lead(bfckit.explain(path)).to_builder().clear_sources().build()
    )


def test_one_line_is_text_but_a_missing_path_is_an_error():
    assert lead(bfckit.explain(JAX_ERROR)).requested_bytes == MIB
    with pytest.raises(bfckit.InputError, match="does not exist"):
        bfckit.explain("my training run.log")


@pytest.mark.parametrize(
    ("module", "name", "message", "profiler"),
    [
        ("jax.errors", "JaxRuntimeError", JAX_ERROR, "jax.profiler"),
        (
            "tensorflow.python.framework.errors_impl",
            "ResourceExhaustedError",
            "OOM when allocating tensor with shape[256,1024] and type float "
            "on /job:localhost/replica:0/task:0/device:GPU:0 by allocator GPU_0_bfc",
            "tf.profiler",
        ),
    ],
)
def test_a_wrapped_exception_gives_its_request_and_how_to_learn_more(module, name, message, profiler):
    wrapper = RuntimeError("the step failed")
    wrapper.__cause__ = type(name, (Exception,), {"__module__": module})(message)
    result = bfckit.explain(wrapper)
    assert (lead(result).requested_bytes, lead(result).cause) == (MIB, bfckit.Cause.CAUSE_UNKNOWN)
    assert "bfckit run --" in str(result)
    assert profiler in str(result)


def test_our_own_error_has_its_heap_and_advice_that_works():
    def work(allocator):
        for size in (40 * MIB, 8 * MIB):
            allocator.allocate_raw(64, size)

    allocator = bfckit.BFCAllocator("64MiB", sub_allocator=bfckit.VirtualMemory())
    with pytest.raises(bfckit.OutOfMemoryError) as caught:
        work(allocator)
    result = bfckit.explain(caught.value)
    assert result.report == bfckit.explain(allocator.last_failure).report
    assert (lead(result).cause, result.heaps[0].padding_bytes) == (bfckit.Cause.CAUSE_PADDING, 24 * MIB)
    assert len(lead(result).advice) == 2
    for advice in lead(result).advice:
        work(eval(advice.line))


def test_a_log_with_no_failure_says_so(tmp_path, capsys):
    (tmp_path / "log").write_text("Epoch 1/2\nloss: 0.3\n")
    assert main(["explain", str(tmp_path / "log")]) == 0
    assert capsys.readouterr().out.startswith("No memory failure found")


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB", "PyTorch"),
        ("Out of memory: Killed process 4242 (python) total-vm:100kB", "kernel's OOM killer"),
    ],
)
def test_other_failures_are_named(line, name):
    result = bfckit.explain(line)
    assert name in words(result)
    assert json.loads(result.report.to_json())["other_failures"][0]["text"] == line
    assert not result.report.incidents


def test_markup_in_an_op_name_stays_text():
    log = (FAILURES / "giant" / "train.log").read_text().replace("by op Fill", "by op <img/src=x>&\x07")
    result = bfckit.explain(log)
    assert r"&lt;img/src=x&gt;&amp;\x07" in result.to_html()
    assert "img" not in re.findall(r"</?(\w+)", result.to_html() + result._repr_html_())
    assert "\x1b" not in result._repr_html_()


def test_the_analysis_and_the_screen_load_no_heavy_library():
    code = "import sys, bfckit.commands.explain, bfckit.reporters.terminal.answer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "google.protobuf"} & set(loaded)
