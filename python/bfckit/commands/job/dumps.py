"""The dumps that a job writes."""

import glob
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bfckit._core.errors import InputError
from bfckit.commands.job.settings import DUMP_PREFIX
from bfckit.readers import read_heap

# Every failed attempt writes a dump, also those that the job shrugs off, so there is no end to them.
MOST_FILES = 128
MOST_BYTES = 256 << 20


class Dumps:
    """The files that appear under a prefix from now on. Only those in our own folder are ever removed."""

    def __init__(self, prefix: str, *, ours: bool) -> None:
        self.prefix = prefix
        self.ours = ours
        self._earlier = set(self._paths())

    def readable(self) -> list[str]:
        """Return as many of the newest dumps as the bounds allow, oldest first.

        A job that is killed can leave its last dump unfinished, which must not cost the whole answer.
        """
        return [path for path in self._split()[0] if _is_whole(path)]

    def prune(self) -> None:
        for path in self._split()[1] if self.ours else ():
            with suppress(OSError):
                os.remove(path)

    def _paths(self) -> list[str]:
        paths = glob.glob(f"{glob.escape(self.prefix)}_*.*")
        return [path for path in paths if path.rpartition(".")[2].isdecimal()]

    def _split(self) -> tuple[list[str], list[str]]:
        paths = sorted(set(self._paths()) - self._earlier, key=lambda path: int(path.rpartition(".")[2]))
        kept: list[str] = []
        total_bytes = 0
        while paths and len(kept) < MOST_FILES:
            with suppress(OSError):
                total_bytes += os.path.getsize(paths[-1])
            if kept and total_bytes > MOST_BYTES:
                break
            kept.append(paths.pop())
        return kept[::-1], paths


def _is_whole(path: str) -> bool:
    try:
        read_heap(path)
    except InputError:
        return False
    return True


@contextmanager
def watch_dumps() -> Iterator[Dumps]:
    """Leave the dumps where the user wants them, or else put them in a folder that goes away."""
    if prefix := os.environ.get(DUMP_PREFIX):
        yield Dumps(prefix, ours=False)
        return
    with tempfile.TemporaryDirectory(prefix="bfckit-", ignore_cleanup_errors=True) as folder:
        yield Dumps(os.path.join(os.path.abspath(folder), "dump"), ours=True)
