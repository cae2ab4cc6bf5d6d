"""Plans the changes that `install` makes."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from approval_gate import __version__, harnesses
from approval_gate._util import UserError
from approval_gate._util.files import is_within_directory
from approval_gate._util.shell_quoting import quote_shell_word
from approval_gate.config import CONFIG_NAME, TOTAL_CEILING_KEYS, gate_command, user_paths
from approval_gate.config.project_root import ARCHIVE_NAME, find_root
from approval_gate.detectors.packages.declarations import is_tracked
from approval_gate.harnesses.adapter import Harness
from approval_gate.install import hook_commands, project_files, registration, runtime
from approval_gate.install.budget_config import format_ceiling_advice, list_subscription_advice
from approval_gate.install.git_exclusions import plan_exclusions
from approval_gate.install.plan import InstallPlan
from approval_gate.install.project_runtime import plan_project_runtime
from approval_gate.install.registration import Registration, is_client_present, list_settings_files
from approval_gate.install.settings_edits import is_legacy_command, plan_registration, plan_removal
from approval_gate.install.user_configs import plan_user_configs
from approval_gate.storage.local import project_registry
from approval_gate.storage.project import Project

if TYPE_CHECKING:
    from approval_gate._util import JsonObject


@dataclass(frozen=True)
class InstallOptions:
    harness_names: list[str]
    is_shared: bool
    is_user_scope: bool
    allow_downgrade: bool
    includes_project_files: bool
    is_dry_run: bool
    budget_changes: JsonObject  # For the user-wide budget config if `is_user_scope`.


def plan_install(root: str, options: InstallOptions) -> InstallPlan:
    plan, project = InstallPlan(), Project(root)
    if options.is_shared and options.is_user_scope:
        raise UserError("--shared is for one project and --user is for all; give only one")
    if not (options.is_user_scope or TOTAL_CEILING_KEYS.isdisjoint(options.budget_changes)):
        raise UserError("a total ceiling covers all projects, so it requires --user")
    if options.includes_project_files:
        _reject_nested_project(root)
        plan.advice += _list_outer_project_advice(root)
    registrations = registration.find_registrations(root)[0]
    requested_names = options.harness_names or [harnesses.DEFAULT_HARNESS_NAME]
    names = [
        *requested_names,
        *(
            entry.harness.name
            for entry in registrations
            if (entry.scope == "user" if options.is_user_scope else entry.is_in_project)
        ),
    ]
    selected_harnesses = [harnesses.get_harness(name) for name in dict.fromkeys(names)]
    shared_harnesses = (
        selected_harnesses
        if options.is_shared
        else [entry.harness for entry in registrations if entry.is_shared]
    )
    # A harness that only teammates use keeps its shared hook, and gets nothing in this user's home.
    active_harnesses = [
        harness
        for harness in selected_harnesses
        if harness not in shared_harnesses
        or harness.name in requested_names
        or project_registry.read_harnesses(root).get(harness.name, is_client_present(harness))
    ]
    _plan_user_runtime(plan)
    budget, changes = project.budget, options.budget_changes
    if options.is_user_scope:
        budget = plan_user_configs(plan, changes)
        private_paths = [entry.path for entry in registrations if _is_private_registration(entry)]
        for harness in selected_harnesses:
            path = list_settings_files(harness, root)["user"]
            command = hook_commands.build_user_command(harness)
            plan_registration(plan, harness, path, command, _format_step_description(harness))
    else:
        private_paths = _plan_project_hooks(
            plan, root, selected_harnesses, shared_harnesses, options
        )
    if options.includes_project_files:
        project_files.plan_project_files(plan, project, {} if options.is_user_scope else changes)
        private_paths += [] if shared_harnesses else [os.path.join(root, ARCHIVE_NAME)]
        plan_exclusions(plan, project, private_paths, bool(shared_harnesses))
        _plan_registry_update(plan, root, [harness.name for harness in active_harnesses])
    if not options.is_user_scope:
        # Last, so that a read-only user settings file leaves the project itself gated.
        for harness in active_harnesses:
            _plan_gated_hook(plan, harness, root, registrations)
    plan.advice.append(format_ceiling_advice(budget, changes))
    if changes.get("enabled", True) if changes else budget.enabled:
        plan.advice += list_subscription_advice(
            budget, active_harnesses, can_run_client=not options.is_dry_run
        )
    plan.advice += _list_harness_advice(root, selected_harnesses)
    return plan


def plan_gated_registration(plan: InstallPlan, harness: Harness, root: str) -> None:
    path = list_settings_files(harness, root)["user"]
    description = (
        f"{_format_step_description(harness)}, for subdirectories and worktrees of gated projects"
    )
    plan_registration(plan, harness, path, hook_commands.build_gated_command(harness), description)


def _format_step_description(harness: Harness) -> str:
    return f"register the hook with {harness.title}"


def _is_private_registration(entry: Registration) -> bool:
    return entry.is_in_project and not entry.is_shared


def _reject_nested_project(root: str) -> None:
    outer_root = find_root(root)
    if (
        outer_root != root
        and Project(outer_root).config.source != "none"
        and os.path.exists(os.path.join(outer_root, ".git"))
        and not os.path.isdir(os.path.join(root, ".git"))
    ):
        raise UserError(
            f"{root} belongs to the gated project {outer_root}; install there instead, with"
            f" --target {quote_shell_word(outer_root)}"
        )


def _list_outer_project_advice(root: str) -> list[str]:
    outer_root = find_root(os.path.dirname(root))
    outer_path = os.path.join(outer_root, CONFIG_NAME)
    if outer_root == root or not os.path.isfile(outer_path):
        return []
    return [
        f"The rules in {outer_path} do not apply in this project, which has its own config."
        f" Put rules for every project in {user_paths.get_user_config_path(CONFIG_NAME)}."
    ]


def _plan_user_runtime(plan: InstallPlan) -> None:
    directory = user_paths.get_runtime_directory()
    launcher = runtime.get_launcher_path(directory)
    if runtime.list_differing_files(os.path.dirname(launcher)):
        description = f"copy the runtime, version {__version__}: {directory}"
        plan.add_step(description, partial(runtime.copy_runtime, directory))
    script = gate_command.format_command_script(runtime.find_base_interpreter(), launcher)
    plan.add_file_write(
        gate_command.get_command_path(), script, "write a command that works without PATH", 0o755
    )
    if not runtime.is_python_linked():
        plan.add_step(f"link the interpreter: {runtime.get_python_link()}", runtime.link_python)


def _plan_project_hooks(
    plan: InstallPlan,
    root: str,
    selected_harnesses: list[Harness],
    shared_harnesses: list[Harness],
    options: InstallOptions,
) -> list[str]:
    """Return the settings files that hold this machine's paths."""
    step_count = len(plan.steps)
    is_runtime_current = plan_project_runtime(
        plan,
        root,
        is_shared=bool(shared_harnesses),
        replaces_same_version=options.is_shared,
        allow_downgrade=options.allow_downgrade,
    )
    if shared_harnesses and (options.is_shared or len(plan.steps) > step_count):
        plan.advice.append(_format_commit_advice(Project(root), shared_harnesses))
    private_paths = []
    for harness in selected_harnesses:
        paths = list_settings_files(harness, root)
        if harness in shared_harnesses:
            path = _get_shared_path(harness, root)
            del paths["project"]
            if is_runtime_current or not _has_shared_hook(harness, path):
                command = hook_commands.build_shared_command(harness)
                description = f"{_format_step_description(harness)}, for teammates"
                plan_registration(plan, harness, path, command, description)
        elif harness.name == harnesses.DEFAULT_HARNESS_NAME and "project" in paths:
            description = "remove agent-approval-gate's hooks"
            plan_removal(plan, harness, paths["project"], description, is_legacy_command)
        scope = "local" if "local" in paths else "project"
        if scope in paths:
            command = hook_commands.build_project_command(harness, scope, root)
            plan_registration(
                plan, harness, paths[scope], command, _format_step_description(harness)
            )
            private_paths.append(paths[scope])
    plan.advice += [
        f"git tracks {path}, which now holds this machine's paths. Do not commit it: the hook"
        " would block your teammates' calls. For a hook that you can commit, add --shared."
        for path in private_paths
        if os.path.exists(path) and is_tracked(path)
    ]
    return private_paths


