"""What `install` and `verify` need to know of a harness.

A hook with the scope `gated` also loads this module, so it imports nothing slow.
"""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import files
from approval_gate.config import CONFIG_NAME, user_paths
from approval_gate.config.gate_command import is_gate_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Literal

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.turn_protocol import TurnProtocol


# The hook of a blocking event receives in it the turn events that were registered with that hook.
# A registration from before those events existed does not set it.
REQUIRED_EVENTS_VARIABLE = "APPROVAL_GATE_REQUIRED_EVENTS"


class SettingsProblem:
    """Why a harness would not run the hook. `cause` has no final period; `fix` is a sentence."""

    __slots__ = ("cause", "fix")

    def __init__(self, cause: str, fix: str) -> None:
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.cause}. {self.fix}"


class Installation:
    """Where and how a harness registers a hook, and which of its settings disable the hook."""

    executable: str
    install_advice = ""  # Shown after `install`.

    settings_file: str  # Relative to the project root.
    user_settings_file: str  # Relative to the home directory.
    # Where the harness looks for a project's settings when it is launched below the root.
    settings_location: Literal["checkout", "main_checkout", "launch_directory"] = "checkout"
    settings_version: int | None = None  # The `version` that a settings file must have.
    accepts_comments = False  # In a settings file.
    registers_with_script = False  # Whether `settings_file` is a JavaScript plugin, and not JSON.
    runs_default_harness_hooks = False

    tool_call_event = "PreToolUse"
    other_events: tuple[str, ...] = ()
    turn_events: tuple[str, ...] = ()  # Those of `other_events` that enforce the ceilings.
    # Those of `other_events` at which the hook refuses a change to the settings, by exit status.
    blocking_events: tuple[str, ...] = ()
    # By event, a directory under HOME. The event's hook starts only if that directory has a file.
    trigger_directories: Mapping[str, str] = {}
    # The digests of the earlier versions of a script, which have no turn events.
    earlier_script_digests: tuple[str, ...] = ()
    timeout_units_per_second = 1

    shell_tool = "Bash"
    has_powershell_key = False  # Whether a hook entry has a separate command for PowerShell.
    prefers_git_bash = False  # Whether hooks run in Git Bash on Windows, if it is installed.
    project_directory_variable = ""  # The environment variable with a hook's launch directory.
    # True if a project's hooks start in the launch directory, and False if in the project root.
    starts_hooks_in_subdirectories = True

    @property
    def posix_shell(self) -> str:
        """The shell that runs hooks, except on Windows."""
        return "sh"

    @property
    def turn_protocol_type(self) -> type[TurnProtocol]:
        """The class that parses and answers `turn_events`."""
        from approval_gate.harnesses.turn_protocol import TurnProtocol

        return TurnProtocol

    def build_hook_entry(self, command: str, timeout: int) -> JsonObject:
        """Return the settings entry that runs `command` before every tool call."""
        raise NotImplementedError

    def build_event_entry(self, event: str, command: str, timeout: int) -> JsonObject:
        """Return the settings entry that runs `command` at `event`, one of `other_events`."""
        return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}

    def build_shell_payload(self, command: str, cwd: str, session_id: str) -> JsonObject:
        """Return the payload that the harness sends before it runs the shell command `command`."""
        return {
            "hook_event_name": self.tool_call_event,
            "session_id": session_id,
            "cwd": cwd,
            "tool_name": self.shell_tool,
            "tool_input": {"command": command},
        }

    def list_settings_files(self, root: str) -> list[tuple[str, str]]:
        """Return the scope and path of each file that can register a hook for the project."""
        return [
            ("project", os.path.join(root, self.settings_file)),
            ("user", user_paths.resolve_harness_path(self.user_settings_file)),
        ]

    def list_project_settings_names(self) -> list[str]:
        """Return the project's settings files, relative to its root."""
        return [self.settings_file]

    def is_installed_in_project(self, root: str) -> bool:
        """Whether a settings file in `root` mentions the gate. It parses no JSON, for speed."""
        texts = (
            files.read_text_or_empty(f"{root}/{name}")
            for name in self.list_project_settings_names()
        )
        if not any(map(is_gate_command, texts)):
            return False
        # In the home directory these files are the user's settings, which prove no installation.
        is_home = root == os.path.realpath(user_paths.get_home_directory())
        return not is_home or os.path.exists(f"{root}/{CONFIG_NAME}")

    def read_settings_env(self, root: str) -> dict[str, str]:
        """Return the environment variables that the settings give to a hook."""
        return {}

    def find_settings_problems(self, root: str) -> list[SettingsProblem]:
        """Return each setting that disables hooks in the directory `root`."""
        return []

    def find_skip_reason(self, settings_path: str, root: str) -> SettingsProblem | None:
        """Return why the harness would skip the hook that `settings_path` registers."""
        return None

    def find_skipped_events(self, settings_path: str) -> SettingsProblem | None:
        """Return why the harness would skip some of the registered `other_events`."""
        return None

    def find_file_problem(self, path: str, requires_registration: bool) -> str:
        """Return how loading the settings file `path` would disable the gate, or else ""."""
        return ""

    def find_plugin_directory(self, root: str) -> str | None:
        """Return the directory of the gate's plugin, if it is enabled for the project."""
        return None

    def build_plugin_env(self, plugin_root: str) -> dict[str, str]:
        """Return the environment variables that the harness gives to a plugin's hook."""
        return {}

    def set_up_plugin(self) -> None:
        """Create what `install` would have created. Called when a plugin's session starts."""
