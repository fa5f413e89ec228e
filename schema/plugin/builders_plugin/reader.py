"""Reads the descriptors of a request into the model."""

import inspect
from collections.abc import Iterator

from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest
from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
)

from .model import Enum, Field, Message, Oneof, Package, SchemaError, Type
from .names import assign_names, class_name, member_name, module_name

# A path leads to a declaration through the field numbers and indexes of the descriptors around it.
Path = tuple[int, ...]

_BUILTINS: dict[int, str] = {
    FieldDescriptorProto.TYPE_DOUBLE: "float",
    FieldDescriptorProto.TYPE_FLOAT: "float",
    FieldDescriptorProto.TYPE_BOOL: "bool",
    FieldDescriptorProto.TYPE_STRING: "str",
    FieldDescriptorProto.TYPE_BYTES: "bytes",
}


def read_packages(request: CodeGeneratorRequest) -> list[Package]:
    """Files arrive with each after those that it imports, which is the order to load them in."""
    files = {file.name: file for file in request.proto_file if file.name in request.file_to_generate}
    types = {name: found for file in files.values() for name, found in _declared_types(file, file, "")}
    packages: dict[str, Package] = {}
    for file in files.values():
        if file.syntax != "proto3":
            raise SchemaError(f"{file.name}: only proto3 is supported")
        module = module_name(file.package)
        package = packages.setdefault(module, Package(file.package, module))
        if package.name != file.package:
            raise SchemaError(f"{package.name} and {file.package} would both be the module {module}")
        for dependency in file.dependency:
            if dependency not in files:
                raise SchemaError(f"{file.name} imports {dependency}, which is not generated with it")
            package.imports |= {module_name(files[dependency].package)} - {module}
        _FileReader(file, types).add_to(package)
    return list(packages.values())


def _declared_types(
    file: FileDescriptorProto, scope: FileDescriptorProto | DescriptorProto, prefix: str
) -> Iterator[tuple[str, Type]]:
    module = module_name(file.package)
    for enum in scope.enum_type:
        yield f".{file.package}.{prefix}{enum.name}", Type("enum", prefix + enum.name, module)
    for message in scope.nested_type if isinstance(scope, DescriptorProto) else scope.message_type:
        yield f".{file.package}.{prefix}{message.name}", Type("message", prefix + message.name, module)
        yield from _declared_types(file, message, f"{prefix}{message.name}.")


class _FileReader:
    def __init__(self, file: FileDescriptorProto, types: dict[str, Type]) -> None:
        self._file = file
        self._types = types
        self._comments = {
            tuple(location.path): inspect.cleandoc(location.leading_comments or location.trailing_comments)
            for location in file.source_code_info.location
        }

    def add_to(self, package: Package) -> None:
        file = self._file
        embedded = FileDescriptorProto()
        embedded.CopyFrom(file)
        embedded.ClearField("source_code_info")
        embedded.DiscardUnknownFields()
        package.descriptors.append(embedded.SerializeToString(deterministic=True))
        for index, enum in enumerate(file.enum_type):
            package.enums.append(self._enum(enum, file.package, (file.ENUM_TYPE_FIELD_NUMBER, index)))
        for index, message in enumerate(file.message_type):
            path = (file.MESSAGE_TYPE_FIELD_NUMBER, index)
            package.messages.append(self._message(message, file.package, path))

    def _comment(self, *path: int) -> str:
        return self._comments.get(path, "")

    def _enum(self, enum: EnumDescriptorProto, scope: str, path: Path) -> Enum:
        values = [
            (member_name(value.name), value.number, self._comment(*path, enum.VALUE_FIELD_NUMBER, index))
            for index, value in enumerate(enum.value)
        ]
        return Enum(class_name(enum.name), f"{scope}.{enum.name}", self._comment(*path), values)

    def _message(self, proto: DescriptorProto, scope: str, path: Path) -> Message:
        full_name = f"{scope}.{proto.name}"
        entries = {f".{full_name}.{one.name}": one for one in proto.nested_type if one.options.map_entry}
        message = Message(
            name=class_name(proto.name),
            full_name=full_name,
            path=self._types[f".{full_name}"].path,
            comment=self._comment(*path),
            fields=[
                self._field(field, entries.get(field.type_name), (*path, proto.FIELD_FIELD_NUMBER, index))
                for index, field in enumerate(proto.field)
            ],
            oneofs=list(self._oneofs(proto, path)),
            enums=[
                self._enum(enum, full_name, (*path, proto.ENUM_TYPE_FIELD_NUMBER, index))
                for index, enum in enumerate(proto.enum_type)
            ],
            messages=[
                self._message(nested, full_name, (*path, proto.NESTED_TYPE_FIELD_NUMBER, index))
                for index, nested in enumerate(proto.nested_type)
                if not nested.options.map_entry
            ],
        )
        assign_names(message)
        return message

    def _oneofs(self, proto: DescriptorProto, path: Path) -> Iterator[Oneof]:
        for index, oneof in enumerate(proto.oneof_decl):
            # The compiler wraps each `optional` field in a oneof of its own, which has no accessors.
            cases = [
                (field.name.upper(), field.number, "")
                for field in proto.field
                if field.HasField("oneof_index") and field.oneof_index == index and not field.proto3_optional
            ]
            if cases:
                name = oneof.name.title().replace("_", "") + "Case"
                comment = self._comment(*path, proto.ONEOF_DECL_FIELD_NUMBER, index)
                cases.append((f"{oneof.name.upper()}_NOT_SET", 0, ""))
                yield Oneof(oneof.name, Enum(name, "", comment, cases))

    def _field(self, field: FieldDescriptorProto, entry: DescriptorProto | None, path: Path) -> Field:
        return Field(
            name=field.name,
            number=field.number,
            comment=self._comment(*path),
            shape="Map" if entry else "Repeated" if field.label == field.LABEL_REPEATED else "Singular",
            element=self._type(entry.field[1] if entry else field),
            key=self._type(entry.field[0]) if entry else None,
            optional=field.HasField("oneof_index"),
        )

    def _type(self, field: FieldDescriptorProto) -> Type:
        if field.type_name:
            return self._types[field.type_name]
        return Type("scalar", _BUILTINS.get(field.type, "int"))
