from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bfckit
from bfckit.analysis.fit.events import Events
from bfckit.analysis.fit.reruns import Reruns
from bfckit.analysis.fit.search import first_settled
from bfckit.analysis.settings import Settings
from bfckit.model.labels import Labels

PROFILE = Path(__file__).parents[3] / "conformance" / "corpus" / "tf2.22" / "from_start.xplane.pb.xz"
MIB = 1 << 20


def test_reruns_differ_but_keep_to_the_flow_of_data():
    trace = bfckit.read_trace(PROFILE)
    orders = [rerun.rows for rerun in Reruns(replace(Events.of(trace), is_input=None))._reruns]
    assert len({order.tobytes() for order in orders}) == len(orders)
    for rows in orders:
        is_request = trace.size[rows] > 0
        assert sorted(rows[is_request]) == sorted(orders[0][trace.size[orders[0]] > 0])
        first_request_to_come = np.minimum.accumulate(np.where(is_request, rows, len(trace))[::-1])[::-1]
        assert (first_request_to_come[~is_request] > rows[~is_request]).all()
        steps = trace.step_id[rows[is_request]]
        assert steps.tolist() == trace.step_id[np.sort(rows[is_request])].tolist()


def labelled(events):
    ids, sizes, ops, kinds = zip(*events, strict=True)

    def labels(texts):
        names, codes = np.unique(texts, return_inverse=True)
        return Labels(codes.astype(np.int32), tuple(names.tolist()))

    trace = bfckit.Trace.from_arrays(ids, np.array(sizes) * MIB)
    return replace(trace, op_name=labels(ops), region_type=labels(kinds))


@pytest.mark.parametrize(
    ("first_kind", "second_op", "fits"),
    [("output", "other", True), ("temp", "other", False), ("output", "conv", False)],
    ids=["scratch of another op", "a temporary that becomes the output", "the op's own scratch"],
)
def test_a_request_waits_only_for_what_is_sure_to_be_freed(first_kind, second_op, fits):
    trace = labelled(
        [
            (1, 2, "conv", first_kind),
            (2, 8, "conv", "temp"),
            (3, 8, second_op, "output"),
            (2, 0, "", ""),
            (3, 0, "", ""),
        ]
    )
    settings = Settings(limit_bytes=12 * MIB, allow_growth=False)
    assert Reruns(Events.of(trace)).fit(settings, thorough=True) is fits


def test_a_trace_of_only_small_requests_is_rerun_whole():
    count = 5000
    trace = bfckit.Trace.from_arrays([*range(count)] * 2, [1024] * count + [0] * count)
    reruns = Reruns(Events.of(trace))
    assert not reruns.fit(Settings(limit_bytes=1024 * (count - 1), allow_growth=False), thorough=True)


def test_a_search_passes_over_a_short_stretch():
    def holds(value, _):
        return 100 <= value <= 105 or value >= 200

    assert first_settled(range(90, 999), holds, headroom=0.02, stretch=0.1) == 204
    assert first_settled(range(90, 100), holds, headroom=0.02, stretch=0.1) is None
