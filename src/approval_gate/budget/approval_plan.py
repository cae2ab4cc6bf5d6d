"""What the approval of a ceiling's ticket would raise now, and whether the ticket is obsolete."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from approval_gate.budget.ceilings import Ceiling, get_override_path, list_ceilings
from approval_gate.budget.run_spend import RunSpend
from approval_gate.model.decision import LimitIncrease
from approval_gate.model.money import Money
from approval_gate.model.spend import describe_scope, format_usd, is_scope_expired
from approval_gate.model.ticket import ReachedCeiling, Ticket
from approval_gate.storage import open_store
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.project import Project

NO_RAISE_TEXT = "No ceiling is stopping its run, so an approval raises none."


@dataclass(frozen=True)
class PlannedRaise:
    ceiling: Ceiling
    increase: LimitIncrease

    @property
    def new_limit(self) -> Money:
        return self.ceiling.limit + self.increase.amount

    @property
    def description(self) -> str:
        ceiling = self.ceiling
        return (
            f"Approving raises the {describe_scope(ceiling.scope)} from {format_usd(ceiling.limit)}"
            f" to {format_usd(self.new_limit)}; {format_usd(ceiling.spent)} is spent."
        )

    def serialize_fields(self) -> dict[str, object]:
        return {
            "rule": self.ceiling.rule,
            "usd": float(self.ceiling.spent),
            "ceiling": float(self.ceiling.limit),
            "new_ceiling": float(self.new_limit),
        }


def plan_raises(run_spend: RunSpend, ticket: Ticket, record: ReachedCeiling) -> list[PlannedRaise]:
    """Plan a raise of the ticket's ceiling, and of every other one that stops its run.

    No ceiling gets more headroom than the ticket showed. An amount may be zero.
    """
    project, totals = run_spend.project, run_spend.count_ticket_totals(ticket)
    # The hook may read another config than this process, as with BUDGET_GUARD_CONFIG.
    max_usd_by_scope = {}
    if record.config_path != get_override_path(project):
        increase = record.increase
        if increase is None:
            increase = open_store(project).get_limit_increase(record.scope)
        max_usd_by_scope[record.scope] = float(max(record.limit - increase, Money(0)))
    return [
        PlannedRaise(ceiling, ceiling.create_increase(min(ceiling.increment, record.increment)))
        for ceiling in list_ceilings(project, totals, max_usd_by_scope=max_usd_by_scope)
        if ceiling.scope == record.scope or ceiling.is_reached
    ]


@dataclass(frozen=True)
class TicketOutlook:
    """The current state of an open ticket. It is empty unless the ticket is a ceiling's."""

    raises: tuple[PlannedRaise, ...] = ()
    obsolete_reason: str = ""  # Empty while the ticket's ceiling stops its run.

    @property
    def raise_lines(self) -> list[str]:
        lines = [planned.description for planned in self.raises]
        return lines or ([NO_RAISE_TEXT] if self.obsolete_reason else [])

    def serialize_fields(self) -> dict[str, object]:
        if not (self.raises or self.obsolete_reason):
            return {}
        raises = [planned.serialize_fields() for planned in self.raises]
        return {"obsolete": bool(self.obsolete_reason), "approval_raises": raises}


def assess_ticket(run_spend: RunSpend, ticket: Ticket) -> TicketOutlook:
    """If the spend cannot be read, the ticket is not obsolete."""
    if record := ticket.ceiling:
        with BestEffort(run_spend.project, "assess ticket", ignores_os_errors=True):
            raises = plan_raises(run_spend, ticket, record)
            ceilings = {planned.ceiling.scope: planned.ceiling for planned in raises}
            return TicketOutlook(
                tuple(planned for planned in raises if planned.increase.amount),
                _explain_obsolescence(ticket, record, ceilings.get(record.scope)),
            )
    return TicketOutlook()


def _explain_obsolescence(ticket: Ticket, record: ReachedCeiling, ceiling: Ceiling | None) -> str:
    if ceiling and ceiling.is_reached:
        return ""
    if ceiling:
        state = f"{format_usd(ceiling.spent)} of {format_usd(ceiling.limit)} is spent now"
    else:
        state = "that period is over" if is_scope_expired(record.scope) else "it is no longer set"
    return (
        f"The {describe_scope(record.scope)} was reached at {format_usd(record.limit)}"
        f" (filed {ticket.timestamp[:10]}), but {state}."
    )


def partition_tickets(
    project: Project, tickets: Iterable[Ticket]
) -> tuple[list[tuple[Ticket, TicketOutlook]], list[tuple[Ticket, str]]]:
    """Return the tickets that wait for an answer, and the obsolete ones with their reasons."""
    run_spend, waiting, obsolete = RunSpend(project), [], []
    for ticket in tickets:
        # These accumulate, so no spend is counted for them.
        if ticket.ceiling and is_scope_expired(ticket.ceiling.scope):
            obsolete.append((ticket, _explain_obsolescence(ticket, ticket.ceiling, None)))
        elif (outlook := assess_ticket(run_spend, ticket)).obsolete_reason:
            obsolete.append((ticket, outlook.obsolete_reason))
        else:
            waiting.append((ticket, outlook))
    return waiting, obsolete
