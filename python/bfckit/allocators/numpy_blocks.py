"""The blocks of code in which NumPy's arrays come from one of our allocators."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar, cast

from bfckit._core.allocator import Allocator
from bfckit._core.errors import OptionError

AnyAllocator = TypeVar("AnyAllocator", bound=Allocator)
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


class _Block(NamedTuple):
    key: object
    handler_before: object


# NumPy keeps its handler in the context too. The innermost block comes last.
_open_blocks: ContextVar[tuple[_Block, ...]] = ContextVar("bfckit_numpy_blocks", default=())


def numpy_allocator(allocator: AnyAllocator) -> "_BlockOrDecorator[AnyAllocator]":
    """Put the data of the arrays that this thread makes inside the block on `allocator`.

    The arrays keep it alive, and may outlive the block. It also decorates a function, plain or `async`.
    """
    return _BlockOrDecorator(allocator)


class _BlockOrDecorator(Generic[AnyAllocator]):
    """The decorator of `contextmanager` would end its block before a coroutine or a generator starts."""

    def __init__(self, allocator: AnyAllocator) -> None:
        self._allocator = allocator
        self._block = _arrays_on(allocator)

    def __enter__(self) -> AnyAllocator:
        return self._block.__enter__()

    def __exit__(self, *exception: Any) -> None:
        self._block.__exit__(*exception)

    def __call__(self, function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
        import inspect

        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise OptionError("numpy_allocator cannot decorate a generator: put its loop in a with block")
        if not inspect.iscoroutinefunction(function):
            return _arrays_on(self._allocator)(function)

        @wraps(function)
        async def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Any:
            with _arrays_on(self._allocator):
                return await function(*arguments, **keywords)

        return cast("Callable[Arguments, Answer]", call)


@contextmanager
def _arrays_on(allocator: AnyAllocator) -> Iterator[AnyAllocator]:
    import numpy as np

    from bfckit._core.numpy_handler import new_handler

    if not isinstance(allocator, Allocator):
        raise OptionError(f"numpy_allocator takes an Allocator, not {allocator!r}")
    with _handled_by(new_handler(allocator)):
        # It changes no setting, but stores them in the context. Each ufunc would search it in vain otherwise.
        np.seterr()
        yield allocator


def outside_the_pool(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Keep bfckit's own arrays off the allocator that it looks into, which may be full or recording."""

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        if not _open_blocks.get():
            return function(*arguments, **keywords)
        with _handled_by(None):
            return function(*arguments, **keywords)

    return call


@contextmanager
def _handled_by(handler: object | None) -> Iterator[None]:
    from bfckit._core.numpy_handler import set_handler

    key = object()
    _open_blocks.set((*_open_blocks.get(), _Block(key, set_handler(handler))))
    try:
        yield
    finally:
        # Generators can leave their blocks in any order, and even in another thread.
        blocks = list(_open_blocks.get())
        place = next((place for place, block in enumerate(blocks) if block.key is key), None)
        if place is not None:
            before = blocks.pop(place).handler_before
            if place == len(blocks):
                set_handler(before)
            else:
                blocks[place] = blocks[place]._replace(handler_before=before)
            _open_blocks.set(tuple(blocks))
