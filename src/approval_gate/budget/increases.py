"""The owner raises ceilings, by approving a ticket or by an amount, and undoes a raise."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from approval_gate._util import UserError
from approval_gate._util.display import escape_for_display
from approval_gate.approvals import decisions
from approval_gate.budget.approval_plan import plan_raises
from approval_gate.budget.ceilings import (
    CEILING_KINDS,
    Ceiling,
    list_ceilings,
    read_limit,
)
from approval_gate.budget.run_spend import RunSpend
from approval_gate.config.agent_detection import require_human
from approval_gate.model.decision import LimitIncrease
from approval_gate.model.history import TicketDetails
from approval_gate.model.money import Money
from approval_gate.model.spend import (
    describe_scope,
    format_session_scope,
    format_usd,
    is_scope_expired,
    parse_scope,
    round_increase,
)
from approval_gate.model.ticket import ReachedCeiling, Ticket
from approval_gate.model.usage import SpendTotals
from approval_gate.policy.block_codes import DAILY_BUDGET, SESSION_BUDGET
from approval_gate.storage import open_store
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.session import Session
from approval_gate.storage.local.session_fallbacks import claim_notice
from approval_gate.storage.project import Project

_MAX_INCREASE_USD = 1e9
_JOINT_APPROVAL_NOTE = "Approved together with ticket #"


def approve_ceiling_ticket(
    project: Project, details: TicketDetails, record: ReachedCeiling, answer: decisions.Answer
) -> str:
    """Apply the raises that `plan_raises` gives, and return the owner's message."""
    ticket, decision = details.ticket, details.decision
    is_joint_approval = decision and decision.note.startswith(_JOINT_APPROVAL_NOTE)
    if decision and is_joint_approval and decision.is_signed and not details.is_revoked:
        return f"Ticket #{ticket.id} needs no answer. {escape_for_display(decision.note)}"
    run_spend = RunSpend(project)
    raises = plan_raises(run_spend, ticket, record)
    consequence = " ".join(
        f"{decisions.format_increase(planned.increase, planned.new_limit)}"
        f" That leaves {format_usd(planned.new_limit - planned.ceiling.spent)}."
        for planned in raises
        if planned.increase.amount
    )
    undo_hint = f" To undo it: approval-gate revoke {ticket.id}" if consequence else ""
    consequence = consequence or "No ceiling is stopping its run, so none was raised."
    approval, message = decisions.prepare_decision(project, ticket, answer, consequence)
    other_tickets = [other for other in _list_ceiling_tickets(project) if other.id != ticket.id]
    note = f"{_JOINT_APPROVAL_NOTE}{ticket.id}."
    increases = [
        decisions.add_approvals(project, planned.increase, other_tickets, note, planned.new_limit)
        for planned in raises
    ]
    if record.scope not in (increase.scope for increase in increases):  # It is expired or unset.
        increases.insert(0, LimitIncrease(scope=record.scope, amount=Money(0)))
    _apply_increases(
        project,
        [
            replace(increase, approvals=[approval, *increase.approvals])
            if increase.scope == record.scope
            else increase
            for increase in increases
        ],
    )
    with BestEffort(project, "suppress warnings"):
        _suppress_due_warnings(project, run_spend.count_ticket_totals(ticket), increases)
    return message + undo_hint


def _suppress_due_warnings(
    project: Project, totals: SpendTotals, increases: Sequence[LimitIncrease]
) -> None:
    """An approval may leave a ceiling past its warning threshold, which the owner has just seen."""
    scopes = {increase.scope for increase in increases if increase.amount}
    with Session(project, totals.session_id) as session:
        for ceiling in list_ceilings(project, totals):
            if ceiling.scope in scopes and ceiling.is_warning_due:
                claim_notice(session, "warned", ceiling.fingerprint)


def raise_ceiling(
    project: Project,
    usd: float,
    rule: str | None = None,
    session_id: str | None = None,
    shown_ceiling: float | None = None,
) -> str:
    """Add `usd` to the ceiling of `rule` or `session_id`; by default, to those that stop a run.

    It is refused if the ceiling is no longer `shown_ceiling`. Returns the owner's message.
    """
    require_human("raise a ceiling")
    if not 0 < usd < _MAX_INCREASE_USD:
        raise UserError(f"the raise must be a number of dollars above zero, got {usd:g}")
    tickets, amount = _list_ceiling_tickets(project), Money.parse_decimal(usd)
    ceilings = _list_run_ceilings(project, tickets, session_id)
    scope = _format_target_scope(rule, session_id)
    if (
        session_id
        and scope not in ceilings
        and not open_store(project).get_session_spend(session_id)
    ):
        raise UserError(
            f'no session is named "{session_id}"; approval-gate status lists the latest'
        )
    if rule and rule not in (SESSION_BUDGET, DAILY_BUDGET) and scope not in ceilings:
        raise UserError(f"{CEILING_KINDS[rule].config_key} is not set, so it cannot be raised")
    scopes = [scope] if scope else _select_scopes(ceilings, tickets)
    increases = [LimitIncrease(scope=scope, amount=amount) for scope in scopes]
    if shown_ceiling is not None:
        expected_total = _require_shown_ceiling(ceilings.get(scopes[0]), shown_ceiling).increase
        increases[0] = replace(increases[0], expected_total=expected_total)
    sentences = []
    for index, increase in enumerate(increases):
        ceiling = ceilings.get(increase.scope)
        new_limit = ceiling.limit + amount if ceiling else None
        if ceiling and ceiling.limit + amount <= ceiling.spent:  # Its tickets stay open.
            ceiling.limit += amount
            sentences += [
                decisions.format_increase(increase, new_limit),
                f"That is still short of the {format_usd(ceiling.spent)} spent, so calls stay"
                f" blocked. To lift it: {ceiling.format_lift_command()}.",
            ]
            continue
        increases[index] = decisions.add_approvals(project, increase, tickets, new_limit=new_limit)
        approvals = increases[index].approvals
        sentences += [f"Ticket #{approval.ticket_id} was approved." for approval in approvals]
        sentences.append(decisions.format_increase(increase, new_limit))
    _apply_increases(project, increases)
    sentences += [
        f"The {describe_scope(ceiling.scope)} is reached too."
        f" To lift it: {ceiling.format_lift_command()}."
        for ceiling in ceilings.values()
        if ceiling.is_reached and ceiling.scope not in scopes
    ]
    return " ".join([*sentences, "To undo the raise: approval-gate budget raise --undo"])


