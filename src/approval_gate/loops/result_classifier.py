"""Classifies the result of a call against an agent's earlier results. Does no I/O."""

from __future__ import annotations

from approval_gate import loops
from approval_gate.loops import result_records as kinds
from approval_gate.loops.call_summary import CallSummary
from approval_gate.loops.output_summary import OutputSummary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from approval_gate.loops.result_records import PendingCall
    from approval_gate.model.call_result import CallResult
    from approval_gate.model.session_state import LoopHistory

_MIN_INFORMATIVE_BYTES = 400  # A shorter reply may be a tool's constant acknowledgement.
_MIN_REPORT_BYTES = 80  # A shorter error, such as "404", may be the answer for each object.
_POLL_ROUND_LENGTH = 3


class ResultClassifier:
    def __init__(self, history: LoopHistory, pending: PendingCall, result: CallResult) -> None:
        self._pending = pending
        self._is_edit = loops.EDIT_FLAG in pending.flags
        self._is_waiting = loops.WAITING_FLAG in pending.flags
        self._is_delegation = (result.call.name if result.call else "") in loops.DELEGATION_TOOLS
        call = self.call = CallSummary(result.call, pending.digest)
        # The reply to an edit may quote the file.
        output = self.output = OutputSummary(result, not (call.is_read or self._is_edit))
        # Most results share nothing with an earlier one, and then none has to be parsed.
        keys = pending.digest, call.intent, output.digest, output.loose_digest
        is_related = any(map(history.get("results", "").__contains__, keys))
        records = self._records = kinds.list_records(history) if is_related else []
        self.is_repeated_call = any(record.call_digest == pending.digest for record in records)
        self._is_identical = any(record.digest == output.digest for record in records)
        self._is_seen = self._is_identical or any(
            record.loose_digest == output.loose_digest for record in records
        )
        self._previous_index = self._find_previous_index()
        self._outcome = self._classify_outcome()

    def list_fields(self) -> list[str]:
        """Return the fields of the `ResultRecord` that follow its kind."""
        call_fields = [self._pending.digest, self.call.intent, self.call.family]
        return [self._outcome, *call_fields, self.output.digest, self.output.loose_digest]

    def is_new_to_session(self, other_histories: Iterable[LoopHistory]) -> bool:
        """Whether the call achieved something that no other agent has. Delegating does not."""
        is_change, output = self._outcome in kinds.CHANGES, self.output
        if self._is_delegation or (self._is_seen and not is_change):
            return False
        is_call_key = is_change and (self._is_seen or self._outcome == kinds.CHANGED_FILES)
        keys = [self._pending.digest] if is_call_key else [output.digest, output.loose_digest]
        return not any(key in other.get("results", "") for other in other_histories for key in keys)

    def classify_result(self) -> str:
        """Return one of the kinds in `result_records`."""
        if self.call.is_no_op and (self._is_waiting or self._previous_index is not None):
            return kinds.POLL if self._is_waiting else kinds.REPEAT
        if self._is_edit and not self._is_seen:
            return kinds.SIMILAR_ERROR if self.output.is_error else kinds.NEW
        if self._previous_index is not None:
            return self._classify_repeated_call(self._previous_index)
        return self._classify_new_call() if self._is_seen else kinds.NEW

    def _classify_repeated_call(self, previous_index: int) -> str:
        call, output = self.call, self.output
        later_records = self._records[previous_index + 1 :]
        outcomes = {record.outcome for record in later_records}
        has_change = kinds.CHANGED_FILES in outcomes
        if not (self._is_identical or output.is_error) and self._is_seen and self.is_repeated_call:
            return kinds.NEUTRAL  # The ids that differ may be those of new objects.
        own_outcomes = {record.outcome for record in self._records if record.intent == call.intent}
        if own_outcomes == {kinds.FAILED} and not output.is_error:
            return kinds.NEW  # A retry has succeeded.
        if not self._is_seen:
            return kinds.NEW if has_change or output.is_error else kinds.ADVANCED
        # A file that reads the same as before shows that a possible change was none.
        has_change |= kinds.MAY_HAVE_CHANGED_FILES in outcomes and not call.is_read
        is_status = (output.is_pending or call.is_step) and not (output.is_error or self._is_edit)
        if (self._is_waiting or is_status) and not has_change:
            return kinds.POLL
        if output.is_error:
            return kinds.REPEAT
        recent_kinds = {record.kind for record in self._records[-_POLL_ROUND_LENGTH:]}
        if has_change or kinds.POLL in recent_kinds:
            return kinds.NEUTRAL
        if not any(record.is_progress for record in later_records):
            return kinds.REPEAT
        # A repeated action, such as a click on "Next", may be the cause of the new result.
        return kinds.REREAD if call.is_read else kinds.NEUTRAL

    def _classify_new_call(self) -> str:
        """Classify a result that was seen before, of a call that was not."""
        call, output = self.call, self.output
        if output.is_error and not (call.is_search and output.length <= 1):
            is_after_change = self._records[-1].outcome == kinds.CHANGED_FILES
            is_varied = self._is_identical and (
                call.has_setting or output.length >= _MIN_REPORT_BYTES
            )
            if self._is_edit or self._is_delegation or is_after_change or is_varied:
                return kinds.REPEAT
            is_similar = self._is_identical and output.length and call.has_number
            return kinds.SIMILAR_ERROR if is_similar else kinds.SWEEP
        if call.is_search:
            return kinds.SWEEP
        is_reread = call.is_read and self._is_identical and output.length >= _MIN_INFORMATIVE_BYTES
        return kinds.REREAD if is_reread else kinds.NEUTRAL

    def _classify_outcome(self) -> str:
        if self.output.is_error:
            return kinds.FAILED
        if self._previous_index is not None:
            return kinds.SUCCEEDED
        if loops.PROGRESS_MARKER in self._pending.flags and not self.call.is_gesture:
            return kinds.CHANGED_FILES
        is_passive = self.call.is_read or self.call.is_no_op or self._is_waiting
        return kinds.SUCCEEDED if is_passive else kinds.MAY_HAVE_CHANGED_FILES

    def _find_previous_index(self) -> int | None:
        """Return the index of the last result of this call or a respelling of it."""
        # Two edits of a file differ, and two filters that leave no output ask different questions.
        is_exact = self._is_edit or not (self.output.length or self.call.is_no_op)
        for index in reversed(range(len(self._records))):
            record = self._records[index]
            if record.call_digest == self._pending.digest or (
                not is_exact and record.intent == self.call.intent
            ):
                return index
        return None
