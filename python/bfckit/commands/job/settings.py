"""The environment in which a job leaves full evidence."""

import os

from bfckit._core.errors import OptionError
from bfckit.sizes import parse_size

DUMP_PREFIX = "TF_BFC_MEMORY_DUMP"
MIB = 1 << 20


def parse_cpu_limit(size: str) -> int:
    limit_bytes = parse_size(size)
    if limit_bytes == 0 or limit_bytes % MIB:
        example = f"{max(1, limit_bytes // MIB)}MiB"
        raise OptionError(f"TensorFlow takes a CPU limit in whole MiB, such as {example}, not {size!r}")
    return limit_bytes


def job_environment(dump_prefix: str, cpu_limit_bytes: int | None) -> dict[str, str]:
    # The chunk list is logged at INFO, which JAX hides by default and many people hide by habit.
    environment = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "0", DUMP_PREFIX: dump_prefix}
    if cpu_limit_bytes is not None:
        environment |= {
            "TF_CPU_ALLOCATOR_USE_BFC": "true",
            "TF_CPU_BFC_MEM_LIMIT_IN_MB": str(cpu_limit_bytes // MIB),
            # oneDNN would put its own allocator in front.
            "TF_ENABLE_ONEDNN_OPTS": "0",
        }
    return environment
