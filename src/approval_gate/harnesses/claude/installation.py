"""How the hook is registered with Claude Code."""

from __future__ import annotations

from approval_gate.harnesses.claude import plugin, settings
from approval_gate.harnesses.installation import Installation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.installation import SettingsProblem


class ClaudeInstallation(Installation):
    executable = "claude"
    settings_file = ".claude/settings.local.json"
    user_settings_file = ".claude/settings.json"
    settings_location = "main_checkout"
    turn_events = ("UserPromptSubmit", "Stop")
    other_events = ("ConfigChange", "SessionStart", "SessionEnd", *turn_events)
    blocking_events = ("ConfigChange",)
    prefers_git_bash = True
    project_directory_variable = "CLAUDE_PROJECT_DIR"

    def build_hook_entry(self, command: str, timeout: int) -> JsonObject:
        handler = {"type": "command", "command": command, "timeout": timeout, "onFailure": "block"}
        return {"hooks": [handler]}

    def list_settings_files(self, root: str) -> list[tuple[str, str]]:
        return settings.list_settings_files(root)

    def list_project_settings_names(self) -> list[str]:
        return [self.settings_file, ".claude/settings.json"]

    def read_settings_env(self, root: str) -> dict[str, str]:
        env = settings.read_merged_table(root, "env")
        return {name: str(value) for name, value in env.items()}

    def find_settings_problems(self, root: str) -> list[SettingsProblem]:
        return settings.find_settings_problems(root)

    def find_file_problem(self, path: str, requires_registration: bool) -> str:
        return settings.find_file_problem(path, requires_registration)

    def find_plugin_directory(self, root: str) -> str | None:
        return plugin.find_plugin_directory(root)

    def build_plugin_env(self, plugin_root: str) -> dict[str, str]:
        return plugin.build_plugin_env(plugin_root)

    def set_up_plugin(self) -> None:
        plugin.set_up_plugin()
