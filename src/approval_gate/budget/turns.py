"""Applies the ceilings at the start and end of a turn, when no tool is called."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.budget import list_near_ceilings, update_spend
from approval_gate.budget.notes import add_ceiling_warnings, add_config_notes, save_budget_copy
from approval_gate.harnesses import get_harness
from approval_gate.harnesses.transcript_files import TranscriptCursor
from approval_gate.model.events import TurnEnd, TurnStart
from approval_gate.model.tool_call import ToolCall, Verdict
from approval_gate.storage.local import recent_turns
from approval_gate.storage.local.session import Session
from approval_gate.storage.local.time_zone import record_time_zone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from approval_gate.budget.ceilings import Ceiling
    from approval_gate.model.events import TurnEvent
    from approval_gate.model.usage import SpendTotals
    from approval_gate.storage.project import Project

TURN_TOOL_NAME = "(turn)"  # The tool name in the log entry of a refused turn.
# A job that is restarted in a loop must not fill the log.
_REFUSAL_LOG_INTERVAL_SECONDS = 3600


def count_recent_sessions(project: Project, current_session_id: str) -> None:
    """Count what the project's other recent sessions have spent since their last event."""
    for session_id, harness_name, transcript_path in recent_turns.consume_recent_sessions(project):
        if session_id == current_session_id:
            continue
        with (
            Session(project, session_id, is_background=True) as session,
            session.suppress_errors("count spend"),
        ):
            # If the lock is held, the session's own hook is counting.
            if session.is_saved and _has_usage_file(session, harness_name, transcript_path):
                update_spend(session, harness_name, transcript_path)


def apply_turn_ceilings(session: Session, event: TurnEvent) -> Verdict:
    """Count the session's spend. Only a `TurnStart` can be refused."""
    save_budget_copy(session)
    record_time_zone(session)
    totals, verdict = _count_spend(session, event), Verdict()
    ceilings = list_near_ceilings(session, totals, event.is_attended)
    if reached_ceilings := [ceiling for ceiling in ceilings if ceiling.is_reached]:
        verdict = _apply_reached_ceilings(session, event, reached_ceilings, totals)
    with session.suppress_errors("add notes"):
        if ceilings and not reached_ceilings:
            channel: Literal["turn"] | None = "turn" if isinstance(event, TurnStart) else None
            add_ceiling_warnings(session, ceilings, verdict, channel)
        if totals.unknown_models or session.project.budget.error:
            add_config_notes(session, totals, verdict)
        if isinstance(event, TurnEnd) and session.state.get("problem"):
            _add_problem_note(session, verdict)
    return verdict


def _add_problem_note(session: Session, verdict: Verdict) -> None:
    """Tell the user once in `session` that its transcript exists but its usage cannot be read."""
    from approval_gate.storage.local.session_fallbacks import claim_notice
    from approval_gate.storage.local.transcript_problems import list_transcript_problems

    for problem in list_transcript_problems(session.project):
        is_relevant = problem.session_id == session.id[:60] and not problem.is_absent
        if is_relevant and claim_notice(session, "mentioned", "user transcript problem"):
            verdict.user_notes.append(f"approval-gate: ceilings may not hold: {problem.reason}.")


def _count_spend(session: Session, event: TurnEvent) -> SpendTotals:
    harness_name, path = event.harness, event.transcript_path
    # Before the first response, an absent transcript is normal and must not be reported.
    if not (isinstance(event, TurnEnd) or _has_usage_file(session, harness_name, path)):
        harness_name, path = "python", ""
    return update_spend(session, harness_name, path, is_attended=event.is_attended)


def _has_usage_file(session: Session, harness_name: str, transcript_path: str) -> bool:
    with session.suppress_errors("find transcript"):
        cursor = TranscriptCursor(session.state.get("cursors"))
        paths = get_harness(harness_name).list_usage_paths(session.id, transcript_path, cursor)
        return any(map(os.path.exists, paths))
    return True  # `update_spend` recovers from damaged cursors.


def _apply_reached_ceilings(
    session: Session, event: TurnEvent, ceilings: Sequence[Ceiling], totals: SpendTotals
) -> Verdict:
    from approval_gate.budget.ceiling_tickets import block_at_ceilings, file_ceiling_tickets

    verdict = Verdict()
    if event.is_attended and session.project.config.when_attended == "ask":
        # A turn has no permission prompt, and a refused turn would never reach one.
        note = f"{ceilings[0].summary} The next tool call asks for your approval."
        verdict.user_notes.append(f"approval-gate: {note}")
        return verdict
    call = ToolCall(TURN_TOOL_NAME, {}, event.cwd, event.session_id)
    call.harness, call.transcript_path = event.harness, event.transcript_path
    call.is_attended, call.is_probe = event.is_attended, event.is_probe
    call.is_first_delivery = False  # Logs neither a block nor a retry of the ticket.
    if not isinstance(event, TurnStart):
        summary = file_ceiling_tickets(session, call, ceilings, totals).summary
        verdict.user_notes.append(f"approval-gate: {summary}")
        return verdict
    with session.suppress_errors("throttle log"):
        action = f"log {ceilings[0].fingerprint} {event.is_probe}"
        call.is_first_delivery = recent_turns.claim_interval(
            session.project, action, _REFUSAL_LOG_INTERVAL_SECONDS
        )
    verdict = block_at_ceilings(session, call, ceilings, totals)
    verdict.lines.append("This turn was refused before the model was called.")
    return verdict
