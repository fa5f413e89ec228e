"""The error that a framework gives for a failed request."""

import math
import re
from dataclasses import dataclass

from bfckit._core.log_scanner import Message
from bfckit.model.failure import Framework
from bfckit.readers.logs.attempt import Attempt
from bfckit.readers.logs.grammar import Sign
from bfckit.readers.logs.sizes import Size, agree, as_request, sharper
from bfckit.readers.logs.text import lines_of, squeeze
from bfckit.sizes import MAX_SIZE

_DIMENSIONS = re.compile(r"(\d{1,19}(,\d{1,19})*)?", re.ASCII)
_TYPE = re.compile(r"andtype(\w+?)on/")
_BITS = re.compile(r"(?:q?u?int|b?float|complex)(8|16|32|64|128)(?:_e\w+)?")
_ITEM_BYTES = {"float": 4, "double": 8, "half": 2, "bool": 1}
_WRAP = r"(?:\n[ \t>#]*)?"
# A name goes on in the next line only if that holds no more than the rest of the error.
_ALLOCATOR = re.compile(
    rf"{_WRAP.join('by')}[\s>#]*{_WRAP.join('allocator')}[\s>#]*"
    r"(\w+)(?:(?<!bfc)\n[ \t>#]*(\w+)(?= ?(?:\[O|\[\n|\n)))?(?=\W|(?<=_bfc)$|(?<=_for_gpu)$|(?<= cpu)$)"
)


@dataclass(frozen=True, kw_only=True)
class Error:
    framework: Framework
    requests: tuple[Size, ...] = ()
    """The sizes that the request may have had: one for each width of an item if the type is not given."""
    allocator_name: str | None = None
    shape: tuple[int, ...] | None = None
    data_type: str | None = None

    def fits(self, attempt: Attempt) -> bool:
        names = (self.allocator_name or "", attempt.allocator_name or "")
        if not (names[0].startswith(names[1]) or names[1].startswith(names[0])):
            return False
        if attempt.request is None or not self.requests:
            return True
        return any(agree(request, attempt.request) for request in self.requests)

    def describe(self, attempt: Attempt) -> None:
        known = attempt.request
        requests = [request for request in self.requests if known is None or agree(request, known)]
        if len(requests) == 1:
            attempt.request = sharper(known, requests[0])
        attempt.allocator_name = attempt.allocator_name or self.allocator_name
        if attempt.shape is None:
            attempt.shape = self.shape
        attempt.data_type = attempt.data_type or self.data_type
        if self.framework is Framework.TENSORFLOW or attempt.framework is None:
            attempt.framework = self.framework
        attempt.has_error = True


def is_trial(message: Message) -> bool:
    """XLA quotes the error when it has no room to time an op's algorithms, and goes on with the default."""
    return message.kind is Sign.XLA_ERROR and "convolutionalgorithm:" in squeeze(message.values[-2][-100:])


def error_in(message: Message) -> Error:
    if message.kind is Sign.TENSOR_ERROR:
        return _tensor_error(squeeze(message.values[0]), message.values[-1])
    if message.kind in (Sign.COPY_ERROR, Sign.VAGUE_ERROR):
        return Error(framework=Framework.TENSORFLOW)
    size = message.values[-3]
    return Error(
        framework=Framework.TENSORFLOW if message.kind is Sign.SIZE_ERROR else Framework.XLA,
        requests=(as_request(size if isinstance(size, tuple) else (size, 0)),),
        allocator_name="cpu" if message.kind is Sign.XLA_CPU_ERROR else None,
    )


def _tensor_error(dimensions: str, after: str) -> Error:
    shape = tuple(map(int, re.findall(r"\d+", dimensions))) if _DIMENSIONS.fullmatch(dimensions) else None
    data_type = found[1] if (found := _TYPE.match(squeeze(after[:200]))) else None
    name = _ALLOCATOR.search("\n".join(lines_of(after[:300]))) if data_type else None
    widths: tuple[int, ...] = (1, 2, 4, 8, 16)
    if data_type:
        bits = _BITS.fullmatch(data_type)
        width = int(bits[1]) // 8 if bits else _ITEM_BYTES.get(data_type)
        widths = (width,) if width else ()
    sizes = () if shape is None else (math.prod(shape) * width for width in widths)
    return Error(
        framework=Framework.TENSORFLOW,
        requests=tuple(dict.fromkeys(as_request((size, 0)) for size in sizes if size <= MAX_SIZE)),
        allocator_name=name[1] + (name[2] or "") if name else None,
        shape=shape,
        data_type=data_type,
    )
