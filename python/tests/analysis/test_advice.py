import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bfckit.analysis.answer import conclude
from bfckit.analysis.incident import Incident
from bfckit.analysis.platform import Origin
from bfckit.model.evidence import Evidence
from bfckit.model.failure import (
    Card,
    Executable,
    Failure,
    Framework,
    OutcomeEvidence,
    Quote,
    Refusals,
    SizeCount,
)
from bfckit.model.heap import Heap, Regions
from bfckit.results.explanation import Explanation

MIB, GIB = 1 << 20, 1 << 30
FULL = {
    "allocator_name": "GPU_0_bfc",
    "framework": Framework.TENSORFLOW,
    "era": "2.2-2.20",
    "outcome_evidence": OutcomeEvidence.EXCEPTION,
    "occurrences": 1,
    "requested_bytes": 2 * GIB,
    "limit_bytes": 12 * GIB,
    "pool_bytes": 12 * GIB,
    "in_use_bytes": 11 * GIB,
    "padding_bytes": 0,
}
JAX = {"framework": Framework.JAX}
IN_PIECES = {"in_use_bytes": 4 * GIB}
GROWN = {**IN_PIECES, "region_sizes": (4 * GIB, 8 * GIB)}
REFUSED = {
    "pool_bytes": 2 * GIB,
    "in_use_bytes": GIB,
    "refusals": Refusals(count=2, largest_bytes=4 * GIB, smallest_bytes=2 * GIB, on_host=False),
}
LEAKING = {"in_use_sizes": (SizeCount(11 * MIB, 1024),)}


def incident_of(changes):
    return Incident(Failure(**FULL | changes))


def kinds(items):
    return " ".join(item.kind.name for item in items)


def screen(*incidents):
    return Explanation(conclude(incidents, Evidence()))


