import json
import random

import pytest

from bfckit.model.failure import Card, Framework, Missing, Outcome, PeakBuffer, Refusals, SizeCount
from bfckit.readers import Text, read_evidence, read_heap

from . import damage
from . import written_logs as written
from .samples import LATEST
from .written_logs import ERAS, MIB, fatal, report

RECORDED = sorted(LATEST.parent.glob("tf*/*.log"))
LOGS = {
    **{f"{path.parent.name} {path.stem}": path.read_text() for path in RECORDED if path.stem == "fragmented"},
    **{era: fatal(era) for era in ERAS},
    "jax": written.JAX,
}


def failures(text):
    return read_evidence(text if isinstance(text, bytes) else Text(text)).failures


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: f"{path.parent.name} {path.stem}")
def test_recorded_log_gives_the_heap_of_its_dump(path):
    files = json.loads(path.with_name("manifest.json").read_text())["files"]
    expected, text = files[f"{path.stem}.dump"]["expected"], path.read_text()
    last_failure = text[text.rindex("Allocator (") :].encode()  # the dump is the last that the job wrote
    (failure,) = failures(last_failure)
    assert failure.padding_bytes == pytest.approx(expected.pop("padding_bytes"), abs=20_000)
    assert {name: getattr(failure, name) for name in expected} == expected
    assert failure.limit_bytes == {"training": 512, "fragmented": 64}[path.stem] * MIB
    assert (failure.outcome, failure.framework) == (Outcome.FATAL, Framework.TENSORFLOW)
    ours, theirs = read_heap(last_failure), read_heap(path.with_suffix(".dump"))
    for column in ("address", "size", "in_use"):
        assert getattr(ours, column).tolist() == getattr(theirs, column).tolist()
    assert ours.regions.size.sum() == theirs.pool_bytes


@pytest.mark.parametrize("era", ERAS)
def test_every_dialect_gives_the_same_figures(era):
    (failure,) = failures(fatal(era))
    assert (failure.era, failure.allocator_name, failure.outcome) == (era, "GPU_0_bfc", Outcome.FATAL)
    assert (failure.requested_bytes, failure.limit_bytes) == (written.REQUEST, written.LIMIT)
    assert (failure.pool_bytes, failure.in_use_bytes) == (written.POOL, written.IN_USE)
    assert (failure.largest_free_bytes, failure.chunk_count) == (written.LARGEST_HOLE, 6)
    assert (failure.shape, failure.data_type, failure.bar) == ((100, 128, 64), "float", written.BAR)
    assert failure.padding_bytes == (None if era == ERAS[0] else pytest.approx(written.PADDING, abs=6000))
    assert failure.region_sizes == (None if era in ERAS[:2] else (2 * MIB, 8 * MIB))
    assert failure.op_name == (None if era in ERAS[:3] else "net/Relu")
    assert not failure.approximate & {"requested_bytes", "limit_bytes", "in_use_bytes"}
    assert failure.missing == (Missing.REQUESTED_SIZES,)


def test_rounded_request_is_marked():
    (failure,) = failures(report("1.4-1.13"))
    assert failure.requested_bytes == pytest.approx(written.REQUEST, rel=0.005)
    assert "requested_bytes" in failure.approximate


def test_debug_build_names_the_holders():
    text = fatal("2.2-2.20").replace(f"{3 * MIB} next", f"{3 * MIB} by op a/b c action_count 5 step 9 next")
    heap = failures(text)[0].heap
    assert [heap.op_name[row] for row in range(6)] == [None, None, None, "a/b c", None, "a/b c"]
    assert (heap.action_count[3], heap.step_id[3], heap.regions.size.tolist()) == (5, 9, [2 * MIB, 8 * MIB])


def test_log_in_json_lines_gives_the_same_figures():
    text = fatal("2.2-2.20")
    lines = damage.by_line(lambda line: json.dumps({"log": f"{line}\n", "stream": "stderr"}))(text)
    (failure,), (truth,) = failures(lines), failures(text)
    for name in ("op_name", "outcome", "padding_bytes", "in_use_bytes", "limit_bytes", "chunk_count"):
        assert getattr(failure, name) == getattr(truth, name)


def test_op_name_ends_where_its_line_did():
    assert failures(fatal("2.2-2.20").replace("\n", " "))[0].op_name == "net/Relu"
    assert failures(written.JAX.replace("\n", " "))[0].op_name is None


def test_jax_gives_its_peak_buffers_once():
    (failure,) = failures(written.JAX)
    assert (failure.framework, failure.outcome, failure.occurrences) == (Framework.JAX, Outcome.FATAL, 1)
    assert (failure.requested_bytes, failure.limit_bytes, failure.op_name) == (3 << 30, None, None)
    assert (failure.executable.parameter_bytes, failure.executable.temp_bytes) == (640 * MIB, 3 << 30)
    assert failure.executable.peak_buffers == (
        PeakBuffer(
            size=2 << 30,
            op_name="jit(update)/encoder/softmax/exp",
            source_file="/src/nets/encoder.py",
            source_line=212,
            shape="(f32[8,8192,8192], pred[8])",
            label="fusion",
        ),
        PeakBuffer(size=512 * MIB, shape="bf16[65536,4096]", label="parameter"),
    )


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 1000 bytes.", 1024),
        ("JaxRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 1,50GiB.", 3 << 29),
        ("ValueError: RESOURCE_EXHAUSTED: Failed to allocate request for 2.0KiB (2048B) on device 0", 2048),
        ("OOM when allocating tensor with shape[32,1024] and type half on /job:a by allocator cpu", 65536),
        ("OOM when allocating tensor with shape [32, 1024] and type half on /job:a", 65536),
        ("OOM when allocating tensor with shape[32,1024]", None),
        ("InternalError: Failed copying input tensor: Dst tensor is not initialized.", None),
        ("ResourceExhaustedError: failed to allocate memory [Op:AddV2]", None),
    ],
)
def test_an_error_alone_is_a_failure(text, size):
    (failure,) = failures(text)
    assert (failure.outcome, failure.requested_bytes, failure.in_use_bytes) == (Outcome.FATAL, size, None)


