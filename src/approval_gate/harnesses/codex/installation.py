"""How the hook is registered with Codex, which runs only hooks that a person has trusted."""

from __future__ import annotations

import os

from approval_gate._startup import fastjson
from approval_gate._util import files
from approval_gate._util.digest import compute_digest
from approval_gate._util.document_access import get_list, get_string, get_table
from approval_gate.config import user_paths
from approval_gate.config.gate_command import is_gate_command
from approval_gate.harnesses.installation import Installation, SettingsProblem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject

_TRUST_FIX = "Start codex here, trust the folder, and enable the gate's hooks in /hooks."

_MAX_SESSION_END_TIMEOUT_SECONDS = 3  # Codex reduces a longer one, and prints a warning.
# The names of the events in the keys and digests of trusted hooks.
_TRUST_NAMES = {
    "PreToolUse": "pre_tool_use",
    "UserPromptSubmit": "user_prompt_submit",
    "Stop": "stop",
    "SessionEnd": "session_end",
}


class CodexInstallation(Installation):
    executable = "codex"
    install_advice = (
        "Codex silently skips a hook that a person has not trusted."
        f" {_TRUST_FIX} `verify` fails until then."
    )
    settings_file = user_settings_file = ".codex/hooks.json"
    turn_events = ("UserPromptSubmit", "Stop")
    other_events = (*turn_events, "SessionEnd")

    @property
    def posix_shell(self) -> str:
        shell = os.environ.get("SHELL", "")
        return shell if os.path.basename(shell) in ("bash", "zsh", "pwsh") else "sh"

    def build_hook_entry(self, command: str, timeout: int) -> JsonObject:
        handler = {"type": "command", "command": command, "timeout": timeout}
        return {"matcher": ".*", "hooks": [handler]}

    def build_event_entry(self, event: str, command: str, timeout: int) -> JsonObject:
        if event == "SessionEnd":
            timeout = _MAX_SESSION_END_TIMEOUT_SECONDS
        return super().build_event_entry(event, command, timeout)

    def find_settings_problems(self, root: str) -> list[SettingsProblem]:
        paths = (
            os.path.join(_get_user_directory(), "config.toml"),
            os.path.join(root, ".codex", "config.toml"),
            "/etc/codex/config.toml",
            "/etc/codex/requirements.toml",
        )
        return [
            SettingsProblem(f"{path} switches hooks off", "Remove that setting.")
            for path in paths
            if _disables_hooks(_read_config(path))
        ]

    def find_skip_reason(self, settings_path: str, root: str) -> SettingsProblem | None:
        config = _read_config(os.path.join(_get_user_directory(), "config.toml"))
        settings_path = os.path.normpath(settings_path)
        is_user_file = os.path.dirname(settings_path) == os.path.normpath(_get_user_directory())
        is_loaded = is_user_file or _is_project_trusted(config, root)
        if is_loaded and any(_list_trust_states(config, settings_path, self.tool_call_event)):
            return None
        cause = f"Codex silently skips the hook in {settings_path} until a person trusts it"
        return SettingsProblem(cause, _TRUST_FIX)

    def find_skipped_events(self, settings_path: str) -> SettingsProblem | None:
        config = _read_config(os.path.join(_get_user_directory(), "config.toml"))
        states = {
            event: _list_trust_states(config, os.path.normpath(settings_path), event)
            for event in (self.tool_call_event, *self.other_events)
        }
        events = ", ".join(event for event in states if states[event] and not any(states[event]))
        if not (events and any(states[self.tool_call_event])):  # See `find_skip_reason`.
            return None
        cause = f"Codex silently skips the hooks for {events} until a person trusts them"
        return SettingsProblem(cause, _TRUST_FIX)


def _list_trust_states(config: JsonObject, settings_path: str, event: str) -> list[bool]:
    """Return, for each of the gate's hooks for `event`, whether it is trusted and enabled."""
    settings = fastjson.parse_leading_object(files.read_text_or_empty(settings_path))
    states = []
    for entry_index, entry in enumerate(get_list(settings, "hooks", event)):
        for handler_index, handler in enumerate(get_list(entry, "hooks")):
            if is_gate_command(get_string(handler, "command")):
                key = format_trust_key(settings_path, event, entry_index, handler_index)
                state = get_table(config, "hooks", "state", key)
                states.append(
                    state.get("trusted_hash") == compute_trusted_hash(entry, handler, event)
                    and state.get("enabled") != "false"
                )
    return states


def format_trust_key(settings_path: str, event: str, entry_index: int, handler_index: int) -> str:
    return f"{settings_path}:{_TRUST_NAMES[event]}:{entry_index}:{handler_index}"


def compute_trusted_hash(entry: JsonObject, handler: JsonObject, event: str = "PreToolUse") -> str:
    """Return the digest that Codex stores when a person trusts `handler` in `entry`."""
    import json

    matcher = {"matcher": entry["matcher"]} if "matcher" in entry else {}
    identity = {
        "event_name": _TRUST_NAMES[event],
        **matcher,
        "hooks": [{"async": False, **handler}],
    }
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{compute_digest(text)}"


def _get_user_directory() -> str:
    return user_paths.resolve_harness_path(".codex")


def _read_config(path: str) -> JsonObject:
    from approval_gate._util.toml_subset import parse_toml

    return parse_toml(files.read_text_or_empty(path))


def _disables_hooks(config: JsonObject) -> bool:
    profile = get_table(config, "profiles", get_string(config, "profile"))
    features = get_table(config, "features") | get_table(profile, "features")
    is_feature_off = "false" in (features.get("hooks"), features.get("codex_hooks"))
    return is_feature_off or config.get("allow_managed_hooks_only") == "true"


def _is_project_trusted(config: JsonObject, root: str) -> bool:
    from approval_gate._util.git_directories import find_checkout_root

    return any(
        get_string(config, "projects", directory, "trust_level") == "trusted"
        for directory in (root, find_checkout_root(root) or root)
    )
