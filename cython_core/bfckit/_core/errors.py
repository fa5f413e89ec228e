"""The errors that the core raises. `bfckit` exports them all."""


class BfckitError(Exception):
    """The base of every error that bfckit raises on purpose."""


class InputError(BfckitError, ValueError):
    """A file, text or array is not what it has to be."""


class OptionError(BfckitError, ValueError):
    """An option, or a mix of options, makes no sense."""


class InvalidRequestError(BfckitError, ValueError):
    """A request could never be valid: a negative or huge size, a bad alignment or the wrong end."""


class InvalidAddressError(BfckitError, ValueError):
    """An address is not the start of a live allocation of this allocator."""


class ClosedError(BfckitError, ValueError):
    """An allocator or a Buffer was used after it was closed."""


class BufferInUseError(BfckitError, BufferError):
    """A Buffer cannot be freed while a view of it exists."""


class EventLimitError(BfckitError):
    """A tracker or a recorder reached `max_events`, so what it kept is not the whole run."""


class SubAllocatorError(BfckitError):
    """A sub-allocator broke its contract, for example with an overlapping or misaligned region."""


class BookkeepingError(BfckitError, MemoryError):
    """The host had no memory for the allocator's own records. The heap is unchanged."""


class InvariantError(BfckitError, AssertionError):
    """`check_invariants` found the heap damaged."""
