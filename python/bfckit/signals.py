"""Changes what a signal does, for a while."""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any


@contextmanager
def handling(number: int, handler: Any, *, instead_of: Any) -> Iterator[None]:
    """A signal that has any other handler, or is ignored, is left alone."""
    with ExitStack() as stack:
        # No default action ends a container's first process, and only the main thread may set a handler.
        if signal.getsignal(number) is instead_of and os.getpid() != 1:
            with suppress(ValueError):
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
