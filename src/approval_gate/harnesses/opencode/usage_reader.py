"""Reads the usage in OpenCode's database. Its times are Unix milliseconds."""

from __future__ import annotations

import time

from approval_gate._startup import fastjson
from approval_gate._util import clock
from approval_gate._util.document_access import get_string, get_table, get_value
from approval_gate.harnesses.opencode.database import SESSION_TREE_CLAUSE
from approval_gate.harnesses.opencode.providers import read_configured_endpoints
from approval_gate.harnesses.records import parse_cost, query_database
from approval_gate.harnesses.response_tracker import (
    ABANDONED_AFTER_SECONDS,
    ResponseTracker,
    classify_counts,
    set_unreadable_count,
)
from approval_gate.harnesses.token_estimates import TOOL_CALL_TOKENS, estimate_tokens
from approval_gate.harnesses.transcript_files import parse_count
from approval_gate.model.usage import Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.response_tracker import UsageStatus
    from approval_gate.harnesses.transcript_files import TranscriptCursor

_MESSAGES_QUERY = (
    f"{SESSION_TREE_CLAUSE} SELECT id, session_id, time_created, time_updated, data FROM message"
    " WHERE session_id IN session_tree AND time_updated >= ?2 ORDER BY time_created, id"
)
_PART_SIZES_QUERY = (
    f"{SESSION_TREE_CLAUSE} SELECT message_id, sum(length(data)) FROM part"
    " WHERE session_id IN session_tree GROUP BY message_id"
)
_PARTS_QUERY = "SELECT data FROM part WHERE message_id = ?"
_OVERLAP_MS = 2000  # Rows may be committed out of order, so the latest are read again.


class _Message:
    __slots__ = ("created_at_ms", "fields", "id", "session_id", "status", "updated_at_ms")

    def __init__(
        self, message_id: str, session_id: str, created_at_ms: int, updated_at_ms: int, text: str
    ) -> None:
        self.id = message_id
        self.session_id = session_id
        self.created_at_ms = created_at_ms
        self.updated_at_ms = updated_at_ms
        self.fields = fastjson.parse_leading_object(text) or {}
        self.status = self._classify_usage()  # None for a prompt or a response in progress.

    @property
    def is_response(self) -> bool:
        return self.fields.get("role") == "assistant" or "tokens" in self.fields

    @property
    def model(self) -> str:
        return get_string(self.fields, "modelID") or get_string(self.fields, "model", "modelID")

    def list_counts(self) -> list[object]:
        counts = get_table(self.fields, "tokens")
        cache_counts = get_table(counts, "cache")
        return [
            *map(counts.get, ("input", "output", "reasoning")),
            *map(cache_counts.get, ("read", "write")),
        ]

    def _classify_usage(self) -> UsageStatus | None:
        if not self.is_response:
            return None
        counts = self.list_counts()
        if classify_counts(*counts) == "readable":
            return "readable"
        if self.fields.get("error"):
            return "aborted"
        if self.fields.get("finish") or counts[:2] != [0, 0]:
            return "malformed"
        # A command that the user ran is a completed message with no model request.
        if get_value(self.fields, "time", "completed"):
            return "absent"
        is_abandoned = time.time() - self.updated_at_ms / 1000 > ABANDONED_AFTER_SECONDS
        return "aborted" if is_abandoned else None

    def create_usage(self) -> Usage:
        input_tokens, output, reasoning, cache_read, cache_write = map(
            parse_count, self.list_counts()
        )
        usage = Usage(
            self.id,
            clock.format_timestamp(self.created_at_ms / 1000),
            self.model,
            input_tokens=input_tokens,
            output_tokens=output + reasoning,
            cache_read_tokens=cache_read,
            cache_write_5m_tokens=cache_write,
        )
        usage.provider = get_string(self.fields, "providerID")
        usage.recorded_usd = parse_cost(self.fields.get("cost"))
        return usage


def query_usage(path: str, session_id: str, cursor: TranscriptCursor) -> Iterator[Usage]:
    messages = _query_messages(path, session_id, cursor.last_update_ms - _OVERLAP_MS)
    responses = [message for message in messages if message.status]
    if not responses:
        return
    if all(message.status == "readable" and message.model for message in responses) and (
        path not in cursor.reader_state.get("unreadable", ())
    ):
        usages = [message.create_usage() for message in responses]
    else:
        usages = _complete_usage(path, session_id, cursor)
    endpoints = read_configured_endpoints(get_string(responses[-1].fields, "path", "cwd"))
    for usage in usages:
        usage.endpoint = endpoints.get(usage.provider, "")
        yield usage
    # A response in progress is read again, in case it is abandoned.
    unfinished_times = [
        message.updated_at_ms for message in messages if message.is_response and not message.status
    ]
    latest_time = max(message.updated_at_ms for message in messages)
    cursor.last_update_ms = min(unfinished_times, default=latest_time)


def _query_messages(path: str, session_id: str, since_ms: int) -> list[_Message]:
    return [_Message(*row) for row in query_database(path, _MESSAGES_QUERY, session_id, since_ms)]


def _complete_usage(path: str, session_id: str, cursor: TranscriptCursor) -> list[Usage]:
    """Return the usage of the whole session, with what a response omits taken from the others."""
    sizes = dict(query_database(path, _PART_SIZES_QUERY, session_id))
    trackers: dict[str, ResponseTracker] = {}
    for message in _query_messages(path, session_id, 0):
        tracker = trackers.setdefault(message.session_id, ResponseTracker())
        tracker.set_model(message.model)
        has_content = message.id in sizes or message.status == "malformed"
        if message.status == "readable":
            tracker.add_response(message.create_usage(), "readable")
        elif message.status and (has_content or not message.fields.get("error")):
            tracker.add_response(
                message.create_usage(), message.status, _estimate_output(path, message.id)
            )
        tracker.add_input(sizes.get(message.id, 0))
    unreadable_count = sum(tracker.count_unreadable_responses() for tracker in trackers.values())
    set_unreadable_count(cursor, path, unreadable_count)
    return [usage for tracker in trackers.values() for usage in tracker.release_usages(True)]


def _estimate_output(path: str, message_id: str) -> int:
    output_tokens = 0
    for (part_text,) in query_database(path, _PARTS_QUERY, message_id):
        part: JsonObject = fastjson.parse_leading_object(part_text) or {}
        output_tokens += estimate_tokens([part.get("text"), get_value(part, "state", "input")])
        output_tokens += TOOL_CALL_TOKENS * (part.get("type") == "tool")
    return output_tokens
