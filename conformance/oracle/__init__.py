"""The BFCAllocator inside the installed TensorFlow wheel (2.21 or 2.22), callable from Python."""

from conformance.oracle.allocator import TensorFlowAllocator
from conformance.oracle.compiler import OracleError

__all__ = ["OracleError", "TensorFlowAllocator"]
