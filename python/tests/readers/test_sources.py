import bz2
import gzip
import io
import lzma
import random
import shutil
import subprocess
import sys
import tarfile

import pytest

from bfckit._core.errors import InputError
from bfckit.readers import find_profiles, limits, read_heap, read_model, read_trace

from .samples import LATEST, field

DUMP = LATEST / "fragmented.dump"
PROFILE = LATEST / "from_start.xplane.pb.xz"


def complaint(read, source):
    with pytest.raises(InputError) as raised:
        read(source)
    assert "\n" not in str(raised.value)
    return str(raised.value)


def tar_of(path):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w:gz") as archive:
        archive.add(path, "dump")
    return output.getvalue()


@pytest.mark.parametrize("name", ["dump", "dump.gz", "dump.xz", "my düm p.1799"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_content_decides_the_compression(tmp_path, name, compress):
    data = compress(DUMP.read_bytes())
    (tmp_path / name).write_bytes(data)
    for source in (tmp_path / name, str(tmp_path / name), data, bytearray(data), memoryview(data)):
        assert read_heap(source).size.tolist() == read_heap(DUMP).size.tolist()


def test_standard_input_is_read_without_loading_protobuf():
    script = (
        "import sys, bfckit.readers as r; print(len(r.read_trace('-')), 'google.protobuf' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], input=PROFILE.read_bytes(), capture_output=True)
    assert result.stdout.decode().split() == [str(len(read_trace(PROFILE))), "False"], result.stderr


@pytest.mark.parametrize("read", [read_heap, read_trace, read_model])
@pytest.mark.parametrize(
    ("content", "problem"),
    [
        pytest.param(b"", "is empty", id="empty"),
        pytest.param(gzip.compress(b""), "is empty", id="empty gzip"),
        pytest.param(b"\n\nhello\n", "is text", id="text"),
        pytest.param("hello".encode("utf-16"), "is text", id="UTF-16"),
        pytest.param(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(99), "is not a", id="PNG"),
        pytest.param(bytes(4096), "is not a", id="zeros"),
        pytest.param(field(1, 7) + field(2, "name"), "is not a", id="other protobuf"),
        pytest.param(tar_of(DUMP), "is a zip or tar archive", id="tar"),
        pytest.param(
            PROFILE.read_bytes()[:5000], "is cut short: its compressed data ends at byte 5,000", id="cut xz"
        ),
        pytest.param(gzip.compress(DUMP.read_bytes())[:-9], "is cut short", id="cut gzip"),
        pytest.param(
            PROFILE.read_bytes()[:99] + bytes(999), "cannot be read or decompressed", id="broken xz"
        ),
    ],
)
def test_foreign_file_is_named_with_its_problem(tmp_path, read, content, problem):
    path = tmp_path / "input"
    path.write_bytes(content)
    assert complaint(read, path).startswith(f"{path} {problem}")


def test_random_bytes_are_refused():
    generator = random.Random(3)
    for _ in range(2000):
        data = generator.choice([b"", b"\n", b"\x12", b"\x1a"]) + generator.randbytes(
            generator.randrange(400)
        )
        assert complaint(read_model, data).startswith("the data ")


def test_file_of_the_other_kind_is_named_as_such():
    assert complaint(read_heap, PROFILE) == f"{PROFILE} is a profile, not a memory dump or a log"
    assert complaint(read_trace, DUMP) == f"{DUMP} is a memory dump, not a profile"


def test_read_model_takes_either_kind():
    assert read_model(DUMP).chunk_count == read_heap(DUMP).chunk_count
    assert [len(trace) for trace in read_model(PROFILE)] == [len(read_trace(PROFILE))]


def test_path_that_is_no_file(tmp_path):
    assert complaint(read_heap, tmp_path / "gone") == f"{tmp_path / 'gone'} does not exist"
    assert complaint(read_heap, tmp_path) == f"{tmp_path} is a folder, not a file"
    assert "is a folder with no profile" in complaint(read_trace, tmp_path)
    assert complaint(read_heap, "a\n\x1b[2J").startswith(r"'a\n\x1b[2J' ")
    with pytest.raises(TypeError, match="not int"):
        read_heap(0)


def test_folder_must_hold_one_profile(tmp_path):
    first, second = (tmp_path / "plugins" / "profile" / run / "host.xplane.pb" for run in "12")
    first.parent.mkdir(parents=True)
    shutil.copy(PROFILE, first)
    first.with_name("._host.xplane.pb").write_bytes(b"\0")
    assert len(read_trace(tmp_path)) == len(read_trace(PROFILE))
    shutil.copytree(first.parent, second.parent)
    assert find_profiles(tmp_path) == [first, second]
    assert complaint(read_trace, tmp_path) == f"{tmp_path} holds 2 profiles; choose one of {first}, {second}"


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
def test_size_limit_applies_after_decompression(monkeypatch, compress):
    data = compress(DUMP.read_bytes() + field(99, bytes(3 << 20)))
    assert read_heap(data).chunk_count == read_heap(DUMP).chunk_count
    monkeypatch.setattr(limits, "MOST_BYTES", 2 << 20)
    assert complaint(read_heap, data) == "the data is larger than 2.00 MiB, which is the limit"
