"""The logic that the framework adapters share."""

from __future__ import annotations

import contextlib
import threading
import uuid
from collections.abc import Iterator, Mapping
from typing import Any

from approval_gate.evaluation import PolicyEvaluation
from approval_gate.gate import Gate
from approval_gate.integrations.response_usage import ResponseUsage, convert_usage
from approval_gate.model.events import TurnEnd
from approval_gate.model.tool_call import ToolCall, Verdict
from approval_gate.orchestration.active_call import ActiveCall, active_call_variable
from approval_gate.orchestration.usage import count_response
from approval_gate.storage.local.best_effort import BestEffort

_notes_lock = threading.Lock()


class RunEnded(RuntimeError):
    """A ceiling refused a model request, or the agent kept calling at a ceiling or in a loop."""


class GatedRun:
    """Checks the model requests and tool calls, and records the usage, of one session."""

    def __init__(
        self, gate: Gate, session_id: str | None, end_error: type[RunEnded] = RunEnded
    ) -> None:
        self.gate = gate
        self.session_id = session_id or str(uuid.uuid4())
        self._end_error = end_error
        # Kept until the next prompt, because a framework may turn an exception into a tool result.
        self._end_reason = ""
        self._has_new_call = False  # Whether a tool call was checked since the last model request.
        self._pending_notes: list[str] = []

    def check_model_request(self, is_new_prompt: bool) -> None:
        """Raise `RunEnded` if the model must not be called."""
        # The prompt of a subagent, which runs inside a tool call, is not a person's turn.
        is_new_prompt = is_new_prompt and self._get_parent_call() is None
        if is_new_prompt:
            self._end_reason = ""
        if self._end_reason:
            raise self._end_error(self._end_reason)
        verdict = self.gate.start_turn(session_id=self.session_id, is_new_prompt=is_new_prompt)
        # As in a harness, the model hears of a blocked call, so that it can report and stop.
        follows_call, self._has_new_call = self._has_new_call and not is_new_prompt, False
        if not (verdict.allowed or follows_call):
            raise self._end_error(verdict.reason)
        self._add_notes(verdict.notes)

    def end_turn(self) -> None:
        """File the ticket of a ceiling that the last response has reached."""
        self.gate.check_turn(TurnEnd("python", self.session_id, ""))

    def guard_counting(self) -> BestEffort:
        """Return the context for `count_response`, in which an error is recorded and not raised."""
        return BestEffort(self.gate.project, "count spend")

    def count_response(self, usage: ResponseUsage, prompt: object, reply: object) -> None:
        count_response(self.gate.project, self.session_id, convert_usage(usage, prompt, reply))

    def check_tool_call(
        self, tool_name: str, arguments: Mapping[str, Any], call_id: str | None
    ) -> ActiveCall:
        """Check a call, unless `Gate.act` declares its tool and so checks it when it runs."""
        call = self._build_call(tool_name, arguments)
        self._has_new_call = True
        call.call_id = call_id or uuid.uuid4().hex
        if parent_call := self._get_parent_call():
            call.agent_id = parent_call.call_id
        active_call = ActiveCall(self.gate.root, call)
        if call.declared_acts is None or self._has_acts(call):
            active_call.set_verdict(self.gate.check_call(call))
        return active_call

    def is_gated_call(self, tool_name: str, arguments: Mapping[str, Any]) -> bool:
        """Whether a call may need approval. Records nothing."""
        call = self._build_call(tool_name, arguments)
        return call.declared_acts is not None or self._has_acts(call)

    def record_result(self, active_call: ActiveCall, output: object, is_error: bool) -> None:
        call = active_call.call
        with BestEffort(self.gate.project, "record result"):
            if active_call.verdict is None and not active_call.has_result:
                # Invalid arguments never reach the decorator, and repeating them is a loop too.
                verdict = self.gate.check_call(call)
                self._add_notes(verdict.notes if verdict.allowed else [verdict.message])
                self._end_reason = verdict.reason if verdict.end_run else self._end_reason
            if not active_call.has_result:
                active_call.has_result = True
                self.gate.record_result(
                    call.call_id, output=output, is_error=is_error, session_id=self.session_id
                )
        self._add_notes(active_call.notes)
        active_call.notes.clear()

    def consume_notes(self) -> str:
        """Return the notes that the model has not received, as a suffix for a tool's result."""
        with _notes_lock:
            notes, self._pending_notes = self._pending_notes, []
        return "".join(f"\n\n{note}" for note in notes)

    def format_block_message(self, verdict: Verdict) -> str:
        """Return the tool result for a blocked call. Raises `RunEnded` if the run must end."""
        if verdict.end_run:
            self._end_reason = verdict.reason
            raise self._end_error(verdict.reason)
        return verdict.message + self.consume_notes()

    def _add_notes(self, notes: list[str]) -> None:
        with _notes_lock:
            self._pending_notes = list(dict.fromkeys([*self._pending_notes, *notes]))

    def _build_call(self, tool_name: str, arguments: Mapping[str, Any]) -> ToolCall:
        call = ToolCall(tool_name, dict(arguments), self.gate.directory, self.session_id)
        if tool_name in self.gate.declared_tools:
            call.declared_acts = ()
        return call

    def _has_acts(self, call: ToolCall) -> bool:
        try:
            return bool(PolicyEvaluation(self.gate.project, call).acts)
        except Exception:  # `Gate.check_call` reports the error, as a block.
            return True

    def _get_parent_call(self) -> ToolCall | None:
        parent = active_call_variable.get()
        return parent.call if parent and parent.call.session_id == self.session_id else None


@contextlib.contextmanager
def activate_call(active_call: ActiveCall) -> Iterator[None]:
    token = active_call_variable.set(active_call)
    try:
        yield
    finally:
        active_call_variable.reset(token)
