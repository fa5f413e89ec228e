"""Figures as they stand in a sentence."""

from bfckit.model.failure import Failure
from bfckit.sizes import format_size


def about(size: int, is_approximate: bool = True) -> str:
    return f"{'about ' if is_approximate else ''}{format_size(size)}"


def figure(failure: Failure, name: str) -> str:
    """Return one of a failure's sizes, marked if the log gave it only rounded."""
    return about(getattr(failure, name), name in failure.approximate)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(part: int, whole: int) -> str:
    """Return a share that reads 0% only for none and 100% only for all."""
    if whole == 0:
        return ""
    share = round(100 * part / whole)
    if share == 0 and part > 0:
        return "<1%"
    return ">99%" if share == 100 and part < whole else f"{share}%"
