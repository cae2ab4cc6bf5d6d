"""Merges a project's config with the user-wide config of the same kind.

Every hook call loads this module if a user-wide config exists, so it merges only the keys that
one file sets or that the project simply overrides. `merge_conflicts` handles the others.
"""

from __future__ import annotations

from approval_gate._util import files
from approval_gate.config import TOTAL_CEILING_KEYS, BudgetConfig, load_config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.config import ConfigT

# What `install` wrote before there were user-wide configs. The owner did not choose these values.
_GENERATED_BUDGET_TEXT = (
    '{\n  "session_cost_ceiling_usd": 10.0,\n  "daily_cost_ceiling_usd": 40.0\n}\n'
)


def merge_configs(project_config: ConfigT, user_path: str) -> ConfigT:
    return merge_loaded_configs(project_config, load_config(user_path, type(project_config)))


def merge_loaded_configs(project_config: ConfigT, user_config: ConfigT) -> ConfigT:
    """Return a new config with the `path` and `source` of `project_config`."""
    merged = type(project_config)(project_config.path)
    vars(merged).update(vars(project_config), ignored_entries=[])
    if user_config.source != "none":
        merged.user_config = user_config
        merged.error = user_config.error or project_config.error
    if project_config.path == user_config.path:
        return merged
    has_default_ceiling = merged.explicit_values.get("daily_cost_ceiling_usd") == 40
    if has_default_ceiling and has_generated_ceilings(merged.path):
        merged.explicit_values = {}
    for key in user_config.explicit_values.keys() - merged.explicit_values.keys():
        setattr(merged, key, getattr(user_config, key))
    if _has_conflicts(merged, user_config):
        from approval_gate.config.merge_conflicts import resolve_conflicts

        resolve_conflicts(merged, project_config, user_config)
    return merged


def has_generated_ceilings(path: str) -> bool:
    """Whether the file is an unedited `_GENERATED_BUDGET_TEXT`, which overrides nothing."""
    return files.read_text_or_empty(path) == _GENERATED_BUDGET_TEXT


def _has_conflicts(merged: ConfigT, user_config: ConfigT) -> bool:
    """False if the user-wide file has only ceilings, or only empty lists, as `install` writes."""
    user_values = user_config.explicit_values
    if not isinstance(user_config, BudgetConfig):
        return any(value != [] for value in user_values.values())
    return not (
        user_config.enabled
        and TOTAL_CEILING_KEYS.isdisjoint(merged.explicit_values)
        and user_values.keys().isdisjoint(("state_dir", "blocked_log"))
        and not any(isinstance(value, dict) for value in user_values.values())
    )
