"""Whatever stops a command, it says so in one line at most, and leaves no part of a file."""

import os
import signal
import subprocess
import sys

import pytest

from bfckit.cli import main
from conformance import CORPUS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and devices")

DUMP = str(CORPUS / "tf2.22" / "fragmented.dump")
TO_CSV = ["convert", DUMP, "-", "--to", "csv"]
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


def run(arguments, prelude="", *, is_buffered=True, **options):
    """With -B, since a cap on the size of files would cut Python's own caches short."""
    code = f"import os, sys\n{prelude}\nfrom bfckit.cli import main\nsys.exit(main())"
    environment = os.environ | {"PYTHONUNBUFFERED": "" if is_buffered else "1"}
    command = [sys.executable, "-B", "-c", code, *arguments]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, env=environment, timeout=60, **options)
    return done.returncode, done.stderr


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        ending = run(["explain", DUMP], stdout=pipe)
    assert ending == (141, "bfckit: cannot write standard output: broken pipe\n")


@pytest.mark.parametrize("arguments", [["explain", DUMP], TO_CSV])
def test_no_standard_output(capsys, monkeypatch, arguments):
    monkeypatch.setattr(sys, "stdout", None)
    assert main(arguments) == 2
    assert capsys.readouterr().err == "bfckit: cannot write standard output: it is closed\n"


def test_a_full_disk_under_standard_output():
    with open("/dev/full", "wb") as full:
        ending = run(["explain", DUMP], stdout=full)
    assert ending == (2, "bfckit: cannot write standard output: no space left on device\n")


def test_a_full_disk_under_a_jobs_output():
    with open("/dev/full", "wb") as full:
        ending = run(["run", "--", "echo"], stdout=full)
    assert ending == (0, "bfckit: cannot write the job's output: No space left on device\n")


def test_a_disk_that_fills_in_the_last_unbuffered_write(tmp_path):
    with open(tmp_path / "out", "wb") as file:
        ending = run(["convert", DUMP, "-", "--to", "binary"], SMALL_DISK, is_buffered=False, stdout=file)
    assert ending == (2, "bfckit: cannot write standard output: file too large\n")


def test_a_disk_that_fills_leaves_no_file(tmp_path):
    ending = run(["convert", DUMP, "out.json.gz"], SMALL_DISK, cwd=tmp_path)
    assert ending == (2, "bfckit: cannot write out.json.gz: file too large\n")
    assert not list(tmp_path.iterdir())


def test_a_file_that_cannot_be_read(capsys):
    """Even root cannot read the start of this one."""
    assert main(["explain", "/proc/self/mem"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("bfckit: /proc/self/mem cannot be read")


def test_too_little_memory(capsys, monkeypatch):
    monkeypatch.setattr("bfckit.cli.explain.run", lambda _: bytes(1 << 62))
    assert main(["explain", DUMP]) == 2
    assert capsys.readouterr().err == "bfckit: this machine has too little memory for the input\n"


def test_ctrl_c_does_not_wait_for_python(monkeypatch):
    seen = []
    monkeypatch.setattr("bfckit.cli.explain.run", lambda _: seen.append(signal.getsignal(signal.SIGINT)) or 0)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    main(["explain", DUMP])
    assert signal.signal(signal.SIGINT, earlier) is signal.default_int_handler
    assert seen == [signal.SIG_DFL]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_mid_write_leaves_no_file(tmp_path, number):
    prelude = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"os.fsync = lambda _: os.kill(os.getpid(), {number:d})"
    )
    assert run(["convert", DUMP, "out.csv"], prelude, cwd=tmp_path) == (-number, "")
    assert not list(tmp_path.iterdir())
