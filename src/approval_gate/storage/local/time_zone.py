"""The time zone of a project's hook, which decides the day and month that its ceilings count."""

from __future__ import annotations

import sys
import time

from approval_gate._startup import fastjson
from approval_gate._util import clock
from approval_gate._util.file_writes import replace_file
from approval_gate.storage import journal, layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.storage.local.session import Session
    from approval_gate.storage.project import Project


def _get_record_path(project: Project) -> str:
    return project.get_budget_path(layout.SESSION_DIRECTORY, "time-zone.json")


def record_time_zone(session: Session) -> None:
    """Record this process's UTC offset for the current local date."""
    if session.is_probe or not session.is_saved:
        return
    path = _get_record_path(session.project)
    fields = {"utc_offset": time.localtime().tm_gmtoff, "day": clock.format_local_date()}
    with session.suppress_errors("record time zone"):
        if journal.read_document(path) != fields:
            replace_file(path, fastjson.dumps(fields), 0o600)


def adopt_time_zone(project: Project) -> str:
    """If today's hook had another UTC offset, set it for this process and return its name."""
    import os  # A hook must not load it.

    fields = journal.read_document(_get_record_path(project))
    offset = fields.get("utc_offset")
    if sys.platform == "win32" or not isinstance(offset, int):
        return ""
    if offset == time.localtime().tm_gmtoff or abs(offset) >= clock.SECONDS_PER_DAY:
        return ""
    # An older offset may differ only by daylight saving time.
    if fields.get("day") != clock.format_timestamp(time.time() + offset)[: len("YYYY-MM-DD")]:
        return ""
    hours, minutes = divmod(abs(offset) // 60, 60)
    sign, posix_sign = ("-", "+") if offset < 0 else ("+", "-")
    os.environ["TZ"] = f"<{sign}{hours:02}{minutes:02}>{posix_sign}{hours}:{minutes:02}"
    time.tzset()
    return f"UTC{sign}{hours:02}:{minutes:02}"
