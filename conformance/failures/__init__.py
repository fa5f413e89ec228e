"""Real TensorFlow jobs that are built to fail in each way, and what `bfckit run` has to say of each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """The script `jobs/NAME.py`. What is expected follows from how it is built, not from any output."""

    name: str
    cause: str
    findings: tuple[str, ...] = ()
    advice: str = "SMALLER_BATCH"
    """The first piece of advice, which has to make the job finish."""
    outcome: str = "FATAL"
    cpu_limit: str = "256MiB"
    setup: str = ""
    """Shell commands that come before the job."""
    is_recorded: bool = True


CASES = (
    Case("giant", "REQUEST_EXCEEDS_LIMIT"),
    Case("full", "POOL_FULL"),
    Case("dataset", "POOL_FULL", ("WHOLE_DATASET", "PADDING"), "FEED_BATCHES"),
    Case("leak", "POOL_FULL", ("LEAK",), "DROP_REFERENCES"),
    Case("padding", "PADDING", ("PADDING",), "RAISE_LIMIT"),
    Case("fragmentation", "FRAGMENTATION", ("REGIONS",), "RAISE_LIMIT"),
    Case("refused", "GROWTH_REFUSED", (), "FREE_MEMORY", cpu_limit="16GiB", setup="ulimit -S -v 4194304"),
    Case("recovered", "REQUEST_EXCEEDS_LIMIT", (), "NOTHING", outcome="RECOVERED", is_recorded=False),
    Case("silenced", "REQUEST_EXCEEDS_LIMIT", is_recorded=False),
)
