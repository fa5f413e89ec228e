import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="run needs Linux")

LEAK = Path(__file__).parents[3] / "conformance" / "corpus" / "failures" / "leak"
RUN = [sys.executable, "-m", "bfckit", "run"]
# Stands in for TensorFlow: it writes a real dump where it is told to, and prints the real log.
FAIL = f"""
import os, pathlib, sys
leak = pathlib.Path({str(LEAK)!r})
(dump,) = leak.glob("dump_*")
pathlib.Path(os.environ["TF_BFC_MEMORY_DUMP"] + dump.name[4:]).write_bytes(dump.read_bytes())
sys.stderr.write((leak / "train.log").read_text())
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    for name in [name for name in os.environ if name.startswith("TF_")]:
        monkeypatch.delenv(name)
    yield
    assert not list(folder.iterdir())


def command(code, *options):
    return [*RUN, *options, "--", sys.executable, "-c", code]


def run(code, *options, **keywords):
    return subprocess.run(command(code, *options), capture_output=True, timeout=60, **keywords)


def read_until(descriptor, ending):
    data = b""
    while ending not in data:
        assert select.select([descriptor], [], [], 30)[0], data
        block = os.read(descriptor, 4096)
        assert block, data
        data += block
    return data


def test_input_and_output_pass_through_unchanged():
    data = bytes(range(256)) * 4000
    code = "import os, sys; d = sys.stdin.buffer.read(); os.write(1, d); os.write(2, d[::-1])"
    process = run(code, input=data)
    assert (process.returncode, process.stdout, process.stderr) == (0, data, data[::-1])


def test_streams_that_share_a_destination_keep_their_order():
    code = "import os\nfor i in range(500): os.write(1 + i % 2, b'%d ' % i)"
    output = subprocess.check_output(command(code), stderr=subprocess.STDOUT)
    assert output.split() == [b"%d" % i for i in range(500)]


def test_only_the_evidence_settings_change(monkeypatch):
    monkeypatch.setenv("TF_CPP_MIN_LOG_LEVEL", "3")
    code = "import json, os; print(json.dumps(dict(os.environ)))"
    plain = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    changed = dict(json.loads(run(code).stdout).items() - plain.items())
    assert (changed.pop("TF_CPP_MIN_LOG_LEVEL"), list(changed)) == ("0", ["TF_BFC_MEMORY_DUMP"])
    assert json.loads(run(code, "--cpu-limit", "1.5GiB").stdout)["TF_CPU_BFC_MEM_LIMIT_IN_MB"] == "1536"


def test_a_failure_is_explained_after_the_log():
    process = run(FAIL + "sys.exit(7)", text=True)
    log, _, report = process.stderr.partition("\n--- bfckit ---\n")
    assert (process.returncode, process.stdout, log) == (7, "", (LEAK / "train.log").read_text())
    assert report.startswith("This killed the job")


def test_json_is_alone_on_standard_output_and_joins_the_dump():
    process = run(FAIL + "print('hello'); sys.exit(1)", "--json")
    (incident,) = json.loads(process.stdout)["incidents"]
    assert b"hello" in process.stderr
    assert incident["sources"] == ["the job's output"]
    assert "requested_bytes" in incident["holders"][0]


def test_a_job_that_exits_cleanly_has_recovered():
    code = FAIL.replace(".read_text()", ".read_text().partition('Traceback')[0]")
    assert json.loads(run(code, "--json").stdout)["incidents"][0]["outcome"] == "OUTCOME_RECOVERED"


def test_an_exception_with_status_0_may_have_been_hidden_by_a_pipe():
    (incident,) = json.loads(run(FAIL, "--json").stdout)["incidents"]
    assert (incident["outcome"], incident["advice"][0]["kind"]) == (
        "OUTCOME_UNKNOWN",
        "ADVICE_KIND_DROP_REFERENCES",
    )


def test_a_crash_right_after_a_failure_is_its_doing():
    code = f"""
