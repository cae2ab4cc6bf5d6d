"""Plans the changes that `uninstall` makes."""

from __future__ import annotations

import os
from functools import partial

from approval_gate import harnesses
from approval_gate._util import UserError, files
from approval_gate.config.gate_command import GATED_SCOPE, is_gate_command
from approval_gate.config.project_root import ARCHIVE_NAME
from approval_gate.harnesses.adapter import Harness
from approval_gate.install import registration
from approval_gate.install.git_exclusions import plan_exclusion_cleanup
from approval_gate.install.install import plan_gated_registration
from approval_gate.install.plan import InstallPlan
from approval_gate.install.project_runtime import plan_legacy_removal
from approval_gate.install.registration import Registration, list_settings_files
from approval_gate.install.settings_edits import plan_removal
from approval_gate.storage.local import project_registry, user_installation
from approval_gate.storage.project import Project

_REMOVAL_COMMANDS = {
    "plugin": "claude plugin uninstall approval-gate",
    "user": "approval-gate uninstall --user",
    "managed": "ask the administrator",
}


def plan_uninstall(
    root: str, harness_names: list[str], *, is_user_scope: bool, includes_shared: bool
) -> InstallPlan:
    plan = InstallPlan()
    registrations, settings_errors = registration.find_registrations(root)
    if settings_errors:
        raise UserError(
            f"{settings_errors[0]}. Fix it and run uninstall again; nothing was changed."
        )
    selected_harnesses = [
        harnesses.get_harness(name)
        for name in dict.fromkeys(harness_names or harnesses.HARNESS_NAMES)
    ]
    remaining_entries = [
        entry
        for entry in registrations
        if entry.harness not in selected_harnesses
        or not _should_remove_registration(entry, is_user_scope, includes_shared)
    ]
    is_gated = any(entry.is_in_project for entry in remaining_entries)
    for harness in selected_harnesses:
        if is_user_scope:
            _plan_user_removal(plan, harness, root, registrations)
        else:
            _plan_project_removal(plan, harness, root, remaining_entries)
    has_user_hook = any(entry.scope == "user" for entry in remaining_entries)
    record_path = user_installation.get_user_installation_path()
    if is_user_scope and not has_user_hook and os.path.exists(record_path):
        description = f"remove the installation time: {record_path}"
        plan.add_step(description, partial(files.remove_file, record_path))
    if not is_user_scope and not is_gated:
        if os.path.exists(archive_path := os.path.join(root, ARCHIVE_NAME)):
            description = f"remove the project's runtime: {archive_path}"
            plan.add_step(description, partial(files.remove_file, archive_path))
        plan_legacy_removal(plan, root)
    if not is_user_scope:
        plan_exclusion_cleanup(plan, Project(root))
        _plan_registry_update(plan, root, selected_harnesses, remaining_entries)
    plan.advice += dict.fromkeys(
        f"The gate stays registered in {entry.path} (to remove it: {_get_removal_command(entry)})."
        for entry in remaining_entries
        if entry.harness in selected_harnesses and entry.scope != GATED_SCOPE
    )
    plan.advice.append(
        "Configs, tickets and logs are kept. A Claude Code run that is open stays gated until it"
        " ends."
    )
    return plan


def plan_missing_project_removal(root: str) -> InstallPlan:
    """Unlist a project that was moved or deleted."""
    plan = InstallPlan()
    plan.add_step(
        f"take the missing project off the inbox's list: {root}",
        partial(project_registry.unregister_project, root),
    )
    return plan


def _plan_registry_update(
    plan: InstallPlan,
    root: str,
    selected_harnesses: list[Harness],
    remaining_entries: list[Registration],
) -> None:
    """Record the removal, so that the health check does not report a lost hook."""
    active_harnesses = {entry.harness for entry in remaining_entries if entry.scope != GATED_SCOPE}
    recorded_harnesses = project_registry.read_harnesses(root)
    private_harnesses = {
        entry.harness
        for entry in remaining_entries
        if not entry.is_shared and entry.scope != GATED_SCOPE
    }
    harness_names = [
        harness.name
        for harness in selected_harnesses
        if harness not in private_harnesses and recorded_harnesses.get(harness.name) is not False
    ]
    if not active_harnesses and root in project_registry.list_roots():
        plan.add_step(
            "take the project off the inbox's list",
            partial(project_registry.unregister_project, root),
        )
    elif active_harnesses and harness_names:
        plan.add_step(
            "record which harnesses you have uninstalled",
            partial(project_registry.unregister_project, root, harness_names),
        )


def _should_remove_registration(
    entry: Registration, is_user_scope: bool, includes_shared: bool
) -> bool:
    if is_user_scope:
        return entry.scope == "user"
    return entry.is_in_project and (includes_shared or not entry.is_shared)


def _get_removal_command(entry: Registration) -> str:
    default_command = f"approval-gate uninstall{' --shared' if entry.is_shared else ''}"
    return _REMOVAL_COMMANDS.get(entry.scope, default_command)


def _plan_project_removal(
    plan: InstallPlan, harness: Harness, root: str, remaining_entries: list[Registration]
) -> None:
    paths = list_settings_files(harness, root)
    kept_entries = [
        entry
        for entry in remaining_entries
        if entry.harness is harness and entry.scope != GATED_SCOPE
    ]
    for scope in ("local", "project"):
        if scope in paths and paths[scope] not in (entry.path for entry in kept_entries):
            _plan_file_removal(plan, harness, paths[scope])
    if not kept_entries and not set(_list_dependent_roots(harness)) - {root}:
        _plan_file_removal(plan, harness, paths["user"])


def _plan_user_removal(
    plan: InstallPlan, harness: Harness, root: str, registrations: list[Registration]
) -> None:
    path = list_settings_files(harness, root)["user"]
    dependent_roots = _list_dependent_roots(harness)
    if not dependent_roots:
        _plan_file_removal(plan, harness, path)
        return
    if any(entry.path == path and entry.scope == "user" for entry in registrations):
        plan_gated_registration(plan, harness, root)
    plan.advice.append(
        f"{path} keeps a hook that acts only in these projects, until you uninstall each:"
        f" {', '.join(dependent_roots)}"
    )


def _plan_file_removal(plan: InstallPlan, harness: Harness, path: str) -> None:
    # A file without the hook is not parsed, so it may be malformed or belong to another tool.
    if is_gate_command(files.read_text_or_empty(path)):
        plan_removal(plan, harness, path, f"remove the hook from {harness.title}")


def _list_dependent_roots(harness: Harness) -> list[str]:
    """Return the projects that need the user-level registration. A missing one may have moved."""
    return [
        root
        for root in project_registry.list_roots()
        if (
            harness.installation.is_installed_in_project(root)
            and registration.needs_user_registration(harness, root)
            if os.path.isdir(root)
            else harness.installation.settings_location != "main_checkout"
            and project_registry.read_harnesses(root).get(harness.name)
        )
    ]
