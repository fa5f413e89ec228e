"""The limits that `fit` tried, on one axis for all the choices of settings."""

from bfckit.analysis.fit.search import MIB
from bfckit.analysis.fit.summary import FitSummary
from bfckit.reporters.html.panels import Panel
from bfckit.reporters.terminal.fit import exact_limit, in_effect


def fit_panels(summary: FitSummary) -> list[Panel]:
    asked = None if summary.batches else summary.limit_bytes
    marks = [summary.floor_bytes]
    for choice in summary.choices:
        marks += [choice.safe_limit_bytes, *choice.failing_limit_bytes]
    low, high = min(marks), max(marks)
    # A limit far from the answer would squeeze all that matters into a corner.
    if asked is not None and low / 2 <= asked <= 2 * high:
        low, high = min(low, asked), max(high, asked)
    margin = (high - low or high or 1) / 8
    low, high = max(0, int(low - margin / 2)), int(high + margin) + 1

    def place(limit: int) -> float:
        return round(100 * (limit - low) / (high - low), 2)

    step = MIB << ((high - low) // (7 * MIB)).bit_length()
    values = {"fit": summary, "asked": asked, "ticks": range(low - low % step + step, high, step)}
    helpers = {"place": place, "exact": exact_limit, "describe": in_effect}
    return [Panel("fit", "Which limits fit", {**values, **helpers})]