def undo_raise(
    project: Project,
    rule: str | None = None,
    session_id: str | None = None,
    shown_ceiling: float | None = None,
) -> str:
    """Undo the latest raise of the ceiling of `rule` or `session_id`, or else of any ceiling.

    It is refused if the ceiling is no longer `shown_ceiling`. Returns the owner's message.
    """
    require_human("undo a raise")
    scope = _format_target_scope(rule, session_id)
    if shown_ceiling is not None:
        _require_shown_ceiling(
            _list_run_ceilings(project, (), session_id).get(scope or ""), shown_ceiling
        )
    with decisions.report_write_errors():
        amounts = open_store(project).undo_increase(scope)
    return _describe_reversal(project, amounts.items())


def describe_ticket_reversal(project: Project, ticket_id: int) -> str:
    """Describe the undone raises of a revoked ticket. Return "" if it had none."""
    events = open_store(project).get_ticket_details(ticket_id).activity
    return _describe_reversal(
        project,
        [
            (event.scope, event.increase)
            for event in events
            if event.name == "undo_raise" and event.increase
        ],
    )


def _describe_reversal(project: Project, amounts: Iterable[tuple[str, Money]]) -> str:
    sentences = []
    for scope, amount in amounts:
        if is_scope_expired(scope):
            sentences.append(f"The raise of the {describe_scope(scope)} had already expired.")
            continue
        limit = read_limit(project, scope)
        result = "" if limit is None else f" to {format_usd(limit)}"
        sentences.append(
            f"The {describe_scope(scope)} is lowered by {round_increase(amount)}{result}."
        )
    return " ".join(sentences)


def _require_shown_ceiling(ceiling: Ceiling | None, shown_usd: float) -> Ceiling:
    if not ceiling or abs(float(ceiling.limit) - shown_usd) > 1e-9:
        raise UserError("the ceiling has changed since it was shown; look at it again")
    return ceiling


def _format_target_scope(rule: str | None, session_id: str | None) -> str | None:
    if session_id:
        return format_session_scope(session_id)
    return CEILING_KINDS[rule].format_scope() if rule else None


def _apply_increases(project: Project, increases: Sequence[LimitIncrease]) -> None:
    with decisions.report_write_errors():
        open_store(project).increase_limit(increases)


def _list_ceiling_tickets(project: Project) -> list[Ticket]:
    return [ticket for ticket in open_store(project).list_open_tickets() if ticket.ceiling]


def _select_scopes(ceilings: dict[str, Ceiling], tickets: Sequence[Ticket]) -> list[str]:
    """Return the reached scopes, else those with a ticket, else the narrowest other one."""
    if reached_scopes := [scope for scope, ceiling in ceilings.items() if ceiling.is_reached]:
        return reached_scopes
    # The hook may read another config than this process, so that only its tickets show the stop.
    ticket_scopes = [ticket.ceiling.scope for ticket in reversed(tickets) if ticket.ceiling]
    session_scopes = [scope for scope in ticket_scopes if parse_scope(scope)[1] == "session"]
    period_scopes = [
        kind.format_scope() for kind in CEILING_KINDS.values() if kind.rule != SESSION_BUDGET
    ]
    scopes = session_scopes[:1] + [scope for scope in period_scopes if scope in ticket_scopes]
    return (
        scopes or [scope for scope in period_scopes if scope in ceilings][:1] or period_scopes[:1]
    )


def _list_run_ceilings(
    project: Project, tickets: Sequence[Ticket], session_id: str | None
) -> dict[str, Ceiling]:
    """Return by scope the project's ceilings, after that of one session.

    That is `session_id`, or else the latest session that its own ceiling stops.
    """
    run_spend, kinds = RunSpend(project), list(CEILING_KINDS.values())
    session_kind = CEILING_KINDS[SESSION_BUDGET]
    kinds.remove(session_kind)
    session_ids = [
        *run_spend.runs,
        *(ticket.session_id or "default" for ticket in reversed(tickets)),
    ]
    ceilings = []
    for candidate_id in [session_id] if session_id else dict.fromkeys(session_ids):
        if totals := run_spend.count_session_totals(candidate_id):
            ceilings = list_ceilings(project, totals, [session_kind])
            ceilings = [ceiling for ceiling in ceilings if session_id or ceiling.is_reached]
        if ceilings:
            break
    ceilings += list_ceilings(project, run_spend.project_totals, kinds)
    return {ceiling.scope: ceiling for ceiling in ceilings}
