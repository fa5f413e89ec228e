"""Figures as a `Report`. Each field of a message is the attribute of that name in the analysis."""

import re
from enum import Enum
from types import SimpleNamespace
from typing import Any

from bfckit._generated.report_v1 import Report


def build_report(**figures: object) -> Report:
    """Return the report with these fields. Any other keyword is ignored."""
    builder = Report.new_builder()
    unset = dict.fromkeys(field.name for field in builder.get_descriptor_for_type().fields)
    _fill(builder, SimpleNamespace(**unset | figures))
    return builder.build()


def _fill(builder: Any, figures: object) -> Any:
    for field in builder.get_descriptor_for_type().fields:
        value = getattr(figures, field.name)
        if type(value) is tuple:
            builder.set_field(field, [_convert(builder, field, item) for item in value])
        elif value is not None:
            builder.set_field(field, _convert(builder, field, value))
    return builder


def _convert(builder: Any, field: Any, value: object) -> object:
    if isinstance(value, Enum):
        prefix = re.sub(r"\B(?=[A-Z])", "_", field.enum_type.name).upper()
        return field.enum_type.values_by_name[f"{prefix}_{value.name}"].number
    return _fill(builder.new_builder_for_field(field), value) if field.message_type else value
