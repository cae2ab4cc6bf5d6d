"""Gemini CLI's past sessions."""

from __future__ import annotations

import os

from approval_gate._util import files
from approval_gate._util.digest import compute_digest
from approval_gate._util.document_access import get_list
from approval_gate.config import user_paths
from approval_gate.harnesses.history import History, RawCall, Transcript, list_recent_files
from approval_gate.harnesses.records import read_header, read_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject


class GeminiHistory(History):
    def list_project_transcripts(self, root: str, modified_since: float = 0.0) -> list[Transcript]:
        directory = os.path.join(user_paths.resolve_harness_path(".gemini"), "tmp")
        transcripts = []
        for name in files.list_directory(directory):
            project_directory = os.path.join(directory, name)
            # A session has the hash of its launch directory, which may be below `root`.
            marker_text = files.read_text_or_empty(os.path.join(project_directory, ".project_root"))
            is_within_root = files.is_within_directory(marker_text.strip(), root)
            for path in _list_chat_paths(project_directory, modified_since):
                header = read_header(path)
                is_same_project = is_within_root or header.get("projectHash") == compute_digest(
                    root
                )
                if is_same_project and header.get("kind") != "subagent":
                    transcripts += self.list_file_transcripts(path, header)
        return transcripts

    def list_file_transcripts(self, path: str, first_record: JsonObject) -> list[Transcript]:
        if "projectHash" not in first_record:
            return []
        if first_record.get("kind") == "subagent":
            session_id = os.path.basename(os.path.dirname(path))
            return [self.create_subagent_transcript(path, session_id)]
        return self.list_with_subagents(path, str(first_record.get("sessionId")))

    def read_raw_calls(self, transcript: Transcript) -> Iterator[RawCall]:
        # A call is written again whenever its status changes.
        calls_by_id = {
            call.get("id"): call
            for record in read_records(transcript.path, b'"toolCalls"')
            for call in get_list(record, "toolCalls")
            if isinstance(call, dict)
        }
        for call_id, call in calls_by_id.items():
            yield RawCall(
                timestamp=call.get("timestamp"),
                name=call.get("name"),
                arguments=call.get("args"),
                call_id=call_id,
            )


def _list_chat_paths(project_directory: str, modified_since: float) -> list[str]:
    paths = list_recent_files(project_directory, modified_since)
    chat_directory = os.path.join(project_directory, "chats")
    for name in files.list_directory(chat_directory):
        path = os.path.join(chat_directory, name)
        try:
            if name.endswith(".json") and os.stat(path).st_mtime >= modified_since:
                paths.append(path)
        except OSError:
            continue
    return paths
