"""What bad bytes, text or JSON raise. The plugin's option `input_error` chooses the class."""

from builtins import ValueError as InputError

__all__ = ["InputError"]
