"""Copilot CLI's turn events."""

from __future__ import annotations

from approval_gate.harnesses.copilot import interrupts
from approval_gate.harnesses.turn_protocol import TurnProtocol
from approval_gate.model.events import (
    HookResponse,
    PermissionRequest,
    SessionEnd,
    TurnEnd,
    TurnStart,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.model.events import LifecycleEvent


class CopilotTurnProtocol(TurnProtocol):
    event_types = {
        **TurnProtocol.event_types,
        "userPromptSubmitted": TurnStart,
        "agentStop": TurnEnd,
        "sessionEnd": SessionEnd,
    }

    def parse_event(self, event_name: str, payload: JsonObject) -> LifecycleEvent | None:
        metadata = self.read_metadata(payload)
        if event_name == interrupts.EVENT_NAME:
            request = PermissionRequest(self.harness.name, metadata.session_id, "")
            request.agent_id = metadata.agent_id
            return request
        if event_name == "unknown":
            event_name = _infer_event_name(payload)
        event = super().parse_event(event_name, payload)
        if isinstance(event, (TurnStart, SessionEnd)):
            # An interrupt that was never delivered must not end a later turn.
            interrupts.consume_interrupt(metadata.session_id, metadata.agent_id)
        return event

    def encode_user_notes(self, notes: list[str]) -> JsonObject:
        return {"type": "progress", "message": "\n".join(notes)}

    def encode_run_end(self, event: PermissionRequest) -> HookResponse | None:
        if message := interrupts.consume_interrupt(event.session_id, event.agent_id):
            return HookResponse(0, {"behavior": "deny", "message": message, "interrupt": True})
        return None


def _infer_event_name(payload: JsonObject) -> str:
    """The native format names no event, so it is identified by a key that only it has."""
    if "prompt" in payload and "transformedPrompt" not in payload:
        return "userPromptSubmitted"
    if "stopReason" in payload:
        return "agentStop"
    return "sessionEnd" if "reason" in payload else ""
