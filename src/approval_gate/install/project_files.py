"""Plans the config, state, allowlist and record files that `install` creates."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from approval_gate._util import UserError, files
from approval_gate._util.git_directories import find_checkout_root, resolve_git_directory
from approval_gate.analyzers.analysis_state import AnalysisState
from approval_gate.analyzers.git.command import create_git_command
from approval_gate.analyzers.git.remotes import list_push_urls
from approval_gate.analyzers.git.replay import get_current_states
from approval_gate.config import Config
from approval_gate.config.allowlist import Allowlist, normalize_remote_url
from approval_gate.install.budget_config import INITIAL_PROJECT_VALUES, plan_budget_config
from approval_gate.install.json_edits import format_document
from approval_gate.install.plan import InstallPlan
from approval_gate.model.effects import ExecutionContext
from approval_gate.storage import file_ownership, open_store
from approval_gate.storage.layout import PRIVATE_DIRECTORY
from approval_gate.storage.local import installation
from approval_gate.storage.project import Project

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

_STATE_FILES = ("STATE.json", "state.json", "agent-state.json", ".agent/state.json")
_INITIAL_CONFIG: JsonObject = {"protected_paths": [], "disabled_rules": []}
_ALLOWLIST_TEMPLATE = """\
# Where the agent may push, one a line. An entry covers everything under it, over ssh or https:
#   github.com/your-org/
# While this file is empty, every push needs a ticket.
"""


def reject_invalid_configs(*configs: Config) -> None:
    for config in configs:
        if config.error:
            raise UserError(f"{config.error}. Fix it and run install again; nothing was changed.")


def plan_project_files(plan: InstallPlan, project: Project, budget_changes: JsonObject) -> None:
    reject_invalid_configs(project.config, project.budget)
    root, state_path = project.root, select_state_path(project)
    state_name = os.path.relpath(state_path, project.config.directory).replace(os.sep, "/")
    if project.config.source == "none":
        config_text = format_document({"state_path": state_name, **_INITIAL_CONFIG})
        plan.add_file_write(
            project.config.path,
            config_text,
            f"create the config, with {state_name} as the state file",
        )
    elif state_path != project.state_path:
        config_text = format_document(
            {**(files.read_json_object(project.config.path) or {}), "state_path": state_name}
        )
        plan.add_file_write(project.config.path, config_text, f"make {state_name} the state file")
    if not os.path.lexists(state_path):
        plan.add_file_write(
            state_path,
            format_document({project.config.trust_tier_field: 0}),
            "create the state file at tier 0",
        )
    allowlist = Allowlist(project.approved_remotes_path)
    if allowlist.state == "missing":
        plan.add_file_write(allowlist.path, _ALLOWLIST_TEMPLATE, "create the allowlist, empty")
    checkout = find_checkout_root(root)
    for url in _list_origin_urls(checkout) if checkout else ():
        if not allowlist.allows_remote(url):
            plan.advice.append(
                f"To allow pushes to origin, add this line to {allowlist.path}:\n "
                f" {normalize_remote_url(url)}"
            )
    plan_budget_config(plan, project.budget, INITIAL_PROJECT_VALUES, budget_changes)
    _plan_records(plan, project)


def _plan_records(plan: InstallPlan, project: Project) -> None:
    if not installation.is_installation_recorded(project):
        description = f"start the records: {project.get_record_path()}"
        plan.add_step(description, partial(installation.record_installation, project))
    store = open_store(project)
    if store.is_upgrade_needed():
        plan.add_step("record the last ticket number outside the project", store.upgrade_records)
    if installation.is_block_log_exposed(project):
        description = f"make the block log private: {project.block_log_path}"
        plan.add_step(description, partial(installation.restrict_block_log, project))


def select_state_path(project: Project) -> str:
    """Return the state file's path after `install`. It is never a data file of the project."""
    config = project.config
    path = project.state_path
    candidates = [os.path.join(config.directory, name) for name in _STATE_FILES]
    private_path = os.path.join(config.directory, PRIVATE_DIRECTORY, _STATE_FILES[0])
    # Release 0.1.0 wrote the first of `candidates` that existed into the config, whatever it held.
    is_generated = path in candidates and config.explicit_values.keys() >= {
        "state_path",
        *_INITIAL_CONFIG,
    }
    if config.source != "none" and not (
        is_generated and file_ownership.is_project_file(project, path)
    ):
        return path
    for candidate in (private_path, *candidates):
        if os.path.isfile(candidate) and not file_ownership.is_project_file(project, candidate):
            return candidate
    # On a teammate's file system, `state.json` and `STATE.json` may be one file.
    is_name_used = _STATE_FILES[0].lower() in map(str.lower, files.list_directory(config.directory))
    return private_path if is_name_used else candidates[0]


def _list_origin_urls(checkout: str) -> list[str]:
    """Return the push URLs of `origin`, or an empty list if it is not configured."""
    context = ExecutionContext(resolve_git_directory(checkout), {})
    command = create_git_command(context, "--git-dir", ".")
    (state,) = get_current_states(AnalysisState(), should_query_git=True)
    config = state.load_config(command, state.find_repository(command))
    return [url for url in list_push_urls(config, "origin") if url != "origin"]
