"""The files worth reading in a job's output folder."""

import os
import re
from collections import deque
from itertools import islice
from pathlib import Path
from typing import TypeGuard

from bfckit._core.errors import InputError
from bfckit.readers import limits
from bfckit.readers.source import Source, display_name

_PROFILE_ENDINGS = tuple(f".xplane.pb{ending}" for ending in ("", ".gz", ".xz", ".bz2", ".zst"))
_MOST_LISTED = 8
_MOST_ENTRIES = 20_000
"""Of one sub-folder. One with more is a data set."""
_SOFTWARE_FOLDERS = frozenset({"__pycache__", "site-packages", "dist-packages", "node_modules"})
# Source files and prose quote errors that never happened; the rest would only take time.
_NOT_EVIDENCE = re.compile(
    r"""(\.(py[cdiox]?|pxd|sh|bash|sbatch|ps1|bat|[ch](c|pp|u)?|java|go|rs|[jt]s|jl|r|proto|patch|diff
    |md|rst|tex|html?|css|xml|ya?ml|toml|ini|cfg|lock|jsonl?|[ct]sv|pbtxt|pdf
    |png|jpe?g|gif|bmp|tiff?|webp|svg|dcm|nii|wav|mp[34]|flac|ogg|avi|mkv
    |ckpt|index|meta|data-\d+-of-\d+|h5|hdf5|keras|tflite|onnx|pth?|safetensors|msgpack|np[yz]|pkl|pickle
    |tfrecords?(-\d+-of-\d+)?|parquet|arrow|so|dll|o|a|whl|zip|tar|tgz)(\.(gz|xz|bz2|zst))?$
    |^events\.out\.tfevents\.|^readme)""",
    re.IGNORECASE | re.VERBOSE,
)


def is_folder(source: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike) and source != "-" and os.path.isdir(source)


def job_files(folder: str | os.PathLike[str], skipped: list[str]) -> list[str]:
    """Return the files that may be logs, dumps or profiles, nearest first. Add to `skipped` what is left."""
    files: list[str] = []
    waiting = deque([os.fspath(folder)])
    for visited in range(limits.MOST_FILES):
        if not waiting or len(files) > limits.MOST_FILES:
            break
        path = waiting.popleft()
        try:
            with os.scandir(path) as listing:
                entries = list(islice(listing, _MOST_ENTRIES + 1 if visited else None))
        except OSError as error:
            skipped.append(f"{display_name(path)} cannot be listed: {error.strerror}")
            continue
        if visited and len(entries) > _MOST_ENTRIES:
            skipped.append(
                f"{display_name(path)} has more than {_MOST_ENTRIES:,} entries and was not searched"
            )
        elif not visited or not any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            for entry in sorted(entries, key=lambda entry: entry.name):
                if entry.name.startswith(".") or entry.name in _SOFTWARE_FOLDERS:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                elif not _NOT_EVIDENCE.search(entry.name) and os.path.isfile(entry.path):
                    files.append(entry.path)
    if waiting or len(files) > limits.MOST_FILES:
        skipped.append(
            f"{display_name(folder)} was searched only as far as {limits.MOST_FILES:,} files or folders"
        )
    return files[: limits.MOST_FILES]


def find_profiles(folder: str | os.PathLike[str]) -> list[Path]:
    """Return every profile under a folder, in order of name."""
    paths = Path(folder).rglob("*.xplane.pb*")
    return sorted(path for path in paths if path.name.endswith(_PROFILE_ENDINGS) and not _is_litter(path))


def profile_at(source: Source) -> Source:
    """Return the one profile in `source` if it is a folder, or else `source` itself."""
    if not is_folder(source):
        return source
    profiles = find_profiles(source)
    if len(profiles) == 1:
        return profiles[0]
    if not profiles:
        raise InputError(f"{display_name(source)} is a folder with no profile (*.xplane.pb) in it")
    listed = ", ".join(map(display_name, profiles[-_MOST_LISTED:]))
    more = f" and {len(profiles) - _MOST_LISTED:,} more" if len(profiles) > _MOST_LISTED else ""
    raise InputError(f"{display_name(source)} holds {len(profiles):,} profiles; choose one of {listed}{more}")


def _is_litter(path: Path) -> bool:
    """macOS leaves a `._NAME` file beside each file that it copies to another file system."""
    return path.name.startswith("._") or path.is_dir()
