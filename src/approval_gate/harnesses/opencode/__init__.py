"""OpenCode. It has no command hooks, so a JavaScript plugin pipes each call to the hook."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.harnesses.adapter import (
    find_existing_directory,
    get_first_string,
    is_silent_verdict,
)
from approval_gate.harnesses.opencode import database
from approval_gate.harnesses.opencode.providers import read_configured_endpoints
from approval_gate.harnesses.opencode.usage_reader import query_usage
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


class OpenCodeHarness(TranslatingHarness):
    name, title = "opencode", "OpenCode"
    tool_names = {
        "bash": "Bash",
        "write": "Write",
        "edit": "Edit",
        "read": "Read",
        "grep": "Grep",
        "glob": "Glob",
        "list": "LS",
        "apply_patch": "apply_patch",
        "patch": "apply_patch",
        "webfetch": "WebFetch",
        "websearch": "WebSearch",
        "todowrite": "TodoWrite",
        "task": "Agent",
    }
    argument_names = {
        "filePath": "file_path",
        "oldString": "old_string",
        "newString": "new_string",
        "patchText": "command",
    }
    cwd_arguments = ("workdir",)

    @property
    def installation(self) -> Installation:
        from approval_gate.harnesses.opencode.installation import OpenCodeInstallation

        return OpenCodeInstallation()

    @property
    def history(self) -> History:
        from approval_gate.harnesses.opencode.history import OpenCodeHistory

        return OpenCodeHistory(self)

    def uses_powershell_on_windows(self, arguments: JsonObject) -> bool:
        shell = os.getenv("SHELL", "powershell").lower()
        return "powershell" in shell or "pwsh" in shell

    def extract_tool_fields(self, payload: JsonObject) -> tuple[Any, Any]:
        return payload.get("tool"), payload.get("args")

    def normalize_mcp_name(self, name: str) -> str:
        return "mcp__" + name.replace("_", "__", 1) if "_" in name else name

    def find_launch_directory(self, payload: JsonObject) -> str:
        return find_existing_directory(payload.get("cwd"))

    def set_call_metadata(self, call: ToolCall, payload: JsonObject) -> None:
        super().set_call_metadata(call, payload)
        call.call_id = get_first_string(payload, "callID")
        # A subagent has its own session, which counts towards that of the main agent.
        own_session_id = get_first_string(payload, "sessionID")
        call.session_id = database.find_root_session_id(own_session_id)
        if call.session_id != own_session_id:
            call.agent_id = own_session_id

    def encode_verdict(self, verdict: Verdict, payload: JsonObject) -> HookResponse | None:
        if is_silent_verdict(verdict):
            return None
        from approval_gate.model.events import HookResponse

        output = {
            "note": "\n".join(verdict.notes),
            "end": verdict.end_run,
            "session": payload.get("sessionID"),
        }
        if verdict.user_notes:
            output["systemMessage"] = "\n".join(verdict.user_notes)
        if not verdict.allowed:
            return HookResponse(2, output, verdict.message)
        return HookResponse(0, output)

    def list_usage_paths(
        self, session_id: str, transcript_path: str, cursor: TranscriptCursor
    ) -> list[str]:
        return [database.get_database_path()]

    def read_environment_endpoints(self) -> dict[str, str]:
        return read_configured_endpoints(os.getcwd(), uses_environment=True)

    def read_usage(self, path: str, session_id: str, cursor: TranscriptCursor) -> Iterator[Usage]:
        return query_usage(path, session_id, cursor)


HARNESS = OpenCodeHarness()
