"""Any bytes as a log give a report or an `InputError`. The first byte says how they reach the reader."""

import re
from collections.abc import Iterator
from importlib import import_module
from random import Random

import bfckit
from bfckit.analysis.answer import conclude
from bfckit.analysis.incident import Incident
from bfckit.readers import LogReader
from bfckit.readers.logs.grammar import _NEARBY, _RARE
from bfckit.results.explanation import Explanation
from conformance import CORPUS
from conformance.fuzz.views import NUMBERS, render

LONGEST = 32 << 10
WHOLE, IN_PIECES, IN_A_LONG_LOG = b"w", b"p", b"l"

_FILLER = b"\n" * (1 << 20)
_NUMBER = re.compile(rb"\d+")
_TEMPLATES = [template for _, template in _RARE + _NEARBY]


def check(data: bytes) -> None:
    way, log = data[:1], data[1:]
    try:
        if way == IN_PIECES:
            result = _explain_in_pieces(log)
        else:
            result = bfckit.explain(_FILLER + log + _FILLER[:9000] if way == IN_A_LONG_LOG else log)
    except bfckit.InputError:
        return
    render(result)


def _explain_in_pieces(log: bytes) -> Explanation:
    """As `run` reads a job's two streams."""
    reader, step, status = LogReader(), len(log) % 997 + 64, len(log) % 2
    for start in range(0, len(log), step):
        reader.feed(log[start : start + step], channel=log[start] % 8 == 0)
    evidence = reader.finish(exit_status=status)
    return Explanation(conclude([Incident(failure) for failure in evidence.failures], evidence, status))


def seeds() -> Iterator[bytes]:
    written, damage = (import_module(f"python.tests.readers.{name}") for name in ("written_logs", "damage"))
    texts = [written.JAX, *map(written.fatal, written.ERAS), damage.notebook(written.fatal("2.22"))]
    for era in written.ERAS:
        pair = [written.fatal(era, f"GPU_{n}_bfc", base=(n + 1) << 40) for n in range(2)]
        texts.append(damage.interleaved(pair, Random(0).randrange))
    texts += [damage.HARMLESS[name](texts[4]) for name in ("ray", "highlighted", "wrapped and quoted")]
    real = [*CORPUS.glob("*/fragmented.log"), *CORPUS.glob("failures/*/train.log")]
    texts += [path.read_text() for path in [*real, CORPUS / "failures" / "exception.txt"]]
    yield from (WHOLE + text.encode()[: LONGEST - 1] for text in texts)
    yield from (way + texts[0].encode() for way in (IN_PIECES, IN_A_LONG_LOG))


def mutate(data: bytes, generator: Random) -> bytes:
    """Change whole lines and numbers, which changes of single bytes seldom do."""
    lines = data[1:].split(b"\n")
    at, other = (generator.randrange(len(lines)) for _ in range(2))
    end = at + generator.choice((1, 1, 2, 8, 64))
    numbers = list(_NUMBER.finditer(lines[at]))
    change = generator.randrange(6)
    if change == 0:
        del lines[at:end]
    elif change == 1:
        lines[other:other] = lines[at:end]
    elif change == 2:
        lines.insert(at, _any_message(generator))
    elif numbers:
        old, new = generator.choice(numbers[-4:]), b"%d" % generator.choice(NUMBERS)
        if change == 3:  # so that the parts of a report still agree
            return re.sub(rb"(?<!\d)%s(?!\d)" % old[0], new, data)
        lines[at] = lines[at][: old.start()] + new + lines[at][old.end() :]
    return data[:1] + b"\n".join(lines)


def _any_message(generator: Random) -> bytes:
    def fill(field: re.Match[str]) -> str:
        number = str(generator.choice(NUMBERS))
        size = generator.choice((f"{number}B", f"{number}.50MiB", "1.00GiB"))
        return {"d": number, "s": number, "h": size, "w": "GPU_0_bfc", "t": f"2,{number}"}.get(field[1], "")

    return re.sub("%(.)", fill, generator.choice(_TEMPLATES)).encode()
