"""Builds the sanitized core, and runs each target on it in a process of its own."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from conformance import fuzz
from conformance.fuzz.build import build, sanitized_environment

TARGETS = ("logs", "wire", "sizes")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m conformance.fuzz",
        description=fuzz.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="by default, all")
    parser.add_argument("--seconds", type=int, default=600, help="of processor time for each target")
    parser.add_argument("--input", type=Path, help="run only this file, as one that showed a fault")
    parser.add_argument("--build", type=Path, metavar="FOLDER", help="keep the build here for the next run")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()!r}; choose from {', '.join(TARGETS)}")

    failed = []
    with tempfile.TemporaryDirectory() as temporary:
        environment = sanitized_environment(build((options.build or Path(temporary)).resolve()))
        for target in options.targets or TARGETS:
            command = [sys.executable, "-m", "conformance.fuzz.campaign", target, str(options.seconds)]
            command += [str(options.input)] if options.input else []
            if subprocess.run(command, env=environment).returncode:
                failed.append(target)
    print(f"Faults in: {', '.join(failed)}" if failed else "No fault")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
