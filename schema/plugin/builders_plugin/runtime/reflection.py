"""What every message and every Builder can say about itself."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from .fields import Field, Repeated, Singular

if TYPE_CHECKING:
    from typing import Protocol

    from google.protobuf.descriptor import Descriptor, FieldDescriptor, OneofDescriptor
else:
    # The stubs' protocols extend this class. At run time, Protocol's metaclass would only slow imports.
    Protocol = object


class MessageOrBuilder(Protocol):
    """Reflection. A field or oneof is given by its descriptor or by its name in the schema."""

    __slots__ = ()

    # `complete` sets these on each generated class.
    _descriptor: ClassVar[Any] = None
    _fields: ClassVar[dict[str, Field]] = {}
    _message_class: ClassVar[Any] = None
    _pb_class: ClassVar[Any] = None

    def _peek(self, field: Field) -> Any:
        """The field's value without a copy: in a builder it may be, or hold, live builders."""
        raise NotImplementedError

    def _get(self, field: Field) -> Any:
        """The field's value, which no later call changes."""
        raise NotImplementedError

    def _has(self, name: str) -> bool:
        """Whether a field that tracks presence is present."""
        raise NotImplementedError

    def _member(self, members: Any, kind: str, wanted: Any) -> Any:
        name = wanted if isinstance(wanted, str) else getattr(wanted, "name", "")
        member = members.get(name)
        if member is None or not (isinstance(wanted, str) or member is wanted):
            shown = getattr(wanted, "full_name", wanted)
            raise ValueError(f"{self._descriptor.full_name} has no {kind} {shown!r}")
        return member

    def _oneof(self, oneof: Any) -> Any:
        return self._member(self._descriptor.oneofs_by_name, "oneof", oneof)

    def _field(self, field: Any, *shapes: type[Field]) -> Field:
        found = self._fields[self._member(self._descriptor.fields_by_name, "field", field).name]
        if shapes and not isinstance(found, shapes):
            raise TypeError(f"{found.label} is not a {shapes[0].__name__.lower()} field")
        return found

    def _describe(self) -> str:
        values = ", ".join(f"{field.name}={value!r}" for field, value in self.get_all_fields().items())
        unknown = self.get_unknown_fields()
        if unknown:
            values += f"{', ' if values else ''}<{len(unknown)} unknown bytes>"
        return f"{type(self).__module__}.{type(self).__qualname__}({values})"

    @classmethod
    def get_descriptor(cls) -> Descriptor:
        """Returns the protobuf descriptor of this type of message."""
        descriptor: Descriptor = cls._descriptor
        return descriptor

    def get_descriptor_for_type(self) -> Descriptor:
        """Returns the protobuf descriptor of this type of message."""
        return self.get_descriptor()

    def get_default_instance_for_type(self) -> Any:
        """Returns the message of this type that has no field set."""
        return self._message_class.get_default_instance()

    def get_all_fields(self) -> dict[FieldDescriptor, Any]:
        """Returns the fields that are set, in the order of their numbers."""
        return {field.descriptor: self._get(field) for field in self._fields.values() if field.is_set(self)}

    def get_field(self, field: FieldDescriptor | str) -> Any:
        """Returns a field's value or default: a sequence if it is repeated, a mapping if it is a map."""
        return self._get(self._field(field))

    def has_field(self, field: FieldDescriptor | str) -> bool:
        """Tells whether a singular field is present or, if it tracks no presence, is not its default."""
        return self._field(field, Singular).is_set(self)

    def get_repeated_field(self, field: FieldDescriptor | str, index: int) -> Any:
        """Returns one element of a repeated field."""
        return getattr(self, f"get_{self._field(field, Repeated).stem}")(index)

    def get_repeated_field_count(self, field: FieldDescriptor | str) -> int:
        """Returns the length of a repeated field or a map."""
        found = self._field(field)
        if isinstance(found, Singular):
            raise TypeError(f"{found.label} is not a repeated field")
        return len(self._peek(found))

    def has_oneof(self, oneof: OneofDescriptor | str) -> bool:
        """Tells whether any member of a oneof is set."""
        return self.get_oneof_field_descriptor(oneof) is not None

    def get_oneof_field_descriptor(self, oneof: OneofDescriptor | str) -> FieldDescriptor | None:
        """Returns the member of a oneof that is set, if any."""
        return next((member for member in self._oneof(oneof).fields if self._has(member.name)), None)

    def get_unknown_fields(self) -> bytes:
        """Returns, serialized, this message's own fields that the schema does not name."""
        raise NotImplementedError

    def is_initialized(self) -> bool:
        """Tells whether all required fields are set. Always true: proto3 has none."""
        return not self.find_initialization_errors()

    def find_initialization_errors(self) -> list[str]:
        """Returns the required fields that are missing. Always empty: proto3 has none."""
        return []

    def get_initialization_error_string(self) -> str:
        """Returns the missing required fields, joined by commas."""
        return ", ".join(self.find_initialization_errors())
