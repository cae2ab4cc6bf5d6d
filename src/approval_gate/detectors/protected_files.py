"""Writes to protected paths."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import files
from approval_gate._util.globs import matches_glob
from approval_gate.detectors.protected_paths import ProtectedPaths, get_protected_paths
from approval_gate.model.effects import UNKNOWN_MARKER, FileWrite, list_unknown_labels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.detectors import DetectionState
    from approval_gate.model.act import Act


def create_protected_path_acts(
    path: str, detection: DetectionState, verb: str = "change"
) -> list[Act]:
    from approval_gate.config import gate_command
    from approval_gate.model.act import Act
    from approval_gate.policy import rules

    rule = rules.PROTECTED_FILE_SHELL if detection.is_shell_call else rules.PROTECTED_FILE
    cause = ""
    if path == detection.project.state_path:
        command = f"{gate_command.format_gate_command()} state set PATH VALUE"
        cause = f"An agent writes the state file with: {command}"
    return [Act(rule, f"{verb} the protected path {path}", cause, matched_by="the protected paths")]


def detect_file_write_acts(write: FileWrite, detection: DetectionState) -> list[Act]:
    local_path: str | None = write.path
    if write.context.host:
        from approval_gate.analyzers.programs.container_config import get_writable_path

        local_path = get_writable_path(write.path, write.context) if write.context.mounts else None
    if local_path is None:
        return []
    path = resolve_root_variable(local_path, detection)
    real_path = os.path.realpath(path)
    if write.is_recursive and os.path.isdir(real_path):
        from approval_gate.analyzers.git.file_effects import is_git_rm

        if is_git_rm(write):
            return []  # FileLossDetector knows which of its files are tracked.
    if ".config" in real_path or ".config" in path:
        from approval_gate.detectors.key_files import detect_gate_secret_acts
        from approval_gate.detectors.user_configs import create_user_config_acts, is_user_config

        if is_user_config(real_path):
            return create_protected_path_acts(path, detection) + create_user_config_acts()
        if acts := detect_gate_secret_acts(real_path, is_recursive=False):
            return acts
    protected_paths = get_protected_paths(detection.project)
    for candidate in dict.fromkeys((os.path.normpath(path), real_path)):
        if _is_protected_write(write, candidate, protected_paths):
            return create_protected_path_acts(candidate, detection)
    if not write.name_patterns and (linked_path := protected_paths.find_linked_file(real_path)):
        return create_protected_path_acts(linked_path, detection)
    for nested_path in protected_paths.list_paths_under(real_path) if write.is_recursive else ():
        if not write.name_patterns or _matches_any_name(write.name_patterns, nested_path):
            return create_protected_path_acts(nested_path, detection, "remove or replace")
    return []


def _is_protected_write(write: FileWrite, path: str, protected_paths: ProtectedPaths) -> bool:
    if write.name_patterns:
        return protected_paths.contains_path(path) and os.path.isdir(path)
    return protected_paths.contains_path(path) or protected_paths.is_record_directory(path)


def _matches_any_name(patterns: Sequence[str], path: str) -> bool:
    """Whether a pattern matches `path`, its base name or the name of an entry in it."""
    names = [os.path.basename(path), path, *files.list_directory(path)]
    return any(matches_glob(pattern, name) for pattern in patterns for name in names)


def resolve_root_variable(path: str, detection: DetectionState) -> str:
    """Replace a leading unknown variable with the project root, if it is named like one."""
    if not path.startswith(UNKNOWN_MARKER):
        return path
    label = list_unknown_labels(path)[0].upper()
    if any(word in label for word in ("ROOT", "PROJECT", "REPO", "WORKSPACE")):
        return os.path.join(detection.project.root, path.partition("/")[2] or path)
    return os.sep + path
