"""Runs a job through `bfckit run`, and then again with the advice pasted in."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from conformance.failures import Case

JOBS = Path(__file__).parent / "jobs"
DUMP_PREFIX = "dump"

# Advice in Python takes the place of the line that ends in this comment.
_ADVICE_LINE = re.compile(r"^( *).*# advice$", re.MULTILINE)
# Few threads keep the order of allocations fixed, and the address space small on a machine of any size.
_ONE_THREAD = ("TF_NUM_INTEROP_THREADS", "TF_NUM_INTRAOP_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX")
_SECONDS = 300


class TrialError(AssertionError):
    """bfckit did not say what it should, or its advice did not work."""


def fail(case: Case, folder: Path) -> tuple[dict[str, Any], str]:
    """Run the job as it is, check the report, and return its lead incident and the job's log."""
    process = _shell(f"{case.setup}\n{_command(case, '--json')}", _script(case), folder)
    report = json.loads(process.stdout or "{}")
    if "lead_incident" not in report:
        raise TrialError(f"no incident was found: {report}\n{process.stderr[-1000:]}")
    incident: dict[str, Any] = report["incidents"][int(report["lead_incident"])]
    found = {
        "status": process.returncode,
        "outcome": incident["outcome"].removeprefix("OUTCOME_"),
        "cause": incident["cause"].removeprefix("CAUSE_"),
        "findings": tuple(
            each["kind"].removeprefix("FINDING_KIND_") for each in incident.get("findings", ())
        ),
        "advice": incident["advice"][0]["kind"].removeprefix("ADVICE_KIND_"),
    }
    expected = {name: getattr(case, name) for name in found if name != "status"}
    expected["status"] = int(case.outcome == "FATAL")
    if found != expected:
        raise TrialError(f"expected {expected}\nbut found {found}\n{incident['summary']}")
    return incident, process.stderr


def follow(case: Case, line: str, folder: Path) -> None:
    """Paste a line of advice into the job or its shell, and check that the job then finishes."""
    script, command = _script(case), _command(case)
    if line.startswith("bfckit run"):
        command = line
    elif _ADVICE_LINE.search(script):
        script = _ADVICE_LINE.sub(lambda match: match[1] + line, script)
    else:
        command = f"{line}\n{command}"
    process = _shell(f"{case.setup}\n{command}", script, folder)
    if process.returncode != 0 or "--- bfckit ---" in process.stderr:
        raise TrialError(f"the job did not finish after {line!r}:\n{process.stderr[-2000:]}")


def _script(case: Case) -> str:
    return (JOBS / f"{case.name}.py").read_text()


def _command(case: Case, options: str = "") -> str:
    return f"bfckit run --cpu-limit {case.cpu_limit} {options} -- python train.py"


def _shell(commands: str, script: str, folder: Path) -> "subprocess.CompletedProcess[str]":
    (folder / "train.py").write_text(script)
    environment = {
        **os.environ,
        **dict.fromkeys(_ONE_THREAD, "1"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "TF_BFC_MEMORY_DUMP": DUMP_PREFIX,
    }
    return subprocess.run(
        ["bash", "-c", commands],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=_SECONDS,
    )
