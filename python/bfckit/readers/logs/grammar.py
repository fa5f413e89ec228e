"""The messages of every dialect. `bfckit._core.log_template` explains the fields."""

from enum import Enum, IntEnum, auto

from bfckit._core.log_grammar import Grammar
from bfckit.model.evidence import OtherKind


class Part(IntEnum):
    """The parts of an allocator's report of its pool, in the order in which it prints them."""

    REQUEST = auto()
    ALLOCATOR = auto()
    BIN = auto()
    REQUEST_BIN = auto()
    HOLE_IN_BIN = auto()
    REGION = auto()
    CHUNKS = auto()
    SIZE_COUNT = auto()
    SUM = auto()
    POOL = auto()
    POOL_SUMMARY = auto()
    GROWTH = auto()
    LIMIT = auto()
    IN_USE = auto()
    PEAK = auto()
    ALLOCATION_COUNT = auto()
    LARGEST_ALLOCATION = auto()
    LARGEST_HOLE = auto()
    BAR = auto()


class Sign(Enum):
    """What the job and its framework print about a request."""

    REQUESTING_OP = auto()
    TENSOR_ERROR = auto()
    SIZE_ERROR = auto()
    XLA_ERROR = auto()
    XLA_CPU_ERROR = auto()
    COPY_ERROR = auto()
    VAGUE_ERROR = auto()
    FAILED_OP = auto()
    TRACEBACK = auto()
    TENSORFLOW_EXCEPTION = auto()
    OTHER_EXCEPTION = auto()
    PROGRESS = auto()
    CUT = auto()
    """Where someone left lines out."""


class Setting(Enum):
    """What a run says about its process and its devices."""

    CPU_BANNER = auto()
    CPU_FREQUENCY = auto()
    LOGGING_BANNER = auto()
    DRIVER_LOADED = auto()
    CARD_FOUND = auto()
    CARD_NAME = auto()
    CARD_TOTAL = auto()
    CARD_FREE = auto()
    DEVICE_CREATED = auto()
    XLA_PREALLOCATES = auto()
    XLA_GROWS = auto()
    DEVICE_REFUSAL = auto()
    HOST_REFUSAL = auto()
    GARBAGE_COLLECTION = auto()
    JAX = auto()


class Plan(Enum):
    """XLA's account of one executable. Each value but the first two is a field of the model."""

    START = "start"
    BUFFER = "buffer"
    PARAMETERS = "parameter_bytes"
    CONSTANTS = "constant_bytes"
    OUTPUTS = "output_bytes"
    TEMPORARIES = "temp_bytes"
    TOTAL = "total_bytes"
    SIZE = "size"
    OP_NAME = "op_name"
    SOURCE_FILE = "source_file"
    SOURCE_LINE = "source_line"
    LABEL = "label"
    SHAPE = "shape"
    PARAMETER_SHAPE = "parameter_shape"


_BIN = "Bin (%d): Total Chunks: %d, Chunks in use: %d"

