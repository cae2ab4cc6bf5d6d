"""How the hook is registered with Gemini CLI."""

from __future__ import annotations

import os

from approval_gate._util import files
from approval_gate._util.document_access import get_list, get_table
from approval_gate.config import user_paths
from approval_gate.config.gate_command import is_gate_command
from approval_gate.harnesses.installation import Installation, SettingsProblem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.turn_protocol import TurnProtocol

_HOOK_NAME = "approval-gate"
_SYSTEM_DIRECTORIES = (
    "/etc/gemini-cli",
    "/Library/Application Support/GeminiCli",
    "C:\\ProgramData\\gemini-cli",
)
# By the name of a file in a system directory, the environment variable that overrides its path.
_SYSTEM_PATH_VARIABLES = {
    "settings.json": "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
    "system-defaults.json": "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
}


class GeminiInstallation(Installation):
    executable = "gemini"
    install_advice = "Gemini CLI loads hooks only in a folder that you have trusted."
    settings_file = user_settings_file = ".gemini/settings.json"
    settings_location = "launch_directory"
    accepts_comments = True
    tool_call_event = "BeforeTool"
    turn_events = ("BeforeAgent", "AfterAgent")
    other_events = ("SessionStart", "SessionEnd", *turn_events)
    timeout_units_per_second = 1000
    shell_tool = "run_shell_command"
    starts_hooks_in_subdirectories = False

    @property
    def posix_shell(self) -> str:
        return "bash"

    @property
    def turn_protocol_type(self) -> type[TurnProtocol]:
        from approval_gate.harnesses.gemini.turns import GeminiTurnProtocol

        return GeminiTurnProtocol

    def build_hook_entry(self, command: str, timeout: int) -> JsonObject:
        handler = {"name": _HOOK_NAME, "type": "command", "command": command, "timeout": timeout}
        return {"matcher": ".*", "hooks": [handler]}

    def find_settings_problems(self, root: str) -> list[SettingsProblem]:
        from approval_gate._util.json_comments import read_json_object_or_empty

        user_directory = user_paths.resolve_harness_path(".gemini")
        paths = [f"{user_directory}/settings.json", f"{root}/{self.settings_file}"]
        problems = [
            SettingsProblem(f"hooksConfig in {path} switches the gate off", "Remove that setting.")
            for path in (*paths, *_list_system_paths())
            if _disables_gate(read_json_object_or_empty(path))
        ]
        trust_levels = read_json_object_or_empty(f"{user_directory}/trustedFolders.json")
        levels = [trust_levels[path] for path in files.list_ancestors(root) if path in trust_levels]
        if levels[:1] == ["DO_NOT_TRUST"]:
            cause = f"Gemini CLI does not trust {root}, so it loads no hooks"
            problems.append(SettingsProblem(cause, "Trust it with /permissions."))
        return problems


def _list_system_paths() -> list[str]:
    paths = []
    for name, variable in _SYSTEM_PATH_VARIABLES.items():
        if override_path := os.environ.get(variable):
            paths.append(override_path)
        else:
            paths += [f"{directory}/{name}" for directory in _SYSTEM_DIRECTORIES]
    return paths


def _disables_gate(settings: JsonObject) -> bool:
    # The client ignores the older `hooks.enabled` and `hooks.disabled`.
    config = get_table(settings, "hooksConfig")
    return config.get("enabled", True) not in (True, "true") or any(
        name == _HOOK_NAME or is_gate_command(str(name)) for name in get_list(config, "disabled")
    )
