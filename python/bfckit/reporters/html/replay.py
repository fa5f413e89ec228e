"""A replay: the heap in which it failed, and the run that it was of."""

from bfckit.analysis.incident import Incident
from bfckit.analysis.moments import Moments
from bfckit.analysis.replay_summary import ReplaySummary
from bfckit.model.trace import Trace
from bfckit.reporters.html.panels import Panel, incident_panels
from bfckit.reporters.html.trace import trace_panels


def replay_panels(summary: ReplaySummary, incident: Incident | None, trace: Trace) -> list[Panel]:
    return (incident_panels(incident) if incident else []) + trace_panels(
        Moments(trace),
        "Memory over time, as it was recorded",
        limit_bytes=summary.settings.limit_bytes if summary.settings else None,
        failure_event=summary.first_failure_event,
    )
