"""Merges the keys whose value is not simply the project's, or else the user-wide one."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.config import TOTAL_CEILING_KEYS, BudgetConfig, Config, GateConfig, LoopSettings

# Projects that shared these would share their tickets, trust tier and daily spend.
_RECORD_LOCATION_KEYS = (
    "blocked_log decisions_path heartbeat_path ledger_path queue_path state_dir state_path"
).split()
_ALLOWLIST_KEYS = ("approved_packages_file", "approved_remotes_file")


def resolve_conflicts(merged: Config, project_config: Config, user_config: Config) -> None:
    """Update `merged`, in which each key of the project has replaced the user-wide value."""
    for key in user_config.explicit_values:
        user_value, project_value = getattr(user_config, key), getattr(project_config, key)
        if key in _RECORD_LOCATION_KEYS:
            setattr(merged, key, project_value)
            if user_value != getattr(type(user_config), key):
                merged.ignored_entries.append(
                    f'"{key}" in {user_config.path} is ignored: each project has its own records,'
                    " so set it in a project's config."
                )
        elif key in merged.explicit_values:
            setattr(merged, key, _merge_values(user_value, project_value))
        elif key in _ALLOWLIST_KEYS:
            setattr(
                merged, key, os.path.join(user_config.directory, os.path.expanduser(user_value))
            )
    if isinstance(merged, BudgetConfig):
        _resolve_budget_conflicts(merged, user_config)
    elif isinstance(project_config, GateConfig):
        from approval_gate.config.required_rules import enforce_required_rules

        assert isinstance(merged, GateConfig) and isinstance(user_config, GateConfig)
        enforce_required_rules(merged, project_config, user_config)


def _merge_values(user_value: object, project_value: object) -> object:
    """Concatenate lists, and merge maps by key and loop settings by field."""
    if isinstance(user_value, list) and isinstance(project_value, list):
        return list(dict.fromkeys(user_value + project_value))
    if isinstance(user_value, dict) and isinstance(project_value, dict):
        return user_value | project_value
    if isinstance(user_value, LoopSettings):
        settings = LoopSettings()
        vars(settings).update(vars(user_value) | vars(project_value))
        return settings
    return project_value


def _resolve_budget_conflicts(merged: BudgetConfig, user_config: Config) -> None:
    assert isinstance(user_config, BudgetConfig)
    merged.ignored_entries += [
        f'"{key}" in {merged.path} is ignored: it covers all projects, so set it in'
        f" {user_config.path}."
        for key in merged.explicit_values
        if key in TOTAL_CEILING_KEYS
    ]
    for key in TOTAL_CEILING_KEYS:
        setattr(merged, key, getattr(user_config, key) if user_config.enabled else None)
    # A project's ceiling also overrides a user-wide `"enabled": false`.
    if "enabled" not in merged.explicit_values and any(
        key.endswith("_ceiling_usd") and key not in TOTAL_CEILING_KEYS and value is not None
        for key, value in merged.explicit_values.items()
    ):
        merged.enabled = True
