"""One target under libFuzzer. It runs in the environment that `build.sanitized_environment` gives."""

import hashlib
import os
import pkgutil
import random
import signal
import sys
import time
import warnings
from importlib import import_module

import atheris

from conformance import BUILD

# An input is a fault if it takes more than this, sanitizers included.
_LIMITS = ["-timeout=60", "-rss_limit_mb=4096", "-malloc_limit_mb=512"]


def instrument_package() -> None:
    """bfckit imports lazily, and what it imported later would have no counters."""
    with atheris.instrument_imports(include=["bfckit"], exclude=["bfckit._generated"]):
        package = import_module("bfckit")
        for module in pkgutil.walk_packages(package.__path__, "bfckit."):
            if module.name != "bfckit.__main__":
                import_module(module.name)


def main(name: str, seconds: str, *inputs: str) -> None:
    del os.environ["LD_PRELOAD"]  # The symbolizer cannot start with it.
    instrument_package()
    target = import_module(f"conformance.fuzz.{name}")
    warnings.simplefilter("error")  # NumPy only warns of an overflow

    corpus = BUILD / "fuzz" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in target.seeds():
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        # libFuzzer's own limit is on the clock, of which a busy machine gives less.
        if time.process_time() - start > int(seconds):
            os.kill(os.getpid(), signal.SIGUSR1)  # it prints its figures, and exits with 0
        generator = random.Random(seed)
        changed: bytes = target.mutate(data, generator) if generator.randrange(2) else data
        return (changed if changed != data else bytes(atheris.Mutate(data, longest)))[:longest]

    start = time.process_time()
    flags = [*_LIMITS, f"-max_len={target.LONGEST}", f"-artifact_prefix={corpus}-", "-print_final_stats=1"]
    atheris.Setup([name, *flags, *(inputs or [str(corpus)])], target.check, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
