"""Codex's past sessions."""

from __future__ import annotations

import os

from approval_gate._startup import fastjson
from approval_gate._util import files
from approval_gate._util.document_access import get_table, get_value
from approval_gate.config import user_paths
from approval_gate.harnesses.codex.rollouts import (
    ROLLOUT_DIRECTORY_NAMES,
    get_parent_thread_id,
    read_session_metadata,
)
from approval_gate.harnesses.history import (
    History,
    RawCall,
    Transcript,
    get_file_stem,
    list_recent_files,
)
from approval_gate.harnesses.records import read_records
from approval_gate.harnesses.transcript_files import list_jsonl_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject

_RECORD_TYPES = ("session_meta", "turn_context", "event_msg", "response_item", "token_usage_record")


class CodexHistory(History):
    def list_project_transcripts(self, root: str, modified_since: float = 0.0) -> list[Transcript]:
        metadata_by_path = {
            path: read_session_metadata(path)
            for name in ROLLOUT_DIRECTORY_NAMES
            for path in list_recent_files(
                user_paths.resolve_harness_path(f".codex/{name}"), modified_since
            )
        }
        return [
            transcript
            for transcript in self._create_transcripts(metadata_by_path)
            if files.is_within_directory(str(metadata_by_path[transcript.path].get("cwd")), root)
        ]

    def list_file_transcripts(self, path: str, first_record: JsonObject) -> list[Transcript]:
        if first_record.get("type") not in _RECORD_TYPES and "instructions" not in first_record:
            return []
        # File names sort by start time.
        later_paths = [other for other in list_jsonl_files(os.path.dirname(path)) if other > path]
        transcript, *others = self._create_transcripts(
            {other: read_session_metadata(other) for other in (path, *sorted(later_paths))}
        )
        return [transcript] + [
            other
            for other in others
            if other.subagent_name and other.session_id == transcript.session_id
        ]

    def _create_transcripts(self, metadata_by_path: dict[str, JsonObject]) -> list[Transcript]:
        """A parent must precede its subagents, which in older releases name no session."""
        transcripts = []
        session_ids: dict[str, str] = {}  # By thread id.
        for path, metadata in metadata_by_path.items():
            thread_id = str(metadata.get("id") or get_file_stem(path))
            parent_id = get_parent_thread_id(metadata)
            inherited_id = session_ids.get(parent_id, parent_id)
            session_ids[thread_id] = str(metadata.get("session_id") or inherited_id or thread_id)
            subagent_name = str(metadata.get("agent_nickname") or thread_id) if parent_id else ""
            transcripts.append(
                Transcript(self.harness, path, session_ids[thread_id], subagent_name)
            )
        return transcripts

    def read_raw_calls(self, transcript: Transcript) -> Iterator[RawCall]:
        cwd = read_session_metadata(transcript.path).get("cwd")
        for record in read_records(transcript.path, b'_call"'):
            item = get_table(record, "payload")
            if item.get("type") not in ("function_call", "custom_tool_call"):
                continue
            namespace = str(item.get("namespace") or "").rstrip("_")
            name = f"{namespace}__{item.get('name')}" if namespace else str(item.get("name"))
            arguments = item.get("input") or fastjson.parse_leading_object(
                str(item.get("arguments"))
            )
            is_poll = name == "write_stdin" and not get_value(arguments, "chars")
            if not is_poll:
                yield RawCall(
                    timestamp=record.get("timestamp"),
                    name=name,
                    arguments=arguments,
                    call_id=item.get("call_id"),
                    cwd=cwd,
                )
