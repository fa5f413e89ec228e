import os
import stat

import pytest

import bfckit
from bfckit.reporters.files import write_whole


def write(path, inputs=()):
    with write_whole(path, inputs) as stream:
        stream.write(b"new")


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out"
    path.write_bytes(b"old")

    def interrupted():
        with write_whole(path, over_any_file=True) as stream:
            stream.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == {"out": b"old"}


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_an_input_is_never_written_over(tmp_path, link):
    source = tmp_path / "in"
    source.write_bytes(b"old")
    if link:
        link(source, tmp_path / "out")
    with pytest.raises(bfckit.OptionError, match="is an input"):
        write(tmp_path / ("out" if link else "in"), [b"bytes", "text of a log\0", source])
    assert source.read_bytes() == b"old"


def test_a_new_file_has_the_usual_permissions_and_an_old_one_keeps_its_own(tmp_path):
    usual, new, private = tmp_path / "usual", tmp_path / "new", tmp_path / "private"
    usual.touch()
    private.touch(0o600)
    write(new)
    write(private)
    assert new.stat().st_mode == usual.stat().st_mode
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write(tmp_path / "link")
    assert (tmp_path / "target").read_bytes() == b"new"


@pytest.mark.parametrize(
    ("name", "reason"), [("no/out", "its folder does not exist"), ("", "is a directory")]
)
def test_a_bad_place_gets_one_line(tmp_path, name, reason):
    with pytest.raises(OSError, match=f"^cannot write .*: {reason}$"):
        write(tmp_path / name)


def test_a_full_disk_gets_one_line_and_leaves_nothing(tmp_path, monkeypatch):
    def no_room(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(OSError, match=r"^cannot write .*out: no space left on device$"):
        write(tmp_path / "out")
    assert not list(tmp_path.iterdir())
