"""Figures as a `Report`. Each field of a message is the attribute of that name in the analysis."""

from collections.abc import Sequence
from enum import Enum
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from bfckit._generated.report_v1 import Report

if TYPE_CHECKING:
    from bfckit.analysis.incident import Incident
    from bfckit.analysis.replay_summary import ReplaySummary


def build_report(*, incidents: Sequence["Incident"] = (), replay: "ReplaySummary | None" = None) -> Report:
    builder = Report.new_builder()
    _fill(builder, SimpleNamespace(incidents=tuple(incidents), replay=replay))
    return builder.build()


def _fill(builder: Any, figures: object) -> Any:
    for field in builder.get_descriptor_for_type().fields:
        value = getattr(figures, field.name)
        if isinstance(value, tuple):
            builder.set_field(field, [_convert(builder, field, item) for item in value])
        elif value is not None:
            builder.set_field(field, _convert(builder, field, value))
    return builder


def _convert(builder: Any, field: Any, value: object) -> object:
    if isinstance(value, Enum):
        return field.enum_type.values_by_name[f"{field.enum_type.name.upper()}_{value.name}"].number
    return _fill(builder.new_builder_for_field(field), value) if field.message_type else value
