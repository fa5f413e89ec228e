"""The columns of a heap or a trace in pandas and Arrow, neither of which bfckit needs otherwise."""

from dataclasses import fields
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from bfckit.model.labels import Labels

if TYPE_CHECKING:
    from bfckit.model.heap import Heap
    from bfckit.model.trace import Trace


def to_pandas(model: "Heap | Trace") -> Any:
    pandas = _load("pandas", "to_pandas")
    columns = {
        name: pandas.Categorical.from_codes(each.codes, each.names) if isinstance(each, Labels) else each
        for name, each in columns_of(model).items()
    }
    frame = pandas.DataFrame(columns)
    frame.attrs.update(_facts(model))
    return frame


def to_arrow(model: "Heap | Trace") -> Any:
    arrow = _load("pyarrow", "to_arrow")

    def dictionary(labels: Labels) -> Any:
        codes = arrow.array(labels.codes, mask=labels.codes < 0)
        return arrow.DictionaryArray.from_arrays(codes, arrow.array(labels.names, arrow.string()))

    columns = {
        name: dictionary(each) if isinstance(each, Labels) else each
        for name, each in columns_of(model).items()
    }
    return arrow.table(columns, metadata={name: str(fact) for name, fact in _facts(model).items()})


def columns_of(model: "Heap | Trace") -> dict[str, Any]:
    values = {field.name: getattr(model, field.name) for field in fields(model)}
    return {name: value for name, value in values.items() if isinstance(value, np.ndarray | Labels)}


def _facts(model: "Heap | Trace") -> dict[str, object]:
    facts = {"allocator_name": model.allocator_name, "limit_bytes": model.limit_bytes}
    return {name: fact for name, fact in facts.items() if fact is not None}


def _load(package: str, method: str) -> Any:
    try:
        return import_module(package)
    except ModuleNotFoundError as error:
        if error.name != package:
            raise
        message = f"{method}() needs {package}, which is not installed: pip install {package}"
        raise ModuleNotFoundError(message, name=package) from None
