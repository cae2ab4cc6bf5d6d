"""The runs that a ceiling last stopped. The owner's commands read their transcripts again."""

from __future__ import annotations

from approval_gate.storage import journal, layout
from approval_gate.storage.schema import list_valid_items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.storage.local.session import Session
    from approval_gate.storage.project import Project

_MAX_RUNS = 32
_RUN_SCHEMA = {"session": str, "harness": str, "transcript": str}


class StoppedRun:
    __slots__ = ("harness", "session_id", "transcript_path")

    def __init__(self, session_id: str, harness: str = "python", transcript_path: str = "") -> None:
        self.session_id = session_id
        self.harness = harness
        self.transcript_path = transcript_path


def _get_path(project: Project) -> str:
    return project.get_budget_path(layout.SESSION_DIRECTORY, "stopped")


def record_stopped_run(session: Session, harness: str, transcript_path: str) -> None:
    new_entry = {"session": session.id, "harness": harness, "transcript": transcript_path}
    with journal.LockedDocument(_get_path(session.project)) as document:
        entries = list_valid_items(document.get("runs"), _RUN_SCHEMA)
        other_entries = [entry for entry in entries if entry["session"] != session.id]
        document["runs"] = [new_entry, *other_entries][:_MAX_RUNS]


def list_stopped_runs(project: Project) -> list[StoppedRun]:
    """Return the runs, latest first. Some may have been unblocked since."""
    entries = list_valid_items(journal.read_document(_get_path(project)).get("runs"), _RUN_SCHEMA)
    return [
        StoppedRun(entry["session"], entry["harness"], entry["transcript"]) for entry in entries
    ]
