import pytest

from bfckit.model.evidence import OtherKind
from bfckit.model.failure import OutcomeEvidence
from bfckit.readers import Text, read_evidence

from .damage import FILLER
from .written_logs import BANNER, ERROR, EXCEPTION, MIB, REQUEST, fatal, report

REPORT = report("2.2-2.20")
OP_FAILED = f"W op_kernel.cc:1] OP_REQUIRES failed at a.cc:1 : {ERROR.format(name='GPU_0_bfc')}\n"
RAISED = EXCEPTION.format(name="GPU_0_bfc")
PROGRESS = "Epoch 2/5\n"
SOFT = (
    "Allocator (GPU_0_bfc) ran out of memory trying to allocate 2.00GiB with freed_by_count=0. "
    "The caller indicates that this is not a failure, but may mean that there could be performance gains\n"
)


def read(text):
    return read_evidence(Text(text))


def summary(text):
    return [(each.run, each.occurrences, each.outcome_evidence.name) for each in read(text).failures]


@pytest.mark.parametrize(
    ("ending", "evidence"),
    [
        ("", "LOG_ENDS"),
        ("Traceback (most recent call last):\n  File 'a.py'\n    print('Done')\n", "LOG_ENDS"),
        (PROGRESS, "CARRIED_ON"),
        ("words of the job's own\n" * 300, "CARRIED_ON"),
        (OP_FAILED, "OP_FAILED"),
        (OP_FAILED + "  a long stack\n" * 900, "OP_FAILED"),
        (OP_FAILED + PROGRESS, "CARRIED_ON"),
        (OP_FAILED + PROGRESS + RAISED, "EXCEPTION"),
        (OP_FAILED + RAISED + PROGRESS, "EXCEPTION"),
        (OP_FAILED + "ResourceExhaustedError: Graph execution error:\n", "EXCEPTION"),
        ("InternalError: Failed copying input tensor: Dst tensor is not initialized.\n", "EXCEPTION"),
        (PROGRESS + "    except tf.errors.ResourceExhaustedError:\n", "CARRIED_ON"),
        (PROGRESS + "Traceback (most recent call last):\nKeyError: 'x'\n", "CARRIED_ON"),
    ],
)
def test_outcome_follows_from_what_comes_after(ending, evidence):
    assert summary(PROGRESS + REPORT + ending) == [(0, 1, evidence)]


def test_only_the_request_of_the_error_is_fatal():
    text = report("2.2-2.20", request=4 * MIB) + PROGRESS + SOFT + SOFT + fatal("2.2-2.20")
    assert summary(text) == [(0, 1, "CARRIED_ON"), (0, 1, "EXCEPTION"), (0, 2, "SOFT_WARNING")]
    assert [each.requested_bytes for each in read(text).failures] == [4 * MIB, REQUEST, 2 << 30]


def test_error_that_xla_quotes_in_a_warning_is_no_failure():
    warning = (
        "W picker.cc:1] Failed to determine best cudnn convolution algorithm: Resource exhausted: "
        "Out of memory while trying to allocate 2147483648 bytes.\n"
    )
    assert summary(SOFT + warning) == [(0, 1, "SOFT_WARNING")]


def test_repeats_fold_and_show_the_fatal_heap():
    last = report("2.2-2.20", regions=[[(9 * MIB, 1), (MIB, 0)]])
    (failure,) = read((REPORT + PROGRESS) * 3 + last + RAISED).failures
    assert (failure.occurrences, failure.outcome_evidence) == (4, OutcomeEvidence.EXCEPTION)
    assert (failure.heap.in_use_bytes, failure.places[0].line) == (9 * MIB, 1)


def test_appended_runs_stay_apart():
    runs = [
        REPORT + PROGRESS,
        REPORT + "a warning of the next run\n" * 300,
        "",
        REPORT + RAISED,
        REPORT + RAISED,
    ]
    expected = [(0, 1, "CARRIED_ON"), (1, 1, "LOG_ENDS"), (2, 1, "EXCEPTION"), (3, 1, "EXCEPTION")]
    assert summary("".join(BANNER + run for run in runs)) == expected


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.", "PYTORCH"),
        ("RuntimeError: CUDA out of memory. Tried to allocate 20.00 MiB", "PYTORCH"),
        ("cupy.cuda.memory.OutOfMemoryError: Out of memory allocating 8,000 bytes", "CUPY"),
        ("numpy._core._exceptions._ArrayMemoryError: Unable to allocate 7.28 TiB for an array", "NUMPY"),
        ("MemoryError", "PYTHON"),
        ("terminate called after throwing an instance of 'std::bad_alloc'", "BAD_ALLOC"),
        ("[81.5] Out of memory: Killed process 4242 (python) total-vm:1kB", "KERNEL_OOM_KILLER"),
        ("slurmstepd: error: Detected 1 oom_kill event in StepId=1.batch.", "SLURM_OOM_KILLER"),
        ("    Reason:       OOMKilled", "CONTAINER_OOM_KILLER"),
        ("job.sh: line 3:  4242 Killed                  python train.py", "KILLED"),
        ("Killed", "KILLED"),
        ("Killed: 9", "KILLED"),
        ("failed to allocate 1.00G (1073741824 bytes) from device: CUDA_ERROR_OUT_OF_MEMORY", "CUDA"),
        ("XlaRuntimeError: RESOURCE_EXHAUSTED: Ran out of memory in memory space hbm.", "TPU"),
        (ERROR.format(name="gpu_async_0 [Op:Fill]"), "CUDA_MALLOC_ASYNC"),
    ],
)
@pytest.mark.parametrize(
    ("before", "after"), [("", ""), (FILLER, ""), (FILLER, FILLER)], ids=["short", "end", "middle"]
)
def test_failure_of_another_kind_is_named(before, after, line, kind):
    evidence = read(f"{before}{line}\n{after}")
    (other,) = evidence.other_failures
    assert (other.kind, other.text, other.occurrences) == (OtherKind[kind], line.strip(), 1)
    assert (other.place.line, evidence.failures) == (before.count("\n") + 1, ())


def test_zsh_has_its_own_word_for_a_kill():
    assert [each.kind for each in read("zsh: killed     python a.py\n").other_failures] == [OtherKind.KILLED]


@pytest.mark.parametrize(
    "text",
    [
        "",
        f"Rate Limit: 100\n{'*' * 100}\nInUse: 5\nSize: 3GiB\nShape: round\n",
        "    except MemoryError:\n    raise MemoryError\nKilled 3 birds\n",
        '    if "OOM when allocating tensor with shape[1]" in text:\n',
        "ResourceExhaustedError: checkpoint.tmp; No space left on device\n",
        '"OOMKilled": false\n',
    ],
)
def test_look_alikes_are_no_failure(text):
    evidence = read(text)
    assert (evidence.failures, evidence.other_failures) == ((), ())
