"""Gemini CLI."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.harnesses.adapter import is_silent_verdict
from approval_gate.harnesses.gemini.usage_reader import GeminiUsageReader
from approval_gate.harnesses.transcript_files import list_jsonl_files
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


class GeminiHarness(TranslatingHarness):
    name, title = "gemini", "Gemini CLI"
    tool_names = {
        "run_shell_command": "Bash",
        "write_file": "Write",
        "replace": "Edit",
        "read_file": "Read",
        "read_many_files": "Grep",
        "grep_search": "Grep",
        "search_file_content": "Grep",
        "glob": "Glob",
        "list_directory": "LS",
        "web_fetch": "WebFetch",
        "google_web_search": "WebSearch",
        "write_todos": "TodoWrite",
        "invoke_agent": "Agent",
    }
    argument_names = {"absolute_path": "file_path", "dir_path": "path", "include": "paths"}
    cwd_arguments = ("path", "directory")

    @property
    def installation(self) -> Installation:
        from approval_gate.harnesses.gemini.installation import GeminiInstallation

        return GeminiInstallation()

    @property
    def history(self) -> History:
        from approval_gate.harnesses.gemini.history import GeminiHistory

        return GeminiHistory(self)

    def uses_powershell_on_windows(self, arguments: JsonObject) -> bool:
        return True

    def extract_tool_fields(self, payload: JsonObject) -> tuple[Any, Any]:
        name, arguments = super().extract_tool_fields(payload)
        mcp_context = payload.get("mcp_context")
        if isinstance(mcp_context, dict):
            name = f"mcp__{mcp_context.get('server_name')}__{mcp_context.get('tool_name')}"
        return name, arguments

    def normalize_mcp_name(self, name: str) -> str:
        if name.startswith("mcp_") and not name.startswith("mcp__"):
            return "mcp__" + name.removeprefix("mcp_").replace("_", "__", 1)
        return name

    def set_call_metadata(self, call: ToolCall, payload: JsonObject) -> None:
        super().set_call_metadata(call, payload)
        call.has_agent_note_support = False
        # The payload does not name a subagent, and only a session that has one has this directory.
        directory = os.path.join(os.path.dirname(call.transcript_path), call.session_id)
        if call.name and call.transcript_path and call.session_id and os.path.isdir(directory):
            from approval_gate.harnesses.gemini.results import find_agent_id

            call.agent_id = find_agent_id(call)

    def encode_verdict(self, verdict: Verdict, payload: JsonObject) -> HookResponse | None:
        if is_silent_verdict(verdict):
            return None
        from approval_gate.model.events import HookResponse

        output: JsonObject = {}
        if verdict.user_notes:
            output["systemMessage"] = "\n".join(verdict.user_notes)
        if verdict.allowed:
            return HookResponse(0, output)
        reason = verdict.message
        if verdict.end_run:
            output.update({"continue": False, "stopReason": reason})
        return HookResponse(2, {"decision": "deny", "reason": reason, **output}, reason)

    def list_usage_paths(
        self, session_id: str, transcript_path: str, cursor: TranscriptCursor
    ) -> list[str]:
        if not transcript_path:
            return []
        subagent_directory = os.path.join(os.path.dirname(transcript_path), session_id)
        return [transcript_path, *(list_jsonl_files(subagent_directory) if session_id else ())]

    def read_environment_endpoints(self) -> dict[str, str]:
        is_vertex = os.getenv("GOOGLE_GENAI_USE_VERTEXAI") == "true"
        return {
            "": os.getenv("GOOGLE_VERTEX_BASE_URL" if is_vertex else "GOOGLE_GEMINI_BASE_URL", "")
        }

    def read_usage(self, path: str, session_id: str, cursor: TranscriptCursor) -> Iterator[Usage]:
        if path.endswith(".json"):
            return GeminiUsageReader.read_document(path, cursor)
        return GeminiUsageReader.read_file(path, cursor)


HARNESS = GeminiHarness()
