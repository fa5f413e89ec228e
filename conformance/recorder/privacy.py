"""Keeps the recording machine's folders and host name out of the corpus."""

import re
import socket
import sysconfig
from pathlib import Path
from typing import Any

from conformance import ROOT

HOST = "host"

_FOLDERS = {
    sysconfig.get_path("purelib"): "site-packages",
    sysconfig.get_path("stdlib"): "lib",
    str(ROOT): ".",
}


def rewrite_log(log: str) -> str:
    # Longest first: an environment may lie inside the checkout.
    for folder in sorted(_FOLDERS, key=len, reverse=True):
        log = log.replace(f"{folder}/", f"{_FOLDERS[folder]}/")
    return re.sub(rf"\b{re.escape(socket.gethostname())}\b", HOST, log)


def rewrite_profile(space: Any) -> None:
    space.hostnames[:] = [HOST] * len(space.hostnames)


def check(name: str, content: bytes, job_folder: Path) -> None:
    """Refuses content that still names one of this machine's folders."""
    for folder in (*_FOLDERS, Path.home(), job_folder):
        if f"{folder}/".encode() in content:
            raise ValueError(f"{name} still names the folder {folder}")
