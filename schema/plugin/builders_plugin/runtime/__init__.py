"""What generated modules share: the bases of messages and Builders, and the kinds of field."""

from .builder import Builder
from .declare import add_file, complete, named
from .enums import Enum
from .fields import Map, Repeated, Singular
from .message import Message
from .reflection import MessageOrBuilder

__all__ = [
    "Builder",
    "Enum",
    "Map",
    "Message",
    "MessageOrBuilder",
    "Repeated",
    "Singular",
    "add_file",
    "complete",
    "named",
]
