"""Files the tickets of reached ceilings, and words the block with its remedy."""

from __future__ import annotations

from approval_gate.approvals.block_logging import log_budget_block
from approval_gate.approvals.ticket_filing import format_denial_message, request_approval
from approval_gate.budget.notes import notify_owner, save_budget_copy
from approval_gate.budget.spend_causes import describe_spend_causes
from approval_gate.model.spend import ESTIMATE_DISCLAIMER, format_usd
from approval_gate.model.ticket import Ticket
from approval_gate.model.tool_call import create_block_verdict
from approval_gate.storage import open_call_store
from approval_gate.storage.local.stopped_runs import record_stopped_run
from approval_gate.storage.local.time_zone import record_time_zone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.budget.ceilings import Ceiling
    from approval_gate.model.authorization import AuthorizationResult
    from approval_gate.model.tool_call import ToolCall, Verdict
    from approval_gate.model.usage import SpendTotals
    from approval_gate.storage.local.session import Session


def block_at_ceilings(
    session: Session, call: ToolCall, ceilings: Sequence[Ceiling], totals: SpendTotals | None
) -> Verdict:
    """Like `file_ceiling_tickets`, and log the block unless `call.is_first_delivery` is False."""
    verdict = file_ceiling_tickets(session, call, ceilings, totals)
    if call.is_first_delivery is not False:
        log_budget_block(session.project, call, verdict, totals, ceilings[0].summary)
    return verdict


def file_ceiling_tickets(
    session: Session, call: ToolCall, ceilings: Sequence[Ceiling], totals: SpendTotals | None
) -> Verdict:
    """File or join a ticket for each of the reached `ceilings`, and return a block for the first.

    The block is not logged. Its first line has the cause and the remedy.
    """
    save_budget_copy(session)
    if not session.is_probe:
        with session.suppress_errors("record stopped run"):
            record_stopped_run(session, call.harness, call.transcript_path)
    record_time_zone(session)
    results = [_request_increase(session, call, ceiling, totals) for ceiling in ceilings]
    remedy = _format_remedy(session, ceilings, results[0])
    verdict = create_block_verdict(
        ceilings[0].rule,
        f"{ceilings[0].summary} {remedy}",
        *(f"{ceiling.summary} It is set by {ceiling.setting}." for ceiling in ceilings[1:]),
        format_estimate_note(session, ceilings, totals),
    )
    verdict.ticket = results[0].ticket_id if results[0] else None
    return verdict


def format_estimate_note(
    session: Session, ceilings: Sequence[Ceiling], totals: SpendTotals | None
) -> str:
    return f"{ESTIMATE_DISCLAIMER} {describe_spend_causes(session, ceilings, totals)}".strip()


def _request_increase(
    session: Session, call: ToolCall, ceiling: Ceiling, totals: SpendTotals | None
) -> AuthorizationResult | None:
    """File or join the ticket for `ceiling`. Return None if the store is unavailable."""
    increment_text = format_usd(ceiling.increment)
    summary = ceiling.format_summary(names_session=True)
    cause = f"{summary} {describe_spend_causes(session, [ceiling], totals)}".strip()
    ticket = Ticket(
        approval_tier="SPEND",
        ask=f"Allow {increment_text} more than has been spent. {cause}",
        cost_text=increment_text,
        rule=ceiling.rule,
        fingerprint=ceiling.fingerprint,
        ceiling=ceiling.create_record(session.project),
    )
    with session.suppress_errors("file ticket"):
        store = open_call_store(session.project, call)
        return request_approval(store, session.project, call, ticket)
    text = f"Calls are blocked, and no ticket could be filed. {ceiling.summary}"
    notify_owner(session, text, f"stop {ceiling.fingerprint}")
    return None


def _format_remedy(
    session: Session, ceilings: Sequence[Ceiling], result: AuthorizationResult | None
) -> str:
    status, commands = "", " and ".join(ceiling.format_lift_command() for ceiling in ceilings)
    if not result:
        status = "No ticket could be filed. "
    elif result.denial:
        status = f"{format_denial_message(result.denial, session.project)} "
    elif result.ticket_id is not None:  # A probe files no ticket.
        status = f"Ticket #{result.ticket_id} is waiting for a human. "
        commands = f"`approval-gate decide {result.ticket_id} approve` or {commands}"
    return f"{status}A human can lift it with {commands}, or change {ceilings[0].setting}."
