import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from bfckit.cli import main

CORPUS = Path(__file__).parents[3] / "conformance" / "corpus" / "tf2.22"
DUMP, PROFILE = str(CORPUS / "training.dump"), str(CORPUS / "from_start.xplane.pb.xz")


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([sys.executable, *arguments], check=False, **options)


def test_demo_is_one_plain_screen(capsys):
    assert main(["explain", "--demo"]) == 0
    text = capsys.readouterr().out
    assert "largest hole" in text
    assert text.isascii()
    assert len(text.splitlines()) <= 24


def test_json_has_the_schemas_names(capsys):
    expected = json.loads((CORPUS / "manifest.json").read_text())["files"]["training.dump"]["expected"]
    assert main(["explain", "--json", DUMP]) == 0
    assert json.loads(capsys.readouterr().out)["incidents"][0]["in_use_bytes"] == str(
        expected["in_use_bytes"]
    )


@pytest.mark.parametrize(("limit", "status"), [("1GiB", 0), ("4MiB", 1), ("256B", 1)])
def test_replay_exits_with_whether_it_fits(capsys, limit, status):
    assert main(["replay", PROFILE, "--limit", limit, "--json"]) == status
    assert json.loads(capsys.readouterr().out)["replay"]["fits"] is (status == 0)


@pytest.mark.parametrize(
    ("limit", "hint"),
    [("8", "8GiB?"), ("1.5", "1.5GiB?"), ("4096", "4096MiB?"), ("0", "8GiB"), ("lots", "not a size")],
)
def test_a_limit_without_a_unit_names_the_option(capsys, limit, hint):
    assert main(["replay", PROFILE, "--limit", limit]) == 2
    message = capsys.readouterr().err
    assert "--limit" in message
    assert hint in message


def test_allocator_options_reach_the_allocator(capsys):
    main(
        [
            "replay",
            PROFILE,
            "--json",
            "--no-allow-growth",
            "--garbage-collection",
            "--fragmentation-fraction=.5",
        ]
    )
    settings = json.loads(capsys.readouterr().out)["replay"]["settings"]
    assert (
        settings.items()
        >= {"allow_growth": False, "garbage_collection": True, "fragmentation_fraction": 0.5}.items()
    )


def assert_one_line(capsys, arguments, cause):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert out == ""
    assert len(err.splitlines()) == 1
    assert cause in err


@pytest.mark.parametrize(("command", "good"), [("explain", DUMP), ("replay", PROFILE)])
@pytest.mark.parametrize(
    "damage", [lambda data: data[:1001], lambda data: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 99]
)
def test_a_bad_file_gets_one_line_with_its_name(capsys, tmp_path, command, good, damage):
    path = tmp_path / "damaged"
    path.write_bytes(damage(Path(good).read_bytes()))
    assert_one_line(capsys, [command, str(path)], str(path))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["explain"], "--demo"),
        (["explain", "--demo", DUMP], "--demo"),
        (["explain", DUMP, "no\nsuch"], r"no\nsuch"),
        (["replay", DUMP], DUMP),
        (["replay", PROFILE, "--limit", "lots"], "lots"),
        (["replay", PROFILE, "--fragmentation-fraction", "nan"], "fraction"),
        (["replay", PROFILE, "--allocator", "GPU_9_bfc"], "GPU_9_bfc"),
    ],
)
def test_bad_usage_gets_one_line(capsys, arguments, cause):
    assert_one_line(capsys, arguments, cause)


def test_ctrl_c_is_quiet(capsys, monkeypatch):
    def interrupt(options):
        raise KeyboardInterrupt

    monkeypatch.setattr("bfckit.cli.explain.run", interrupt)
    assert main(["explain", "--demo"]) == 130
    assert capsys.readouterr() == ("", "")


def test_an_ascii_console_takes_any_name(tmp_path):
    path = tmp_path / "d\N{LATIN SMALL LETTER U WITH DIAERESIS}mp"
    path.write_bytes(Path(DUMP).read_bytes())
    process = run("-m", "bfckit", "explain", path, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert rb"d\xfcmp" in process.stdout


def test_version_loads_no_library():
    process = run("-X", "importtime", "-m", "bfckit", "--version", text=True)
    assert process.stdout == f"bfckit {version('bfckit')}\n"
    assert "numpy" not in process.stderr
    assert "google.protobuf" not in process.stderr


def test_an_empty_file_is_refused_unless_another_has_the_evidence(tmp_path, capsys):
    empty = tmp_path / "job.out"
    empty.touch()
    assert main(["explain", str(empty)]) == 2
    assert capsys.readouterr().err == f"bfckit: {empty} is empty\n"
    assert main(["explain", str(empty), DUMP]) == 0


@pytest.mark.parametrize("source", [DUMP, PROFILE])
@pytest.mark.parametrize("ending", ["json", "txtpb"])
def test_a_converted_file_is_explained_like_its_original(tmp_path, capsys, source, ending):
    converted = str(tmp_path / f"converted.{ending}")
    assert main(["convert", source, converted]) == 0
    capsys.readouterr()
    reports = []
    for path in (source, converted):
        assert main(["explain", "--json", path]) == 0
        reports.append(capsys.readouterr().out.replace(path, "PATH"))
    assert "in_use_bytes" in reports[0] or "peak_bytes" in reports[0]
    assert reports[0] == reports[1]
