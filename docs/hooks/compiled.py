"""A griffe extension for compiled modules: their docstrings are in the objects, their types in stubs."""

from typing import Any

import griffe

# What inspection finds on a constant is Python's text, not ours.
_BUILT_IN_TEXTS = {(kind.__doc__ or "").strip() for kind in (int, str, object)}


class Compiled(griffe.Extension):
    def on_class_members(self, *, cls: griffe.Class, agent: object, **_: Any) -> None:
        # A compiled constructor shows only `*args`, and would hide the stub's.
        if isinstance(agent, griffe.Inspector):
            cls.members.pop("__init__", None)

    def on_object(self, *, obj: griffe.Object, **_: Any) -> None:
        obj.labels -= {"method descriptor", "builtin"}
        # An enum's members show the enum's own text.
        inherited = obj.parent and obj.parent.docstring and obj.parent.docstring.value
        if obj.docstring and obj.docstring.value in (*_BUILT_IN_TEXTS, inherited):
            obj.docstring = None
