"""The gate as a Claude Code plugin."""

from __future__ import annotations

import sys

from approval_gate._startup import os
from approval_gate._util.document_access import get_list, get_string, get_table
from approval_gate._util.file_writes import replace_file
from approval_gate.config import gate_command, user_paths
from approval_gate.harnesses.claude.settings import (
    get_user_path,
    read_merged_table,
    read_object_or_empty,
)

_PLUGIN_NAME = _MARKETPLACE_NAME = "approval-gate"
PLUGIN_ID = f"{_PLUGIN_NAME}@{_MARKETPLACE_NAME}"


def find_plugin_directory(root: str) -> str | None:
    """Return the plugin's directory, if it is installed and is enabled for the project `root`."""
    if not read_merged_table(root, "enabledPlugins").get(PLUGIN_ID):
        return None
    installed_plugins = read_object_or_empty(get_user_path("plugins", "installed_plugins.json"))
    installations = get_list(installed_plugins, "plugins", PLUGIN_ID)
    if not installations:
        return None
    marketplaces = read_object_or_empty(get_user_path("plugins", "known_marketplaces.json"))
    source = get_table(marketplaces, _MARKETPLACE_NAME, "source")
    # A plugin from a local directory runs from there, and not from its cached copy.
    if source.get("source") == "directory":
        return get_string(source, "path") or None
    return get_string(installations[0], "installPath") or None


def build_plugin_env(plugin_root: str) -> dict[str, str]:
    data_directory = get_user_path("plugins", "data", f"{_PLUGIN_NAME}-{_MARKETPLACE_NAME}")
    return {"CLAUDE_PLUGIN_ROOT": plugin_root, "CLAUDE_PLUGIN_DATA": data_directory}


def set_up_plugin() -> None:
    """Create the `approval-gate` command, and the link to Python that the plugin's hook uses."""
    python_path = os.path.realpath(sys.executable)
    if not os.path.isdir(user_paths.get_runtime_directory()):
        script = gate_command.format_command_script(python_path, user_paths.LAUNCHER_PATH)
        replace_file(gate_command.get_command_path(), script, 0o755)
    if sys.platform != "win32":  # There, a symbolic link needs a privilege.
        _link_python(python_path)
        _link_command()


def _link_python(python_path: str) -> None:
    """The hook's command prefers this link, because it bypasses a version manager's shim."""
    data_directory = os.environ.get("CLAUDE_PLUGIN_DATA", "")
    link_path = os.path.join(data_directory, "python")
    if data_directory and not os.path.exists(link_path):
        os.makedirs(data_directory, exist_ok=True)
        if os.path.islink(link_path):
            os.unlink(link_path)
        os.symlink(python_path, link_path)


def _link_command() -> None:
    link_path = os.path.join(user_paths.get_home_directory(), ".local", "bin", "approval-gate")
    if not os.path.lexists(link_path):
        os.makedirs(os.path.dirname(link_path), exist_ok=True)
        os.symlink(gate_command.get_command_path(), link_path)
