"""Matches a result to its call, and records it in the agent's history. Does no I/O."""

from __future__ import annotations

from approval_gate import loops
from approval_gate.loops import result_records as kinds
from approval_gate.loops.call_digest import compute_call_digest
from approval_gate.loops.result_classifier import ResultClassifier
from approval_gate.loops.result_records import PendingCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from approval_gate.model.call_result import CallResult
    from approval_gate.model.session_state import LoopHistory

_BLOCK_PREFIX = "BLOCKED ["


def take_pending_call(
    history: LoopHistory, result: CallResult, last_number: int
) -> PendingCall | None:
    """Remove and return the call of `result`, among those numbered up to `last_number`."""
    entries = history.get("pending", "").split()
    key = f":{loops.compute_id_digest(result.call_id)}:"
    matches = [entry for entry in entries if result.call_id and key in entry]
    if not matches and result.call:  # Some harnesses give a hook no call id, or a different one.
        key = f":{compute_call_digest(result.call)[: loops.DIGEST_LENGTH]}:"
        matches = [entry for entry in entries if key in entry]
    if not matches or (pending := PendingCall(matches[0])).number > last_number:
        return None
    entries.remove(pending.entry)
    history["pending"] = " ".join(entries)
    return pending


def is_loop_refusal(result: CallResult) -> bool:
    return f"{_BLOCK_PREFIX}LOOP_" in result.output[:1000]


def record_result(
    history: LoopHistory,
    pending: PendingCall,
    result: CallResult,
    other_histories: Iterable[LoopHistory] = (),
) -> None:
    """Append `result`, and correct what the input rules assumed about its call."""
    if is_loop_refusal(result):
        return
    if result.is_error and (index := result.output.find(_BLOCK_PREFIX, 0, 1000)) >= 0:
        # Only the first line of the gate's own message is the same for each retry.
        result.output = result.output[index:].partition("\n")[0]
    classifier = ResultClassifier(history, pending, result)
    kind = classifier.classify_result()
    is_sleep = classifier.call.is_no_op and kind == kinds.POLL
    # A sleep and the check that follows it are one poll.
    if not is_sleep or loops.AFTER_PAUSE_FLAG in pending.flags:
        kinds.append_record(history, kind, *classifier.list_fields())
    if "is_productive" not in history and classifier.is_new_to_session(other_histories):
        history["is_productive"] = True
    if kind == kinds.NEW and not classifier.is_repeated_call:
        mark_progress(history, pending.number - 1)  # The call is the first of any repeats.
    elif kind not in (kinds.REPEAT, kinds.SIMILAR_ERROR):
        mark_progress(history, pending.number)
    elif classifier.output.is_error:
        _set_marker(history, pending.number, "")
    history["waits"] = 0


def reset_history(history: LoopHistory, last_number: int) -> None:
    """Discard what is known of the calls numbered up to `last_number`."""
    for key in ("results", "refusals", "warned_at", "rounds", "waits", "retries"):
        history.pop(key, None)  # type: ignore[misc]
    entries = history.get("pending", "").split()
    history["pending"] = " ".join(
        entry for entry in entries if PendingCall(entry).number > last_number
    )
    later_count = history.get("count", 0) - last_number
    calls = history.get("calls", "").split()
    history["calls"] = " ".join(calls[-later_count:] if later_count else ())


def mark_progress(history: LoopHistory, number: int) -> None:
    _set_marker(history, number, loops.PROGRESS_MARKER)


def _set_marker(history: LoopHistory, number: int, marker: str) -> None:
    entries = history.get("calls", "").split()
    index = len(entries) - 1 - (history.get("count", 0) - number)
    if 0 <= index < len(entries):
        entries[index] = entries[index][: loops.DIGEST_LENGTH] + marker
        history["calls"] = " ".join(entries)
