"""Brings results into a session's loop histories, from a transcript or from the Python API."""

from __future__ import annotations

from approval_gate.loops import results
from approval_gate.model.call_result import CallResult

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from approval_gate.model.session_state import LoopHistory
    from approval_gate.model.tool_call import ToolCall
    from approval_gate.storage.local.session import Session


def read_new_results(histories: dict[str, LoopHistory], call: ToolCall, last_number: int) -> None:
    """Record the unread results of the calls of `call`'s agent, up to the call `last_number`."""
    from approval_gate.harnesses.results import read_results
    from approval_gate.harnesses.transcript_files import TranscriptCursor

    history = histories[call.agent_id[:80]]
    cursor, is_new_turn = TranscriptCursor(history.get("cursor")), False
    # A first read starts with the prompt of the calls that are already recorded.
    is_after_call = "cursor" in history
    try:
        for item in read_results(call, cursor):
            if not isinstance(item, CallResult):
                is_new_turn = is_after_call
            elif pending := results.take_pending_call(history, item, last_number):
                if is_new_turn:
                    _start_turn(histories, history, pending.number - 1)
                is_new_turn, is_after_call = False, True
                results.record_result(history, pending, item, _list_others(histories, history))
    except OSError:  # The input rules still apply, and the budget reports the transcript.
        return
    if is_new_turn:
        _start_turn(histories, history, last_number)
    history["cursor"] = cursor.serialize_fields()


def record_reported_result(session: Session, result: CallResult) -> None:
    """Record a result that the caller reports. One whose call is not pending is ignored."""
    histories = session.state.get("loops", {})
    for history in reversed(list(histories.values())):
        if pending := results.take_pending_call(history, result, history.get("count", 0)):
            results.record_result(history, pending, result, _list_others(histories, history))
            return


def record_person_turn(session: Session) -> None:
    """Reset every loop history, because a person has sent a message."""
    session.state.pop("loops", None)


def _start_turn(histories: dict[str, LoopHistory], history: LoopHistory, last_number: int) -> None:
    results.reset_history(history, last_number)
    for other_history in _list_others(histories, history):
        other_history["is_productive"] = True  # A chain of subagents ends here.


def _list_others(histories: Mapping[str, LoopHistory], history: LoopHistory) -> list[LoopHistory]:
    return [other_history for other_history in histories.values() if other_history is not history]
