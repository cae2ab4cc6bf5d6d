"""Deletes expired budget state. Only files with names that the gate writes are deleted."""

from __future__ import annotations

import time

from approval_gate._startup import os
from approval_gate._util import clock, files
from approval_gate.storage import journal, layout
from approval_gate.storage.files.spend import (
    KEY_LENGTH,
    SHARD_NAME_LENGTH,
    compute_oldest_day,
    compute_retention_cutoff,
    get_spend_log_path,
)
from approval_gate.storage.local.best_effort import BestEffort

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.storage.project import Project

_UUID_GROUP_COUNT, _UUID_DIGIT_COUNT = 5, 32
_SPEND_LOG_TTL_SECONDS = 62 * clock.SECONDS_PER_DAY


def prune_budget_state(project: Project) -> None:
    """Delete the state that is older than `state_ttl_days`. Runs at most once a day.

    The daily files and the index lines of the current month are kept for the monthly ceiling.
    """
    marker_path = project.get_budget_path(layout.SESSION_DIRECTORY, "pruned")
    today = clock.format_local_date()
    if files.read_text_or_empty(marker_path) == today:
        return
    from approval_gate._util.file_writes import replace_file

    replace_file(marker_path, today)
    cutoff_time, oldest_day = compute_retention_cutoff(project), compute_oldest_day(project)
    for directory in (project.get_budget_path(), project.get_budget_path(layout.PROBE_DIRECTORY)):
        for name in files.list_directory(directory):
            if _is_expired_file(directory, name, cutoff_time, oldest_day):
                files.remove_file(f"{directory}/{name}")
        if _remove_sessions(f"{directory}/{layout.SESSION_DIRECTORY}", cutoff_time):
            _remove_index_lines(directory, oldest_day)
    oldest_logged_day = clock.format_local_date(time.time() - _SPEND_LOG_TTL_SECONDS)
    for name in files.list_directory(get_spend_log_path("")):
        if _is_date(name) and name < oldest_logged_day:
            files.remove_file(get_spend_log_path(name))
    from approval_gate.config.last_valid_budget import save_valid_budget

    # This daily task is the only one that a client without turn events always runs.
    with BestEffort(project, "save budget copy", ignores_os_errors=True):
        save_valid_budget(project.budget)


def _is_date(text: str) -> bool:
    return len(text) == len("YYYY-MM-DD") and bool(clock.parse_timestamp(f"{text}T00:00:00"))


def _is_hex(text: str, length: int) -> bool:
    return len(text) == length and not text.strip("0123456789abcdef")


def _is_expired_file(directory: str, name: str, cutoff_time: float, oldest_day: str) -> bool:
    prefix, _, suffix = name.removesuffix(".json").partition("-")
    if not name.endswith(".json"):
        return False
    if prefix == "daily":
        return _is_date(suffix) and suffix < oldest_day
    # The predecessor agent-approval-gate wrote `loop-UUID.json` for each session.
    groups = suffix.split("-")
    is_uuid = len(groups) == _UUID_GROUP_COUNT and _is_hex("".join(groups), _UUID_DIGIT_COUNT)
    return prefix == "loop" and is_uuid and os.stat(f"{directory}/{name}").st_mtime < cutoff_time


def _remove_sessions(directory: str, cutoff_time: float) -> bool:
    """Delete the expired session files, and return whether there were any."""
    has_removed = False
    for name in files.list_directory(directory):
        key, path = name.removesuffix(".json"), f"{directory}/{name}"
        if _is_hex(key, KEY_LENGTH) and os.stat(path).st_mtime < cutoff_time:
            files.remove_file(path)
            has_removed = True
    return has_removed


def _remove_index_lines(budget_directory: str, oldest_day: str) -> None:
    """Delete the lines before `oldest_day` whose session has no file."""
    from approval_gate._util.file_writes import replace_file
    from approval_gate.storage.json_lines import read_lines

    directory = f"{budget_directory}/{layout.MESSAGE_DIRECTORY}"
    if not os.path.isdir(directory):
        return
    with journal.FileLock(f"{directory}/lock"):
        session_files = files.list_directory(f"{budget_directory}/{layout.SESSION_DIRECTORY}")
        session_keys = {name.removesuffix(".json").encode() for name in session_files}
        for name in files.list_directory(directory):
            if _is_hex(name, SHARD_NAME_LENGTH):
                path = f"{directory}/{name}"
                lines = [
                    line
                    for line in read_lines(path)
                    if len(fields := line.split()) > 3
                    and (fields[1] in session_keys or fields[3] >= oldest_day.encode())
                ]
                replace_file(path, b"".join(lines), 0o600)
