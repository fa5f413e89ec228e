"""The plugin, run by buf as a developer runs it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
OUTPUTS = {
    "buf.gen.yaml": "python/bfckit/_generated",
    "schema/testing/buf.gen.yaml": "python/tests/messages/generated_kinds",
}
DUMP_PROTO = "schema/proto/bfckit/memory/v1/dump.proto"


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


def contents(folder):
    paths = [*folder.rglob("*.py"), *folder.rglob("*.pyi")]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.fixture
def project(tmp_path):
    for name in ("schema/plugin", "schema/proto", "schema/testing"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("buf.yaml", "buf.gen.yaml", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


@pytest.mark.parametrize("template", OUTPUTS)
def test_the_committed_code_is_what_the_plugin_writes_and_needs_no_formatting(project, template):
    output = OUTPUTS[template]
    assert run(project, "buf", "generate", "--template", template) == (0, "")
    assert contents(project / output) == contents(ROOT / output)
    assert run(project, "ruff", "check", "-q", output) == (0, "")
    assert run(project, "ruff", "format", "-q", "--check", output) == (0, "")


def test_adding_a_field_takes_no_hand_edit(project):
    last = "  uint64 step_id = 9;\n"
    edit(project / DUMP_PROTO, last, last + "  // Where it lives.\n  repeated string tags = 10;\n")
    edit(project / "buf.gen.yaml", "bfckit._core.errors.InputError", "builtins.ValueError")
    assert run(project, "buf", "generate") == (0, "")
    program = (
        "from _generated.memory_v1 import MemChunk\n"
        "print(MemChunk.new_builder().add_tags('a').build().to_bytes(), MemChunk.tags.__doc__)"
    )
    assert run(project / "python/bfckit", sys.executable, "-c", program) == (
        0,
        "b'R\\x01a' Where it lives.\n",
    )
    assert "def add_all_tags(" in (project / "python/bfckit/_generated/memory_v1.pyi").read_text()


def test_changing_a_field_number_is_a_breaking_change(project):
    assert run(project, "buf", "build", "schema/proto", "-o", "before.binpb") == (0, "")
    assert run(project, "buf", "breaking", "schema/proto", "--against", "before.binpb") == (0, "")
    edit(project / DUMP_PROTO, "step_id = 9", "step_id = 10")
    status, output = run(project, "buf", "breaking", "schema/proto", "--against", "before.binpb")
    assert status != 0
    assert "step_id" in output


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ('syntax = "proto2"; package extra.v1;', "only proto3"),
        ('syntax = "proto3"; package extra.v1; message Builder {}', "cannot be named Builder"),
        ('syntax = "proto3"; package extra.v1; import "google/protobuf/any.proto";', "not generated with it"),
        ('syntax = "proto3"; package other.memory.v1;', "both be the module memory_v1"),
    ],
)
def test_what_cannot_be_generated_is_refused(project, source, reason):
    (project / "schema/proto/extra.proto").write_text(source)
    status, output = run(project, "buf", "generate")
    assert status != 0
    assert reason in output
