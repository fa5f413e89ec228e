"""Real training profiles of realistic size, too large to commit."""

import hashlib
import sys
from pathlib import Path

import tensorflow as tf

from conformance import BUILD
from conformance.jobs import Job

JOBS = {
    "transformer": Job("train transformer --batch 32 --steps 40 --profile from-start", 1024),
    "convnet": Job("train convnet --batch 64 --steps 40 --profile from-start", 1024),
}


def training_profiles() -> list[Path]:
    """Records the profiles that build/ does not yet hold for this release and command."""
    paths = []
    for name, job in JOBS.items():
        digest = hashlib.sha256(job.command.encode()).hexdigest()
        path = BUILD / "profiles" / f"tf{tf.__version__}-{digest[:16]}" / f"{name}.xplane.pb"
        if not path.exists():
            print(f"Recording {path.name}", file=sys.stderr)
            path.parent.mkdir(parents=True, exist_ok=True)
            with job.run() as output:
                path.write_bytes(output.profile())
        paths.append(path)
    return paths
