"""The result rules: finds an agent whose calls no longer give anything new. Does no I/O."""

from __future__ import annotations

from approval_gate.loops import result_records as kinds
from approval_gate.loops.detector import Loop
from approval_gate.policy.block_codes import LOOP_WINDOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.config import LoopSettings
    from approval_gate.loops.call_summary import CallSummary
    from approval_gate.loops.result_records import ResultRecord

_WEIGHTS = {kinds.REPEAT: 1.0, kinds.SIMILAR_ERROR: 0.6, kinds.REREAD: 0.7, kinds.SWEEP: 0.28}
# What remains of the score after a new result, and after one from a call that had been failing.
_PROGRESS_FACTOR, _CHANGED_ERROR_FACTOR = 0.7, 0.35
_WARNING_MARGIN = 2
_RECENT_RECORD_COUNT = 16
_MIN_FAMILY_INTENTS = 3
# The longer a poll waits, the fewer tokens it costs in an hour.
_LONG_WAIT_SECONDS = 20
_MAX_IMMEDIATE_POLLS, _MAX_POLLS, _MAX_LONG_POLLS = 16, 30, 50


class ResultRules:
    """The rules over one agent's `records`. Each has a count that a result raises by at most 1."""

    def __init__(self, records: Sequence[ResultRecord], settings: LoopSettings) -> None:
        self._records = records
        self._limit = max(settings.max_repeats + _WARNING_MARGIN, settings.consecutive_repeats)
        self._score = 0.0
        self._poll_count = 0
        self._is_refused = False
        # By intent: how often in a row it has failed with no new error.
        self._error_counts: dict[str, int] = {}
        for record in records:
            self._add_record(record)

    def _add_record(self, record: ResultRecord) -> None:
        if record.is_progress:
            was_failing = self._error_counts.get(record.intent, 0) > 1
            self._score *= _CHANGED_ERROR_FACTOR if was_failing else _PROGRESS_FACTOR
        if record.kind == kinds.REFUSAL:
            self._is_refused = True
        elif self._is_refused and record.outcome in kinds.CHANGES:
            self._allow_one_attempt()
        # The upper bound lets a few new results end any loop.
        self._score = min(self._score + _WEIGHTS.get(record.kind, 0), self._limit * 1.5)
        if record.is_progress or record.outcome in kinds.CHANGES:
            self._poll_count = 0
        self._poll_count += record.kind == kinds.POLL
        if record.kind == kinds.ADVANCED:
            self._error_counts.clear()
        elif record.outcome != kinds.FAILED:
            self._error_counts.pop(record.intent, None)
        elif record.kind != kinds.POLL:
            earlier_count = 0 if record.is_progress else self._error_counts.get(record.intent, 0)
            self._error_counts[record.intent] = earlier_count + 1

    def _allow_one_attempt(self) -> None:
        """Let the agent check a change that it made after a block."""
        self._is_refused, self._score = False, min(self._score, self._limit - 1)
        for intent, count in self._error_counts.items():
            self._error_counts[intent] = min(count, self._limit - 1)

    @property
    def safe_call_count(self) -> int:
        """How many more results no rule can warn of, whatever they are."""
        error_count = max(self._error_counts.values(), default=0)
        margin = min(
            self._limit - max(self._score, error_count), _MAX_IMMEDIATE_POLLS - self._poll_count
        )
        return int(margin) - _WARNING_MARGIN

    @property
    def is_recovered(self) -> bool:
        """Whether the last result was progress, and no rule is close to a warning."""
        last_record = self._records[-1]
        is_progress = last_record.is_progress or last_record.outcome in kinds.CHANGES
        return is_progress and self.safe_call_count > _WARNING_MARGIN

    def detect_loop(self, call: CallSummary, is_waiting: bool) -> Loop | None:
        """Return the loop that `call` would continue. A different approach is never one."""
        error_count = self._error_counts.get(call.intent, 0)
        description = f"has tried this {error_count} times, and keeps getting the same errors"
        candidates = [(error_count - self._limit, description)]
        if self._is_similar(call, *_WEIGHTS):
            recent_records = self._records[-_RECENT_RECORD_COUNT:]
            repeat_count = sum(record.kind in _WEIGHTS for record in recent_records)
            description = f"got nothing new from {repeat_count} of its last {len(recent_records)}"
            candidates.append((int(self._score) - self._limit, f"{description} calls"))
        poll_description = f"has polled {self._poll_count} times with nothing new"
        if self._is_similar(call, kinds.POLL):
            poll_limit = _MAX_POLLS if is_waiting else _MAX_IMMEDIATE_POLLS
            if call.wait_seconds >= _LONG_WAIT_SECONDS:
                poll_limit = _MAX_LONG_POLLS
            candidates.append((self._poll_count - max(poll_limit, self._limit), poll_description))
        excess, description = max(candidates)
        if excess < -_WARNING_MARGIN:
            return None
        return Loop(LOOP_WINDOW, description, excess < 0, description == poll_description)

    def _is_similar(self, call: CallSummary, *record_kinds: str) -> bool:
        """Whether `call` is like those that recently had a result of one of `record_kinds`."""
        records = self._records[-_RECENT_RECORD_COUNT:]
        records = [record for record in records if record.kind in record_kinds]
        intents = {record.intent for record in records if record.family in (call.family, "")}
        return call.intent in intents or len(intents) >= _MIN_FAMILY_INTENTS
