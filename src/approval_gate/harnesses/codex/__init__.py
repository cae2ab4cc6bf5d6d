"""Codex CLI."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import clock, files
from approval_gate.harnesses.adapter import find_existing_directory, is_silent_verdict
from approval_gate.harnesses.codex.providers import assign_configured_endpoints
from approval_gate.harnesses.codex.rollouts import get_parent_thread_id, read_session_metadata
from approval_gate.harnesses.codex.usage_reader import CodexUsageReader
from approval_gate.harnesses.translation import TranslatingHarness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.history import History
    from approval_gate.harnesses.installation import Installation
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.events import HookResponse
    from approval_gate.model.tool_call import ToolCall, Verdict
    from approval_gate.model.usage import Usage

_LOCAL_PROVIDERS = ("oss", "ollama", "lmstudio")  # Those of `--oss`.
_DATED_PREFIX_LENGTH = len("rollout-YYYY-MM-DDThh-mm-ss")


class CodexHarness(TranslatingHarness):
    name, title = "codex", "Codex"
    tool_names = {"Bash": "Bash", "exec_command": "Bash", "shell": "Bash", "shell_command": "Bash"}
    argument_names = {"cmd": "command"}
    cwd_arguments = ("workdir",)

    @property
    def installation(self) -> Installation:
        from approval_gate.harnesses.codex.installation import CodexInstallation

        return CodexInstallation()

    @property
    def history(self) -> History:
        from approval_gate.harnesses.codex.history import CodexHistory

        return CodexHistory(self)

    def uses_powershell_on_windows(self, arguments: JsonObject) -> bool:
        shell = str(arguments.get("shell")).lower().replace("\\", "/").removesuffix(".exe")
        return shell.rpartition("/")[2] not in ("bash", "sh", "zsh")

    def normalize_mcp_name(self, name: str) -> str:
        return name.removeprefix("collaboration")

    def find_launch_directory(self, payload: JsonObject) -> str:
        # The payload's `cwd` is that of the call, and not that of the session.
        metadata = read_session_metadata(str(payload.get("transcript_path")))
        return find_existing_directory(metadata.get("cwd"), payload.get("cwd"))

    def set_call_metadata(self, call: ToolCall, payload: JsonObject) -> None:
        super().set_call_metadata(call, payload)
        call.can_end_run = False

    def encode_verdict(self, verdict: Verdict, payload: JsonObject) -> HookResponse | None:
        if is_silent_verdict(verdict):
            return None
        from approval_gate.harnesses.claude.responses import build_response
        from approval_gate.model.events import HookResponse

        if verdict.allowed:
            return build_response(verdict)
        return HookResponse(2, error_text=verdict.message)

    def list_usage_paths(
        self, session_id: str, transcript_path: str, cursor: TranscriptCursor
    ) -> list[str]:
        # Only a subagent's own calls name its file, and it may make none. So search later files.
        session_files = cursor.session_files
        if transcript_path:
            session_files[transcript_path] = True
            for path in _list_later_rollouts(transcript_path):
                if path not in session_files and (metadata := read_session_metadata(path)):
                    # In older releases, a subagent names only its parent thread.
                    parent_id = get_parent_thread_id(metadata)
                    session_files[path] = session_id in (metadata.get("session_id"), parent_id) or (
                        bool(parent_id)
                        and any(
                            is_same and parent_id in key for key, is_same in session_files.items()
                        )
                    )
        return [path for path, is_same_session in session_files.items() if is_same_session]

    def read_environment_endpoints(self) -> dict[str, str]:
        endpoints = dict.fromkeys(_LOCAL_PROVIDERS, os.getenv("CODEX_OSS_BASE_URL", ""))
        return {**endpoints, "openai": os.getenv("OPENAI_BASE_URL", "")}

    def read_usage(self, path: str, session_id: str, cursor: TranscriptCursor) -> Iterator[Usage]:
        return assign_configured_endpoints(CodexUsageReader.read_file(path, cursor))


def _list_later_rollouts(transcript_path: str) -> list[str]:
    """Return those of the session's first day that are not older than it, and those of today."""
    directory, transcript_name = os.path.split(transcript_path)
    today_directory = directory[: -len("YYYY/MM/DD")] + clock.format_local_date().replace("-", "/")
    return [
        os.path.join(day_directory, name)
        for day_directory in dict.fromkeys((directory, today_directory))
        for name in sorted(files.list_directory(day_directory))
        if name > transcript_name[:_DATED_PREFIX_LENGTH]
    ]


HARNESS = CodexHarness()
