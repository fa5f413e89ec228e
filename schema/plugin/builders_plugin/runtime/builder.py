"""The base of Builders."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from . import wire
from .checks import check_bytes, wrong_type
from .fields import Field, Repeated, Singular
from .message import Message
from .reflection import MessageOrBuilder

if TYPE_CHECKING:
    from _typeshed import SupportsRead
    from google.protobuf.descriptor import FieldDescriptor, OneofDescriptor

MessageT = TypeVar("MessageT")


class Builder(MessageOrBuilder, Generic[MessageT]):
    """Collects checked values. A nested builder is live for as long as `_values` holds it."""

    __slots__ = ("_unknown", "_values")

    _message_fields: ClassVar[list[Field]]

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}
        self._unknown = b""

    def _peek(self, field: Field) -> Any:
        return self._values[field.name] if field.name in self._values else field.default()

    def _get(self, field: Field) -> Any:
        return field.snapshot(self._peek(field))

    def _has(self, name: str) -> bool:
        return name in self._values

    def build(self) -> MessageT:
        """Returns an immutable message. The builder and its nested builders stay usable."""
        message = self._message_class._blank()
        message._pb = self._pb_class(**(self._raw_values() if self._message_fields else self._values))
        if self._unknown:
            message._pb.MergeFromString(self._unknown)
        return message  # type: ignore[no-any-return]

    def _raw_values(self) -> dict[str, Any]:
        values = self._values.copy()
        for field in self._message_fields:
            if field.name in values:
                values[field.name] = field.to_raw(values[field.name])
        return values

    def _raw_element(self) -> Any:
        """Protobuf fills an element from a dict in place, where it would have to copy a message."""
        if self._unknown:
            return self.build()._pb  # type: ignore[attr-defined]
        return self._raw_values() if self._message_fields else self._values

    def build_partial(self) -> MessageT:
        """The same as `build`, since proto3 has no required fields."""
        return self.build()

    def clear(self) -> Self:
        """Resets every field, unknown ones too, and detaches all nested builders."""
        self._values = {}
        self._unknown = b""
        return self

    def clone(self) -> Self:
        """Returns a builder with the same fields that shares no nested builder with this one."""
        return type(self)().merge_from(self)

    def merge_from(self, source: MessageT | Self | wire.Source) -> Self:
        """Merges a message, a builder, bytes or the rest of a stream into this builder.

        Scalars and map entries that the source sets replace ours, repeated fields are appended to, and
        messages are merged in turn.
        """
        other: Any = source.build() if isinstance(source, type(self)) else source
        label = f"{type(self).__qualname__}.merge_from"
        if type(other) is self._message_class:
            self._merge(other._parsed())
        elif isinstance(other, (Message, Builder)):
            raise wrong_type(label, self._message_class.__qualname__, other)
        else:
            self._merge_bytes(wire.read_all(label, other))
        return self

    def merge_delimited_from(self, stream: SupportsRead[bytes]) -> bool:
        """Merges the next message that `write_delimited_to` wrote. Returns False at the stream's end."""
        data = wire.read_delimited(self._descriptor.name, stream)
        if data is not None:
            self._merge_bytes(data)
        return data is not None

    def _merge(self, pb: Any) -> None:
        for descriptor, raw in pb.ListFields():
            self._fields[descriptor.name].merge(self._values, raw)
        self._unknown += wire.unknown_bytes(pb)

    def _merge_bytes(self, data: bytes) -> None:
        # Bytes can set a scalar back to zero, which a parsed message could not tell us. So they are parsed
        # over our scalars, and the outcome replaces those.
        merged = wire.merge_bytes(self._pb_class(**self._scalars()), data)
        self._drop_scalars()
        self._merge(merged)

    def _singular_fields(self) -> list[Field]:
        return [self._fields[name] for name in self._values if isinstance(self._fields[name], Singular)]

    def _scalars(self) -> dict[str, Any]:
        values = self._values
        return {
            field.name: field.live(values, field.name)._scalars()
            if field.message_class
            else values[field.name]
            for field in self._singular_fields()
        }

    def _drop_scalars(self) -> None:
        for field in self._singular_fields():
            if field.message_class:
                field.live(self._values, field.name)._drop_scalars()
            else:
                del self._values[field.name]

    def set_field(self, field: FieldDescriptor | str, value: Any) -> Self:
        """Replaces a field's value: with an iterable if it is repeated, a mapping if it is a map."""
        self._field(field).assign(self._values, value)
        return self

    def clear_field(self, field: FieldDescriptor | str) -> Self:
        """Resets a field."""
        self._values.pop(self._field(field).name, None)
        return self

    def clear_oneof(self, oneof: OneofDescriptor | str) -> Self:
        """Resets whichever member of a oneof is set."""
        for member in self._oneof(oneof).fields:
            self._values.pop(member.name, None)
        return self

    def set_repeated_field(self, field: FieldDescriptor | str, index: int, value: Any) -> Self:
        """Replaces one element of a repeated field."""
        getattr(self, f"set_{self._field(field, Repeated).stem}")(index, value)
        return self

    def add_repeated_field(self, field: FieldDescriptor | str, value: Any) -> Self:
        """Appends to a repeated field."""
        getattr(self, f"add_{self._field(field, Repeated).stem}")(value)
        return self

    def _message_field(self, field: FieldDescriptor | str, *shapes: type[Field]) -> Field:
        found = self._field(field, *shapes)
        if not found.message_class:
            raise TypeError(f"{found.label} holds no message")
        return found

    def new_builder_for_field(self, field: FieldDescriptor | str) -> Any:
        """Returns an empty, detached builder for the type of message that a field holds."""
        return self._message_field(field).message_class.new_builder()

    def get_field_builder(self, field: FieldDescriptor | str) -> Any:
        """Returns the live builder of a singular message field, which becomes present."""
        return getattr(self, f"get_{self._message_field(field, Singular).stem}_builder")()

    def get_repeated_field_builder(self, field: FieldDescriptor | str, index: int) -> Any:
        """Returns the live builder of one element of a repeated message field."""
        return getattr(self, f"get_{self._message_field(field, Repeated).stem}_builder")(index)

    def get_unknown_fields(self) -> bytes:
        """Returns, serialized, this message's own fields that the schema does not name."""
        return self._unknown

    def set_unknown_fields(self, data: bytes) -> Self:
        """Replaces the unknown fields with serialized ones."""
        self._unknown = self._check_unknown(data)
        return self

    def merge_unknown_fields(self, data: bytes) -> Self:
        """Appends serialized fields to the unknown ones."""
        self._unknown += self._check_unknown(data)
        return self

    def _check_unknown(self, data: bytes) -> bytes:
        label = f"the unknown part of {self._message_class.__qualname__}"
        data = check_bytes(label, data)
        unknown = wire.unknown_bytes(wire.merge_bytes(self._pb_class(), data))
        if unknown != data:
            raise ValueError(f"{label} takes no field that the schema names")
        return unknown

    def __reduce__(self) -> tuple[Any, ...]:
        return self._message_class.new_builder, (self.build(),)

    def __repr__(self) -> str:
        return self._describe()
