"""Compares the schema's descriptors with those of the installed TensorFlow."""

from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor_pb2 import DescriptorProto, FieldDescriptorProto

from conformance.suite.reference import PARTIAL


def drift(ours: Any, theirs: Any | None) -> list[str]:
    """Says how one message differs from TensorFlow's, naming each field."""
    if theirs is None:
        return [f"{ours.name} is not in TensorFlow"]
    return list(_differences(ours.name, _fields(ours), _fields(theirs)))


def _differences(message: str, ours: dict[str, Any], theirs: dict[str, Any]) -> Iterator[str]:
    for name, facts in ours.items():
        if name not in theirs:
            yield f"{message}.{name} is not in TensorFlow"
            continue
        for fact, value in facts.items():
            if value != theirs[name][fact]:
                yield f"{message}.{name} has {fact} {value}, but {theirs[name][fact]} in TensorFlow"
    if message not in PARTIAL:
        for name, facts in theirs.items():
            if name not in ours:
                yield f"{message}.{name} is new in TensorFlow: {facts['type']}, number {facts['number']}"


def _fields(descriptor: Any) -> dict[str, dict[str, Any]]:
    # The attributes of a FieldDescriptor changed between protobuf 4 and 7; those of its proto did not.
    message = DescriptorProto()
    descriptor.CopyToProto(message)
    return {
        field.name: {
            "number": field.number,
            "type": _type(message, field),
            "oneof": message.oneof_decl[field.oneof_index].name if field.HasField("oneof_index") else "none",
            "JSON name": descriptor.fields_by_name[field.name].json_name,
            "packing": "off" if field.options.HasField("packed") and not field.options.packed else "on",
        }
        for field in message.field
    }


def _type(message: DescriptorProto, field: FieldDescriptorProto) -> str:
    name = field.type_name.rpartition(".")[2]
    for nested in message.nested_type:
        if nested.name == name and nested.options.map_entry:
            return f"map<{', '.join(_type(nested, part) for part in nested.field)}>"
    name = name or FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    return f"repeated {name}" if field.label == field.LABEL_REPEATED else name
