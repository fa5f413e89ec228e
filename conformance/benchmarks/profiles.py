"""Real training profiles of realistic size, too large to commit."""

import hashlib
import sys
from importlib.metadata import packages_distributions, version
from pathlib import Path

from conformance import BUILD
from conformance.jobs import Job

JOBS = {
    "transformer": Job("train transformer --batch 32 --steps 40 --profile from-start", 1024),
    "convnet": Job("train convnet --batch 64 --steps 40 --profile from-start", 1024),
}


def training_profiles() -> list[Path]:
    return [recorded_profile(name, job) for name, job in JOBS.items()]


def recorded_profile(name: str, job: Job) -> Path:
    """Records the profile unless build/ holds it for this release and command."""
    # Importing TensorFlow here would add to the peak memory of every child process.
    release = version(packages_distributions()["tensorflow"][0])
    digest = hashlib.sha256(job.command.encode()).hexdigest()
    path = BUILD / "profiles" / f"tf{release}-{digest[:16]}" / f"{name}.xplane.pb"
    if not path.exists():
        print(f"Recording {path.name}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        with job.run() as output:
            path.write_bytes(output.profile())
    return path
