"""What every answer says of a recording that ran out of memory."""

from bfckit.model.trace import Trace


def about_failed_requests(trace: Trace) -> str | None:
    if not trace.failed_request_count:
        return None
    return (
        f"The recorded run ran out of memory: {trace.failed_request_count:,} of its requests failed. "
        "The trace lacks what failed, so the program needs more than this. Record it under a higher limit."
    )
