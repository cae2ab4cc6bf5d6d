"""The notices of decisions that an agent has not yet received.

A call deletes the file once it holds no notice, so that an ordinary call needs one `stat`.
"""

from __future__ import annotations

import time

from approval_gate._startup import fastjson, os
from approval_gate._util import clock, files
from approval_gate._util.file_writes import replace_file
from approval_gate.model.tool_call import MAX_SESSION_ID_LENGTH
from approval_gate.storage import journal
from approval_gate.storage.layout import NOTICES_LOCK, NOTICES_RECORD
from approval_gate.storage.schema import is_count, is_unix_time, list_valid_items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate._util import JsonObject
    from approval_gate.model.ticket import Ticket
    from approval_gate.storage.project import Project
    from approval_gate.storage.transaction import Transaction

# How long a notice waits for its own session after a new run has received it.
_RETENTION_SECONDS = clock.SECONDS_PER_DAY
_NOTICE_SCHEMA = {"session": str, "text": str, "ticket?": is_count, "told?": is_unix_time}


def stage_notice(project: Project, transaction: Transaction, ticket: Ticket, text: str) -> None:
    """Queue `text` for the session of `ticket`, or for any session if it has none."""
    notice = {"session": ticket.session_id, "text": text, "ticket": ticket.id}
    _edit_notices(project, transaction).append(notice)


def stage_removal(project: Project, transaction: Transaction, ticket_ids: Sequence[int]) -> None:
    """Remove the undelivered notices of `ticket_ids`, whose decisions are withdrawn."""
    if ticket_ids and os.path.exists(project.get_record_path(NOTICES_RECORD)):
        notices = _edit_notices(project, transaction)
        notices[:] = [notice for notice in notices if notice.get("ticket") not in ticket_ids]


def _edit_notices(project: Project, transaction: Transaction) -> list[JsonObject]:
    transaction.acquire_lock(project.get_record_path(NOTICES_LOCK))
    document = transaction.edit_document(project.get_record_path(NOTICES_RECORD))
    notices: list[JsonObject] = list_valid_items(document.get("notices"), _NOTICE_SCHEMA)
    document["notices"] = notices
    return notices


def consume_notices(project: Project, session_id: str, is_new_run: bool) -> list[str]:
    path = project.get_record_path(NOTICES_RECORD)
    with journal.FileLock(project.get_record_path(NOTICES_LOCK)):
        notices = journal.read_document(path, is_strict=True).get("notices", [])
        texts, remaining_notices, now = [], [], time.time()
        for notice in list_valid_items(notices, _NOTICE_SCHEMA):
            if notice["session"] in ("", session_id, session_id[:MAX_SESSION_ID_LENGTH]):
                texts.append(notice["text"])
            elif is_new_run and "told" not in notice:
                texts.append(notice["text"])
                remaining_notices.append({**notice, "told": now})
            elif now - notice.get("told", now) < _RETENTION_SECONDS:
                remaining_notices.append(notice)
        if not remaining_notices:
            files.remove_file(path)
        elif remaining_notices != notices:
            replace_file(path, fastjson.dumps({"notices": remaining_notices}), 0o600)
    return texts
