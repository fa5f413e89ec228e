import io

from bfckit.cli import progress


def drawn(monkeypatch, *, is_terminal, seconds):
    stream, clock = io.StringIO(), [0.0]
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(progress, "monotonic", lambda: clock[0])
    with progress.progress_bar(stream) as draw:
        clock[0] = seconds
        if draw:
            draw(250, 1000)
    return stream.getvalue()


def test_long_work_on_a_terminal_draws_a_bar_and_wipes_it(monkeypatch):
    _, bar, wiped, end = drawn(monkeypatch, is_terminal=True, seconds=1).split("\r")
    assert bar == "Reading [#####...............]  25%"
    assert (wiped, end) == (" " * len(bar), "")


def test_short_work_and_pipes_get_none(monkeypatch):
    assert drawn(monkeypatch, is_terminal=True, seconds=0.1) == ""
    assert drawn(monkeypatch, is_terminal=False, seconds=1) == ""
