"""The ways in which a log is damaged on its way to us."""

import gzip
import json
import lzma
import re
import textwrap

FILLER = "".join(f"batch {n:6} of 999999, 0.{n * 7919 % 10000:04} ━━━━━━━━\n" for n in range(20_000))
"""More than is ever tried byte by byte."""


def by_line(change):
    return lambda text: "".join(f"{change(line)}\n" for line in text.splitlines())


def prefixed(prefix):
    return by_line(lambda line: prefix + line)


def wrapped(width):
    return by_line(lambda line: "\n".join(line[at : at + width] for at in range(0, len(line), width)))


def then(*changes):
    def change_all(text):
        for change in changes:
            text = change(text)
        return text

    return change_all


def notebook(text):
    log, mark, error = text.partition("Traceback (most recent call last):")
    outputs = []
    for at in range(0, len(log), 997):
        outputs.append(
            {"output_type": "stream", "name": "stderr", "text": log[at : at + 997].splitlines(True)}
        )
    if mark:
        traceback = [f"\x1b[0;31m{line}\x1b[0m" for line in (mark + error).splitlines()]
        outputs.append({"output_type": "error", "ename": "Error", "evalue": "", "traceback": traceback})
    source = ["# Allocator (GPU_9_bfc) ran out of memory trying to allocate 1.00GiB.\n"]
    cells = [{"cell_type": "code", "source": source, "outputs": outputs}]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


_HEADER = r"^(?:\d{4}-\S+ \S+ [IWE]|[IWE]\d{4} \S+ +\d+|[IWE]) \S+:\d+\] "

HARMLESS = {
    "ray": prefixed("\x1b[36m(worker pid=3120)\x1b[0m "),
    "rank": prefixed("[1] "),
    "slurm": prefixed("0: "),
    "mpi": prefixed("[1,0]<stderr>:"),
    "comment": prefixed("# "),
    "quoted": prefixed("> "),
    "timestamp": prefixed("2024-05-06T07:08:09.1234567Z "),
    "kaggle": prefixed("61.3s\t412\t"),
    "indented": prefixed("    "),
    "no headers": by_line(lambda line: re.sub(_HEADER, "", line)),
    "glued to a bar": by_line(lambda line: re.sub(f"(?={_HEADER})", "\r 3/32 [=>..] - ETA: 10:37", line)),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "double spaced": lambda text: text.replace("\n", "\r\r\n\n"),
    "coloured": by_line(lambda line: f"\x1b[1;33m{line}\x1b[0m"),
    "highlighted": lambda text: re.sub(r"(?<= )\d+\b|memory", "\x1b[01;31m\x1b[K\\g<0>\x1b[m\x1b[K", text),
    "no tabs": lambda text: text.expandtabs(4),
    "single spaces": lambda text: re.sub("[ \t]+", " ", text),
    "no trailing spaces": by_line(str.rstrip),
    "trailing spaces": by_line(lambda line: line + "  "),
    "no last line end": str.rstrip,
    "decimal commas": lambda text: re.sub(r"(\d)\.(\d+[KMG]iB)", r"\1,\2", text),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz of utf-16": lambda text: lzma.compress(text.encode("utf-16"), preset=0),
    "notebook": notebook,
    "wrapped at words": by_line(lambda line: textwrap.fill(line, 100, break_on_hyphens=False)),
    **{f"wrapped at {width}": wrapped(width) for width in (40, 79, 80, 100, 120, 132)},
    "wrapped and trimmed": then(wrapped(81), by_line(str.rstrip)),
    "wrapped and quoted": then(wrapped(90), prefixed("> ")),
    "prefixed and wrapped": then(prefixed("(pid=7) "), wrapped(110)),
    "powershell": then(wrapped(119), lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "in a long log": lambda text: FILLER + text,
    "wrapped in a long log": lambda text: FILLER + wrapped(97)(text),
}


def interleaved(texts, choose):
    """Merge logs line by line. `choose` is given the number of those that have lines left."""
    waiting, merged = [text.splitlines(True)[::-1] for text in texts], []
    while waiting:
        merged.append(waiting[choose(len(waiting))].pop())
        waiting = [lines for lines in waiting if lines]
    return "".join(merged)


def lossy(text, generator, count):
    """Yield named copies that lack something."""
    lines = text.splitlines(True)
    for at in generator.sample(range(len(lines)), min(count, len(lines))):
        yield f"first {at} lines", "".join(lines[:at])
        yield f"from line {at}", "".join(lines[at:])
        yield f"without line {at}", "".join(lines[:at] + lines[at + 1 :])
        end = at + generator.randrange(2, 200)
        yield f"... for lines {at} to {end}", "".join([*lines[:at], "...\n", *lines[end:]])
    for _ in range(count):
        at = generator.randrange(len(text))
        yield f"first {at} characters", text[:at]
        yield f"first {at} characters and a line end", text[:at] + "\n"
        yield f"from character {at}", text[at:]


SIZES = ("requested_bytes", "limit_bytes", "pool_bytes", "in_use_bytes", "largest_free_bytes", "peak_bytes")
EXACT = ("allocator_name", "chunk_count", "allocation_count", "region_sizes", "shape", "data_type", "bar")


def wrong_figures(failure, truth):
    """Return the names of the figures that a failure has, and that differ from the whole log's."""
    wrong = []
    for name in (*SIZES, *EXACT, "padding_bytes"):
        ours, theirs = getattr(failure, name), getattr(truth, name)
        if ours is not None and theirs is not None and ours != theirs:
            is_rounded = name in failure.approximate | truth.approximate
            if not is_rounded or abs(ours - theirs) > 0.006 * theirs + 256:
                wrong.append(name)
    if failure.outcome.name != "UNKNOWN" and failure.outcome != truth.outcome:
        wrong.append("outcome")
    if failure.in_use_sizes and truth.heap is not None:
        sizes = [each.size for each in failure.in_use_sizes for _ in range(each.count)]
        wrong += ["in_use_sizes"] * (sizes != sorted(truth.heap.size[truth.heap.in_use].tolist()))
    return wrong


def essence(failure):
    """All that harmless damage must leave as it is."""
    ignored = ("heap", "places", "outcome_quote")
    chunks = failure.heap and (failure.heap.address.tolist(), failure.heap.in_use.tolist())
    return {name: value for name, value in vars(failure).items() if name not in ignored} | {"chunks": chunks}
