"""Claude Code's settings files, and the settings that disable hooks."""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate._util import UserError, files
from approval_gate._util.document_access import get_list, get_table
from approval_gate.config import user_paths
from approval_gate.config.gate_command import is_gate_command
from approval_gate.harnesses.installation import REQUIRED_EVENTS_VARIABLE, SettingsProblem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject

MANAGED_DIRECTORIES = (
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    "C:\\Program Files\\ClaudeCode",
)
_DISABLING_SETTINGS = ("disableAllHooks", "allowManagedHooksOnly")
_DISABLING_VARIABLES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
# The variables that disable the gate if the `env` of a settings file has them.
_DISABLING_SETTINGS_VARIABLES = (
    *_DISABLING_VARIABLES,
    "CLAUDE_CODE_RESTRICTED",
    "GATE_GUARD_PROBE",
)
# By key path, a setting's type. One value of another type makes the client ignore the whole file.
SETTING_TYPES = {
    ("model",): str,
    ("hooks",): dict,
    ("env",): dict,
    ("permissions",): dict,
    ("permissions", "allow"): list,
    ("permissions", "ask"): list,
    ("permissions", "deny"): list,
    ("permissions", "additionalDirectories"): list,
    ("permissions", "defaultMode"): str,
    ("disableAllHooks",): bool,
    ("enabledPlugins",): dict,
    ("cleanupPeriodDays",): int,
    ("includeCoAuthoredBy",): bool,
    ("alwaysThinkingEnabled",): bool,
    ("statusLine",): dict,
    ("sandbox",): dict,
    ("outputStyle",): str,
    ("apiKeyHelper",): str,
}


def get_user_path(*names: str) -> str:
    """Return a path in Claude Code's user directory."""
    return os.path.join(user_paths.resolve_harness_path(".claude"), *names)


def read_object_or_empty(path: str) -> JsonObject:
    return fastjson.parse_leading_object(files.read_text_or_empty(path)) or {}


def list_settings_files(root: str) -> list[tuple[str, str]]:
    """Return the scope and path of each settings file, in increasing order of precedence."""
    managed_paths = []
    for directory in MANAGED_DIRECTORIES:
        drop_in_directory = f"{directory}/managed-settings.d"
        managed_paths.append(f"{directory}/managed-settings.json")
        managed_paths += [
            f"{drop_in_directory}/{name}" for name in files.list_directory(drop_in_directory)
        ]
    return [
        ("user", get_user_path("settings.json")),
        ("project", os.path.join(root, ".claude", "settings.json")),
        ("local", os.path.join(root, ".claude", "settings.local.json")),
        *(("managed", path) for path in managed_paths if os.path.isfile(path)),
    ]


def read_merged_table(root: str, key: str) -> JsonObject:
    """Return the object at `key`, merged over all settings files."""
    table: JsonObject = {}
    for _, path in list_settings_files(root):
        table |= get_table(read_object_or_empty(path), key)
    return table


def find_settings_problems(root: str) -> list[SettingsProblem]:
    problems = [
        SettingsProblem(cause, "Correct that file.")
        for _, path in list_settings_files(root)
        if (cause := find_file_problem(path))
    ]
    return problems + [
        SettingsProblem(f"{name} is set, which switches Claude Code's hooks off", "Unset it.")
        for name in _DISABLING_VARIABLES
        if os.environ.get(name, "").lower() in ("1", "true", "yes", "on")
    ]


def find_file_problem(path: str, requires_registration: bool = False) -> str:
    """Return how the settings file `path` disables the gate, or else ""."""
    try:
        settings = files.read_json_object(path) or {}
    except UserError as error:
        return f"{error}, so Claude Code ignores the file"
    if key := _find_mistyped_key(settings):
        return f'{path} has the wrong kind of value for "{key}", so Claude Code ignores the file'
    if key := _find_disabling_key(settings):
        return f"{path} sets {key}, which switches the gate off"
    if not requires_registration:
        return ""
    if not _has_gate_hook(settings, "PreToolUse"):
        return f"{path} no longer registers the gate for every tool"
    for event in filter(None, os.environ.get(REQUIRED_EVENTS_VARIABLE, "").split(",")):
        if not _has_gate_hook(settings, event):
            return f"{path} no longer registers the gate for {event}"
    return ""


def _find_mistyped_key(settings: JsonObject) -> str:
    for key_path, expected_type in SETTING_TYPES.items():
        table, name = get_table(settings, *key_path[:-1]), key_path[-1]
        if name in table and not isinstance(table[name], expected_type):
            return ".".join(key_path)
    return ""


def _find_disabling_key(settings: JsonObject) -> str:
    env = get_table(settings, "env")
    keys = [key for key in _DISABLING_SETTINGS if settings.get(key)]
    keys += [
        name for name in _DISABLING_SETTINGS_VARIABLES if str(env.get(name, "")) not in ("0", "")
    ]
    return keys[0] if keys else ""


def matches_all_tools(matcher: object) -> bool:
    return matcher in (None, "", "*", ".*")


def find_handler_problem(handler: JsonObject) -> str:
    """Return why a hook handler would not check every call, or else ""."""
    if handler.get("type", "command") != "command":
        return 'its "type" is not "command"'
    if handler.get("async") or handler.get("asyncRewake"):
        return "it is async, so it cannot block"
    if handler.get("if"):
        return 'its "if" leaves calls out'
    timeout = handler.get("timeout", 60)
    is_number = type(timeout) in (int, float)
    return "" if is_number and timeout >= 1 else "its timeout is not a second or more"


def _is_gate_handler(handler: JsonObject) -> bool:
    words = [handler.get("command"), *get_list(handler, "args")]
    return is_gate_command(" ".join(map(str, words)))


def _has_gate_hook(settings: JsonObject, event: str) -> bool:
    entries = get_table(settings, "hooks").get(event)
    return isinstance(entries, list) and any(
        isinstance(handler, dict)
        and _is_gate_handler(handler)
        and not find_handler_problem(handler)
        for entry in entries
        if isinstance(entry, dict)
        and matches_all_tools(entry.get("matcher"))
        and isinstance(entry.get("hooks"), list)
        for handler in entry["hooks"]
    )