_RARE = [
    (Part.REQUEST, "Allocator (%w) ran out of memory trying to allocate %h%<%>"),
    (Part.REQUEST, "ran out of memory trying to allocate %h%<%>"),
    (Part.REQUEST, "Ran out of memory trying to allocate %h%<%>"),
    (Part.ALLOCATOR, "BFCAllocator dump for %>"),
    (Part.BIN, f"{_BIN}. %h allocated for chunks. %h in use in bin. %h client"),
    (Part.BIN, f"{_BIN} %h allocated for chunks. %h client-requested for chunks"),
    (Part.REGION, "Next region of size %d"),
    (Part.SIZE_COUNT, "Chunks of size %d totalling %h%c"),
    (Part.SUM, "Sum Total of in-use chunks: %h"),
    (Part.POOL, "total_region_allocated_bytes_: %s memory_limit_: %s available bytes: %s curr"),
    (Part.POOL, "Total bytes in pool: %s memory_limit_: %s available bytes: %s curr"),
    (Part.POOL, "Total size in pool: %s memory_limit_: %s available size: %s curr"),
    (
        Part.POOL_SUMMARY,
        "Allocator memory summary: rounded request %h, total free in pool %h, %t unallocated bytes %h,"
        " pool size %h, pool limit %h",
    ),
    (Sign.TENSOR_ERROR, "OOM when allocating tensor with shape[%t]%<%>"),
    (Sign.TENSOR_ERROR, "OOM when allocating tensor with shape [%t]%<%>"),
    (Sign.TENSOR_ERROR, "OOM when allocating tensor of shape [%t]%<%>"),
    (Sign.SIZE_ERROR, "OOM when allocating temporary tensor of size %d bytes%<%>"),
    (Sign.XLA_ERROR, "Out of memory while trying to allocate %d bytes%<%>"),
    (Sign.XLA_ERROR, "Out of memory while trying to allocate %h%<%>"),
    (Sign.XLA_ERROR, "Failed to allocate request for %w (%dB)%<%>"),
    (Sign.XLA_CPU_ERROR, "Out of memory allocating %d bytes%<%>"),
    (Sign.COPY_ERROR, "Dst tensor is not initialized%<%>"),
    (Sign.VAGUE_ERROR, "failed to allocate memory%<%>"),
    (Sign.TRACEBACK, "Traceback (most recent call last)"),
    (Sign.TENSORFLOW_EXCEPTION, "ResourceExhaustedError:%<%>"),
    (Sign.TENSORFLOW_EXCEPTION, "ResourceExhaustedError (see above%<%>"),
    (Setting.CPU_BANNER, "This TensorFlow binary is optimized"),
    (Setting.CPU_BANNER, "Your CPU supports instructions that"),
    (Setting.LOGGING_BANNER, "All log messages before absl::InitializeLog"),
    (Setting.DRIVER_LOADED, "Successfully opened dynamic library libcuda.so"),
    (Setting.CARD_FOUND, "Found device %d with properties"),
    (Setting.CARD_NAME, "StreamExecutor device (%d): %t, Compute Capability"),
    (Setting.DEVICE_CREATED, "Created TensorFlow device (%wGPU:%d with %d MB memory"),
    (Setting.DEVICE_CREATED, "Created device /job:%wGPU:%d with %d MB memory"),
    (Setting.XLA_PREALLOCATES, "XLA backend allocating %d bytes on device %d for BFC"),
    (Setting.XLA_GROWS, "XLA backend will use up to %d bytes on device %d for BFC"),
    (Setting.DEVICE_REFUSAL, "failed to allocate %w (%d bytes) from device%<%>"),
    (Setting.HOST_REFUSAL, "failed to alloc %d bytes on host%<%>"),
    (Setting.GARBAGE_COLLECTION, "Garbage collection: deallocate free memory regions"),
    (Plan.START, "BufferAssignment stats:"),
    (Plan.PARAMETER_SHAPE, "Entry Parameter Subshape: %>"),
    (Plan.OP_NAME, 'Operator: op_name="%t"'),
    (OtherKind.PYTORCH, "CUDA out of memory. Tried to allocate%<%>"),
    (OtherKind.PYTORCH, "HIP out of memory. Tried to allocate%<%>"),
    (OtherKind.PYTORCH, "MPS backend out of memory%<%>"),
    (OtherKind.PYTORCH, "DefaultCPUAllocator: can't allocate memory%<%>"),
    (OtherKind.PYTORCH, "DefaultCPUAllocator: not enough memory%<%>"),
    (OtherKind.PYTORCH, "torch.OutOfMemoryError:%<%>"),
    (OtherKind.PYTORCH, "torch.cuda.OutOfMemoryError:%<%>"),
    (OtherKind.CUPY, "OutOfMemoryError: Out of memory allocating%<%>"),
    (OtherKind.NUMPY, "MemoryError: Unable to allocate%<%>"),
    (OtherKind.BAD_ALLOC, "throwing an instance of 'std::bad_alloc'%<%>"),
    (OtherKind.CUDA, "CUDA_ERROR_OUT_OF_MEMORY%<%>"),
    (OtherKind.CUDA, "CUDA error: out of memory%<%>"),
    (OtherKind.CUDA, "cudaErrorMemoryAllocation%<%>"),
    (OtherKind.CUDA, "CUDNN_STATUS_ALLOC_FAILED%<%>"),
    (OtherKind.CUDA, "CUBLAS_STATUS_ALLOC_FAILED%<%>"),
    (OtherKind.CUDA_MALLOC_ASYNC, "cuMemAllocAsync failed to allocate%<%>"),
    (OtherKind.TPU, "Ran out of memory in memory space%<%>"),
    (OtherKind.TPU, "That was not possible. There are%<%>"),
    (OtherKind.KERNEL_OOM_KILLER, "Out of memory: Kill%<%>"),
    (OtherKind.KERNEL_OOM_KILLER, "cgroup out of memory: Kill%<%>"),
    (OtherKind.KERNEL_OOM_KILLER, "invoked oom-killer%<%>"),
    (OtherKind.SLURM_OOM_KILLER, "error: Detected %d oom%<%>"),
    (OtherKind.SLURM_OOM_KILLER, "Exceeded job memory limit%<%>"),
    (OtherKind.SLURM_OOM_KILLER, "Exceeded step memory limit%<%>"),
    (OtherKind.SLURM_OOM_KILLER, "srun: error: %w task %w: Out Of Memory%<%>"),
    (OtherKind.RAY_OOM_KILLER, "killed due to the node running low on memory%<%>"),
]

