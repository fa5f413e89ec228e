"""Builds bfckit with clang's sanitizers and coverage counters, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from conformance import ROOT

_SOURCES = ("setup.py", "pyproject.toml", "README.md")
_PACKAGES = ("python/bfckit", "cython_core")
# Cython adds 0 to a null pointer for a call with no arguments and for an empty slice, which clang reports.
_FLAGS = "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=pointer-overflow"


def build(folder: Path) -> Path:
    """Return the folder to import the build from. A second build in `folder` compiles only what changed."""
    source, library = folder / "source", folder / "library"
    litter = shutil.ignore_patterns("*.so", "__pycache__")
    for name in _PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=litter, dirs_exist_ok=True)
    for name in _SOURCES:
        shutil.copy2(ROOT / name, source)
    compiler = {
        "CC": "clang",
        "LDSHARED": "clang -shared",
        "CFLAGS": f"-O1 -gline-tables-only -fno-omit-frame-pointer {_FLAGS} -fno-sanitize-recover=all",
    }
    command = [sys.executable, "setup.py", "--quiet", "build", "--build-lib", str(library)]
    subprocess.run(command, cwd=source, env=os.environ | compiler, check=True)
    return library


def sanitized_environment(library: Path) -> dict[str, str]:
    import atheris

    # libFuzzer looks for a custom mutator as it is loaded, and silently does without one that comes later.
    (mutator,) = Path(atheris.__file__).parent.glob("custom_mutator.*.so")
    return os.environ | {
        "PYTHONPATH": os.pathsep.join([str(library), str(ROOT)]),
        "LD_PRELOAD": f"{Path(atheris.path(), 'asan_with_fuzzer.so')} {mutator}",
        # Python keeps memory until exit on purpose, and its own pools would hide a read past an object.
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        "PYTHONMALLOC": "malloc",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "OPENBLAS_NUM_THREADS": "1",
    }
