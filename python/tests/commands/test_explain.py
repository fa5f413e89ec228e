import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from bfckit._core.errors import OptionError
from bfckit._generated.memory_v1 import MemoryDump
from bfckit._generated.report_v1 import Cause, Outcome
from bfckit.commands.explain import explain
from bfckit.readers import read_heap

CORPUS = Path(__file__).parents[3] / "conformance" / "corpus"
TRAINING, FRAGMENTED = CORPUS / "tf2.22" / "training.dump", CORPUS / "tf2.22" / "fragmented.dump"


@pytest.mark.parametrize(
    "path", sorted(CORPUS.glob("*/*.dump")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_figures_are_tensorflows(path):
    expected = json.loads(path.with_name("manifest.json").read_text())["files"][path.name]["expected"]
    (incident,) = explain(path).report.incidents
    assert {name: getattr(incident, name) for name in expected} == expected


def test_what_a_dump_cannot_tell_is_absent_and_said():
    result = explain(TRAINING)
    (incident,) = result.report.incidents
    assert (incident.outcome, incident.cause) == (Outcome.OUTCOME_UNKNOWN, Cause.CAUSE_UNKNOWN)
    assert (incident.requested_bytes, incident.limit_bytes) == (None, None)
    assert "neither the failed request nor the limit" in str(result)


def test_unknown_padding_is_absent_and_no_padding_is_zero():
    heap = read_heap(TRAINING)
    result = explain(
        replace(heap, requested_size=None), replace(heap, requested_size=heap.size * heap.in_use)
    )
    unknown, none = json.loads(result.report.to_json())["incidents"]
    assert "padding_bytes" not in unknown
    assert none["padding_bytes"] == "0"


def test_a_path_a_message_and_a_heap_give_one_report():
    from_path = explain(TRAINING).report.incidents[0].to_builder().clear_sources().build()
    assert explain(MemoryDump.parse_from(TRAINING.read_bytes())).report.incidents[0] == from_path
    assert explain(read_heap(TRAINING)).report.incidents[0] == from_path


def test_equal_dumps_fold_in_order_of_first_appearance(tmp_path):
    copy = shutil.copy(TRAINING, tmp_path)
    result = explain([TRAINING, FRAGMENTED], copy)
    sources = [list(incident.sources) for incident in result.report.incidents]
    assert sources == [[str(TRAINING), str(copy)], [str(FRAGMENTED)]]
    assert [heap.chunk_count for heap in result.heaps] == [
        each.chunk_count for each in result.report.incidents
    ]


def test_nothing_to_explain_is_an_error():
    with pytest.raises(OptionError, match="nothing to explain"):
        explain([])
