"""Arguments go to pytest. The run fails on a listed test that passes, as on any other that fails."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from conformance.numpy.plugin import OnThePool


def main() -> int:
    package = Path(np.__file__).parent
    tests = package / "_core/tests"
    with tempfile.TemporaryDirectory() as folder:
        # Away from this project's settings, and from the files that some of the tests write.
        settings = Path(folder, "pytest.ini")
        settings.touch()
        os.chdir(folder)
        options = ["-c", str(settings), "--rootdir", str(tests), "--confcutdir", str(package)]
        arguments = [
            str(tests),
            *options,
            "-p",
            "no:cacheprovider",
            "-q",
            "--disable-warnings",
            *sys.argv[1:],
        ]
        return pytest.main(arguments, plugins=[OnThePool()])


if __name__ == "__main__":
    sys.exit(main())
