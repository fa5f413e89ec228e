"""Builds the bindings and their testees: `python -m conformance.suite.languages`."""

import json
import sys

from conformance import BUILD, ROOT
from conformance.suite import SuiteError
from schema.toolchain import go, java, typescript
from schema.toolchain.programs import ToolchainError, require, run

LANGUAGES = {"python": "Python", "java": "Java", "go": "Go", "typescript": "TypeScript"}
TESTEES = ROOT / "conformance" / "testees"
OUTPUT = BUILD / "suite"
_COMMANDS = OUTPUT / "commands.json"


def command_of(language: str) -> list[str]:
    if language == "python":
        return [sys.executable, str(TESTEES / "python" / "testee.py")]
    if not _COMMANDS.exists():
        raise SuiteError(f"the {language} testee is not built: run `python -m conformance.suite.languages`")
    command: list[str] = json.loads(_COMMANDS.read_bytes())[language]
    return command


def build() -> None:
    require(*java.PROGRAMS, *go.PROGRAMS, *typescript.PROGRAMS)
    OUTPUT.mkdir(parents=True, exist_ok=True)
    _COMMANDS.unlink(missing_ok=True)
    _COMMANDS.write_text(json.dumps({"java": _java(), "go": _go(), "typescript": _typescript()}))


def _java() -> list[str]:
    java.build()
    # The run is too short for the optimizing compiler to pay.
    return ["java", "-XX:TieredStopAtLevel=1", "-cp", java.build_consumer(TESTEES / "java"), "Testee"]


def _go() -> list[str]:
    go.build()
    run("go", "build", "-o", OUTPUT / "go_testee", cwd=TESTEES / "go")
    return [str(OUTPUT / "go_testee")]


def _typescript() -> list[str]:
    project = TESTEES / "typescript"
    typescript.build()
    typescript.install_consumer(project)
    # Node runs the source as it is, and checks no types.
    run("npm", "exec", "--no", "tsc", cwd=project)
    return ["node", str(project / "src" / "testee.ts")]


if __name__ == "__main__":
    try:
        build()
    except ToolchainError as error:
        sys.exit(str(error))
