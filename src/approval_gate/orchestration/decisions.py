"""The owner's answer to a ticket of any kind. Every surface calls it."""

from __future__ import annotations

from approval_gate.approvals import decisions
from approval_gate.budget.increases import approve_ceiling_ticket, describe_ticket_reversal
from approval_gate.storage.project import Project


def decide_ticket(
    project: Project, ticket_id: int, answer: decisions.Answer, shown_revision: str | None = None
) -> str:
    """Record `answer`, and return a message that states its effect.

    It is refused if the ticket's revision is no longer `shown_revision`.
    """
    details = decisions.read_answered_ticket(project, ticket_id, answer, shown_revision)
    if answer.is_approval and (ceiling := details.ticket.ceiling):
        return approve_ceiling_ticket(project, details, ceiling, answer)
    return decisions.record_answer(project, details.ticket, answer)


def revoke_ticket(project: Project, ticket_id: int) -> str:
    """Withdraw the answer to a ticket, and return a message that states the effect."""
    message = decisions.revoke_decision(project, ticket_id)
    return f"{message} {describe_ticket_reversal(project, ticket_id)}".strip()
