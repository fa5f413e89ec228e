"""python -m schema.toolchain {generate,build}, from the repository's root."""

import argparse

from . import go, java, typescript
from .programs import ToolchainError, require

LANGUAGES = (java, go, typescript)


def generate() -> None:
    """Write the bindings' code and the schema reference."""
    # Building needs neither buf nor protobuf for Python.
    from . import reference

    require("buf")
    for language in LANGUAGES:
        language.generate()
    reference.generate()


def build() -> None:
    """Build each package from the committed code, and leave it where consumers find it."""
    for language in LANGUAGES:
        language.build()


def main() -> None:
    tasks = {"generate": generate, "build": build}
    parser = argparse.ArgumentParser(prog="python -m schema.toolchain")
    parser.add_argument("task", choices=tasks, help=" ".join(f"{n}: {t.__doc__}" for n, t in tasks.items()))
    task = tasks[parser.parse_args().task]
    try:
        require(*(program for language in LANGUAGES for program in language.PROGRAMS))
        task()
    except ToolchainError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
