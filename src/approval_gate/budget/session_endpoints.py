"""Remembers the endpoints in a hook's environment, and assigns them to the session's usage."""

from __future__ import annotations

import time

from approval_gate._util import clock
from approval_gate.harnesses.endpoints import (
    assign_endpoints,
    normalize_endpoint,
    read_endpoint_periods,
    write_endpoint_periods,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate.harnesses.adapter import Harness
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.usage import Usage
    from approval_gate.storage.local.session import Session


def read_usage(
    session: Session, harness: Harness, path: str, cursor: TranscriptCursor
) -> Iterator[Usage]:
    cursor.reader_state["has_endpoints"] = True
    periods = read_endpoint_periods(session.id, path)
    usages = harness.read_usage(path, session.id, cursor)
    endpoints = last_endpoints = periods[-1][1] if periods else {}
    # A background session ran in another process, with another environment.
    if not (session.is_background or session.is_probe):
        urls = harness.read_environment_endpoints()
        endpoints = {provider: normalize_endpoint(url) for provider, url in urls.items() if url}
    if endpoints != last_endpoints:
        start = 0.0
        if periods or session.state.get("spend", {}).get("nano"):
            # The session was resumed in another environment, which served the unread responses.
            new_usages = list(usages)
            times = [clock.parse_timestamp(usage.timestamp) for usage in new_usages]
            start, usages = min(filter(None, times), default=time.time()), iter(new_usages)
        periods.append((start, endpoints))
        with session.suppress_errors("remember endpoints"):
            write_endpoint_periods(session.id, path, periods)
    usage_by_source = {}
    for usage in assign_endpoints(usages, periods):
        if usage.endpoint and not session.is_probe:
            usage_by_source[usage.model, usage.provider, usage.endpoint] = usage
        yield usage
    if usage_by_source:
        from approval_gate.budget.known_local_models import record_local_models

        record_local_models(usage_by_source.values())
