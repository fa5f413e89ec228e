"""Compiles a driver against the installed TensorFlow, once for each source, command and release."""

import hashlib
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from conformance import BUILD

SOURCES = Path(__file__).parent
RELEASES = ("2.21.", "2.22.")


class OracleError(RuntimeError):
    """The driver cannot be built here."""


def installed_release() -> str:
    try:
        import tensorflow as tf
    except ModuleNotFoundError:
        raise OracleError("the oracle needs TensorFlow 2.21 or 2.22: install tensorflow-cpu") from None
    if not tf.__version__.startswith(RELEASES):
        raise OracleError(f"the oracle needs TensorFlow 2.21 or 2.22, not {tf.__version__}")
    return str(tf.__version__)


def compiled_driver(name: str = "driver") -> Path:
    """Gives the library built from `name`.cc. A process can load it without importing TensorFlow."""
    release = installed_release()
    import tensorflow as tf

    return compiled(
        SOURCES / f"{name}.cc",
        f"tf{release}",
        # NDEBUG must match the wheel's build: it changes the layout of the allocator.
        *("-DNDEBUG", "-w", "-fno-access-control"),
        f"-DORACLE_MINOR_RELEASE={release.split('.')[1]}",
        *tf.sysconfig.get_compile_flags(),
        *tf.sysconfig.get_link_flags(),
        f"-Wl,-rpath,{tf.sysconfig.get_lib()}",
    )


def compiled(source: Path, variant: str, *flags: str) -> Path:
    """Gives the library built from a C++ file, which may include the headers of this folder."""
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    command = [*compiler, "-shared", "-fPIC", "-O2", f"-I{SOURCES}", str(source), *flags, "-std=c++23"]
    texts = [path.read_bytes() for path in (source, *sorted(SOURCES.glob("*.h")))]
    digest = hashlib.sha256(b"".join(texts) + shlex.join(command).encode()).hexdigest()
    library = BUILD / "oracle" / f"{source.stem}-{variant}-{digest[:16]}.so"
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
            raise OracleError(f"the driver did not compile:\n{error.stderr}") from None
        output.replace(library)
