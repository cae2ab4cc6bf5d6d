"""Copilot CLI's past sessions."""

from __future__ import annotations

import os

from approval_gate._util import files
from approval_gate._util.document_access import get_string, get_table
from approval_gate.config import user_paths
from approval_gate.harnesses.history import History, RawCall, Transcript, list_recent_files
from approval_gate.harnesses.records import read_first_record, read_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject


class CopilotHistory(History):
    def list_project_transcripts(self, root: str, modified_since: float = 0.0) -> list[Transcript]:
        directory = os.path.join(user_paths.resolve_harness_path(".copilot"), "session-state")
        transcripts = []
        for path in list_recent_files(directory, modified_since):
            start_event = _read_start_event(path)
            if files.is_within_directory(get_string(start_event, "context", "cwd"), root):
                transcripts.append(self._create_transcript(path, start_event))
        return transcripts

    def list_file_transcripts(self, path: str, first_record: JsonObject) -> list[Transcript]:
        if first_record.get("type") != "session.start":
            return []
        return [self._create_transcript(path, get_table(first_record, "data"))]

    def _create_transcript(self, path: str, start_event: JsonObject) -> Transcript:
        return Transcript(self.harness, path, str(start_event.get("sessionId")))

    def read_raw_calls(self, transcript: Transcript) -> Iterator[RawCall]:
        cwd = get_string(_read_start_event(transcript.path), "context", "cwd")
        for record in read_records(transcript.path, b'"tool.execution_start"'):
            fields = get_table(record, "data")
            yield RawCall(
                timestamp=record.get("timestamp"),
                name=fields.get("toolName"),
                arguments=fields.get("arguments"),
                call_id=record.get("id"),
                cwd=cwd,
            )


def _read_start_event(path: str) -> JsonObject:
    return get_table(read_first_record(path, b'"session.start"'), "data")
