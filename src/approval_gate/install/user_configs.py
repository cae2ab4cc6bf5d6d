"""Plans the user-wide configs that `install --user` writes."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from approval_gate.config import (
    BUDGET_CONFIG_NAME,
    CONFIG_NAME,
    TOTAL_CEILING_KEYS,
    BudgetConfig,
    GateConfig,
    load_config,
    user_paths,
)
from approval_gate.config.merging import has_generated_ceilings
from approval_gate.install.budget_config import CEILING_PERIODS, plan_budget_config
from approval_gate.install.json_edits import format_document
from approval_gate.install.plan import InstallPlan
from approval_gate.install.project_files import reject_invalid_configs
from approval_gate.storage.local import project_registry, user_installation

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

_INITIAL_GATE_VALUES: JsonObject = {"absolute_rules": [], "protected_paths": []}
_INITIAL_BUDGET_VALUES: JsonObject = {key: getattr(BudgetConfig, key) for key in CEILING_PERIODS}


def plan_user_configs(plan: InstallPlan, budget_changes: JsonObject) -> BudgetConfig:
    """Return the user-wide budget config as it is before the plan is applied."""
    gate_config = load_config(user_paths.get_user_config_path(CONFIG_NAME), GateConfig)
    budget = load_config(user_paths.get_user_config_path(BUDGET_CONFIG_NAME), BudgetConfig)
    reject_invalid_configs(gate_config, budget)
    if not os.path.isdir(gate_config.directory):
        # It also holds the signing key, so it needs that directory's permissions.
        description = f"create a private directory: {gate_config.directory}"
        plan.add_step(description, partial(user_paths.prepare_secret_path, CONFIG_NAME))
    if gate_config.source == "none":
        text = format_document(_INITIAL_GATE_VALUES)
        plan.add_file_write(gate_config.path, text, "create the user-wide config")
    plan_budget_config(plan, budget, _INITIAL_BUDGET_VALUES, budget_changes)
    if not user_installation.read_user_installation_timestamp():
        description = f"record the time: {user_installation.get_user_installation_path()}"
        plan.add_step(description, user_installation.record_user_installation)
    if overrides := _list_project_overrides(budget.explicit_values | budget_changes):
        plan.advice.append("\n  ".join(["These projects override user-wide ceilings:", *overrides]))
    return budget


def _list_project_overrides(user_values: JsonObject) -> list[str]:
    overrides = []
    for root in project_registry.list_existing_roots():
        config = load_config(os.path.join(root, BUDGET_CONFIG_NAME), BudgetConfig)
        keys = [
            key
            for key, value in config.explicit_values.items()
            if key in CEILING_PERIODS.keys() - TOTAL_CEILING_KEYS
            and user_values.get(key, value) != value
        ]
        if keys and not has_generated_ceilings(config.path):
            overrides.append(f"{config.path}: {', '.join(keys)}")
    return overrides
