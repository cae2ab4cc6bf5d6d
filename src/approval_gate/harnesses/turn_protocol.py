"""The base class of a harness's turn events. Its defaults follow Claude Code's hook protocol."""

from __future__ import annotations

from approval_gate.model.events import HookResponse, SessionEnd, TurnEnd, TurnStart
from approval_gate.model.tool_call import ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.adapter import Harness
    from approval_gate.model.events import LifecycleEvent, PermissionRequest, TurnEvent
    from approval_gate.model.tool_call import Verdict


class TurnProtocol:
    """Parses the payloads of turn events, and encodes the verdicts on them."""

    event_types: Mapping[str, type[TurnEvent]] = {
        "UserPromptSubmit": TurnStart,
        "Stop": TurnEnd,
        "SessionEnd": SessionEnd,
    }
    refusal_decision = "block"

    def __init__(self, harness: Harness) -> None:
        self.harness = harness

    def parse_event(self, event_name: str, payload: JsonObject) -> LifecycleEvent | None:
        """Return None if `event_name` is not an event of this protocol."""
        if event_name not in self.event_types:
            return None
        metadata = self.read_metadata(payload)
        event = self.event_types[event_name](
            self.harness.name, metadata.session_id, metadata.transcript_path
        )
        event.cwd, event.is_attended = str(payload.get("cwd") or ""), metadata.is_attended
        return event

    def read_metadata(self, payload: JsonObject) -> ToolCall:
        """Return an empty call with the session and agent that `payload` identifies."""
        metadata = ToolCall("", {})
        self.harness.set_call_metadata(metadata, payload)
        return metadata

    def encode_verdict(self, event: TurnEvent, verdict: Verdict) -> HookResponse | None:
        """The exit status is always 0, because the registered command discards any other."""
        # At a turn's end, a decision or additional context would make the agent continue.
        output = self.encode_user_notes(verdict.user_notes) if verdict.user_notes else {}
        if isinstance(event, TurnStart) and not verdict.allowed:
            output = self.encode_refusal("\n".join([verdict.reason, *verdict.user_notes]))
        elif isinstance(event, TurnStart) and verdict.notes:
            output |= self.encode_agent_notes(verdict.notes)
        return HookResponse(0, output)

    def encode_refusal(self, reason: str) -> JsonObject:
        return {"decision": self.refusal_decision, "reason": reason}

    def encode_user_notes(self, notes: list[str]) -> JsonObject:
        return {"systemMessage": "\n".join(notes)}

    def encode_agent_notes(self, notes: list[str]) -> JsonObject:
        """Most harnesses need none at a turn's start, because the next tool call shows them."""
        return {}

    def encode_run_end(self, event: PermissionRequest) -> HookResponse | None:
        """Return the response that ends the run, if a verdict has asked for that."""
        return None
