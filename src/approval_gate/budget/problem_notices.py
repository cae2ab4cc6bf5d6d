"""Tells the owner that a session's spend cannot be read."""

from __future__ import annotations

from approval_gate._util import clock
from approval_gate.budget.notes import notify_owner
from approval_gate.storage.local.session_fallbacks import claim_notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.transcript_problem import TranscriptProblem
    from approval_gate.storage.local.session import Session


def notify_of_problem(session: Session, problem: TranscriptProblem) -> None:
    """Notify once for a session, and once a day for a job that keeps starting new sessions."""
    if claim_notice(session, "mentioned", "transcript problem"):
        text = f"Spend ceilings may not hold in run {problem.session_id[:60]}: {problem.reason}."
        dedup_key = f"transcript problem {session.project.root} {clock.format_local_date()}"
        notify_owner(session, text, dedup_key)
