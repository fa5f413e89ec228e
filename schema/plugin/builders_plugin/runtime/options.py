"""The plugin's options."""

from builtins import ValueError as InputError

PUBLIC_MODULE: str = ""

__all__ = ["PUBLIC_MODULE", "InputError"]
