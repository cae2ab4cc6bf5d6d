"""Cursor. Built from its documentation, and not tested against the real client.

Its transcripts hold no token counts, so this adapter reads no usage and has no history.
"""

from __future__ import annotations

from approval_gate._startup import fastjson
from approval_gate.harnesses.adapter import find_existing_directory, get_first_string
from approval_gate.harnesses.translation import TranslatingHarness
from approval_gate.model.events import HookResponse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.installation import Installation
    from approval_gate.model.tool_call import ToolCall, Verdict


class CursorHarness(TranslatingHarness):
    name, title = "cursor", "Cursor"
    tool_names = {
        "Shell": "Bash",
        "Write": "Write",
        "Read": "Read",
        "Delete": "Delete",
        "StrReplace": "Edit",
    }
    argument_names = {"path": "file_path", "target_file": "file_path", "contents": "content"}
    cwd_arguments = ("working_directory", "cwd")

    @property
    def installation(self) -> Installation:
        from approval_gate.harnesses.cursor.installation import CursorInstallation

        return CursorInstallation()

    def uses_powershell_on_windows(self, arguments: JsonObject) -> bool:
        return True

    def extract_tool_fields(self, payload: JsonObject) -> tuple[Any, Any]:
        if payload.get("hook_event_name") == "beforeShellExecution":
            return "Shell", {"command": payload.get("command")}
        name, arguments = super().extract_tool_fields(payload)
        if server_name := payload.get("mcp_server_name"):
            name = f"mcp__{server_name}__{str(name).removeprefix('MCP:')}"
        if isinstance(arguments, str):
            arguments = fastjson.parse_leading_object(arguments)
        return name, arguments

    def normalize_mcp_name(self, name: str) -> str:
        return name.replace("MCP:", "mcp____", 1)

    def set_call_metadata(self, call: ToolCall, payload: JsonObject) -> None:
        super().set_call_metadata(call, payload)
        call.session_id = get_first_string(payload, "session_id", "conversation_id")
        call.has_agent_note_support = call.can_end_run = False

    def find_launch_directory(self, payload: JsonObject) -> str:
        roots = payload.get("workspace_roots")
        candidates = roots if isinstance(roots, list) else []
        return find_existing_directory(*candidates, payload.get("cwd"))

    def encode_verdict(self, verdict: Verdict, payload: JsonObject) -> HookResponse | None:
        if verdict.allowed:  # Cursor may treat empty output as invalid JSON, and block.
            return HookResponse(0, {"permission": "allow"})
        reason = verdict.message
        output = {"permission": "deny", "user_message": reason, "agent_message": reason}
        return HookResponse(2, output, reason)


HARNESS = CursorHarness()
