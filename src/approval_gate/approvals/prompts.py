"""Records the calls that the harness asks the person at the terminal about, and the answers.

The hook exits before the person answers. So each open prompt is stored, and a later hook process
logs its outcome: `approved`, `rejected`, `unanswered`, or `unknown` if there is no transcript.
"""

from __future__ import annotations

import os
import time

from approval_gate._util import clock
from approval_gate.approvals.block_logging import MAX_LOGGED_CALL_LENGTH
from approval_gate.model.events import LifecycleEvent, SessionEnd, ToolResult
from approval_gate.model.prompt import Prompt
from approval_gate.model.tool_call import MAX_SESSION_ID_LENGTH
from approval_gate.storage.local import heartbeat
from approval_gate.storage.local.best_effort import BestEffort

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from approval_gate._util import JsonObject
    from approval_gate.evaluation import PolicyEvaluation
    from approval_gate.model.tool_call import ToolCall, Verdict
    from approval_gate.storage.project import Project
    from approval_gate.storage.protocol import CallStore, Store

    # Takes a transcript path, a call id and cursors. Raises OSError without a transcript.
    OutcomeReader = Callable[[str, str, JsonObject], str | None]

_EXPIRY_SECONDS = 7 * clock.SECONDS_PER_DAY  # A killed session never reports its end.
_MAX_CALL_ID_LENGTH = 100
_MAX_SEARCHED_EVENTS = 50


def record_prompt(store: CallStore, evaluation: PolicyEvaluation) -> None:
    """Record the prompt for the acts of `evaluation`. The budget records its own prompts."""
    if evaluation.acts:
        store.record_prompt(build_prompt(evaluation))


def build_prompt(evaluation: PolicyEvaluation, question: Verdict | None = None) -> Prompt:
    """The rule is that of the first act, or of the budget's `question` if there is no act."""
    call, acts, redact_text = evaluation.call, evaluation.acts, evaluation.redact_for_display
    if acts or question is None:
        rule, description = acts[0].rule, acts[0].description
    else:
        rule, description = question.rule or "", question.summary
    return Prompt(
        session_id=call.session_id[:MAX_SESSION_ID_LENGTH],
        call_id=call.call_id[:_MAX_CALL_ID_LENGTH] or os.urandom(8).hex(),
        rule=rule,
        tool_name=call.name[:100],
        act_description=redact_text(description),
        call_text=redact_text(evaluation.format_call(), MAX_LOGGED_CALL_LENGTH),
        # A target that holds a credential is not stored, and so stays undeclared.
        targets=[target for act in acts for target in act.targets if redact_text(target) == target],
        asked_at=time.time(),
        transcript_path=call.transcript_path,
        transcript_cursors={},
    )


def find_logged_outcome(store: Store, session_id: str, call_id: str) -> str | None:
    """Return the outcome of the latest prompt for `call_id`, or None if it has none."""
    from approval_gate.model.history import Activity

    expected_ids = session_id[:MAX_SESSION_ID_LENGTH], call_id[:_MAX_CALL_ID_LENGTH]
    for event in store.search_history(_MAX_SEARCHED_EVENTS, "activity", expected_ids[1]):
        if isinstance(event, Activity):
            fields = event.stored_fields
            if (fields.get("session_id") or "default", fields.get("call_id")) == expected_ids:
                return event.name.partition("_")[2] or None
    return None


def record_prompt_outcomes(
    store: CallStore,
    project: Project,
    event: ToolCall | LifecycleEvent,
    read_outcome: OutcomeReader,
) -> None:
    """Log each outcome that is now known, and declare the dependencies of approved acts."""
    changed_prompts = []
    for prompt in store.list_open_prompts():
        previous_cursors = dict(prompt.transcript_cursors)
        prompt.outcome = _find_outcome(prompt, event, read_outcome)
        if prompt.outcome or prompt.transcript_cursors != previous_cursors:
            changed_prompts.append(prompt)
        # Before the prompt is closed, so that the next hook process retries after an error.
        if prompt.outcome == "approved" and prompt.targets:
            from approval_gate.approvals.dependency_additions import approve_dependencies

            approve_dependencies(project, list(prompt.targets))
        if prompt.outcome == "approved" and prompt.increases:
            from approval_gate.approvals.decisions import apply_prompt_increases

            with BestEffort(project, "raise ceiling"):  # After an error, the person is asked again.
                apply_prompt_increases(project, prompt.increases)
    if changed_prompts:
        closed_prompts = store.update_prompts(changed_prompts)
        outcomes = [prompt.outcome for prompt in closed_prompts if prompt.outcome]
        with BestEffort(project, "save heartbeat"):
            heartbeat.count_prompt_outcomes(project, outcomes)


def _find_outcome(
    prompt: Prompt, event: ToolCall | LifecycleEvent, read_outcome: OutcomeReader
) -> str | None:
    transcript_path = prompt.transcript_path
    is_final = time.time() - prompt.asked_at > _EXPIRY_SECONDS
    if prompt.session_id == event.session_id[:MAX_SESSION_ID_LENGTH]:
        if isinstance(event, ToolResult) and prompt.call_id == event.call_id[:_MAX_CALL_ID_LENGTH]:
            return "approved"
        is_final |= isinstance(event, SessionEnd)
        # Entering a worktree moves the transcript.
        transcript_path = event.transcript_path or transcript_path
    try:
        outcome = read_outcome(transcript_path, prompt.call_id, prompt.transcript_cursors)
    except OSError:
        return "unknown" if is_final else None
    return outcome or ("unanswered" if is_final else None)
