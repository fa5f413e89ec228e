"""Real training profiles of realistic size, too large to commit."""

import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path

from conformance import BUILD
from conformance.benchmarks.row import release
from conformance.jobs import Job

JOBS = {
    "transformer": Job("train transformer --batch 32 --steps 40 --profile from-start", 1024),
    "convnet": Job("train convnet --batch 64 --steps 40 --profile from-start", 1024),
    "perceptron": Job("train perceptron --batch 256 --steps 400 --profile from-start", 1024),
}


def training_profiles(given: Sequence[str] = ()) -> dict[str, Path]:
    """Gives the profiles by name: those given, or else one of each job."""
    return {path: Path(path) for path in given} or {name: recorded_profile(name, JOBS[name]) for name in JOBS}


def recorded_profile(name: str, job: Job) -> Path:
    """Records the profile unless build/ holds it for this release and command."""
    # Importing TensorFlow here would add to the peak memory of every child process.
    digest = hashlib.sha256(job.command.encode()).hexdigest()
    path = BUILD / "profiles" / f"tf{release('tensorflow')}-{digest[:16]}" / f"{name}.xplane.pb"
    if not path.exists():
        print(f"Recording {path.name}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        with job.run() as output:
            path.write_bytes(output.profile())
    return path
