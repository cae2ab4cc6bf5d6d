"""How the hook is registered with Copilot CLI."""

from __future__ import annotations

import os

from approval_gate.config import user_paths
from approval_gate.harnesses.installation import Installation, SettingsProblem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.turn_protocol import TurnProtocol

# Besides `settings_file`, the project's files in which Copilot honours `disableAllHooks`.
_OTHER_SETTINGS_FILES = (
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
)


class CopilotInstallation(Installation):
    executable = "copilot"
    install_advice = (
        "Copilot CLI loads a repository's hooks only in a folder that you have trusted."
    )
    settings_file = ".github/hooks/approval-gate.json"
    user_settings_file = ".copilot/hooks/approval-gate.json"
    settings_version = 1
    runs_default_harness_hooks = True
    tool_call_event = "preToolUse"
    turn_events = ("userPromptSubmitted", "agentStop")
    other_events = (*turn_events, "sessionEnd", "permissionRequest")
    trigger_directories = {"permissionRequest": ".local/share/approval-gate/interrupts"}
    has_powershell_key = True
    starts_hooks_in_subdirectories = False

    @property
    def posix_shell(self) -> str:
        return "bash"

    @property
    def turn_protocol_type(self) -> type[TurnProtocol]:
        from approval_gate.harnesses.copilot.turns import CopilotTurnProtocol

        return CopilotTurnProtocol

    def build_hook_entry(self, command: str, timeout: int) -> JsonObject:
        return {"type": "command", "bash": command, "timeoutSec": timeout}

    def build_event_entry(self, event: str, command: str, timeout: int) -> JsonObject:
        return self.build_hook_entry(command, timeout)

    def build_shell_payload(self, command: str, cwd: str, session_id: str) -> JsonObject:
        arguments = {"command": command}
        return {"sessionId": session_id, "cwd": cwd, "toolName": "bash", "toolArgs": arguments}

    def find_settings_problems(self, root: str) -> list[SettingsProblem]:
        from approval_gate._util.json_comments import read_json_object_or_empty

        user_directory = user_paths.resolve_harness_path(".copilot")
        paths = [os.path.join(root, name) for name in (*_OTHER_SETTINGS_FILES, self.settings_file)]
        paths += [f"{user_directory}/settings.json", f"{user_directory}/hooks/approval-gate.json"]
        return [
            SettingsProblem(f"{path} sets disableAllHooks", "Remove that setting.")
            for path in paths
            if read_json_object_or_empty(path).get("disableAllHooks")
        ]