_NEARBY = [
    (Part.REQUEST_BIN, "Bin for %h was"),
    (Part.HOLE_IN_BIN, "Size: %h | Requested Size"),
    (Part.GROWTH, "(growth %wabled"),
    (Part.LIMIT, "Limit: %s"),
    (Part.IN_USE, "InUse: %s"),
    (Part.PEAK, "MaxInUse: %s"),
    (Part.ALLOCATION_COUNT, "NumAllocs: %d"),
    (Part.LARGEST_ALLOCATION, "MaxAllocSize: %s"),
    (Part.LARGEST_HOLE, "LargestFreeBlock: %s"),
    (Sign.REQUESTING_OP, "requested by op%>"),
    (Sign.FAILED_OP, "[[node %w (defined"),
    (Sign.FAILED_OP, "[[{{node %w}}"),
    (Sign.FAILED_OP, "[[Node: %w ="),
    (Sign.FAILED_OP, "[Op:%w]"),
    (Sign.OTHER_EXCEPTION, "XlaRuntimeError:%<%>"),
    (Sign.OTHER_EXCEPTION, "JaxRuntimeError:%<%>"),
    (Sign.OTHER_EXCEPTION, "InternalError:%<%>"),
    (Sign.OTHER_EXCEPTION, "InternalError (see above%<%>"),
    (Sign.OTHER_EXCEPTION, "Error: RESOURCE_EXHAUSTED%<%>"),
    (Sign.OTHER_EXCEPTION, "Error: Resource exhausted%<%>"),
    (Sign.OTHER_EXCEPTION, "ERROR: RESOURCE_EXHAUSTED%<%>"),
    (Setting.CPU_FREQUENCY, "CPU Frequency: %d Hz"),
    (Setting.CARD_NAME, "device: %d, name: %t, pci bus id"),
    (Setting.CARD_TOTAL, "totalMemory: %h"),
    (Setting.CARD_TOTAL, "Total memory: %h"),
    (Setting.CARD_TOTAL, "deviceMemorySize: %h"),
    (Setting.CARD_FREE, "freeMemory: %h"),
    (Setting.CARD_FREE, "Free memory: %h"),
    (Setting.JAX, "jaxlib"),
    (Setting.JAX, "jax.errors"),
    (Setting.JAX, "jax/_src"),
    (Plan.PARAMETERS, "parameter allocation: %h"),
    (Plan.CONSTANTS, "constant allocation: %h"),
    (Plan.OUTPUTS, "maybe_live_out allocation: %h"),
    (Plan.TEMPORARIES, "preallocated temp allocation: %h"),
    (Plan.TOTAL, "total allocation: %h"),
    (Plan.BUFFER, "Buffer %d:"),
    (Plan.SIZE, "Size: %h"),
    (Plan.OP_NAME, 'op_name="%t"'),
    (Plan.SOURCE_FILE, 'source_file="%t"'),
    (Plan.SOURCE_LINE, "source_line= %d"),
    (Plan.LABEL, "XLA Label: %>"),
    (Plan.SHAPE, "Shape: %>"),
    (OtherKind.BAD_ALLOC, "std::bad_alloc%<%>"),
    (OtherKind.PYTHON, "MemoryError%<%>"),
    (OtherKind.CONTAINER_OOM_KILLER, "OOMKilled%<%>"),
    (OtherKind.KILLED, "Killed%$%<%>"),
    (OtherKind.KILLED, "Killed: 9%<%>"),
    (OtherKind.KILLED, "zsh: killed%<%>"),
    *(
        (Sign.CUT, f"{mark}%$%<%>")
        for mark in ("...", "…", "[...]", "[…]", "(...)", "<...>", "<snip>", "[snip]")
    ),
]

_PROGRESS_WORDS = (
    *("Epoch %d/", "Epoch %d:", "epoch %d:", "Step %d:", "step %d:", "Step %d/", "step %d/"),
    *("loss: %d.", "loss=%d.", "loss = %d.", "loss %d.", "Loss: %d.", "accuracy: %d."),
    *("/sec", "it/s", "s/it", "s/step", "Done", "done", "Finished", "finished", "completed"),
)

GRAMMAR = Grammar(
    rare=_RARE,
    nearby=_NEARBY,
    frequent=[(Sign.PROGRESS, f"{words}%<%>") for words in _PROGRESS_WORDS],
    words=("Killed", "MemoryError"),
    chunks=Part.CHUNKS,
    bar=Part.BAR,
)
