"""What `report`, `replay` and `verify` need to know of a harness's past sessions."""

from __future__ import annotations

import os

from approval_gate._util import UserError
from approval_gate._util.digest import compute_digest
from approval_gate._util.scoped_cache import cache_scoped_results
from approval_gate.harnesses.endpoints import assign_endpoints, read_endpoint_periods
from approval_gate.harnesses.records import is_database_path
from approval_gate.harnesses.transcript_files import TranscriptCursor, list_jsonl_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.adapter import Harness
    from approval_gate.model.tool_call import ToolCall
    from approval_gate.model.usage import Usage


class Transcript:
    """The record of one session or subagent: a file, or some rows of a database."""

    __slots__ = ("harness", "path", "session_id", "subagent_name")

    def __init__(
        self, harness: Harness, path: str, session_id: str, subagent_name: str = ""
    ) -> None:
        self.harness = harness
        self.path = path
        self.session_id = session_id
        self.subagent_name = subagent_name

    @property
    def is_database(self) -> bool:
        return is_database_path(self.path)

    @property
    def endpoint_digest(self) -> str:
        """Changes whenever `read_usage` would assign other endpoints."""
        return compute_digest(str(read_endpoint_periods(self.session_id, self.path)), 8)

    def read_usage(self, cursor: TranscriptCursor | None = None) -> Iterator[Usage]:
        usages = self.harness.read_usage(self.path, self.session_id, cursor or TranscriptCursor())
        return assign_endpoints(usages, read_endpoint_periods(self.session_id, self.path))

    def read_tool_calls(self) -> Iterator[tuple[str, ToolCall]]:
        """Yield the timestamp and call of each recorded call that is valid enough to have run."""
        for recorded_call in self.harness.history.read_raw_calls(self):
            cwd = recorded_call.cwd if isinstance(recorded_call.cwd, str) else ""
            try:
                call = self.harness.create_tool_call(
                    recorded_call.name, recorded_call.arguments, cwd
                )
            except UserError:
                continue
            call.call_id = str(recorded_call.call_id or "")
            yield str(recorded_call.timestamp or ""), call

    def read_rejected_call_ids(self) -> set[str] | None:
        return self.harness.history.read_rejected_call_ids(self)


class RawCall:
    """The unvalidated fields of a tool call in a transcript."""

    __slots__ = ("arguments", "call_id", "cwd", "name", "timestamp")

    def __init__(
        self,
        *,
        timestamp: object,
        name: object,
        arguments: object,
        call_id: object,
        cwd: object = "",
    ) -> None:
        self.timestamp = timestamp
        self.name = name
        self.arguments = arguments
        self.call_id = call_id
        self.cwd = cwd


class History:
    """Finds and reads the transcripts of `harness`. This base class finds none."""

    def __init__(self, harness: Harness) -> None:
        self.harness = harness

    def list_project_transcripts(self, root: str, modified_since: float = 0.0) -> list[Transcript]:
        """Return those of the project's sessions. Any before `modified_since` may be omitted."""
        return []

    def list_file_transcripts(self, path: str, first_record: JsonObject) -> list[Transcript]:
        """Return those in `path` and in its subagents' files, if this harness wrote `path`."""
        return []

    def read_raw_calls(self, transcript: Transcript) -> Iterator[RawCall]:
        return iter(())

    def read_rejected_call_ids(self, transcript: Transcript) -> set[str] | None:
        """Return the ids of the calls that the harness rejected before it ran any hook.

        Return None if the ids in a transcript are not those that hooks receive.
        """
        return None

    def list_with_subagents(self, path: str, session_id: str) -> list[Transcript]:
        """Return the transcript `path`, and then those of its subagents."""
        paths: Sequence[str] = self.harness.list_usage_paths(session_id, path, TranscriptCursor())
        return [
            Transcript(self.harness, path, session_id),
            *(self.create_subagent_transcript(other, session_id) for other in paths[1:]),
        ]

    def create_subagent_transcript(self, path: str, session_id: str) -> Transcript:
        return Transcript(self.harness, path, session_id, get_file_stem(path))


def get_file_stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".jsonl")


def list_recent_files(directory: str, modified_since: float) -> list[str]:
    """Return the sorted JSONL files under `directory` modified at or after `modified_since`."""
    modified_times = _read_modified_times(directory)
    return sorted(path for path, unix_time in modified_times.items() if unix_time >= modified_since)


@cache_scoped_results
def _read_modified_times(directory: str) -> dict[str, float]:
    modified_times = {}
    for path in list_jsonl_files(directory):
        try:
            modified_times[path] = os.stat(path).st_mtime
        except OSError:  # A dangling link, or a file that the harness has just deleted.
            continue
    return modified_times
