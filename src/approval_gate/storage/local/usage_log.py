"""The responses reported through the Python API, which no harness writes to a transcript.

The store keeps only dollars. This log keeps models and tokens, for `report` and for repricing.
"""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate._util import files
from approval_gate.model.usage import Usage
from approval_gate.storage import journal, layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.storage.local.session import Session
    from approval_gate.storage.project import Project

_DEFAULT_USAGE = Usage("", "", "")


def _get_log_directory(project: Project) -> str:
    return project.get_budget_path(layout.SESSION_DIRECTORY, "usage")


def log_usage(session: Session, usage: Usage) -> None:
    """Append `usage` to the log of `session`. Errors are recorded and not raised."""
    row = {
        name: value
        for name in Usage.__slots__
        if (value := getattr(usage, name)) != getattr(_DEFAULT_USAGE, name)
    }
    line = fastjson.dumps({"session": session.id, **row}).encode()
    with session.suppress_errors("log usage"):
        journal.append_lines(f"{_get_log_directory(session.project)}/{session.key}.jsonl", line)


def parse_usage_row(row: JsonObject) -> Usage | None:
    """Return None if a field has the wrong type."""
    usage = Usage("", "", "")
    for name in row.keys() & Usage.__slots__:
        value = tuple(row[name]) if isinstance(row[name], list) else row[name]
        default = getattr(usage, name)
        if not isinstance(value, (int, float) if default is None else type(default)):
            return None
        setattr(usage, name, value)
    return usage if usage.id and usage.timestamp else None


def list_usage_logs(project: Project) -> list[str]:
    directory = _get_log_directory(project)
    return [f"{directory}/{name}" for name in files.list_directory(directory)]


def remove_expired_logs(project: Project, cutoff_time: float) -> None:
    for path in list_usage_logs(project):
        if path.endswith(".jsonl") and os.stat(path).st_mtime < cutoff_time:
            files.remove_file(path)
