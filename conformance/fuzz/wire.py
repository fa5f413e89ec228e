"""What a scanner accepts, protobuf reads alike. And any bytes give a report or an `InputError`."""

import lzma
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

import bfckit
from bfckit.readers.kinds import Kind, identify
from bfckit.varints import varint
from conformance import CORPUS
from conformance.fuzz import peer
from conformance.fuzz.views import NUMBERS, render

LONGEST = 16 << 10
_EVENTS_OF_A_SEED = 12


def check(data: bytes) -> None:
    for scanner, protobuf in (
        (peer.dump_by_scanner, peer.dump_by_protobuf),
        (peer.profile_by_scanner, peer.profile_by_protobuf),
    ):
        try:
            scanned = scanner(data)
        except bfckit.InputError:
            continue
        assert scanned == protobuf(data)
    if identify(data) is Kind.TEXT:
        return
    try:
        result = bfckit.explain(data)
    except bfckit.InputError:
        return
    render(result)
    for trace in result.traces:
        with suppress(bfckit.InputError):
            render(bfckit.replay(trace))


def seeds() -> Iterator[bytes]:
    for path in [*CORPUS.glob("*/fragmented.dump"), *CORPUS.glob("failures/*/dump_*")]:
        yield path.read_bytes()
        # With no summaries, a changed chunk is not refused at once.
        yield (
            bfckit.MemoryDump.parse_from(path.read_bytes())
            .to_builder()
            .clear_bin_summary()
            .build()
            .to_bytes()
        )
    yield from (path.read_bytes() for path in CORPUS.glob("*/run_metadata.pb"))
    yield from (_short(lzma.decompress(path.read_bytes())) for path in CORPUS.glob("tf*/*.xplane.pb.xz"))


def _short(profile: bytes) -> bytes:
    """Keep the first memory events of three threads, and only the names that they use."""
    space: Any = bfckit.XSpace.parse_from(profile).to_protobuf()
    for plane in space.planes:
        for key in [key for key, each in plane.event_metadata.items() if each.name not in peer.EVENT_NAMES]:
            del plane.event_metadata[key]
        plane.lines.sort(key=lambda line: -len(line.events))
        del plane.lines[3:]
        for line in plane.lines:
            line.events.sort(key=lambda event, kinds=plane.event_metadata: event.metadata_id not in kinds)
            del line.events[_EVENTS_OF_A_SEED:]
        stats = [stat for line in plane.lines for event in line.events for stat in event.stats]
        for key in set(plane.stat_metadata) - {id_ for s in stats for id_ in (s.metadata_id, s.ref_value)}:
            del plane.stat_metadata[key]
    return bytes(space.SerializeToString(deterministic=True))


def mutate(data: bytes, generator: Random) -> bytes:
    """Change one field at any depth, and keep the lengths around it right."""
    fields = _split(data)
    if not fields:
        return b""
    at = generator.choices(range(len(fields)), [len(body) + 4 for _, body in fields])[0]
    tag, body = fields[at]
    if tag & 7 == 2 and generator.randrange(8):
        fields[at] = tag, mutate(body, generator)
    elif tag & 7 == 0 and generator.randrange(4):
        fields[at] = tag, varint(generator.choice(NUMBERS) % (1 << 64))
    elif generator.randrange(2):
        fields.insert(generator.randrange(len(fields)), fields[at])
    else:
        del fields[at]
    return b"".join(varint(tag) + (varint(len(body)) if tag & 7 == 2 else b"") + body for tag, body in fields)


def _split(data: bytes) -> list[tuple[int, bytes]]:
    """Return each field's tag and body, or none if the bytes are not a message."""
    fields, at = [], 0
    try:
        while at < len(data):
            tag, start = _varint_at(data, at)
            if tag & 7 in (0, 2):
                value, at = _varint_at(data, start)
                start, at = (at, at + value) if tag & 7 else (start, at)
            else:
                at = start + {1: 8, 5: 4}[tag & 7]
            fields.append((tag, data[start:at]))
    except LookupError:
        return []
    return fields


def _varint_at(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while data[at] & 0x80 and shift < 63:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return (value | data[at] << shift) % (1 << 64), at + 1
