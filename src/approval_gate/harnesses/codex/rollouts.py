"""Codex's transcript files, which it calls rollouts."""

from __future__ import annotations

from approval_gate._startup import fastjson
from approval_gate._util.document_access import get_string, get_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject

ROLLOUT_DIRECTORY_NAMES = ("sessions", "archived_sessions")
_MAX_HEADER_BYTES = 1 << 20


def read_session_metadata(path: str) -> JsonObject:
    """Return the payload of the first record in `path`, or an empty object if it has none."""
    try:
        with open(path, "rb") as file:
            first_line = file.readline(_MAX_HEADER_BYTES)
    except (OSError, ValueError):
        return {}
    record = fastjson.parse_leading_object(first_line) or {}
    return record if "instructions" in record else get_table(record, "payload")


def get_parent_thread_id(metadata: JsonObject) -> str:
    """Return the id of the thread that spawned a subagent, or "" for any other thread."""
    spawn = get_table(metadata, "source", "subagent", "thread_spawn")
    return get_string(metadata, "parent_thread_id") or get_string(spawn, "parent_thread_id")
