"""Records conformance/corpus/tfMAJOR.MINOR with the installed TensorFlow."""

import argparse
import json
import lzma
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import tensorflow as tf
from tensorflow.core.protobuf.bfc_memory_map_pb2 import MemoryDump
from tensorflow.core.protobuf.config_pb2 import RunMetadata
from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace

from conformance import CORPUS, ROOT
from conformance.jobs import Job, Output
from conformance.recorder import figures, privacy

DEMO = ROOT / "python" / "bfckit" / "data" / "demo.dump"


@dataclass(frozen=True)
class Recording:
    name: str
    content: bytes
    expected: figures.Figures = field(default_factory=dict)
    rewritten: str | None = None


def _failure(stem: str, output: Output) -> Iterator[Recording]:
    dump = output.dump()
    expected = figures.of_dump(MemoryDump.FromString(dump))
    yield Recording(f"{stem}.dump", dump, expected)
    yield Recording(f"{stem}.log", privacy.rewrite_log(output.log).encode(), rewritten="folders, host name")


def _run_metadata(stem: str, output: Output) -> Iterator[Recording]:
    content = output.run_metadata()
    yield Recording(f"{stem}.pb", content, figures.of_run_metadata(RunMetadata.FromString(content)))


def _profile(stem: str, output: Output) -> Iterator[Recording]:
    space = XSpace.FromString(output.profile())
    privacy.rewrite_profile(space)
    yield Recording(f"{stem}.xplane.pb.xz", space.SerializeToString(), figures.of_profile(space), "host name")


JOBS: dict[str, tuple[Job, Callable[[str, Output], Iterator[Recording]]]] = {
    "training": (Job("train convnet --batch 1280 --steps 2", 512, runs_out=True), _failure),
    "fragmented": (Job("fragment", 64, runs_out=True), _failure),
    "run_metadata": (Job("trace-step", 64), _run_metadata),
    "from_start": (Job("train perceptron --batch 512 --steps 8 --profile from-start", 256), _profile),
    "mid_run": (Job("train transformer --batch 8 --steps 1 --profile mid-run", 256), _profile),
}


def record(folder: Path) -> None:
    """Runs every job and only then writes, so that a failure leaves the folder as it was."""
    contents: dict[str, bytes] = {}
    entries = {}
    for stem, (job, collect) in JOBS.items():
        print(job.command, flush=True)
        with job.run() as output:
            for recording in collect(stem, output):
                name, content = recording.name, recording.content
                privacy.check(name, content, output.folder)
                contents[name] = lzma.compress(content) if name.endswith(".xz") else content
                entry = {
                    "command": job.command,
                    "rewritten": recording.rewritten,
                    "expected": recording.expected,
                }
                entries[name] = {key: value for key, value in entry.items() if value}
    manifest = {"tensorflow": tf.__version__, "files": entries}
    contents["manifest.json"] = f"{json.dumps(manifest, indent=2)}\n".encode()
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m conformance.recorder", description=__doc__)
    parser.add_argument("--demo", action="store_true", help="also ship training.dump as the package's demo")
    arguments = parser.parse_args()
    major, minor, *_ = tf.__version__.split(".")
    folder = CORPUS / f"tf{major}.{minor}"
    record(folder)
    if arguments.demo:
        DEMO.write_bytes((folder / "training.dump").read_bytes())


if __name__ == "__main__":
    main()
