"""Builds the Cython core and joins it with the Python package into one distribution."""

import os
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

CORE = Path("cython_core/bfckit/_core")
DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    # Plain method descriptors are the fastest to call, and the clinic format keeps their signatures.
    "binding": False,
    "embedsignature": True,
    "embedsignature.format": "clinic",
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}

# Built against NumPy 2 for the API of 1.25 and 1.26, the module loads on both.
NUMPY_API = [(name, "NPY_1_25_API_VERSION") for name in ("NPY_TARGET_VERSION", "NPY_NO_DEPRECATED_API")]
OPTIONS = {
    "numpy_handler": {
        "include_dirs": [numpy.get_include()],
        "define_macros": NUMPY_API,
        # Between two requests NumPy's code fills the instruction cache, so the shortest code is the fastest.
        # The built-in memset and memcpy are slow at that level.
        "extra_compile_args": ["-Os", "-fomit-frame-pointer", "-fno-builtin"],
    }
}

extensions = [
    Extension(f"bfckit._core.{source.stem}", [source.as_posix()], **OPTIONS.get(source.stem, {}))
    for source in sorted(CORE.glob("*.pyx"))
]

setup(
    packages=[*find_packages("python", include=["bfckit*"]), "bfckit._core"],
    package_dir={"bfckit": "python/bfckit", "bfckit._core": CORE.as_posix()},
    package_data={"": ["py.typed", "*.pyi", "*.pxd", "data/*", "templates/*", "script/*.js"]},
    include_package_data=False,
    ext_modules=cythonize(
        extensions, build_dir="build/cython", include_path=["cython_core"], compiler_directives=DIRECTIVES
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
