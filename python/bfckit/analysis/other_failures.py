"""Memory failures that are not a BFC allocator's."""

from typing import NamedTuple

from bfckit.model.evidence import OtherFailure, OtherKind

_HOST = "That is the host's RAM, not a GPU's memory."
_LESS_RAM = "Load less data at once, use fewer workers or a smaller shuffle buffer, or get more RAM."

_SUMMARIES = {
    OtherKind.PYTORCH: "PyTorch ran out of memory. It has its own pool: see torch.cuda.memory_summary().",
    OtherKind.CUPY: "CuPy ran out of memory. It has its own pool: see cupy.get_default_memory_pool().",
    OtherKind.NUMPY: f"NumPy could not allocate an array. {_HOST} {_LESS_RAM}",
    OtherKind.PYTHON: f"Python raised MemoryError. {_HOST} {_LESS_RAM}",
    OtherKind.BAD_ALLOC: f"C++ code threw std::bad_alloc. {_HOST} {_LESS_RAM}",
    OtherKind.CUDA: (
        "The GPU's driver or one of its libraries had no memory to give. It is harmless if the job went on. "
        "If not, see what else holds the card (nvidia-smi), or lower the job's limit to leave them room."
    ),
    OtherKind.CUDA_MALLOC_ASYNC: (
        "TensorFlow's cuda_malloc_async allocator ran out of memory. It logs no chunks: "
        "for a full answer, unset TF_GPU_ALLOCATOR and use bfckit run."
    ),
    OtherKind.TPU: "XLA ran out of a TPU's memory. Its error lists the largest allocations.",
    OtherKind.KERNEL_OOM_KILLER: f"The kernel's OOM killer ended a process. {_HOST} {_LESS_RAM}",
    OtherKind.SLURM_OOM_KILLER: f"The OOM killer ended a Slurm job. {_HOST} Ask for more with --mem.",
    OtherKind.CONTAINER_OOM_KILLER: f"The OOM killer ended a container. {_HOST} Raise its limit.",
    OtherKind.RAY_OOM_KILLER: f"Ray's OOM killer ended a worker. {_HOST} Run fewer tasks at once.",
    OtherKind.KILLED: (
        "A process was killed with SIGKILL. That may be the kernel's OOM killer, for lack of host RAM, "
        'or a time limit or a person. "dmesg -T | grep -i oom" tells.'
    ),
}
# These two prove no failure, so they come last.
_DOUBTFUL = (OtherKind.KILLED, OtherKind.CUDA)


class Other(NamedTuple):
    """The fields of the message `OtherFailure`."""

    kind: str
    summary: str
    text: str
    source: str | None
    line: int | None
    occurrences: int

    @property
    def may_be_harmless(self) -> bool:
        return self.kind == OtherKind.CUDA.name.lower()


def name_others(failures: tuple[OtherFailure, ...]) -> tuple[Other, ...]:
    """Return them in order of how much they prove."""
    ranked = sorted(failures, key=lambda each: _DOUBTFUL.index(each.kind) if each.kind in _DOUBTFUL else -1)
    return tuple(
        Other(
            each.kind.name.lower(),
            _SUMMARIES[each.kind],
            each.text,
            each.place.source,
            each.place.line,
            each.occurrences,
        )
        for each in ranked
    )
