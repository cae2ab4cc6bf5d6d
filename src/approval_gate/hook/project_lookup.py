"""Selects the project when the launch directory alone does not determine it."""

from __future__ import annotations

from approval_gate.config.gate_command import GATED_SCOPE
from approval_gate.config.project_root import find_root
from approval_gate.harnesses.adapter import Harness, find_existing_directory
from approval_gate.storage.project import Project


def select_directory(
    launch_directory: str, harness: Harness, scope: str | None, project_directory: str | None
) -> str | None:
    """Return None if the registration is only for gated projects, and this is not one.

    `launch_directory` is the payload's, and may follow the agent out of the project. The hook's
    own working directory and `project_directory` do not, so they are next.
    """
    if scope == GATED_SCOPE:
        for directory in launch_directory, ".":
            if harness.installation.is_installed_in_project(find_root(directory)):
                return directory
        return None
    if (scope == "project" or project_directory) and not _has_config(launch_directory):
        directory = find_existing_directory(project_directory)
        if _has_config(directory):
            return directory
    return launch_directory


def _has_config(directory: str) -> bool:
    return Project(find_root(directory)).config.source != "none"
