"""The table counts what ran, and the manual cannot fall behind it."""

import json
import shutil
import subprocess
import sys

import pytest

from conformance import ROOT
from conformance.suite import table
from conformance.suite.languages import LANGUAGES


@pytest.fixture
def run(tmp_path):
    page = shutil.copy(table.PAGE, tmp_path)

    def run(*options, failed=None, releases=("2.22",)):
        verdict = {"passed": ["wire/a", "wire/b"], "known": ["wire/c"], "failed": {}}
        results = dict.fromkeys([*LANGUAGES, "schema"], verdict)
        results["java"] = {"passed": ["wire/a", "builders/a"], "known": [], "failed": failed or {}}
        (tmp_path / "2.22.json").write_text(json.dumps(results))
        table.main([*(str(tmp_path / f"{release}.json") for release in releases), "--page", page, *options])

    return run


def test_a_stale_page_fails_until_it_is_updated(run, tmp_path):
    with pytest.raises(SystemExit, match="stale"):
        run()
    run("--update")
    run()
    page = " ".join((tmp_path / "conformance.md").read_text().split())
    assert "| Java | 1 pass | | Go | 2 pass, 1 known |" in page
    assert "| Builders, Java against Python | 1 pass |" in page


@pytest.mark.parametrize(
    ("trouble", "cell"),
    [({"failed": {"wire/d": "wrong"}}, "1 pass, 1 FAIL"), ({"releases": ["2.18", "2.22"]}, "NOT RUN")],
)
def test_a_bad_run_is_shown_but_never_written_to_the_page(run, tmp_path, capsys, trouble, cell):
    with pytest.raises(SystemExit, match="failed or did not run"):
        run("--update", **trouble)
    assert cell in capsys.readouterr().out
    assert (tmp_path / "conformance.md").read_text() == table.PAGE.read_text()


def test_a_missing_toolchain_is_an_error_that_names_it(tmp_path):
    command = [sys.executable, "-m", "conformance.suite.languages"]
    done = subprocess.run(command, cwd=ROOT, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 1
    for toolchain in ("a JDK", "Maven", "Go", "Node.js"):
        assert f"install {toolchain}" in done.stderr
