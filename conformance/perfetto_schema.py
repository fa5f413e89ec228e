"""Perfetto's trace schema, from its Python package."""

import ast
from importlib.metadata import distribution


def schema_bytes() -> bytes:
    """Return the `FileDescriptorProto`. Its module does not load on TensorFlow 2.15's protobuf."""
    module = distribution("perfetto").locate_file("perfetto/protos/perfetto/trace/perfetto_trace_pb2.py")
    constants = (
        node.value for node in ast.walk(ast.parse(module.read_text())) if isinstance(node, ast.Constant)
    )
    return max((value for value in constants if isinstance(value, bytes)), key=len)
