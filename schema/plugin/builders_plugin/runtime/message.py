"""The base of immutable messages."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from google.protobuf.message import Message as ProtobufMessage

from . import wire
from .checks import wrong_type
from .fields import Field
from .reflection import MessageOrBuilder
from .unparsed import Unparsed
from .walks import canonical_bytes

if TYPE_CHECKING:
    from _typeshed import SupportsRead, SupportsWrite

BuilderT = TypeVar("BuilderT")
ProtobufT = TypeVar("ProtobufT", bound=ProtobufMessage)


class Message(MessageOrBuilder, Generic[BuilderT]):
    """An immutable message. It wraps a protobuf message that nothing changes and no caller is given."""

    __slots__ = ("_hash", "_pb")

    _blank: ClassVar[Callable[[], Any]]
    _blank_builder: ClassVar[Callable[[], Any]]
    _default_instance: ClassVar[Any]
    _parse: ClassVar[Any]
    _serialize: ClassVar[Any]
    _hash: int
    _pb: Any

    def __init__(self) -> None:
        name = type(self).__qualname__
        raise TypeError(f"make a {name} with {name}.new_builder() or {name}.parse_from()")

    @classmethod
    def _wrap(cls, pb: Any) -> Self:
        message: Self = cls._blank()
        message._pb = pb
        return message

    @classmethod
    def _from_serialized(cls, data: bytes) -> Self:
        """For a writer whose bytes are known to be just what protobuf would write. Nothing checks them."""
        return cls._wrap(Unparsed(cls._pb_class, data))

    def _parsed(self) -> Any:
        """The protobuf message itself, where `_pb` may still be `Unparsed`."""
        if type(pb := self._pb) is Unparsed:
            self._pb = pb = pb.pb
        return pb

    _raw_element = _parsed

    def _peek(self, field: Field) -> Any:
        return field.view(getattr(self._parsed(), field.name))

    _get = _peek

    def _has(self, name: str) -> bool:
        return bool(self._parsed().HasField(name))

    def get_unknown_fields(self) -> bytes:
        """Returns, serialized, this message's own fields that the schema does not name."""
        return wire.unknown_bytes(self._parsed())

    @classmethod
    def get_default_instance(cls) -> Self:
        """Returns the message that has no field set."""
        default: Self = cls._default_instance
        return default

    @classmethod
    def new_builder(cls, prototype: Self | BuilderT | None = None) -> BuilderT:
        """Returns a builder that starts empty, or with the fields of `prototype`."""
        builder = cls._blank_builder()
        builder._values = {}
        builder._unknown = b""
        if prototype is not None:
            builder.merge_from(prototype)
        return builder  # type: ignore[no-any-return]

    def new_builder_for_type(self) -> BuilderT:
        """Returns an empty builder for this type of message."""
        return self.new_builder()

    def to_builder(self) -> BuilderT:
        """Returns a builder that starts with this message's fields."""
        return self.new_builder(self)

    @classmethod
    def parse_from(cls, source: wire.Source) -> Self:
        """Parses bytes, or all that is left of a binary stream."""
        if type(source) is not bytes:
            source = wire.read_all(f"{cls.__qualname__}.parse_from", source)
        message: Self = cls._blank()
        try:
            message._pb = cls._parse(source)
        except wire.DECODE_ERRORS as error:
            raise wire.undecodable(cls.__name__) from error
        return message

    def to_bytes(self) -> bytes:
        """Returns the message in protobuf's binary format."""
        pb = self._pb  # Read once, since another thread may parse it meanwhile.
        try:
            return self._serialize(pb)  # type: ignore[no-any-return]
        except TypeError:  # It is `Unparsed`. A test for that first would slow every small message.
            return pb.data  # type: ignore[no-any-return]

    def get_serialized_size(self) -> int:
        """Returns the length of `to_bytes()`."""
        return len(self.to_bytes())

    def write_to(self, stream: SupportsWrite[bytes]) -> None:
        """Writes `to_bytes()` to a buffered binary stream."""
        stream.write(self.to_bytes())

    @classmethod
    def parse_delimited_from(cls, stream: SupportsRead[bytes]) -> Self | None:
        """Reads the next message that `write_delimited_to` wrote. Returns None at the stream's end."""
        data = wire.read_delimited(cls.__name__, stream)
        return None if data is None else cls.parse_from(data)

    def write_delimited_to(self, stream: SupportsWrite[bytes]) -> None:
        """Writes the message's length as a varint, then the message, to a buffered binary stream."""
        stream.write(wire.with_length(self.to_bytes()))

    @classmethod
    def parse_text(cls, text: str | bytes) -> Self:
        """Parses protobuf's text format. A field that the schema does not name is an error."""
        from . import formats

        return cls._wrap(formats.parse_text(cls._pb_class(), text))

    def to_text(self) -> str:
        """Returns protobuf's text format. Refuses if that would drop unknown fields."""
        from . import formats

        return formats.to_text(self._parsed())

    @classmethod
    def parse_json(cls, text: str | bytes) -> Self:
        """Parses proto3 JSON. A field that the schema does not name is an error."""
        from . import formats

        return cls._wrap(formats.parse_json(cls._pb_class(), text))

    def to_json(self, *, indent: int | None = 2) -> str:
        """Returns proto3 JSON with the schema's field names. Refuses if that would drop unknown fields."""
        from . import formats

        return formats.to_json(self._parsed(), indent)

    @classmethod
    def from_protobuf(cls, message: ProtobufMessage) -> Self:
        """Copies a protobuf message of the same name from any package, such as TensorFlow's."""
        cls._check_twin("from_protobuf", type(message))
        return cls.parse_from(message.SerializeToString())

    @overload
    def to_protobuf(self, message_class: None = None) -> Any: ...
    @overload
    def to_protobuf(self, message_class: type[ProtobufT]) -> ProtobufT: ...
    def to_protobuf(self, message_class: Any = None) -> Any:
        """Returns a mutable copy: an instance of `message_class`, such as TensorFlow's, or of our own."""
        if message_class is None:
            return wire.copy_of(self._parsed())
        self._check_twin("to_protobuf", message_class)
        return wire.merge_bytes(message_class(), self.to_bytes())

    @classmethod
    def _check_twin(cls, method: str, other: Any) -> None:
        """Most bytes parse as most messages, so only the name can show that a type is the wrong one."""
        label, expected = f"{cls.__qualname__}.{method}", f"a protobuf {cls.__name__}"
        if not isinstance(other, type):
            raise wrong_type(label, f"the class of {expected}", other)
        if getattr(getattr(other, "DESCRIPTOR", None), "name", None) != cls._descriptor.name:
            raise TypeError(f"{label} takes {expected}, not {other.__module__}.{other.__qualname__}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Message) or type(other) is not type(self):
            return NotImplemented
        left, right = self._parsed(), other._parsed()
        mine, theirs = left.SerializeToString(deterministic=True), right.SerializeToString(deterministic=True)
        if mine == theirs:
            return True
        return len(mine) == len(theirs) and canonical_bytes(left) == canonical_bytes(right)

    def __hash__(self) -> int:
        if not hasattr(self, "_hash"):
            self._hash = hash(canonical_bytes(self._parsed()))
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).parse_from, (self.to_bytes(),)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return self._describe()
