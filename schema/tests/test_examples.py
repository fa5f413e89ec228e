"""Each example, built outside its package. What to expect is worked out without our schema."""

from pathlib import Path

import pytest
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from schema.toolchain import typescript
from schema.toolchain.programs import ROOT, SCHEMA, ToolchainError, run

EXAMPLES = SCHEMA / "examples"
# The numbers of TensorFlow's fields in MemoryDump, then in MemChunk.
ALLOCATOR_NAME, CHUNK = 1, 3
ADDRESS, SIZE, IN_USE = 1, 2, 8


def fields(message):
    return [(field.field_number, field.data) for field in UnknownFieldSet(Empty.FromString(message))]


def largest_chunks(dump):
    chunks = [dict(fields(data)) for number, data in fields(dump) if number == CHUNK]
    return [
        f"{chunk[SIZE]} bytes at {chunk[ADDRESS]:#x}, {'in use' if chunk.get(IN_USE) else 'free'}"
        for chunk in sorted(chunks, key=lambda chunk: -chunk[SIZE])[:5]
    ]


def renamed(dump):
    return [(ALLOCATOR_NAME, b"copy"), *(field for field in fields(dump) if field[0] != ALLOCATOR_NAME)]


@pytest.fixture(scope="module")
def typescript_project():
    project = EXAMPLES / "typescript"
    typescript.install_consumer(project)
    run("npm", "run", "check", cwd=project)
    run("npm", "run", "bundle", cwd=project)
    return project


@pytest.fixture(scope="module", params=["java", "go", "node", "browser"])
def example(request):
    """The command that runs one example, less its two files."""
    if request.param == "java":
        return ["java", "-cp", request.getfixturevalue("java_class_path"), "LargestChunks"]
    if request.param == "go":
        return ["go", "-C", EXAMPLES / "go", "run", "."]
    project = request.getfixturevalue("typescript_project")
    if request.param == "node":
        return ["node", project / "src/main.ts"]
    return ["node", Path(__file__).with_name("without_node.mjs"), project / "dist/browser.js"]


def test_reads_a_real_dump_and_writes_one(example, demo_dump, tmp_path):
    lines = largest_chunks(demo_dump.read_bytes())
    assert len(lines) == 5
    assert run(*example, demo_dump, tmp_path / "out").decode().splitlines() == lines
    assert fields((tmp_path / "out").read_bytes()) == renamed(demo_dump.read_bytes())


def test_addresses_that_a_double_would_round_stay_exact(example, tmp_path):
    dump = bytes.fromhex(
        "1a0e 08ffffffffffffffffff01 108004"  # 2**64 - 1, 512 bytes
        "1a0e 088180808080808010 108002 4001"  # 2**53 + 1, 256 bytes, in use
    )
    (tmp_path / "in").write_bytes(dump)
    assert run(*example, tmp_path / "in", tmp_path / "out").decode().splitlines() == [
        f"512 bytes at {2**64 - 1:#x}, free",
        f"256 bytes at {2**53 + 1:#x}, in use",
    ]
    assert fields((tmp_path / "out").read_bytes()) == renamed(dump)


def test_a_truncated_dump_fails_and_writes_nothing(example, demo_dump, tmp_path):
    (tmp_path / "in").write_bytes(demo_dump.read_bytes()[:-1])
    with pytest.raises(ToolchainError, match=r"InvalidProtocolBuffer|invalid wire-format|RangeError"):
        run(*example, tmp_path / "in", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_docs_show_what_the_examples_print(demo_dump):
    lines = largest_chunks(demo_dump.read_bytes())
    assert "\n".join(lines) in (ROOT / "docs/bindings.md").read_text(encoding="utf-8")
