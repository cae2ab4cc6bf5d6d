"""The progress of the scan for unseen spend, and the transcripts that sessions have named."""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate._util import clock, files
from approval_gate._util.document_access import get_table
from approval_gate._util.file_writes import replace_file
from approval_gate.storage import journal, layout
from approval_gate.storage.local.installation import read_installation_timestamp
from approval_gate.storage.local.session import compute_session_key, get_session_path
from approval_gate.storage.local.user_installation import read_user_installation_timestamp
from approval_gate.storage.record_directory import create_directory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from approval_gate._util import JsonObject
    from approval_gate.storage.project import Project


class ScanRecord:
    """Read and replaced without a lock: after a lost update, usage is only read again."""

    def __init__(self, project: Project) -> None:
        self._path = project.get_budget_path(layout.SESSION_DIRECTORY, "scan.json")
        fields = journal.read_document(self._path)
        heartbeat = journal.read_document(project.heartbeat_path) if project.heartbeat_path else {}
        start_timestamps = (
            read_installation_timestamp(project),
            read_user_installation_timestamp(),
            heartbeat.get("first_invocation"),
            fields.get("started"),
        )
        # When the gate was installed or first used, or None if it has been neither.
        self.started_at = min(
            filter(None, map(clock.parse_timestamp, start_timestamps)), default=None
        )
        self.scanned_at = clock.parse_timestamp(fields.get("scanned")) or 0.0
        self.price_digest = str(fields.get("prices"))
        # By session id, a serialized `TranscriptCursor`.
        self.cursors: dict[str, JsonObject] = get_table(fields, "cursors")
        # By session id, the modification times of the transcripts when all were last read.
        self.versions: dict[str, str] = get_table(fields, "versions")
        # By session id, the serialized `CostNotes` of the usage before its cursor.
        self.notes: dict[str, JsonObject] = get_table(fields, "notes")

    def discard_sessions(self, session_ids: Iterable[str]) -> None:
        """The next scan reads the transcripts of `session_ids` from their start."""
        for session_id in list(session_ids):
            for entries in (self.cursors, self.versions, self.notes):
                entries.pop(session_id, None)

    def save_fields(self) -> None:
        """May raise OSError."""
        fields = {
            "started": clock.format_timestamp(self.started_at),
            "scanned": clock.format_timestamp(self.scanned_at),
            "prices": self.price_digest,
            "cursors": self.cursors,
            "versions": self.versions,
            "notes": self.notes,
        }
        create_directory(os.path.dirname(self._path), self._path)
        replace_file(self._path, fastjson.dumps(fields), 0o600)


def read_session_state(project: Project, session_id: str) -> JsonObject:
    """Return a session's saved state without locking it."""
    key = compute_session_key(session_id)
    return journal.read_document(get_session_path(project.get_budget_path(), key))


def is_hooked_session(project: Project, session_id: str) -> bool:
    """Whether the gate has counted the session's transcripts during one of its own calls."""
    return "cursors" in read_session_state(project, session_id)


def list_named_transcripts(project: Project, since: float) -> Iterator[tuple[str, str, str]]:
    """Yield the session id, path and harness name of each transcript that a hook has read.

    Sessions that were last saved before the Unix time `since` are omitted.
    """
    directory = project.get_budget_path(layout.SESSION_DIRECTORY)
    for name in files.list_directory(directory):
        try:
            is_recent = os.stat(f"{directory}/{name}").st_mtime >= since
        except OSError:  # Another process has pruned it.
            continue
        state = journal.read_document(f"{directory}/{name}") if is_recent else {}
        session_id = str(state.get("session"))
        if "transcripts" in state and name == f"{compute_session_key(session_id)}.json":
            for path, harness_name in get_table(state, "transcripts").items():
                yield session_id, path, str(harness_name)
