"""Copies to the spend log the spend that is only in a project's own files.

That is the spend that an earlier release counted, or that could not be appended. Copying a line
twice is harmless, because the log counts each message key once.
"""

from __future__ import annotations

import os

from approval_gate._util import clock, files
from approval_gate._util.digest import compute_digest
from approval_gate.model.usage import NANODOLLARS_PER_USD
from approval_gate.storage import journal, layout
from approval_gate.storage.files import spend
from approval_gate.storage.files.spend_log import parse_index_line
from approval_gate.storage.local import project_registry
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.session import compute_session_key
from approval_gate.storage.project import Project

_MIN_UNINDEXED_NANODOLLARS = 1000  # A daily file holds floats.


def import_spend(project: Project, record_path: str) -> None:
    """Import `project`, and each listed project that the document at `record_path` lacks."""
    own_directory = project.get_budget_path()
    with journal.LockedDocument(record_path) as imported_directories:
        for directory in list(imported_directories):
            if not os.path.isdir(directory):
                del imported_directories[directory]
        for root in project_registry.list_existing_roots():
            with BestEffort(project, "import the spend of another project"):
                directory = Project(root).get_budget_path()
                if directory != own_directory and directory not in imported_directories:
                    _import_directory(directory)
                    imported_directories[directory] = True
        _import_directory(own_directory)
        imported_directories[own_directory] = True


def _import_directory(directory: str) -> None:
    message_directory = f"{directory}/{layout.MESSAGE_DIRECTORY}"
    if not os.access(message_directory, os.W_OK):
        _copy_month(directory)
        return
    # The lock keeps an old line from being appended after a newer one for the same response.
    with journal.FileLock(f"{message_directory}/lock"):
        _copy_month(directory)
        files.remove_file(f"{directory}/{layout.MESSAGE_DIRECTORY}/{spend.UNLOGGED_MARKER}")


def _copy_month(directory: str) -> None:
    month = clock.format_local_date()[: len("YYYY-MM")]
    lines: list[bytes] = []
    indexed_shares: dict[tuple[bytes, bytes], int] = {}  # By day and session key.
    message_directory = f"{directory}/{layout.MESSAGE_DIRECTORY}"
    for name in files.list_directory(message_directory):
        if len(name) == spend.SHARD_NAME_LENGTH:
            for fields in _read_latest_entries(f"{message_directory}/{name}", month):
                lines.append(b" ".join(fields))
                owner = fields[3], fields[1]
                indexed_shares[owner] = indexed_shares.get(owner, 0) + int(fields[5])
    for day in (f"{month}-{number:02}" for number in range(1, 32)):
        lines += _list_unindexed_lines(directory, day, indexed_shares)
    spend.append_to_spend_log(lines, month, b".")


def _read_latest_entries(path: str, month: str) -> list[list[bytes]]:
    entries = filter(None, map(parse_index_line, files.read_bytes(path).split(b"\n")))
    prefix = month.encode()
    return list(
        {
            (fields[0], fields[1]): fields
            for fields in entries
            if fields[3].startswith(prefix) and fields[3].replace(b"-", b"").isdigit()
        }.values()
    )


def _list_unindexed_lines(
    directory: str, day: str, indexed_shares: dict[tuple[bytes, bytes], int]
) -> list[bytes]:
    """Return one line for each share in the daily file that the message index lacks."""
    lines = []
    for session_id, usd in spend.read_daily_spend(directory, day).items():
        session_key = compute_session_key(session_id)
        indexed_share = indexed_shares.get((day.encode(), session_key.encode()), 0)
        cost = round(usd * NANODOLLARS_PER_USD) - indexed_share
        # A truncated id does not give the session's key.
        if cost >= _MIN_UNINDEXED_NANODOLLARS and len(session_id) < 200:
            # The inode tells projects apart, and survives a move.
            inode = os.stat(spend.get_daily_path(directory, day)).st_ino
            key = compute_digest(f"{inode} {day} {session_id}", spend.KEY_LENGTH)
            lines.append(f"{key} {session_key} 0 {day} {cost} {cost} .".encode())
    return lines
