"""Profiles in a TensorBoard log folder."""

import os
from pathlib import Path

from bfckit._core.errors import InputError
from bfckit.readers.source import Source, display_name

_PROFILE_ENDINGS = tuple(f".xplane.pb{ending}" for ending in ("", ".gz", ".xz", ".bz2", ".zst"))
_MOST_LISTED = 8


def find_profiles(folder: str | os.PathLike[str]) -> list[Path]:
    """Return every profile under a folder, in order of name."""
    paths = Path(folder).rglob("*.xplane.pb*")
    return sorted(path for path in paths if path.name.endswith(_PROFILE_ENDINGS) and not _is_litter(path))


def profile_at(source: Source) -> Source:
    """Return the one profile in `source` if it is a folder, or else `source` itself."""
    if not isinstance(source, str | os.PathLike) or source == "-" or not os.path.isdir(source):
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
