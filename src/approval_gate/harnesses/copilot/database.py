"""Reads the usage in Copilot CLI's database."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util.document_access import get_string, get_table
from approval_gate.harnesses.copilot.usage_rows import create_copilot_usage, parse_provider
from approval_gate.harnesses.records import query_database, read_records
from approval_gate.harnesses.response_tracker import (
    ResponseTracker,
    classify_counts,
    set_unreadable_count,
)
from approval_gate.harnesses.transcript_files import TranscriptCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from approval_gate.model.usage import Usage

_USAGE_QUERY = (
    "SELECT id, created_at, model, {}, input_tokens, output_tokens, cache_read_tokens,"
    " cache_write_tokens FROM assistant_usage_events WHERE session_id = ? AND id > ? ORDER BY id"
)


def query_usage(path: str, session_id: str, cursor: TranscriptCursor) -> Iterator[Usage]:
    """Read the session's events instead for as long as the database has no usage for it."""
    events_path = os.path.join(os.path.dirname(path), "session-state", session_id, "events.jsonl")
    has_events = os.path.isfile(events_path)
    can_use_events = has_events and not cursor.last_row_id
    if has_events and _update_providers(events_path, cursor):
        # The events lag the database, so some rows were priced without their provider.
        cursor.last_row_id = 0
        cursor.reader_state.pop(path, None)
    tracker = ResponseTracker(cursor.reader_state.get(path))
    try:
        rows = _query_rows(path, session_id, cursor.last_row_id)
    except OSError as error:
        # After a transient error, the database would repeat the events under other ids.
        is_permanent = isinstance(error, FileNotFoundError) or "no such" in str(error)
        if not (can_use_events and is_permanent):
            raise
        rows = []
    if can_use_events and all(classify_counts(*row[4:]) != "readable" for row in rows):
        from approval_gate.harnesses.copilot.event_reader import CopilotEventReader

        yield from CopilotEventReader.read_file(events_path, cursor)
        return
    providers = cursor.reader_state.get("providers", {})
    for row_id, timestamp, model, nano_aiu, *counts in rows:
        usage = create_copilot_usage(f"{session_id} {row_id}", timestamp, model, nano_aiu, counts)
        tracker.add_response(usage, classify_counts(*counts))
        usage.provider, usage.endpoint = providers.get(usage.model, ("", ""))
        cursor.last_row_id = row_id
    yield from tracker.release_usages(is_final=True)
    cursor.reader_state[path] = tracker.serialize_fields()
    set_unreadable_count(cursor, path, tracker.count_unreadable_responses())


def _update_providers(events_path: str, cursor: TranscriptCursor) -> bool:
    """Read the provider of each model that uses the owner's key. Return whether one changed."""
    old_providers: dict[str, list[str]] = cursor.reader_state.get("providers", {})
    providers = dict(old_providers)
    events_cursor = TranscriptCursor(cursor.reader_state.get("providers_cursor"))
    for record in read_records(events_path, b'"byokKind"', events_cursor):
        if fields := get_table(record, "data", "usage"):
            providers[get_string(fields, "model")] = parse_provider(fields)
    cursor.reader_state.update(
        providers=providers, providers_cursor=events_cursor.serialize_fields()
    )
    return providers != old_providers


def _query_rows(path: str, session_id: str, last_row_id: int) -> list[Any]:
    try:
        return query_database(path, _USAGE_QUERY.format("total_nano_aiu"), session_id, last_row_id)
    except OSError as error:
        if "total_nano_aiu" not in str(error):
            raise
    return query_database(path, _USAGE_QUERY.format("NULL"), session_id, last_row_id)
