"""What one run says about its devices."""

import re
from dataclasses import replace

from bfckit._core.log_scanner import Message
from bfckit.model.failure import Card, Framework, Refusals
from bfckit.readers.logs.grammar import Setting
from bfckit.readers.logs.sizes import Size

_MIB = 1 << 20
_MOST_DEVICES = 1024
_GPU = re.compile(r"GPU_(\d{1,4})_bfc")


class Devices:
    def __init__(self) -> None:
        self.garbage_collections = 0
        self._cards: dict[int, Card] = {}
        self._described: int | None = None
        self._tensorflow_limits: dict[int, Size] = {}
        self._xla_pools: dict[int, tuple[Size, bool]] = {}
        self._refusals: dict[bool, Refusals] = {}

    @property
    def count(self) -> int:
        return max(len(self._cards), len(self._tensorflow_limits), len(self._xla_pools))

    def add(self, message: Message) -> None:
        kind, values = message.kind, message.values
        if kind is Setting.GARBAGE_COLLECTION:
            self.garbage_collections += 1
        elif kind in (Setting.DEVICE_REFUSAL, Setting.HOST_REFUSAL):
            self._refuse(values[-3], on_host=kind is Setting.HOST_REFUSAL)
        elif kind is Setting.CARD_FOUND:
            self._described = values[0] % _MOST_DEVICES
        elif kind is Setting.CARD_NAME and "\n" not in values[1] and "] " not in values[1]:
            index = values[0] % _MOST_DEVICES
            self._cards[index] = replace(self._cards.get(index, Card()), name=values[1].strip())
        elif kind in (Setting.CARD_TOTAL, Setting.CARD_FREE) and self._described is not None:
            card = self._cards.get(self._described, Card())
            # A later session sees the memory that this process itself has taken.
            if kind is Setting.CARD_TOTAL:
                self._cards[self._described] = replace(card, total_bytes=values[0][0])
            elif card.free_bytes is None:
                self._cards[self._described] = replace(card, free_bytes=values[0][0])
        elif kind is Setting.DEVICE_CREATED and values[2] < 1 << 32:
            self._tensorflow_limits.setdefault(values[1] % _MOST_DEVICES, (values[2] * _MIB, _MIB))
        elif kind in (Setting.XLA_PREALLOCATES, Setting.XLA_GROWS):
            self._xla_pools[values[1] % _MOST_DEVICES] = (values[0], 0), kind is Setting.XLA_GROWS

    def refusals(self, allocator_name: str | None) -> Refusals | None:
        return self._refusals.get("host" in (allocator_name or ""))

    def card(self, allocator_name: str | None) -> Card | None:
        if allocator_name is None and len(self._cards) == 1:
            return next(iter(self._cards.values()))
        return self._cards.get(gpu_index(allocator_name))

    def pool(
        self, allocator_name: str | None, framework: Framework | None
    ) -> tuple[Size | None, bool | None]:
        """Return the limit, and whether growth is on. TensorFlow and JAX in one process have a pool each."""
        if framework is Framework.TENSORFLOW:
            return self._tensorflow_limits.get(gpu_index(allocator_name)), None
        return self._xla_pools.get(gpu_index(allocator_name), (None, None))

    def _refuse(self, size: int, on_host: bool) -> None:
        earlier = self._refusals.get(on_host)
        self._refusals[on_host] = Refusals(
            count=earlier.count + 1 if earlier else 1,
            largest_bytes=max(earlier.largest_bytes, size) if earlier else size,
            smallest_bytes=min(earlier.smallest_bytes, size) if earlier else size,
            on_host=on_host,
        )


def gpu_index(allocator_name: str | None) -> int:
    return int(found[1]) if (found := _GPU.fullmatch(allocator_name or "")) else -1
