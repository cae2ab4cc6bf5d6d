"""GitHub Copilot CLI, in its own hook format and in Claude Code's, which it also supports."""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate.config import user_paths
from approval_gate.harnesses.adapter import get_first_string, is_silent_verdict
from approval_gate.harnesses.copilot.database import query_usage
from approval_gate.harnesses.records import is_database_path
from approval_gate.harnesses.translation import TranslatingHarness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.history import History
    from approval_gate.harnesses.installation import Installation
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.events import HookResponse
    from approval_gate.model.tool_call import ToolCall, Verdict
    from approval_gate.model.usage import Usage

_TOOL_KEYS = frozenset(("toolName", "toolArgs", "tool_name", "tool_input"))


class CopilotHarness(TranslatingHarness):
    name, title = "copilot", "Copilot CLI"
    tool_names = {
        "bash": "Bash",
        "powershell": "PowerShell",
        "create": "Write",
        "edit": "Edit",
        "view": "Read",
        "grep": "Grep",
        "rg": "Grep",
        "glob": "Glob",
        "web_fetch": "WebFetch",
        "task": "Agent",
        "write_bash": "write_stdin",
        "write_powershell": "PowerShell",
        "read_bash": "BashOutput",
        "read_powershell": "BashOutput",
        # In Claude Code's format, these tools keep Copilot's argument names.
        "Bash": "Bash",
        "Write": "Write",
        "Edit": "Edit",
        "Read": "Read",
    }
    argument_names = {
        "path": "file_path",
        "file_text": "content",
        "old_str": "old_string",
        "new_str": "new_string",
        "input": "chars",
    }

    @property
    def installation(self) -> Installation:
        from approval_gate.harnesses.copilot.installation import CopilotInstallation

        return CopilotInstallation()

    @property
    def history(self) -> History:
        from approval_gate.harnesses.copilot.history import CopilotHistory

        return CopilotHistory(self)

    def get_event_name(self, payload: JsonObject) -> str:
        if name := get_first_string(payload, "hook_event_name", "hookName"):
            return name
        if "toolResult" in payload or "tool_response" in payload:
            return "PostToolUse"
        # The native format names no event, so anything that may be a pending call is checked.
        is_other_event = "error" in payload or _TOOL_KEYS.isdisjoint(payload)
        return "unknown" if "sessionId" in payload and is_other_event else ""

    def extract_tool_fields(self, payload: JsonObject) -> tuple[Any, Any]:
        name = payload.get("toolName", payload.get("tool_name"))
        arguments = payload.get("toolArgs", payload.get("tool_input"))
        if isinstance(arguments, str):
            arguments = fastjson.parse_leading_object(arguments) or arguments
        if name == "Bash" and os.name == "nt":
            name = "powershell"  # In Claude Code's format, the PowerShell tool is named Bash.
        if isinstance(arguments, dict):
            if name in ("write_bash", "write_powershell"):
                input_text = str(arguments.get("input")).replace("{enter}", "\n")
                arguments = {"input" if name == "write_bash" else "command": input_text}
            elif name in ("Edit", "str_replace_editor"):
                name = "Read" if arguments.get("command") == "view" else "Edit"
            elif name == "apply_patch":
                arguments = arguments.get("input") or arguments.get("patch") or arguments
        return name, arguments

    def normalize_mcp_name(self, name: str) -> str:
        if "-" not in name:
            return name
        return "mcp__" + name.replace("-mcp-server-", "-").replace("-", "__", 1)

    def set_call_metadata(self, call: ToolCall, payload: JsonObject) -> None:
        super().set_call_metadata(call, payload)
        call.session_id = get_first_string(payload, "session_id", "sessionId")
        call.agent_id = get_first_string(payload, "agent_id", "agentId")
        call.agent_type = get_first_string(payload, "agent_type", "agentType")
        call.can_end_run = call.name in ("Bash", "PowerShell", "Write", "Edit")  # See `interrupts`.
        # A subagent has its own session id, but its usage is recorded under its parent's.
        if parent_id := get_first_string(payload, "parentAgentId", "parent_agent_id"):
            call.agent_id, call.session_id = call.agent_id or call.session_id, parent_id

    def encode_verdict(self, verdict: Verdict, payload: JsonObject) -> HookResponse | None:
        if is_silent_verdict(verdict):
            return None
        from approval_gate.model.events import HookResponse

        if verdict.end_run:
            from approval_gate.harnesses.copilot.interrupts import request_interrupt

            if response := request_interrupt(self, payload, verdict.message):
                return response
        if not verdict.allowed:
            output = {"permissionDecision": "deny", "permissionDecisionReason": verdict.message}
            return HookResponse(2, output, verdict.message)
        if verdict.notes:
            return HookResponse(0, {"additionalContext": "\n".join(verdict.notes)})
        return HookResponse(0, {"type": "progress", "message": "\n".join(verdict.user_notes)})

    def list_usage_paths(
        self, session_id: str, transcript_path: str, cursor: TranscriptCursor
    ) -> list[str]:
        # The events file is buffered, and lags the database by up to five responses.
        return [os.path.join(user_paths.resolve_harness_path(".copilot"), "session-store.db")]

    def read_environment_endpoints(self) -> dict[str, str]:
        # Some releases withhold it from hooks. Their events show whether a model is local.
        return {"": os.getenv("COPILOT_PROVIDER_BASE_URL", "")}

    def read_usage(self, path: str, session_id: str, cursor: TranscriptCursor) -> Iterator[Usage]:
        if is_database_path(path):
            return query_usage(path, session_id, cursor)
        from approval_gate.harnesses.copilot.event_reader import CopilotEventReader

        return CopilotEventReader.read_file(path, cursor)


HARNESS = CopilotHarness()
