"""Checks the ceilings at the start and end of a turn. It never raises."""

from __future__ import annotations

from approval_gate.budget.meter import has_transcript
from approval_gate.budget.turns import apply_turn_ceilings, count_recent_sessions
from approval_gate.model.events import SessionEnd, TurnStart
from approval_gate.model.tool_call import Verdict
from approval_gate.storage.local import recent_turns
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.events import TurnEvent
    from approval_gate.storage.project import Project


def check_turn(project: Project, event: TurnEvent) -> Verdict:
    """Count spend, and refuse a `TurnStart` past a ceiling. An error never refuses a turn."""
    verdict = Verdict()
    with BestEffort(project, "reset loop history"):
        if isinstance(event, TurnStart) and event.is_new_prompt:
            _record_new_prompt(project, event)
    with BestEffort(project, "check budget"):
        if project.budget.enabled or project.budget.has_total_ceiling:
            verdict = _check_ceilings(project, event)
    return verdict


def _record_new_prompt(project: Project, event: TurnStart) -> None:
    if project.budget.is_loop_detection_enabled:
        from approval_gate.budget.loop_results import record_person_turn

        with Session(project, event.session_id, event.is_probe) as session:
            record_person_turn(session)


def _check_ceilings(project: Project, event: TurnEvent) -> Verdict:
    is_start = isinstance(event, TurnStart)
    if isinstance(event, TurnStart) and not event.is_probe:
        _count_other_sessions(project, event)
    with Session(project, event.session_id, event.is_probe) as session:
        verdict = apply_turn_ceilings(session, event)
    has_transcripts = has_transcript(event.harness, event.transcript_path) and not event.is_probe
    # Refused runs are not listed, not even at their end, because they would displace the others.
    if has_transcripts and verdict.allowed and not isinstance(event, SessionEnd):
        with BestEffort(project, "record turn"):
            recent_turns.record_turn(project, event, is_running=is_start)
    return verdict


def _count_other_sessions(project: Project, event: TurnStart) -> None:
    # The Python API starts a turn for each model request, and one scan for each prompt is enough.
    if event.harness == "python" and not event.is_new_prompt:
        return
    with BestEffort(project, "count spend"):
        count_recent_sessions(project, event.session_id)
    with BestEffort(project, "count unseen spend"):
        from approval_gate.budget.unseen_spend import count_unseen_spend

        count_unseen_spend(project)
    with BestEffort(project, "prune budget state"):  # A project's runs may never call a tool.
        from approval_gate.storage.files.pruning import prune_budget_state

        prune_budget_state(project)
