"""Paths outside every project: the package, the user's data and the harnesses' settings."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util.digest import compute_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
LAUNCHER_PATH = os.path.join(PACKAGE_DIRECTORY, "launcher.py")
# For each directory under HOME: the variable that overrides it, and the subdirectory that a
# harness appends to the variable's value.
_OVERRIDES = {
    ".claude": ("CLAUDE_CONFIG_DIR", ""),
    ".codex": ("CODEX_HOME", ""),
    ".copilot": ("COPILOT_HOME", ""),
    ".gemini": ("GEMINI_CLI_HOME", "/.gemini"),
    ".config": ("XDG_CONFIG_HOME", ""),
}


def get_home_directory() -> str:
    return os.path.expanduser("~")


def list_overridden_paths(relative_paths: Iterable[str]) -> list[str]:
    """Return the location of each path under HOME that an environment variable overrides."""
    paths = []
    for relative_path in relative_paths:
        directory_name, _, remainder = relative_path.partition("/")
        if directory_name in _OVERRIDES:
            variable, subdirectory = _OVERRIDES[directory_name]
            if directory := os.getenv(variable):
                paths.append(f"{directory}{subdirectory}/{remainder}".rstrip("/"))
    return paths


def resolve_harness_path(relative_path: str) -> str:
    """Return `relative_path` under HOME, unless an environment variable overrides it."""
    overridden_paths = list_overridden_paths([relative_path])
    return overridden_paths[0] if overridden_paths else f"{get_home_directory()}/{relative_path}"


# The XDG variables are ignored: a harness often starts hooks without them, and the hook must find
# the same signing key as the owner's terminal.
def get_secrets_directory() -> str:
    """Return the directory of the signing key, the inbox credentials and the notification URLs."""
    return os.path.join(get_home_directory(), ".config", "approval-gate")


def get_user_config_path(name: str) -> str:
    return f"{get_secrets_directory()}{os.sep}{name}"


def get_data_directory() -> str:
    """Return the directory of the installed runtime and of the active grants."""
    return os.path.join(get_home_directory(), ".local", "share", "approval-gate")


def prepare_secret_path(name: str) -> str:
    """Create the secrets directory if necessary, and return the path of `name` in it."""
    os.makedirs(get_secrets_directory(), mode=0o700, exist_ok=True)
    return os.path.join(get_secrets_directory(), name)


def get_project_list_path() -> str:
    return os.path.join(get_data_directory(), "projects.json")


def get_project_record_path(root: str, name: str) -> str:
    return os.path.join(get_data_directory(), "projects", compute_digest(root, 16), name)


def get_runtime_directory() -> str:
    return os.path.join(get_data_directory(), "runtime")
