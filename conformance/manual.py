"""The manual's examples, and a job's folder to run them in."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import bfckit
from conformance import CORPUS, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page_name(page: Path) -> str:
    return page.relative_to(ROOT).as_posix()


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def python_examples(page: Path, *, with_tensorflow: bool) -> list[str]:
    """Return the examples that call TensorFlow, or the others."""
    examples = blocks(page, "python")
    return [each for each in examples if bool(re.search(r"^[^#\n]*\btf\.", each, re.M)) == with_tensorflow]


def fill_job_folder(folder: Path) -> None:
    """Put real files under the names that the examples use."""
    failure = CORPUS / "failures" / "leak"
    (dump,) = failure.glob("dump_*")
    for name in ("dumps", "logs"):
        (folder / name).mkdir()
    for name in ("train.log", "slurm-4242.out"):
        shutil.copy(failure / "train.log", folder / name)
    shutil.copy(dump, folder / "dumps")
    shutil.copy(CORPUS / "tf2.22" / "fragmented.dump", folder / "dump_GPU_0_bfc.1799")
    trace = bfckit.read_trace(CORPUS / "tf2.22" / "from_start.xplane.pb.xz")
    bfckit.convert(replace(trace, allocator_name="GPU_0_bfc"), folder / "logs" / "host.xplane.pb")
    for name, batch in {"a": 32, "b": 64}.items():
        # `logs` must hold one profile, and a search for profiles follows no link.
        (folder / name).mkdir()
        (folder / "logs" / name).symlink_to(folder / name)
        bfckit.convert(_job(batch), folder / name / "host.xplane.pb")


def _job(batch: int) -> bfckit.Trace:
    recorder = bfckit.RecordingAllocator(bfckit.BFCAllocator("1GiB", sub_allocator=bfckit.VirtualMemory()))
    recorder.allocate_raw(64, 1 << 24)
    for _ in range(3):
        recorder.deallocate_raw(recorder.allocate_raw(64, batch << 20))
    return recorder.trace()