import os, re, resource, sys
sys.stderr.write(re.split(r".*OP_REQUIRES", open({str(LEAK / "train.log")!r}).read())[0])
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
os.abort()
"""
    process = run(code)
    assert process.returncode == -signal.SIGABRT
    assert b"This killed the job" in process.stderr


def test_the_users_dumps_stay_and_old_ones_are_not_read(tmp_path, monkeypatch):
    monkeypatch.setenv("TF_BFC_MEMORY_DUMP", str(tmp_path / "mine"))
    assert len(json.loads(run(FAIL, "--json").stdout)["incidents"][0]["sources"]) == 2
    assert "incidents" not in json.loads(run("pass", "--json").stdout)
    assert len(list(tmp_path.glob("mine_*"))) == 1


def test_endless_and_broken_dumps_are_bounded_and_cost_no_answer():
    code = """
import time
prefix = os.environ["TF_BFC_MEMORY_DUMP"]
for i in range(400):
    pathlib.Path(f"{prefix}_GPU_0_bfc.{i}").write_bytes(dump.read_bytes()[:301])
while len(os.listdir(os.path.dirname(prefix))) > 128:
    time.sleep(0.05)
sys.exit(1)
"""
    assert b"This killed the job" in run(FAIL + code).stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1])
def test_a_signal_reaches_the_job(number):
    code = f"""
import os, signal, time
signal.signal({number:d}, lambda *_: os._exit(42))
print(flush=True)
for _ in range(600):  # Python misses a signal that lands just before a sleep until that sleep ends.
    time.sleep(0.1)
"""
    with subprocess.Popen(command(code), stdout=subprocess.PIPE) as process:
        read_until(process.stdout.fileno(), b"\n")
        process.send_signal(number)
        assert process.wait(30) == 42


@pytest.mark.parametrize(("number", "words"), [(signal.SIGTERM, b""), (signal.SIGKILL, b"OOM killer")])
def test_death_by_signal_is_passed_on(number, words):
    process = run(f"import os; os.kill(os.getpid(), {number:d})")
    assert process.returncode == -number
    assert words in b" ".join(process.stderr.split())
    assert bool(words) == bool(process.stderr)


def test_a_terminal_stays_one_and_ctrl_c_arrives_once():
    code = """
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print(os.isatty(1), os.isatty(2), os.get_terminal_size().columns, "ready")
signal.sigwait([signal.SIGINT])
print("again" if signal.sigtimedwait([signal.SIGINT], 0.5) else "once", "done")
"""
    terminal, inner = os.openpty()
    session = ["setsid", "--ctty", "--wait", "sh", "-c", 'stty cols 57; exec "$@"', "sh", *command(code)]
    with subprocess.Popen(session, stdin=inner, stdout=inner, stderr=inner) as process:
        assert read_until(terminal, b"\n") == b"True True 57 ready\r\n"
        os.write(terminal, b"\x03")
        assert b"once" in read_until(terminal, b"done")
        assert process.wait(30) == 0
    os.close(terminal)
    os.close(inner)


def test_a_closed_pipe_reaches_the_job():
    with subprocess.Popen([*RUN, "--", "yes"], stdout=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.wait(30) == -signal.SIGPIPE


def test_a_process_left_running_is_not_awaited_and_keeps_its_output():
    job = [*RUN, "--", "sh", "-c", "exec 3<&0; (read word <&3; echo $word) &"]
    with subprocess.Popen(job, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(30) == 0
        assert process.communicate(b"late\n", timeout=30)[0] == b"late\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "needs a command"),
        (["--", "no-such-program"], "no-such-program"),
        (["--cpu-limit", "1000", "--", "true"], "whole MiB"),
        (["--cpu-limit", "lots", "--", "true"], "lots"),
    ],
)
def test_bad_usage_gets_one_line(arguments, words):
    process = subprocess.run([*RUN, *arguments], capture_output=True, text=True)
    assert (process.returncode, len(process.stderr.splitlines())) == (2, 1)
    assert words in process.stderr
