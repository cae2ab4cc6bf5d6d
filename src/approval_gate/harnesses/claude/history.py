"""Claude Code's past sessions."""

from __future__ import annotations

import os

from approval_gate._util import files
from approval_gate._util.document_access import get_list, get_string
from approval_gate.harnesses.claude.settings import get_user_path
from approval_gate.harnesses.history import (
    History,
    RawCall,
    Transcript,
    get_file_stem,
    list_recent_files,
)
from approval_gate.harnesses.records import read_first_record, read_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject

_SLUG_PREFIX_LENGTH = 180  # The client truncates a longer directory name.


class ClaudeHistory(History):
    def list_project_transcripts(self, root: str, modified_since: float = 0.0) -> list[Transcript]:
        return [
            transcript
            for path in _list_main_transcript_paths(root, modified_since)
            for transcript in self.list_with_subagents(path, get_file_stem(path))
        ]

    def list_file_transcripts(self, path: str, first_record: JsonObject) -> list[Transcript]:
        session_directory, is_subagent, _ = path.partition(f"{os.sep}subagents{os.sep}")
        if is_subagent:
            return [self.create_subagent_transcript(path, os.path.basename(session_directory))]
        return self.list_with_subagents(path, get_file_stem(path))

    def read_raw_calls(self, transcript: Transcript) -> Iterator[RawCall]:
        for record in read_records(transcript.path, b'"tool_use"'):
            for block in list_content_blocks(record):
                if block.get("type") == "tool_use":
                    yield RawCall(
                        timestamp=record.get("timestamp"),
                        name=block.get("name"),
                        arguments=block.get("input"),
                        call_id=block.get("id"),
                        cwd=record.get("cwd"),
                    )

    def read_rejected_call_ids(self, transcript: Transcript) -> set[str]:
        return {
            str(block.get("tool_use_id"))
            for record in read_records(transcript.path, b"<tool_use_error>")
            for block in list_content_blocks(record)
        }


def list_content_blocks(record: JsonObject) -> list[JsonObject]:
    return [block for block in get_list(record, "message", "content") if isinstance(block, dict)]


def _list_main_transcript_paths(root: str, modified_since: float) -> Iterator[str]:
    """Yield the transcript of each session that was launched in or below `root`."""
    slug = _format_slug(root)
    for directory_name in files.list_directory(get_user_path("projects")):
        if not directory_name.startswith(slug[:_SLUG_PREFIX_LENGTH]):
            continue
        directory = get_user_path("projects", directory_name)
        names = dict.fromkeys(files.list_directory(directory))
        for name in names:
            path, stem = os.path.join(directory, name), name.removesuffix(".jsonl")
            if stem == name or not _is_recent(path, stem in names, modified_since):
                continue
            # `app-two` and `app/two` have the same slug, so the recorded directory decides.
            launch_directory = get_string(read_first_record(path, b'"cwd"'), "cwd")
            if files.is_within_directory(launch_directory, root) or (
                directory_name == slug and _format_slug(launch_directory) != slug
            ):
                yield path


def _format_slug(directory: str) -> str:
    return "".join(char if char.isalnum() and char.isascii() else "-" for char in directory)


def _is_recent(path: str, has_directory: bool, modified_since: float) -> bool:
    """Whether the transcript `path`, or that of a subagent, was modified since the Unix time."""
    try:
        if os.stat(path).st_mtime >= modified_since:
            return True
    except OSError:  # A dangling link, or a file that the harness has just deleted.
        return False
    subagent_directory = os.path.join(path.removesuffix(".jsonl"), "subagents")
    return has_directory and bool(list_recent_files(subagent_directory, modified_since))
