"""The base class of the adapters. Its defaults follow Claude Code's hook protocol."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import UserError
from approval_gate.model.tool_call import ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.history import History
    from approval_gate.harnesses.installation import Installation
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.events import HookResponse, LifecycleEvent
    from approval_gate.model.tool_call import Verdict
    from approval_gate.model.usage import Usage

# Every adapter accepts every harness's name, so that a misattributed call is still checked.
_TOOL_CALL_EVENTS = ("pretooluse", "beforetool", "beforeshellexecution", "beforemcpexecution")


class Harness:
    """Parses a harness's hook payloads, encodes the responses, and reads its token usage."""

    name: str  # The value of `--harness`.
    title: str  # For display.

    @property
    def installation(self) -> Installation:
        raise NotImplementedError

    @property
    def history(self) -> History:
        from approval_gate.harnesses.history import History

        return History(self)

    def parse_event(self, payload: JsonObject) -> ToolCall | LifecycleEvent | None:
        """Return None for an event that the gate ignores. Raises UserError for a malformed call."""
        if self.is_tool_call(payload):
            return self.parse_tool_call(payload)
        from approval_gate.harnesses.lifecycle import parse_lifecycle_event

        return parse_lifecycle_event(self, self.get_event_name(payload), payload)

    def is_tool_call(self, payload: JsonObject) -> bool:
        event_name = self.get_event_name(payload)
        return not event_name or event_name.lower().replace("_", "") in _TOOL_CALL_EVENTS

    def get_event_name(self, payload: JsonObject) -> str:
        """Return "" if `payload` names no event and may be a pending tool call."""
        default_name = "PostToolUse" if "tool_response" in payload else ""
        return get_first_string(payload, "hook_event_name") or default_name

    def parse_tool_call(self, payload: JsonObject) -> ToolCall:
        name, arguments = self.extract_tool_fields(payload)
        call = self.create_tool_call(name, arguments, get_first_string(payload, "cwd"))
        self.set_call_metadata(call, payload)
        return call

    def extract_tool_fields(self, payload: JsonObject) -> tuple[Any, Any]:
        """Return the tool's name and arguments, not yet validated."""
        return payload.get("tool_name"), payload.get("tool_input")

    def create_tool_call(self, name: object, arguments: object, cwd: str) -> ToolCall:
        """Return the call under Claude Code's names. Raises UserError if it is malformed."""
        if isinstance(arguments, str) and "*** Begin Patch" in arguments[:200]:
            name, arguments = "apply_patch", {"command": arguments}
        if not (name and isinstance(name, str) and isinstance(arguments, dict)):
            raise UserError("the payload has no tool name and arguments")
        call = ToolCall(name, arguments, cwd)
        call.harness = self.name
        self.translate_call(call)
        has_command = isinstance(call.arguments.get("command"), (str, list))
        if call.name in ("Bash", "PowerShell") and not has_command:
            raise UserError("the payload's shell call has no command")
        return call

    def translate_call(self, call: ToolCall) -> None:
        """Replace the tool and argument names in `call` with Claude Code's."""

    def set_call_metadata(self, call: ToolCall, payload: JsonObject) -> None:
        """Set the attributes of `call` that identify it, its agent and its session."""
        call.payload_keys = tuple(payload)
        call.session_id = get_first_string(payload, "session_id")
        call.call_id = get_first_string(payload, "tool_use_id")
        call.agent_id = get_first_string(payload, "agent_id")
        call.agent_type = get_first_string(payload, "agent_type")
        call.transcript_path = get_first_string(payload, "transcript_path")
        call.permission_mode = get_first_string(payload, "permission_mode")
        call.timestamp = payload.get("timestamp")

    def find_launch_directory(self, payload: JsonObject) -> str:
        """Return the directory in which the session was started."""
        return find_existing_directory(os.getenv("CLAUDE_PROJECT_DIR"), payload.get("cwd"))

    def encode_verdict(self, verdict: Verdict, payload: JsonObject) -> HookResponse | None:
        """Return the response to the tool call in `payload`, or None to exit 0 with no output."""
        raise NotImplementedError

    def read_environment_endpoints(self) -> dict[str, str]:
        """Return the base URLs in the hook's environment, by provider. "" is any provider."""
        return {}

    def list_usage_paths(
        self, session_id: str, transcript_path: str, cursor: TranscriptCursor
    ) -> list[str]:
        """Return the files that record the usage of a running session and its subagents."""
        return []

    def read_usage(self, path: str, session_id: str, cursor: TranscriptCursor) -> Iterator[Usage]:
        """Yield the usage in `path` after `cursor`, and advance `cursor`. May raise OSError."""
        raise NotImplementedError


def find_existing_directory(*candidates: object) -> str:
    """Return the first of `candidates` that is a directory, or else the working directory."""
    for candidate in candidates:
        if isinstance(candidate, str) and os.path.isdir(candidate):
            return candidate
    return "."


def is_silent_verdict(verdict: Verdict) -> bool:
    """Whether `verdict` allows the call and has no notes, so that it needs no response."""
    return verdict.allowed and not (verdict.notes or verdict.user_notes)


def get_first_string(payload: JsonObject, *keys: str) -> str:
    """Return the value of the first of `keys` that holds a string, or else ""."""
    for key in keys:
        if isinstance(value := payload.get(key), str):
            return value
    return ""
