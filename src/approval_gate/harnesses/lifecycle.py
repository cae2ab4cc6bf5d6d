"""Lifecycle events, in the format that Claude Code defines and other harnesses have adopted."""

from __future__ import annotations

from approval_gate.model.events import (
    ConfigChange,
    HookResponse,
    LifecycleEvent,
    SessionStart,
    ToolResult,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.adapter import Harness
    from approval_gate.harnesses.turn_protocol import TurnProtocol
    from approval_gate.model.tool_call import Verdict

# A hook cannot refuse a change to managed settings, and a skill holds no settings.
_IGNORED_CHANGE_SOURCES = ("policy_settings", "skills")


def get_turn_protocol(harness: Harness) -> TurnProtocol:
    return harness.installation.turn_protocol_type(harness)


def parse_lifecycle_event(
    harness: Harness, event_name: str, payload: JsonObject
) -> LifecycleEvent | None:
    """Return None for an event that the gate does not handle."""
    protocol = get_turn_protocol(harness)
    if event := protocol.parse_event(event_name, payload):
        return event
    metadata = protocol.read_metadata(payload)
    origin = harness.name, metadata.session_id, metadata.transcript_path
    match event_name:
        case "SessionStart":
            return SessionStart(*origin)
        case "PostToolUse" | "PostToolUseFailure":
            return ToolResult(*origin, metadata.call_id)
        case "ConfigChange":
            path, source = str(payload.get("file_path") or ""), str(payload.get("source"))
            if path.endswith(".json") and source not in _IGNORED_CHANGE_SOURCES:
                return ConfigChange(*origin, path, source.removesuffix("_settings"))
    return None


def encode_start_notes(notes: Sequence[str]) -> HookResponse:
    """Return the response to a `SessionStart` that shows `notes` to the agent."""
    hook_output = {"hookEventName": "SessionStart", "additionalContext": "\n".join(notes)}
    return HookResponse(0, {"hookSpecificOutput": hook_output})


def encode_refused_change(verdict: Verdict) -> HookResponse:
    """Return the response to a `ConfigChange` that keeps the session's earlier settings."""
    return HookResponse(2, error_text=verdict.reason)
