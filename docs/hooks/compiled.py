"""A griffe extension for compiled modules, whose docstrings come from the objects and types from the stubs."""

from typing import Any

import griffe

# What inspection finds on a slot or a constant is Python's text, not ours.
_BUILT_IN_TEXTS = {object.__init__.__doc__, *((kind.__doc__ or "").strip() for kind in (int, str, object))}


class Compiled(griffe.Extension):
    def on_object(self, *, obj: griffe.Object, **_: Any) -> None:
        obj.labels -= {"method descriptor", "builtin"}
        if obj.docstring and obj.docstring.value in _BUILT_IN_TEXTS:
            obj.docstring = None