@pytest.mark.parametrize(
    ("changes", "findings", "advice", "first_line"),
    [
        ({}, "", "SMALLER_BATCH", "batch_size //= 2"),
        ({"shape": (64, 9, 9), "data_type": "float"}, "", "SMALLER_BATCH MIXED_PRECISION", "//= 2"),
        ({"shape": (64, 9, 9), "data_type": "half"}, "", "SMALLER_BATCH", "//= 2"),
        ({"requested_bytes": 30 * GIB, "in_use_bytes": 0}, "", "SMALLER_BATCH", "//= 8"),
        ({"op_name": "_EagerConst"}, "WHOLE_DATASET", "FEED_BATCHES", "from_generator"),
        (
            {"op_name": "_EagerConst", "requested_bytes": MIB, "in_use_bytes": 12 * GIB},
            "",
            "SMALLER_BATCH",
            "",
        ),
        ({"shape": (60000, 28, 28), "era": "1.4-1.13"}, "WHOLE_DATASET", "FEED_BATCHES", "sess.run"),
        ({"shape": (16384, 50257)}, "", "SMALLER_BATCH", ""),
        ({"shape": (50257, 4096), "op_name": "RandomUniform"}, "WEIGHTS", "SMALLER_MODEL", ""),
        ({"shape": (512, 4096), "op_name": "dropout/RandomUniform"}, "", "SMALLER_BATCH", ""),
        (LEAKING, "LEAK", "DROP_REFERENCES SMALLER_BATCH", ".numpy()"),
        (LEAKING | JAX, "LEAK JAX_FRACTION", "DROP_REFERENCES SMALLER_BATCH", "jax.device_get"),
        ({"in_use_sizes": (SizeCount(GIB, 11),)}, "", "SMALLER_BATCH", ""),
        ({"card": Card(total_bytes=13 * GIB, free_bytes=13 * GIB)}, "", "SMALLER_BATCH", ""),
        (
            {"card": Card(total_bytes=40 * GIB, free_bytes=13 * GIB)},
            "LIMIT_BELOW_CARD",
            "FREE_MEMORY SMALLER_BATCH",
            "nvidia-smi",
        ),
        (
            {"card": Card(total_bytes=40 * GIB, free_bytes=39 * GIB)},
            "LIMIT_BELOW_CARD",
            "RAISE_LIMIT SMALLER_BATCH",
            "memory_limit",
        ),
        (
            {"card": Card(name="A100-SXM4-40GB")},
            "LIMIT_BELOW_CARD",
            "FREE_MEMORY RAISE_LIMIT SMALLER_BATCH",
            "",
        ),
        ({"card": Card(name="A100-SXM4-40GB MIG 2g.10gb")}, "", "SMALLER_BATCH", ""),
        (
            JAX | {"card": Card(total_bytes=16 * GIB)},
            "JAX_FRACTION",
            "RAISE_LIMIT SMALLER_BATCH",
            "FRACTION=0.95",
        ),
        (JAX | {"card": Card(total_bytes=13 * GIB)}, "", "SMALLER_BATCH", ""),
        (JAX | {"requested_bytes": 8 * GIB}, "JAX_FRACTION", "SMALLER_BATCH", ""),
        (REFUSED, "DRIVER_REFUSED", "FREE_MEMORY SMALLER_BATCH", "nvidia-smi"),
        (REFUSED | JAX, "DRIVER_REFUSED", "HIDE_GPU FREE_MEMORY SMALLER_BATCH", "set_visible_devices"),
        (GROWN, "REGIONS", "GROWTH_OFF SMALLER_BATCH", "TF_FORCE_GPU_ALLOW_GROWTH=false"),
        (GROWN | {"era": "1.4-1.13"}, "REGIONS", "GROWTH_OFF SMALLER_BATCH", "allow_growth = False"),
        (GROWN | JAX, "JAX_FRACTION REGIONS", "GROWTH_OFF RAISE_LIMIT SMALLER_BATCH", "PREALLOCATE=true"),
        (IN_PIECES, "", "SMALLER_BATCH CUDA_MALLOC_ASYNC", ""),
        ({"padding_bytes": 4 * GIB}, "PADDING", "LESS_PADDING SMALLER_BATCH", "fraction = 8e-05"),
        ({"padding_bytes": 4 * GIB, "era": "1.4-1.13"}, "PADDING", "SMALLER_BATCH", ""),
        (
            {"allocator_name": "gpu_host_bfc"},
            "HOST_ALLOCATOR",
            "RAISE_LIMIT SMALLER_BATCH",
            "TF_GPU_HOST_MEM",
        ),
        (
            {"allocator_name": "cuda_host_bfc"},
            "HOST_ALLOCATOR",
            "RAISE_LIMIT SMALLER_BATCH",
            "TF_CUDA_HOST_MEM",
        ),
        (
            JAX | {"allocator_name": "xla_gpu_host_bfc"},
            "HOST_ALLOCATOR",
            "RAISE_LIMIT SMALLER_BATCH",
            "XLA_PJRT",
        ),
        ({"is_soft": True, "outcome_evidence": OutcomeEvidence.SOFT_WARNING}, "SOFT_FAILURE", "NOTHING", ""),
        ({"outcome_evidence": OutcomeEvidence.CARRIED_ON}, "", "NOTHING", ""),
    ],
)
def test_findings_and_advice_fit_the_incident(changes, findings, advice, first_line):
    incident = incident_of(changes)
    assert (kinds(incident.findings), kinds(incident.advice)) == (findings, advice)
    assert first_line in (incident.advice[0].line or "")


@pytest.mark.parametrize(
    ("changes", "futile"),
    [
        ({}, "GROWTH_ON CUDA_MALLOC_ASYNC"),
        ({"padding_bytes": None}, "GROWTH_ON"),
        (IN_PIECES, "GROWTH_ON"),
        ({"op_name": "_EagerConst"}, "SMALLER_BATCH GROWTH_ON CUDA_MALLOC_ASYNC"),
        ({"era": "1.4-1.13"}, "GROWTH_ON"),
        ({"outcome_evidence": OutcomeEvidence.CARRIED_ON}, ""),
    ],
)
def test_folk_remedies_are_ruled_out_only_where_they_cannot_help(changes, futile):
    assert kinds(incident_of(changes).futile_remedies) == futile


