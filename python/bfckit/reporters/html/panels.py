"""The pictures of a page. Each is a template and the values that it is filled with."""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from bfckit.analysis.answer import Answer
    from bfckit.analysis.incident import Incident


class Panel(NamedTuple):
    template: str
    title: str
    values: dict[str, Any]


def answer_panels(answer: "Answer") -> list[Panel]:
    """Draw what the text is about: the incident and the trace that matter most."""
    panels = [] if answer.lead_incident is None else incident_panels(answer.incidents[answer.lead_incident])
    if answer.lead_usage is not None:
        from bfckit.reporters.html.trace import trace_panels

        panels += trace_panels(answer.usage[answer.lead_usage].moments)
    return panels


def incident_panels(incident: "Incident") -> list[Panel]:
    failure = incident.failure
    figures = [
        ("Failed request", "request", "requested_bytes"),
        ("Largest hole", "hole", "largest_free_bytes"),
        ("All holes", "hole", "free_bytes"),
        ("Padding", "padding", "padding_bytes"),
    ]
    bars = [
        (label, kind, size, name in incident.approximate)
        for label, kind, name in figures
        if failure.requested_bytes is not None and (size := getattr(incident, name)) is not None
    ]
    if failure.heap is None:
        return [Panel("request", "The failed request", {"bars": bars})] if len(bars) > 1 else []
    from bfckit.reporters.html.heap import heap_data

    data = heap_data(failure.heap) | {"request": failure.requested_bytes}
    title = "The heap" if incident.is_bare_heap else "The heap when the request failed"
    return [Panel("heap", title, {"data": data, "bars": bars})]
