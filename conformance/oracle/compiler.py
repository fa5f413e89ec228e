"""Compiles the driver against the installed TensorFlow, once for each source, command and release."""

import hashlib
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import tensorflow as tf

from conformance import BUILD

SOURCE = Path(__file__).with_name("driver.cc")
RELEASES = ("2.21.", "2.22.")


class OracleError(RuntimeError):
    """The driver cannot be built here."""


def compiled_driver() -> Path:
    if not tf.__version__.startswith(RELEASES):
        raise OracleError(f"the oracle needs TensorFlow 2.21 or 2.22, not {tf.__version__}")
    command = [
        *shlex.split(os.environ.get("CXX", "c++")),
        # NDEBUG must match the wheel's build: it changes the layout of the allocator.
        *("-shared", "-fPIC", "-O2", "-DNDEBUG", "-w"),
        *tf.sysconfig.get_compile_flags(),
        str(SOURCE),
        *tf.sysconfig.get_link_flags(),
        f"-Wl,-rpath,{tf.sysconfig.get_lib()}",
    ]
    digest = hashlib.sha256(SOURCE.read_bytes() + shlex.join(command).encode()).hexdigest()
    library = BUILD / "oracle" / f"tf{tf.__version__}-{digest[:16]}.so"
    if not library.exists():
        _compile(command, library)
    return library


def _compile(command: list[str], library: Path) -> None:
    library.parent.mkdir(parents=True, exist_ok=True)
    # Renamed into place, so that an interrupted build is never taken for a cached one.
    with tempfile.TemporaryDirectory(dir=library.parent) as folder:
        output = Path(folder, library.name)
        try:
            subprocess.run([*command, "-o", str(output)], check=True, capture_output=True, text=True)
        except FileNotFoundError:
            raise OracleError(f"no C++ compiler named {command[0]}: install g++, or set CXX") from None
        except subprocess.CalledProcessError as error:
            raise OracleError(f"{SOURCE.name} did not compile:\n{error.stderr}") from None
        output.replace(library)
