"""Cursor's turn events, and its tool results, which no transcript holds."""

from __future__ import annotations

from approval_gate._startup import fastjson
from approval_gate.harnesses.turn_protocol import TurnProtocol
from approval_gate.model.events import HookResponse, ToolOutput, TurnStart

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.model.events import LifecycleEvent, TurnEvent
    from approval_gate.model.tool_call import Verdict


class CursorTurnProtocol(TurnProtocol):
    # A turn's end is not handled, because Cursor records no spend.
    event_types = {"beforeSubmitPrompt": TurnStart}

    def parse_event(self, event_name: str, payload: JsonObject) -> LifecycleEvent | None:
        if event_name in ("postToolUse", "postToolUseFailure"):
            return self._parse_tool_output(event_name, payload)
        event = super().parse_event(event_name, payload)
        if isinstance(event, TurnStart):
            event.is_new_prompt = True
        return event

    def _parse_tool_output(self, event_name: str, payload: JsonObject) -> ToolOutput | None:
        metadata, is_error = self.read_metadata(payload), event_name == "postToolUseFailure"
        output = payload.get("error_message" if is_error else "tool_output")
        if output is None or not metadata.call_id:
            return None
        fields = fastjson.parse_leading_object(output) if isinstance(output, str) else output
        if isinstance(fields, dict) and "exitCode" in fields:
            output, is_error = fields.get("output", output), is_error or fields["exitCode"] != 0
        event = ToolOutput(self.harness.name, metadata.session_id, "", metadata.call_id)
        event.output, event.is_error = output, is_error
        return event

    def encode_verdict(self, event: TurnEvent, verdict: Verdict) -> HookResponse | None:
        if verdict.allowed:  # Cursor shows `user_message` only with a refusal.
            return HookResponse(0, {"continue": True})
        return HookResponse(0, {"continue": False, "user_message": verdict.reason})
