"""Redacts stored records for display. An earlier release may have stored a secret in them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from approval_gate.model.authorization import Grant
from approval_gate.model.block import Block
from approval_gate.model.history import (
    Activity,
    Decision,
    HistoryKind,
    HistoryRecord,
    TicketDetails,
)
from approval_gate.model.money import Money
from approval_gate.model.spend import describe_scope, round_increase
from approval_gate.model.ticket import Ticket
from approval_gate.secrets.redaction import redact_record, redact_text
from approval_gate.storage import open_store
from approval_gate.storage.files import history_serialization, serialization
from approval_gate.storage.project import Project

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

_MAX_SEARCHED_BLOCKS = 1000
_PROMPT_TEXTS = {
    "prompt": "asked at the prompt",
    "prompt_approved": "approved at the prompt",
    "prompt_rejected": "rejected at the prompt",
    "prompt_unanswered": "unanswered at the prompt",
    "prompt_unknown": "answer at the prompt unknown (no transcript)",
}


@dataclass(frozen=True)
class HistoryEntry:
    """One line of `approval-gate log`."""

    timestamp: str
    kind: HistoryKind
    ticket_id: int | None
    summary: str
    is_run_ended: bool = False


def _redact_ticket_fields(project: Project, ticket: Ticket, fields: JsonObject) -> JsonObject:
    # It imports the analyzers, which `status` does not need.
    from approval_gate.approvals.ticket_builder import is_money_ticket

    shown_fields = {name: value for name, value in fields.items() if name != "act_keys"}
    return {**redact_record(shown_fields, project), "moves_money": is_money_ticket(ticket)}


def redact_ticket(project: Project, ticket: Ticket) -> Ticket:
    """Return `ticket` as it may be shown. Its `stored_fields` are what `pending --json` prints."""
    return serialization.decode_ticket(_redact_ticket_fields(project, ticket, ticket.stored_fields))


def redact_ticket_summary(project: Project, ticket: Ticket) -> Ticket:
    """Return only the fields that a list of tickets shows, which are faster to redact."""
    names = ("id", "ts", "tier", "rule", "retries", "cost", "ask", "call", "why")
    fields = {name: ticket.stored_fields[name] for name in names if name in ticket.stored_fields}
    return serialization.decode_ticket(redact_record(fields, project))


def read_ticket_details(project: Project, ticket_id: int) -> TicketDetails:
    """Return a ticket with its decision, activity and grant, all redacted."""
    details = open_store(project).get_ticket_details(ticket_id)
    fields = history_serialization.encode_ticket_details(details)
    redacted_fields = _redact_ticket_fields(project, details.ticket, fields)
    return history_serialization.decode_ticket_details(redacted_fields)


def find_latest_block(project: Project, ticket: Ticket) -> Block | None:
    """Return the latest block that filed or joined a ceiling's `ticket`, with its call redacted."""
    if not ticket.ceiling:
        return None
    for block in open_store(project).search_history(_MAX_SEARCHED_BLOCKS, "block", ticket.rule):
        if isinstance(block, Block) and block.ticket_id == ticket.id:
            block.call_text = redact_text(block.call_text, project)
            return block
    return None


def list_redacted_grants(project: Project) -> list[Grant]:
    grants = open_store(project).list_grants()
    for grant in grants:
        grant.ask = redact_text(grant.ask, project)
    return grants


def search_history(
    project: Project, limit: int, kind: HistoryKind | None = None, text: str = ""
) -> list[HistoryEntry]:
    """Return up to `limit` entries whose records contain `text`, newest first."""
    entries = []
    for record in open_store(project).search_history(limit, kind, text):
        record_kind, ticket_id, summary = _summarize_record(record)
        summary = redact_text(summary.strip(), project)
        is_run_ended = isinstance(record, Block) and record.is_run_ended
        entries.append(
            HistoryEntry(record.timestamp, record_kind, ticket_id, summary, is_run_ended)
        )
    return entries


def _summarize_record(record: HistoryRecord) -> tuple[HistoryKind, int | None, str]:
    match record:
        case Ticket():
            return "ticket", record.id, f"filed: {record.ask}"
        case Decision():
            signature_note = "" if record.is_signed else " (unsigned: grants nothing)"
            return "decision", record.ticket_id, f"{record.answer}{signature_note} {record.note}"
        case Block():
            subject = record.act_description or record.call_text or record.tool_name
            if record.session_spend is not None and record.call_text:
                subject = f"{record.call_text}: {record.act_description}"
            run_note = "(run ended) " if record.is_run_ended else ""
            return "block", record.ticket_id, f"[{record.rule}] {run_note}{subject}"
    return "activity", record.ticket_id, _summarize_activity(record)


def _summarize_activity(event: Activity) -> str:
    if event.name in _PROMPT_TEXTS:
        return f"{_PROMPT_TEXTS[event.name]}: [{event.rule}] {event.act_description}"
    if event.increase is not None:
        return f"{event.name} {format_raise_event(event.increase, event.scope)}"
    return f"{event.name} {event.why or event.act_description}"


def format_raise_event(amount: Money, scope: str) -> str:
    return f"{round_increase(amount)} on the {describe_scope(scope)}"