@pytest.mark.parametrize(("request_gib", "is_advised"), [(4, True), (5, False)])
def test_garbage_collection_is_advised_if_free_regions_make_room(request_gib, is_advised):
    size = np.array([2, 2, 8]) * GIB
    address = np.array([16, 32, 48], dtype=np.uint64) * np.uint64(GIB)
    heap = Heap(address=address, size=size, in_use=size > 2 * GIB, regions=Regions(address, size))
    changes = {"heap": heap, "region_sizes": tuple(size.tolist()), "in_use_bytes": 8 * GIB}
    advice = incident_of(changes | {"requested_bytes": request_gib * GIB}).advice
    assert ("GARBAGE_COLLECTION" in kinds(advice)) is is_advised


@pytest.mark.parametrize(("total_gib", "is_advised"), [(10, True), (7, False)])
def test_donation_is_advised_unless_the_total_shows_that_it_is_done(total_gib, is_advised):
    plan = Executable(
        parameter_bytes=3 * GIB, output_bytes=3 * GIB, temp_bytes=4 * GIB, total_bytes=total_gib * GIB
    )
    assert ("DONATE_ARGUMENTS" in kinds(incident_of(JAX | {"executable": plan}).advice)) is is_advised


def test_a_figure_that_rests_on_a_rounded_one_is_marked():
    incident = incident_of({"approximate": frozenset({"limit_bytes"})})
    assert incident.approximate == ("limit_bytes", "missed_by_bytes")
    assert "the limit of about 12.00 GiB by about 1.00 GiB" in incident.summary
    assert "about" not in incident_of({}).summary


def test_the_last_exception_leads_thousands_of_incidents_on_one_screen():
    survived = [incident_of({"outcome_evidence": OutcomeEvidence.CARRIED_ON})] * 2000
    caught, killer = (
        incident_of({"op_name": f"op{line}", "outcome_quote": Quote("", line)}) for line in (5, 9)
    )
    text = str(screen(caught, *survived, killer, *survived))
    assert "op9" in text
    assert "4,000 that the job survived" in " ".join(text.split())
    assert len(text.splitlines()) < 30


SIZES = st.none() | st.sampled_from([0, 256, MIB, GIB, 3 * GIB, 12 * GIB, 1 << 62])
TEXT = st.none() | st.sampled_from(
    ["GPU_0_bfc", "gpu_host_bfc", "cpu", "bfc_cpu", "RandomUniform", "_EagerConst", "$(x)\x1b<b>"]
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.builds(
        Failure,
        **{
            f"{name}_bytes": SIZES
            for name in ("requested", "limit", "pool", "in_use", "padding", "largest_free")
        },
        allocator_name=TEXT,
        op_name=TEXT,
        data_type=TEXT,
        shape=st.sampled_from([None, (), (0,), (1, 5), (60000, 9, 9)]),
        outcome_evidence=st.sampled_from(OutcomeEvidence),
        framework=st.none() | st.sampled_from(Framework),
        era=st.sampled_from([None, "1.4-1.13", "2.22"]),
        in_use_sizes=st.sampled_from([None, (), (SizeCount(MIB, 1000),)]),
        region_sizes=st.sampled_from([None, (), (MIB, GIB)]),
        card=st.none() | st.builds(Card, name=TEXT, total_bytes=SIZES, free_bytes=SIZES),
    ),
    st.sampled_from(Origin),
)
def test_any_mix_of_known_figures_has_a_safe_answer(failure, origin):
    incident = Incident(failure, origin)
    text = str(screen(incident))
    assert text.replace("\n", "").isprintable()
    assert "None" not in text
    assert not any("$(x)" in (advice.line or "") for advice in incident.advice + incident.next_steps)
    assert not {each.kind for each in incident.advice} & {each.kind for each in incident.futile_remedies}
