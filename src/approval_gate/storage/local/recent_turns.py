"""The sessions whose transcripts may hold unread spend, and the times of throttled actions.

A transcript may lag the end of its turn, and a killed run sends no end event.
"""

from __future__ import annotations

import time

from approval_gate._util import clock
from approval_gate.storage import journal, layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.model.events import TurnEvent
    from approval_gate.storage.project import Project

_MAX_SESSIONS = 32
_MAX_TRANSCRIPT_LAG_SECONDS = 60
_MAX_TURN_SECONDS = clock.SECONDS_PER_DAY
_SESSIONS_RECORD, _THROTTLE_RECORD = "turns.json", "throttled.json"


def record_turn(project: Project, event: TurnEvent, is_running: bool) -> None:
    """List the session of `event` until its transcript can no longer be expected to grow."""
    duration = _MAX_TURN_SECONDS if is_running else _MAX_TRANSCRIPT_LAG_SECONDS
    with _open_record(project, _SESSIONS_RECORD) as rows:
        rows.pop(event.session_id, None)
        rows[event.session_id] = [event.harness, event.transcript_path, int(time.time()) + duration]
        for session_id in list(rows)[:-_MAX_SESSIONS]:
            del rows[session_id]


def consume_recent_sessions(project: Project) -> list[tuple[str, str, str]]:
    """Return each session's id, harness and transcript. An expired one is returned a last time."""
    sessions = []
    with _open_record(project, _SESSIONS_RECORD) as rows:
        for session_id, row in list(rows.items()):
            is_valid = isinstance(row, list) and list(map(type, row)) == [str, str, int]
            if is_valid:
                sessions.append((session_id, row[0], row[1]))
            if not is_valid or row[2] < time.time():
                del rows[session_id]
    return sessions


def claim_interval(project: Project, action: str, interval_seconds: int) -> bool:
    """Return True at most once in `interval_seconds` for each `action`."""
    with _open_record(project, _THROTTLE_RECORD) as times:
        _remove_old_times(times)
        if abs(time.time() - times.get(action, 0)) < interval_seconds:
            return False
        times[action] = int(time.time())
        return True


def _remove_old_times(times: JsonObject) -> None:
    for action, timestamp in list(times.items()):
        if type(timestamp) is not int or timestamp < time.time() - clock.SECONDS_PER_DAY:
            del times[action]


def _open_record(project: Project, name: str) -> journal.LockedDocument:
    return journal.LockedDocument(project.get_budget_path(layout.SESSION_DIRECTORY, name))
