"""Stores each `DeferredUsage` in the first location that accepts it.

The locations are the project, the user's data directory, and then either the names of empty marker
files (for a transcript's path) or this process's memory (for responses, which are too large).
"""

from __future__ import annotations

import os
import re

from approval_gate._startup import fastjson
from approval_gate._util import files
from approval_gate._util.digest import compute_digest
from approval_gate._util.file_writes import replace_file
from approval_gate.model.spend import DeferredUsage
from approval_gate.model.usage import Usage
from approval_gate.storage import journal
from approval_gate.storage.files.spend import list_deferred_directories, unwritten_usage
from approval_gate.storage.local import markers
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.record_directory import create_directory
from approval_gate.storage.schema import is_count, matches_schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from approval_gate._util import JsonObject
    from approval_gate.storage.project import Project

_MARKER_KIND = "spend"
_MARKER_CHUNK_LENGTH = 96
_KEY_LENGTH = 16


def defer_usage(project: Project, entry: DeferredUsage) -> None:
    text = fastjson.dumps(_serialize_entry(entry))
    for directory in list_deferred_directories(project):
        with BestEffort(project, "save spend"):
            _write_entry_file(directory, text)
            return
    if entry.usages:
        unwritten_usage.setdefault(project.root, []).append(entry)
    else:
        _write_entry_markers(project, text)


def _is_usage_row(row: object) -> bool:
    if not (isinstance(row, list) and 4 <= len(row) <= 8):
        return False
    if not all(isinstance(named_fields, dict) for named_fields in row[7:]):
        return False
    return isinstance(row[2], str) and matches_schema(row[3], [is_count]) and len(row[3]) <= 5


_ENTRY_SCHEMA = {
    "session": object,
    "harness": object,
    "transcript": object,
    "usages": [_is_usage_row],
}


def list_deferred_usage(project: Project) -> list[DeferredUsage]:
    return [
        *_read_entry_files(project),
        *_read_entry_markers(project),
        *unwritten_usage.get(project.root, ()),
    ]


def remove_deferred_usage(project: Project, entry: DeferredUsage) -> None:
    for path in entry.storage_keys:
        files.remove_file(path)
    if entry in (unwritten_entries := unwritten_usage.get(project.root, [])):
        unwritten_entries.remove(entry)


def _list_entry_names(directory: str) -> list[str]:
    return [name for name in files.list_directory(directory) if name.endswith(".json")]


def _write_entry_file(directory: str, text: str) -> None:
    key = compute_digest(text, _KEY_LENGTH)
    duplicate_names = [name for name in _list_entry_names(directory) if name.startswith(key)]
    create_directory(os.path.dirname(directory))
    # The name is new each time, because another process may be removing an equal entry.
    replace_file(f"{directory}/{key}-{os.urandom(4).hex()}.json", text, 0o600)
    for name in duplicate_names:
        files.remove_file(f"{directory}/{name}")


def _read_entry_files(project: Project) -> Iterator[DeferredUsage]:
    for directory in list_deferred_directories(project):
        for name in _list_entry_names(directory):
            path = f"{directory}/{name}"
            fields = journal.read_document(path)
            if matches_schema(fields, _ENTRY_SCHEMA):
                yield _parse_entry(fields, [path])


def _write_entry_markers(project: Project, text: str) -> None:
    key, hex_text = compute_digest(text, _KEY_LENGTH), text.encode().hex()
    for offset in range(0, len(hex_text), _MARKER_CHUNK_LENGTH):
        chunk = hex_text[offset : offset + _MARKER_CHUNK_LENGTH]
        markers.touch_marker(project, _MARKER_KIND, key, f"{offset:05}", chunk)


def _read_entry_markers(project: Project) -> Iterator[DeferredUsage]:
    groups: dict[str, list[markers.Marker]] = {}
    for marker in markers.list_markers(project, _MARKER_KIND):
        groups.setdefault(marker.fields[0], []).append(marker)
    for key, group in groups.items():
        chunks = sorted({marker.fields[1:] for marker in group})
        content = bytes.fromhex("".join(chunk for _, chunk in chunks))
        if compute_digest(content, _KEY_LENGTH) == key:  # Otherwise it is still being written.
            yield _parse_entry(fastjson.loads(content.decode()), [marker.path for marker in group])


def _serialize_entry(entry: DeferredUsage) -> JsonObject:
    return {
        "session": entry.session_id,
        "harness": entry.harness,
        "transcript": entry.transcript_path,
        "usages": [_serialize_usage(usage) for usage in entry.usages],
    }


def _parse_entry(fields: JsonObject, paths: Sequence[str]) -> DeferredUsage:
    entry = DeferredUsage(
        session_id=str(fields["session"] or "default"),
        harness=str(fields["harness"]),
        transcript_path=str(fields["transcript"]),
        usages=[_parse_usage(row) for row in fields["usages"]],
    )
    entry.storage_keys = paths
    return entry


_NAMED_FIELDS = (
    "provider",
    "endpoint",
    "recorded_usd",
    "is_estimate",
    "estimated_tokens",
    "is_unreadable",
)


def _serialize_usage(usage: Usage) -> list[object]:
    token_counts = [
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_read_tokens,
        usage.cache_write_5m_tokens,
        usage.cache_write_1h_tokens,
    ]
    pricing_fields = [usage.pricing_mode, usage.is_regional, usage.search_count]
    # The rest of a URL may hold a credential.
    endpoint = re.sub(r"(?<=//)[^/]*@|^[^/]*@|[?#].*", "", usage.endpoint)
    named_fields = {name: getattr(usage, name) for name in _NAMED_FIELDS} | {"endpoint": endpoint}
    return [usage.id, usage.timestamp, usage.model, token_counts, *pricing_fields, named_fields]


def _parse_usage(row: list[Any]) -> Usage:
    usage_id, timestamp, model, token_counts, *pricing_fields = row
    named_fields = pricing_fields.pop() if len(row) == 8 else {}  # Not in older rows.
    usage = Usage(usage_id, timestamp, model, *token_counts, *pricing_fields)
    for name in named_fields.keys() & _NAMED_FIELDS:
        value = named_fields[name]
        setattr(usage, name, tuple(value) if isinstance(value, list) else value)
    return usage
