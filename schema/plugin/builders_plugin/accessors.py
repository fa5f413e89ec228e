"""The signature and summary of every accessor, by kind of field. A test holds the runtime to this table.

In a template, {f} is the field, {T} its element's type, {In} what a setter takes for one, {K} its key's
type and {B} the Builder that owns it. Builtins are in braces too, since a field may hide their names.
"""

from typing import NamedTuple

from .model import Field


class Accessor(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    returns: str
    summary: str
    on_builder: bool = False


def _getter(name: str, returns: str, summary: str, *parameters: str) -> Accessor:
    return Accessor(name, parameters, returns, summary)


def _setter(name: str, summary: str, *parameters: str, returns: str = "{B}") -> Accessor:
    return Accessor(name, parameters, returns, summary, on_builder=True)


_INDEX, _KEY, _VALUE, _UTF8 = "index: {int}", "key: {K}", "value: {In}", "value: {bytes}"
_LIVE = "{T}.Builder"
_CLEAR = _setter("clear_{f}", "Resets `{name}`.")
_COUNT = _getter("get_{f}_count", "{int}", "Returns the length of `{name}`.")
_HAS = _getter("has_{f}", "{bool}", "Tells whether `{name}` is present.")

_BY_SHAPE = {
    "Singular": [
        _getter("get_{f}", "{T}", "Returns `{name}`, or its default."),
        _setter("set_{f}", "Sets `{name}`.", _VALUE),
    ],
    "Repeated": [
        _getter("get_{f}", "{T}", "Returns one element of `{name}`.", _INDEX),
        _getter("get_{f}_list", "Sequence[{T}]", "Returns the elements of `{name}`."),
        _COUNT,
        _setter("add_{f}", "Appends to `{name}`.", _VALUE, "/"),
        _setter("add_{f}", "Inserts into `{name}`.", _INDEX, _VALUE, "/"),
        _setter("add_all_{f}", "Appends each value to `{name}`.", "values: Iterable[{In}]"),
        _setter("set_{f}", "Replaces one element of `{name}`.", _INDEX, _VALUE),
        _setter("remove_{f}", "Removes one element of `{name}`.", _INDEX),
    ],
    "Map": [
        _getter("get_{f}_map", "Mapping[{K}, {T}]", "Returns the entries of `{name}`."),
        _getter("contains_{f}", "{bool}", "Tells whether `{name}` has the key.", _KEY),
        _COUNT,
        _setter("put_{f}", "Sets one entry of `{name}`.", _KEY, _VALUE),
        _setter("put_all_{f}", "Sets several entries of `{name}`.", "values: Mapping[{K}, {In}]"),
        _setter("remove_{f}", "Removes the key from `{name}`, if it is there.", _KEY),
    ],
}
_FOR_TEXT = {
    "Singular": [
        _getter("get_{f}_bytes", "{bytes}", "Returns `{name}` in UTF-8."),
        _setter("set_{f}_bytes", "Sets `{name}` from UTF-8.", _UTF8),
    ],
    "Repeated": [
        _getter("get_{f}_bytes", "{bytes}", "Returns one element of `{name}` in UTF-8.", _INDEX),
        _setter("add_{f}_bytes", "Appends to `{name}` from UTF-8.", _UTF8),
    ],
}
_FOR_MESSAGES = {
    "Singular": [
        _getter(
            "get_{f}_or_builder", "{T}OrBuilder", "Returns the live builder of `{name}`, else its value."
        ),
        _setter("merge_{f}", "Merges a message into `{name}`.", _VALUE),
        _setter("get_{f}_builder", "Makes `{name}` present and returns its live builder.", returns=_LIVE),
    ],
    "Repeated": [
        _getter("get_{f}_or_builder", "{T}OrBuilder", "Returns one element or its live builder.", _INDEX),
        _getter("get_{f}_or_builder_list", "Sequence[{T}OrBuilder]", "Returns elements or live builders."),
        _setter(
            "add_{f}_builder", "Adds a live builder to `{name}`.", _INDEX + " | None = None", returns=_LIVE
        ),
        _setter("get_{f}_builder", "Returns the live builder of one element.", _INDEX, returns=_LIVE),
        _setter("get_{f}_builder_list", "Returns each element's live builder.", returns=f"Sequence[{_LIVE}]"),
    ],
}
ONEOF_ACCESSORS = [_getter("get_{f}_case", "{T}", "Tells which member of `{name}` is set."), _CLEAR]


def accessors_of(field: Field) -> list[Accessor]:
    accessors = [*_BY_SHAPE[field.shape], _CLEAR]
    holds_message = field.element.kind == "message"
    if field.shape == "Singular" and (field.optional or holds_message):
        accessors.append(_HAS)
    if holds_message:
        accessors += _FOR_MESSAGES.get(field.shape, [])
    elif field.element.path == "str":
        accessors += _FOR_TEXT.get(field.shape, [])
    return accessors
