"""The Maven artifact bfckit:bfckit-schema."""

import os
import platform
import shutil
from pathlib import Path
from xml.etree import ElementTree

from .programs import OUTPUT, SCHEMA, ToolchainError, buf_generate, run

PROGRAMS = ("java", "javac", "mvn")
PACKAGE = SCHEMA / "java"

_DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0"
_SYSTEMS = {"Linux": "linux", "Darwin": "osx", "Windows": "windows"}
_MACHINES = {"x86_64": "x86_64", "AMD64": "x86_64", "aarch64": "aarch_64", "arm64": "aarch_64"}


def generate() -> None:
    system, machine = platform.system(), platform.machine()
    if system not in _SYSTEMS or machine not in _MACHINES:
        raise ToolchainError(f"no build of protoc is known for {system} on {machine}")
    version = ElementTree.parse(PACKAGE / "pom.xml").findtext("{*}properties/{*}protobuf.version")
    classifier = f"{_SYSTEMS[system]}-{_MACHINES[machine]}"
    protoc = fetch(f"com.google.protobuf:protoc:{version}:exe:{classifier}")
    Path(shutil.copy(protoc, OUTPUT / "protoc.exe")).chmod(0o755)
    buf_generate(PACKAGE)


def build() -> None:
    """Install the jar in the local Maven repository."""
    _maven("install", cwd=PACKAGE)


def build_consumer(project: Path) -> str:
    """Compile a Maven project that depends on the installed jar, and return its class path."""
    listing = project / "target" / "classpath.txt"
    _maven("compile", f"{_DEPENDENCY_PLUGIN}:build-classpath", f"-Dmdep.outputFile={listing}", cwd=project)
    return os.pathsep.join([str(project / "target" / "classes"), listing.read_text()])


def fetch(artifact: str) -> Path:
    """Return the one file of a Maven artifact, without its dependencies."""
    folder = OUTPUT / "maven" / artifact.replace(":", "_")
    _maven(f"{_DEPENDENCY_PLUGIN}:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}", cwd=SCHEMA)
    (file,) = folder.iterdir()
    return file


def _maven(*arguments: str, cwd: Path) -> None:
    run("mvn", "--batch-mode", "--quiet", *arguments, cwd=cwd)
