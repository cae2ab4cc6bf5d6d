"""Applies the input rules, the result rules and the chain rule to one call.

Results are read only when they could change the verdict, so most calls never load this module.
"""

from __future__ import annotations

import time

from approval_gate import loops
from approval_gate.budget.meter import has_transcript
from approval_gate.loops.detector import detect_loop, record_ticket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.loops.detector import Loop
    from approval_gate.model.session_state import LoopHistory
    from approval_gate.model.tool_call import ToolCall, Verdict
    from approval_gate.storage.local.session import Session

_WARNING_VALIDITY_CALLS = 32
_MAX_LATE_RESULTS = 1
_MIN_MARGIN_FOR_DELAY = 4
_READ_DELAYS_SECONDS = (0, 0.05, 0.1, 0.15)
_PROGRESS_MARKERS = (loops.PROGRESS_MARKER, loops.POSSIBLE_PROGRESS_MARKER)


def find_loop(
    session: Session, history: LoopHistory, call: ToolCall, verdict: Verdict
) -> Loop | None:
    """Return the loop that `call`, the last in `history`, continues. `verdict` is the policy's."""
    settings, histories = session.project.budget.loop_detector, session.state["loops"]
    if "asked" in history and session.is_first_delivery:
        from approval_gate.budget.loop_refusals import apply_answer

        apply_answer(session, history)
    if verdict.ticket is not None and session.is_first_delivery:
        record_ticket(history, verdict.ticket)
    loop, has_refusals = detect_loop(history, settings), "refusals" in history
    may_have_chain = loops.may_have_chain(len(histories), history, call)
    if not (loop or may_have_chain or has_refusals or loops.are_results_due(history)):
        return None
    if _has_result_source(call):
        loop = _read_results(session, history, call)
        if may_have_chain:
            _read_subagent_results(histories, call)
    history["due_at"] = history.get("count", 0) + loops.SAFE_CALL_COUNT
    candidates = [loop]
    has_progress = history.get("calls", "")[-1:] in _PROGRESS_MARKERS
    if settings.max_repeats and "results" in history:
        result_loop, has_progress = _apply_result_rules(session, history, call)
        candidates.append(result_loop)
    if settings.max_repeats and may_have_chain:
        from approval_gate.loops.call_summary import CallSummary
        from approval_gate.loops.chains import detect_chain

        summary = CallSummary(call, session.call_digest[: loops.DIGEST_LENGTH])
        candidates.append(detect_chain(histories, call, summary))
    loop = min(filter(None, candidates), key=lambda loop: loop.is_warning, default=None)
    if loop:
        history["due_at"] = 0  # Also for another route's delivery of this call.
    # Reading is most of the cost of a call, so it is put off while the agent makes progress with
    # new calls. A loop in which no call repeats is then found up to `read_delay` calls later.
    is_far_from_limit = history["due_at"] - history.get("count", 0) >= _MIN_MARGIN_FOR_DELAY
    history["read_delay"] = loops.SAFE_CALL_COUNT * (is_far_from_limit and _has_result_source(call))
    if not loop and has_progress and verdict.allowed:
        history.pop("refusals", None)
    return loop


def _read_results(session: Session, history: LoopHistory, call: ToolCall) -> Loop | None:
    """Read the agent's results, and return what the input rules then find."""
    from approval_gate.budget.loop_results import read_new_results

    previous_number = history.get("count", 0) - 1
    # A harness buffers its transcript, so with a fast model the last results may not be there yet.
    for delay_seconds in _READ_DELAYS_SECONDS if call.route and not call.is_probe else (0,):
        time.sleep(delay_seconds)
        read_new_results(session.state["loops"], call, previous_number)
        loop = detect_loop(history, session.project.budget.loop_detector)
        is_complete = f" {previous_number}:" not in f" {history.get('pending')}"
        if is_complete or not loop or loop.is_polling or "refusals" in history:
            break
    return loop


def _has_result_source(call: ToolCall) -> bool:
    """The harnesses that send no path keep their transcripts at a known location."""
    return has_transcript(call.harness, call.transcript_path) and bool(
        call.transcript_path or call.harness != "claude"
    )


def _read_subagent_results(histories: dict[str, LoopHistory], call: ToolCall) -> None:
    """A subagent's last results arrive after its last hook call."""
    from approval_gate.budget.loop_results import read_new_results
    from approval_gate.model.tool_call import ToolCall

    for agent_id, history in histories.items():
        is_unread = history.get("pending") and not history.get("is_productive")
        if is_unread and agent_id not in ("", call.agent_id[:80]):
            agent_call = ToolCall("", {})
            vars(agent_call).update(vars(call), agent_id=agent_id)
            read_new_results(histories, agent_call, history.get("count", 0))


def _apply_result_rules(
    session: Session, history: LoopHistory, call: ToolCall
) -> tuple[Loop | None, bool]:
    """Return the loop that `call` continues, and whether the agent has recovered from any."""
    from approval_gate.loops.call_summary import CallSummary
    from approval_gate.loops.result_records import list_records
    from approval_gate.loops.result_rules import ResultRules

    rules = ResultRules(list_records(history), session.project.budget.loop_detector)
    call_count = history.get("count", 0)
    # Results that are late may belong to the calls before this one.
    late_count = min(len(history.get("pending", "").split()) - 1, _MAX_LATE_RESULTS)
    history["due_at"] = call_count + rules.safe_call_count - late_count
    summary = CallSummary(call, session.call_digest[: loops.DIGEST_LENGTH])
    loop = rules.detect_loop(summary, history.get("waiting", False))
    # The results of parallel calls arrive together, and can pass a limit with no warning.
    warning_age = call_count - history.get("warned_at", -_WARNING_VALIDITY_CALLS)
    if loop and warning_age >= _WARNING_VALIDITY_CALLS and not history.get("refusals"):
        loop.is_warning = True
    return loop, rules.is_recovered
