import html
import json
import re
import shutil
import subprocess
import sys

import pytest

import bfckit
from bfckit.cli import main
from bfckit.model.trace import Trace
from bfckit.reporters.terminal.style import Style
from conformance import CORPUS

FAILURES = CORPUS / "failures"
HEALTHY, LEAKING = (str(CORPUS / "leak" / f"{name}.xplane.pb.xz") for name in ("healthy", "leaking"))
RESULTS = {
    **{case.name: lambda case=case: bfckit.explain(case) for case in sorted(FAILURES.iterdir())},
    "dump": lambda: bfckit.explain(CORPUS / "tf2.22" / "training.dump"),
    "no failure": lambda: bfckit.explain("Epoch 1\nEpoch 2\n"),
    "no events": lambda: bfckit.explain(Trace.from_arrays([], [])),
    "profile": lambda: bfckit.explain(LEAKING),
    "log and profile": lambda: bfckit.explain(FAILURES / "full", LEAKING),
    "replay": lambda: bfckit.replay(LEAKING, limit="2MiB"),
    "fit": lambda: bfckit.fit(HEALTHY),
    "diff": lambda: bfckit.diff(HEALTHY, LEAKING),
    "no change": lambda: bfckit.diff(FAILURES / "full", FAILURES / "full"),
}


def visible(page):
    body = re.sub(r"(?s)<(head|script)\b.*?</\1>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


@pytest.mark.parametrize("name", RESULTS)
def test_a_page_has_every_line_of_the_terminals_report_and_needs_nothing_else(name):
    result = RESULTS[name]()
    page = result.to_html()
    text = visible(page)
    for line in result.render(Style(width=1000, is_grid=False)).splitlines():
        assert " ".join(line.split()).removeprefix("- ") in text
    assert "\0" not in page
    assert re.findall(r'(?:src|href)="([^"]*)"|https?:|url\(', page) == ["data:,"]


def test_the_verdict_and_the_advice_come_before_the_picture():
    result = bfckit.explain(FAILURES / "fragmentation")
    incident = result.report.incidents[result.report.lead_incident]
    order = [incident.summary, incident.advice[0].action, "The heap when the request failed", "Holders"]
    places = [visible(result.to_html()).index(text) for text in order]
    assert places == sorted(places)


def test_a_notebook_gets_the_page_in_a_sandbox():
    result = bfckit.explain(FAILURES / "padding")
    (framed,) = re.findall(r'<iframe [^>]*sandbox="allow-scripts" srcdoc="([^"]*)"', result._repr_html_())
    assert html.unescape(framed) == result.to_html()


@pytest.mark.parametrize(
    ("arguments", "status", "title"),
    [
        (["explain", "--demo"], 0, "The heap"),
        (["replay", LEAKING, "--limit", "2MiB"], 1, "Memory over time"),
        (["fit", HEALTHY], 0, "Which limits fit"),
        (["diff", HEALTHY, LEAKING], 0, "Before and after"),
    ],
)
def test_a_command_writes_the_page_and_still_prints(arguments, status, title, tmp_path, capsys):
    assert main([*arguments, "--json", "--html", str(tmp_path / "page.html")]) == status
    assert json.loads(capsys.readouterr().out)
    assert title in visible((tmp_path / "page.html").read_text("utf-8"))


@pytest.mark.skipif(sys.platform != "linux", reason="run needs Linux")
@pytest.mark.parametrize("name", ["page.html", "job.py", "missing/page.html"])
def test_run_writes_the_page_but_keeps_the_job_and_its_status(name, tmp_path):
    (tmp_path / "job.py").write_text("exit(7)")
    command = [sys.executable, "-m", "bfckit", "run", "--html", name, "--", sys.executable, "job.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "job.py").read_text()) == (7, "exit(7)")
    if name == "page.html":
        assert "exited with status 7" in (tmp_path / name).read_text("utf-8")
    else:
        assert name in done.stderr


@pytest.mark.parametrize("given", ["job/train.log", "job"])
def test_a_page_is_never_written_over_an_input(given, tmp_path, capsys):
    log = shutil.copytree(FAILURES / "full", tmp_path / "job") / "train.log"
    assert main(["explain", str(tmp_path / given), "--html", str(log)]) == 2
    assert "is an input" in capsys.readouterr().err
    assert log.read_bytes() == (FAILURES / "full" / "train.log").read_bytes()


def test_a_log_that_is_taken_for_the_pages_name_is_kept(tmp_path, capsys):
    log = shutil.copy(FAILURES / "full" / "train.log", tmp_path)
    assert main(["explain", "--html", log, str(FAILURES / "giant")]) == 2
    assert "is not a web page" in capsys.readouterr().err
    assert (tmp_path / "train.log").read_bytes() == (FAILURES / "full" / "train.log").read_bytes()


@pytest.mark.parametrize(("name", "old"), [("a.HTML", "old"), ("empty", ""), ("page", "<!doctype html>old")])
def test_a_page_replaces_a_page_or_an_empty_file(name, old, tmp_path):
    (tmp_path / name).write_text(old)
    assert main(["explain", "--demo", "--html", str(tmp_path / name)]) == 0
    assert "The heap" in (tmp_path / name).read_text("utf-8")


def test_a_dash_is_not_made_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["explain", "--demo", "--html", "-"]) == 2
    assert not list(tmp_path.iterdir())


def test_a_page_in_the_jobs_folder_does_not_change_the_next_answer(tmp_path, capsys):
    job = shutil.copytree(FAILURES / "full", tmp_path / "job")
    arguments = ["explain", str(job), "--json", "--html", str(job / "page.html")]
    first, second = ((main(arguments), capsys.readouterr()) for _ in range(2))
    assert first == second


def test_a_leaking_job_has_no_limit_that_is_drawn_as_lasting():
    assert "safe for other runs too" in bfckit.fit(HEALTHY).to_html()
    assert "safe for other runs too" not in bfckit.fit(LEAKING).to_html()
