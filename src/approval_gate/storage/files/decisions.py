"""The owner's transactions: deciding a ticket, revoking a decision and changing a ceiling."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from approval_gate._util import clock
from approval_gate._util.display import escape_for_display
from approval_gate.model.decision import AllowlistRevocation, DecisionRequest, LimitIncrease
from approval_gate.model.money import Money
from approval_gate.model.ticket import ScriptIdentity, Ticket
from approval_gate.storage.errors import ConflictError
from approval_gate.storage.files import (
    active_decisions,
    allowlist_grants,
    notices,
    signing,
    ticket_logs,
)
from approval_gate.storage.files.hook_environment import require_hook_environment
from approval_gate.storage.files.increase_history import IncreaseHistory
from approval_gate.storage.files.serialization import decode_ticket, encode_script
from approval_gate.storage.files.ticket_queue import TicketQueue
from approval_gate.storage.project import Project
from approval_gate.storage.transaction import Transaction

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

# How long an `--always` approval exempts its call from the denial of a similar call.
_ALWAYS_EXEMPTION_SECONDS = 30 * clock.SECONDS_PER_DAY
# Every stored entry has an expiry, so the approval of a script gets a century.
_SCRIPT_GRANT_SECONDS = 36_500 * clock.SECONDS_PER_DAY


def record_decision(project: Project, request: DecisionRequest) -> None:
    require_hook_environment(project, request.ticket_id)
    with TicketQueue(project) as queue, queue.begin_transaction() as transaction:
        _stage_decision(queue, transaction, request)


def revoke_decision(project: Project, ticket_id: int) -> list[AllowlistRevocation]:
    require_hook_environment(project, ticket_id)
    with TicketQueue(project) as queue, queue.begin_transaction() as transaction:
        revocations = allowlist_grants.stage_revocation(project, transaction, ticket_id)
        had_decision = active_decisions.stage_revocation(project, transaction, ticket_id)
        if had_decision or revocations:
            queue.stage_activity(transaction, ticket_id, "revoke")
            notices.stage_removal(project, transaction, [ticket_id])
            return revocations
        fields = ticket_logs.read_ticket_fields(project, ticket_id)  # Raises for an unknown id.
        is_ceiling_ticket = "ceiling" in fields
        if is_ceiling_ticket and IncreaseHistory(queue, transaction).stage_ticket_reversal(
            ticket_id
        ):
            return []
        raise ConflictError(f"ticket #{ticket_id} has no live grant or denial")


def increase_limit(project: Project, increases: Sequence[LimitIncrease]) -> None:
    approvals = [approval for increase in increases for approval in increase.approvals]
    for approval in approvals:
        require_hook_environment(project, approval.ticket_id)
    if not approvals:
        require_hook_environment(project, None)
    with TicketQueue(project) as queue, queue.begin_transaction() as transaction:
        history = IncreaseHistory(queue, transaction)  # Its lock precedes that of the notices.
        for approval in approvals:
            _stage_decision(queue, transaction, approval)
        history.stage_raise(increases)


def undo_increase(project: Project, scope: str | None) -> dict[str, Money]:
    require_hook_environment(project, None)
    with TicketQueue(project) as queue, queue.begin_transaction() as transaction:
        return IncreaseHistory(queue, transaction).stage_latest_reversal(scope)


def _stage_decision(queue: TicketQueue, transaction: Transaction, request: DecisionRequest) -> None:
    """Stage the signed decision, its grant, denial or allowlist entries, and the agent's notice."""
    project = queue.project
    ticket = queue.find_open_ticket(request.ticket_id) or _read_undecided_ticket(project, request)
    if ticket.revision != request.ticket_revision:
        raise ConflictError(f"ticket #{ticket.id} has changed since it was shown; look at it again")
    decision = _encode_decision(request, ticket)
    if script := _get_approved_script(request, ticket):
        decision["script"] = encode_script(script)
    elif request.is_always and ticket.call:
        entries = ticket.call.allowlist_entries
        decision["entries"] = allowlist_grants.stage_entries(project, transaction, entries)
    queue.stage_decision(transaction, signing.sign_decision(decision, project.root))
    # A ceiling's approval takes effect through its increase, and grants no call.
    if ticket.fingerprint and not (request.is_approval and ticket.ceiling):
        entry = decision | _encode_terms(request, ticket)
        active_decisions.stage_entry(project, transaction, entry)
    notices.stage_notice(project, transaction, ticket, request.notice)


def _get_approved_script(request: DecisionRequest, ticket: Ticket) -> ScriptIdentity | None:
    return ticket.call.script_identity if request.is_always and ticket.call else None


def _read_undecided_ticket(project: Project, request: DecisionRequest) -> Ticket:
    """Return a ticket that only an unsigned decision has closed. Raise for any other."""
    ticket = decode_ticket(ticket_logs.read_ticket_fields(project, request.ticket_id))
    path = project.decisions_path
    for decision in ticket_logs.find_records_by_id(path, ticket.id):
        if not ticket.fingerprint or signing.has_valid_signature(decision, project.root):
            answer = escape_for_display(decision.get("decision"), 20)
            raise ConflictError(f"ticket #{ticket.id} is already decided: {answer}")
    return ticket


def _encode_decision(request: DecisionRequest, ticket: Ticket) -> JsonObject:
    fields: JsonObject = {
        "id": ticket.id,
        "ts": clock.format_timestamp(request.decided_at),
        "decision": "approve" if request.is_approval else "deny",
        "note": request.note,
        "fingerprint": ticket.fingerprint,
        "nonce": os.urandom(12).hex(),
    }
    if request.is_approval:
        fields["times"] = request.max_uses
        fields["expires"] = clock.format_timestamp(request.expires_at)
        fields["always"] = request.is_always
    return fields


def _encode_terms(request: DecisionRequest, ticket: Ticket) -> JsonObject:
    """Return the fields that an active grant or denial has besides those of its decision."""
    terms: JsonObject = {"ask": ticket.ask, "from": request.decided_at}
    if script := _get_approved_script(request, ticket):
        until = request.decided_at + _SCRIPT_GRANT_SECONDS
        return terms | {"fingerprint": script.fingerprint, "until": until, "left": None}
    if request.is_always:
        return terms | {"until": request.decided_at + _ALWAYS_EXEMPTION_SECONDS, "left": None}
    terms |= {"until": request.expires_at, "left": request.max_uses}
    if not request.is_approval:
        terms["act_keys"] = ticket.stored_fields.get("act_keys", [])
        terms["denial_scope"] = ticket.stored_fields.get("denial_scope", {})
    return terms