def test_xla_on_the_cpu_is_not_taken_for_a_gpu():
    (failure,) = failures("XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory allocating 8192 bytes.")
    assert (failure.allocator_name, failure.requested_bytes) == ("cpu", 8192)


def test_what_the_run_says_of_its_device_is_kept():
    text = (
        "Found device 0 with properties:\ntotalMemory: 8.00GiB freeMemory: 1.50GiB\n"
        "Created TensorFlow device (/device:GPU:0 with 10 MB memory) -> physical GPU (device: 0, "
        "name: Card 9, pci bus id: 0)\n"
        "failed to allocate 1.00G (1073741824 bytes) from device: CUDA_ERROR_OUT_OF_MEMORY: out of memory\n"
        "failed to allocate 921.60M (966367744 bytes) from device: hipError_t(2)\n"
        "Garbage collection: deallocate free memory regions (i.e., allocations)\n"
    )
    evidence = read_evidence(Text(text + fatal("1.14-2.1")))
    (failure,) = evidence.failures
    assert failure.card == Card(name="Card 9", total_bytes=8 << 30, free_bytes=3 << 29)
    assert failure.refusals == Refusals(
        count=2, largest_bytes=1 << 30, smallest_bytes=966367744, on_host=False
    )
    assert (failure.garbage_collections, evidence.other_failures) == (1, ())


@pytest.mark.parametrize("log", LOGS)
def test_harmless_damage_changes_nothing(log):
    expected = [damage.essence(failure) for failure in failures(LOGS[log])]
    for name, change in damage.HARMLESS.items():
        assert [damage.essence(failure) for failure in failures(change(LOGS[log]))] == expected, name


@pytest.mark.parametrize("log", ["1.4-1.13", "1.14-2.1", "2.22", "jax"])
def test_wrapping_at_any_width_changes_nothing(log):
    expected = [damage.essence(failure) for failure in failures(LOGS[log])]
    for width in range(40, 200):
        assert [damage.essence(each) for each in failures(damage.wrapped(width)(LOGS[log]))] == expected, (
            width
        )


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("form", [str, damage.wrapped(80)], ids=["plain", "wrapped"])
def test_no_figure_is_wrong_after_a_loss(log, form):
    (truth,) = failures(LOGS[log])
    for name, text in damage.lossy(form(LOGS[log]), random.Random(0), 60):
        assert not [wrong for failure in failures(text) for wrong in damage.wrong_figures(failure, truth)], (
            name
        )


@pytest.mark.parametrize("era", ["2.2-2.20", "2.22"])
def test_cut_list_keeps_what_the_totals_prove(era):
    lines = [line for line in fatal(era).splitlines(True) if "Free  at" not in line]
    (failure,) = failures("".join(lines))
    assert (failure.heap, failure.in_use_bytes, failure.pool_bytes) == (None, written.IN_USE, written.POOL)
    assert failure.in_use_sizes == (SizeCount(256, 1), SizeCount(1536 * 1024 - 256, 1), SizeCount(3 * MIB, 2))
    assert (failure.chunk_count, failure.region_sizes) == (6, (2 * MIB, 8 * MIB))
    assert failure.largest_free_bytes == (written.LARGEST_HOLE if era == "2.22" else None)
    assert Missing.PART_OF_CHUNK_LIST in failure.missing


def test_cut_across_two_reports_does_not_mix_them():
    first, second = (
        report("2.2-2.20"),
        report("2.2-2.20", regions=[[(MIB, 9), (9 * MIB, 0)]], request=9999872),
    )
    failure = failures(first[: first.index("Bin for")] + "...\n" + second[second.index("Sum Total") :])[0]
    assert failure.in_use_bytes == pytest.approx(written.IN_USE, rel=0.005)


def gpu_report(era, gpu):
    regions = [
        [(256 * (gpu + 1), 4), (2 * MIB - 256 * (gpu + 1), 0)],
        [(MIB, MIB)] * gpu + [(3 * MIB, 7)],
    ]
    return report(era, f"GPU_{gpu}_bfc", regions=regions, base=(0x70 + gpu) << 40, limit=8 * MIB)


@pytest.mark.parametrize("era", ERAS[1:])
@pytest.mark.parametrize("seed", range(6))
def test_interleaved_gpus_are_told_apart(era, seed):
    # Each report has printed its first two bins before they mix.
    heads, tails = zip(*(gpu_report(era, gpu).split("Bin (1024)") for gpu in range(3)), strict=True)
    tails = [f"Bin (1024){tail}" for tail in tails]
    text = "\n".join(heads) + damage.interleaved(tails, random.Random(seed).randrange)
    found = failures(text)
    assert [failure.allocator_name for failure in found] == ["GPU_0_bfc", "GPU_1_bfc", "GPU_2_bfc"]
    for gpu, failure in enumerate(found):
        assert (failure.heap.address >> 40).tolist() == [0x70 + gpu] * (3 + gpu)
        assert (failure.in_use_bytes, failure.limit_bytes) == ((3 + gpu) * MIB + 256 * (gpu + 1), 8 * MIB)
