"""Warns an agent that is close to a loop, blocks one that is in it, and ends one that persists."""

from __future__ import annotations

from approval_gate.loops.result_records import append_refusal
from approval_gate.model.tool_call import create_block_verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.budget.enforcer import BudgetEnforcer
    from approval_gate.loops.detector import Loop
    from approval_gate.model.session_state import LoopHistory
    from approval_gate.model.tool_call import Verdict
    from approval_gate.storage.local.session import Session

_CALLS_PER_WARNING = 8
_LOOP_ADVICE = "Repeating it will not help. Change your approach, or stop and report what is stuck."
_POLL_ADVICE = (
    "Wait in one blocking command that returns when the state changes, do other work,"
    " or stop and report what is stuck."
)


def answer_loop(
    enforcer: BudgetEnforcer, verdict: Verdict, loop: Loop, history: LoopHistory
) -> Verdict:
    """Return the policy's `verdict` with a warning, or a block for `loop`."""
    advice = _POLL_ADVICE if loop.is_polling else _LOOP_ADVICE
    if not loop.is_warning:
        block = create_block_verdict(loop.rule, f"The agent {loop.description}.", advice)
        return _refuse_call(enforcer, verdict, block, loop, history)
    call_count = history.get("count", 0)
    if call_count - history.get("warned_at", -_CALLS_PER_WARNING) >= _CALLS_PER_WARNING:
        history["warned_at"] = call_count
        verdict.notes.append(
            f"approval-gate warning: this looks like a loop. The agent {loop.description}."
            f" Such calls will soon be blocked. {advice}"
        )
    return verdict


def apply_answer(session: Session, history: LoopHistory) -> None:
    """Reset `history` if the person approved the call that they were asked about."""
    from approval_gate.budget.prompts import read_prompt_outcome
    from approval_gate.loops.results import reset_history

    if read_prompt_outcome(session, history.pop("asked")) == "approved":
        reset_history(history, history.get("count", 0) - 1)


def _refuse_call(
    enforcer: BudgetEnforcer, verdict: Verdict, block: Verdict, loop: Loop, history: LoopHistory
) -> Verdict:
    """A block by the policy is kept, and counts toward the end of the run."""
    from approval_gate.budget.notes import notify_owner
    from approval_gate.budget.prompts import ask_person
    from approval_gate.budget.refusals import MAX_REFUSALS, end_run, log_refusal

    session, evaluation = enforcer.session, enforcer.evaluation
    question = create_block_verdict(loop.rule, block.summary, "Approve this call to let it go on.")
    if (prompt := ask_person(enforcer, verdict, question)) is not None:
        history["asked"] = evaluation.call.call_id
        return prompt
    verdict = block if verdict.allowed else verdict
    if session.is_first_delivery:
        history["refusals"] = history.get("refusals", 0) + 1
        append_refusal(history)
    if history.get("refusals", 0) + loop.other_refusal_count > MAX_REFUSALS:
        end_run(verdict, evaluation.call)
        call_text = evaluation.redact_for_display(evaluation.format_call(), 200)
        outcome = "was ended" if evaluation.call.can_end_run else "must be stopped by hand"
        text = (
            f"A run {outcome} (session {evaluation.redact_for_display(session.id, 40)}), because"
            f" its agent {loop.description}. The last call: {call_text}\nIf that was intended,"
            f' raise the limits under "loop_detector" in {session.project.budget.path}.'
        )
        notify_owner(session, text, f"loop {session.key}")
    elif verdict is block and evaluation.call.can_end_run:
        verdict.lines.append("If such calls go on, the run will be ended.")
    if verdict is block or verdict.end_run:
        log_refusal(enforcer, verdict, loop.rule, block.summary)
    return verdict


def format_round_note(round_count: int) -> str:
    return (
        f"approval-gate: this is round {round_count} of editing and running the same check."
        " If it is not getting closer, step back or ask for help."
    )