def _get_shared_path(harness: Harness, root: str) -> str:
    path = list_settings_files(harness, root).get("project")
    if path is None:
        raise UserError(f"--shared cannot be used: {root} holds {harness.title}'s user settings")
    return path


def _has_shared_hook(harness: Harness, path: str) -> bool:
    return any(
        entry.is_shared for entry in registration.read_registrations(harness, "project", path)
    )


def _plan_gated_hook(
    plan: InstallPlan, harness: Harness, root: str, registrations: list[Registration]
) -> None:
    scopes = {entry.scope for entry in registrations if entry.harness is harness}
    if registration.needs_user_registration(harness, root) and not scopes & {"user", "managed"}:
        plan_gated_registration(plan, harness, root)


def _plan_registry_update(plan: InstallPlan, root: str, harness_names: list[str]) -> None:
    recorded_harnesses = project_registry.read_harnesses(root)
    if root not in project_registry.list_roots() or not all(
        map(recorded_harnesses.get, harness_names)
    ):
        plan.add_step(
            "list the project for the inbox",
            partial(project_registry.register_project, root, harness_names),
        )


def _format_commit_advice(project: Project, shared_harnesses: list[Harness]) -> str:
    paths = [
        os.path.join(project.root, ARCHIVE_NAME),
        *(_get_shared_path(harness, project.root) for harness in shared_harnesses),
        project.config.path,
        project.budget.path,
        project.approved_remotes_path,
    ]
    # The allowlist may be a user-wide one.
    paths = [
        path for path in paths if not is_within_directory(path, user_paths.get_secrets_directory())
    ]
    legacy_directory = os.path.join(project.root, registration.LEGACY_SHARED_DIRECTORY)
    paths += [legacy_directory] if is_tracked(legacy_directory) else []  # stages its deletion
    names = (os.path.relpath(path, project.root).replace(os.sep, "/") for path in paths)
    return f"Commit these for teammates:\n  git add -f {' '.join(map(quote_shell_word, names))}"


def _list_harness_advice(root: str, selected_harnesses: list[Harness]) -> list[str]:
    installations = [harness.installation for harness in selected_harnesses]
    advice = [entry.install_advice for entry in installations if entry.install_advice]
    advice += [
        str(problem) for entry in installations for problem in entry.find_settings_problems(root)
    ]
    ungated_harnesses = [
        harness
        for harness in map(harnesses.get_harness, harnesses.HARNESS_NAMES)
        if harness not in selected_harnesses
        and harness.name != harnesses.DEFAULT_HARNESS_NAME
        and (is_client_present(harness) or os.path.isdir(f"{root}/.{harness.name}"))
    ]
    if ungated_harnesses:
        titles = ", ".join(harness.title for harness in ungated_harnesses)
        flags = " ".join(f"--harness {harness.name}" for harness in ungated_harnesses)
        advice.append(f"Also found, and not gated: {titles}. Add: {flags}")
    return advice
