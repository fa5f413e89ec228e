"""Makes up calls on Builders, as the words that follow `call` in the pipe protocol."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from conformance.suite.reference import is_map, varint

_SCALARS: dict[int, list[str]] = {
    FieldDescriptor.TYPE_INT32: [f"int:{n}" for n in (0, 1, -1, 2**31 - 1, -(2**31))],
    FieldDescriptor.TYPE_UINT32: [f"int:{n}" for n in (0, 1, 2**32 - 1)],
    FieldDescriptor.TYPE_INT64: [f"long:{n}" for n in (0, 1, -1, 2**63 - 1, -(2**63))],
    FieldDescriptor.TYPE_UINT64: [f"long:{n}" for n in (0, 1, 2**63, 2**64 - 1)],
    FieldDescriptor.TYPE_FLOAT: [f"float:{x}" for x in ("0.0", "-0.0", "0.1", "NaN", "Infinity")],
    FieldDescriptor.TYPE_DOUBLE: [f"double:{x}" for x in ("0.0", "-0.0", "0.1", "NaN", "-Infinity")],
    FieldDescriptor.TYPE_BOOL: ["bool:true", "bool:false"],
    FieldDescriptor.TYPE_STRING: [f"string:{text.encode().hex()}" for text in ("", "a", "é\U0001f9e0")],
    FieldDescriptor.TYPE_BYTES: ["bytes:", "bytes:61", "bytes:c3a9", "bytes:ff"],
}
_INDEXES = [f"int:{n}" for n in (-1, 0, 0, 0, 0, 1, 1, 2, 5)]
_UNKNOWN_FIELD = "c03e07"
_ZEROS = {FieldDescriptor.TYPE_FLOAT: (5, bytes(4)), FieldDescriptor.TYPE_DOUBLE: (1, bytes(8))}


@dataclass(frozen=True)
class Held:
    """An object that the testees hold. Its place in the list of them is its number."""

    descriptor: Any
    is_builder: bool


@dataclass(frozen=True)
class Call:
    """`makes` is the new object that the call returns, unless it is refused."""

    words: str
    makes: Held | None = None


class RandomCalls:
    """Keeps track of nothing but types, so that it shares no idea of what a call does with a testee."""

    def __init__(self, seed: int, root: Any) -> None:
        self.held = [Held(root, is_builder=True)]
        self._random = random.Random(seed)

    def next(self) -> Call:
        builders = [number for number, each in enumerate(self.held) if each.is_builder]
        number = self._random.choice([0, builders[-1], *self._random.choices(builders, k=2)])
        descriptor = self.held[number].descriptor
        if self._random.random() < 0.25:
            calls = list(self._on_message(descriptor))
        else:
            # Fields that hold messages are few, and are where builders have state to get wrong.
            weights = [4 if field.message_type else 1 for field in descriptor.fields]
            (field,) = self._random.choices(list(descriptor.fields), weights)
            calls = list(self._on_field(field))
        call = self._random.choice(calls)
        return Call(f"{number} {call.words}", call.makes)

    def _on_message(self, descriptor: Any) -> Iterator[Call]:
        yield from [Call("build", Held(descriptor, is_builder=False))] * 3
        yield Call("clone", Held(descriptor, is_builder=True))
        yield Call(f"merge_from bytes:{self._wire(descriptor).hex()}")
        yield Call(f"merge_from bytes:{self._random.choice([_UNKNOWN_FIELD, 'ff', '00', ''])}")
        yield Call(f"merge_from {self._message(descriptor, builders=False)}")
        yield Call(self._random.choice(["clear", *(f"clear_{oneof.name}" for oneof in descriptor.oneofs)]))

    def _on_field(self, field: Any) -> Iterator[Call]:
        name = field.name
        yield Call(self._random.choice([f"clear_{name}", f"clear_field field:{name}"]))
        if is_map(field):
            yield from self._on_map(name, *field.message_type.fields)
            return
        repeated = not field.has_presence and (field.message_type or field.default_value == [])
        yield from self._on_repeated(field) if repeated else self._on_singular(field)
        verb = "add" if repeated else "set"
        if field.type == field.TYPE_STRING:
            yield Call(f"{verb}_{name}_bytes {self._random.choice(_SCALARS[field.TYPE_BYTES])}")
        if field.type in (field.TYPE_STRING, field.TYPE_BYTES, field.TYPE_MESSAGE):
            yield Call(f"{verb}_{name} null")

    def _on_singular(self, field: Any) -> Iterator[Call]:
        name = field.name
        yield from [Call(f"set_{name} {self._value(field, builders=True)}")] * 2
        yield Call(f"set_field field:{name} {self._value(field)}")
        yield Call(f"has_{name}" if field.has_presence else f"has_field field:{name}")
        if field.message_type:
            nested = Held(field.message_type, is_builder=True)
            yield Call(f"merge_{name} {self._value(field)}")
            yield from [Call(f"get_{name}_builder", nested)] * 3
            yield Call(f"get_field_builder field:{name}", nested)
            yield Call(f"get_{name}", Held(field.message_type, is_builder=False))

    def _on_repeated(self, field: Any) -> Iterator[Call]:
        name, index = field.name, self._random.choice(_INDEXES)
        value, value_or_builder = self._value(field), self._value(field, builders=True)
        yield Call(f"add_{name} {value_or_builder}")
        yield Call(f"add_all_{name} list:{value},{self._value(field)}")
        yield Call(f"add_repeated_field field:{name} {value}")
        yield Call(f"set_{name} {index} {value_or_builder}")
        yield Call(f"set_repeated_field field:{name} {index} {value}")
        yield Call(f"get_{name}_count")
        if field.message_type:
            nested = Held(field.message_type, is_builder=True)
            yield Call(f"add_{name} {index} {value_or_builder}")
            yield Call(f"remove_{name} {index}")
            yield from [Call(f"add_{name}_builder", nested)] * 3
            yield Call(f"add_{name}_builder {index}", nested)
            yield from [Call(f"get_{name}_builder {index}", nested)] * 2
            yield Call(f"get_repeated_field_builder field:{name} {index}", nested)
            yield Call(f"get_{name} {index}", Held(field.message_type, is_builder=False))

    def _on_map(self, name: str, key: Any, value: Any) -> Iterator[Call]:
        yield from [Call(f"put_{name} {self._value(key)} {self._value(value)}")] * 2
        yield Call(f"put_{name} {self._value(key)} null")
        yield Call(f"put_all_{name} map:{','.join(self._value(part) for part in (key, value) * 2)}")
        yield Call(f"remove_{name} {self._value(key)}")
        yield Call(f"contains_{name} {self._value(key)}")
        yield Call(f"get_{name}_count")

    def _value(self, field: Any, *, builders: bool = False) -> str:
        if field.message_type:
            return self._message(field.message_type, builders=builders)
        return self._random.choice(_SCALARS[field.type])

    def _message(self, descriptor: Any, *, builders: bool) -> str:
        held = [
            f"object:{number}"
            for number, each in enumerate(self.held)
            if each.descriptor.full_name == descriptor.full_name and (builders or not each.is_builder)
        ]
        name = descriptor.full_name
        return self._random.choice(
            [f"message:{name}=", f"message:{name}={self._wire(descriptor).hex()}", *held]
        )

    def _wire(self, descriptor: Any) -> bytes:
        """A few fields in any order. Many are explicit zeros, which only bytes can merge into a builder."""
        content = b""
        for field in self._random.choices(list(descriptor.fields), k=self._random.randint(1, 2)):
            if field.message_type or field.type in (field.TYPE_STRING, field.TYPE_BYTES):
                inner = (
                    self._wire(field.message_type) if field.message_type else self._random.choice([b"", b"b"])
                )
                wire_type, value = 2, varint(len(inner)) + inner
            else:
                wire_type, value = _ZEROS.get(field.type, (0, varint(self._random.randrange(2))))
            content += varint(field.number << 3 | wire_type) + value
        return content
