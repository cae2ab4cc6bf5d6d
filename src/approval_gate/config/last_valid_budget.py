"""Keeps a copy of each valid budget config, so that an invalid edit cannot loosen a ceiling."""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate._util import files
from approval_gate._util.digest import compute_digest
from approval_gate.config import (
    BUDGET_CONFIG_NAME,
    CEILING_KEYS,
    TOTAL_CEILING_KEYS,
    BudgetConfig,
    load_config,
    user_paths,
)

# These determine the spend that is compared with a ceiling.
_METERING_KEYS = ("pricing_usd_per_mtok", "cache_multipliers", "state_dir")


def _get_copy_path(config_path: str) -> str:
    name = f"{compute_digest(config_path, 16)}.json"
    return os.path.join(user_paths.get_data_directory(), "valid-budgets", name)


def save_valid_budget(config: BudgetConfig) -> None:
    """Update the copy of each valid file that `config` was merged from."""
    user_path = user_paths.get_user_config_path(BUDGET_CONFIG_NAME)
    for file_config in (config, config.user_config or BudgetConfig(user_path)):
        if file_config.source not in ("read", "unknown_keys", "none"):
            continue
        path, text = _get_copy_path(file_config.path), fastjson.dumps(file_config.explicit_values)
        if (files.read_text_or_empty(path) or "{}") != text:
            from approval_gate._util.file_writes import replace_file

            replace_file(path, text, 0o600)


def restore_ceilings(config: BudgetConfig) -> BudgetConfig:
    """Return a copy of the invalid `config` with no ceiling above its last valid value."""
    from approval_gate.config.merging import merge_loaded_configs

    user_path = user_paths.get_user_config_path(BUDGET_CONFIG_NAME)
    last_valid = merge_loaded_configs(_load_last_valid(config.path), _load_last_valid(user_path))
    keys = list(_METERING_KEYS)
    if last_valid.enabled and not config.enabled:
        keys.append("enabled")
    if last_valid.ceilings_apply_to == "all":
        keys.append("ceilings_apply_to")
    for key in CEILING_KEYS.values():
        last_usd, usd = getattr(last_valid, key), getattr(config, key)
        was_enforced = last_usd is not None and (last_valid.enabled or key in TOTAL_CEILING_KEYS)
        if was_enforced and (usd is None or last_usd < usd):
            keys.append(key)
    restored = BudgetConfig(config.path)
    vars(restored).update(vars(config), **{key: getattr(last_valid, key) for key in keys})
    restored.user_config = last_valid.user_config
    restored.explicit_values = config.explicit_values | {
        key: value for key, value in last_valid.explicit_values.items() if key in keys
    }
    return restored


def _load_last_valid(path: str) -> BudgetConfig:
    """Load `path`. If it has an error, the saved copy supplies each key without a valid value."""
    config = load_config(path, BudgetConfig)
    if not config.error:
        return config
    from approval_gate.config.validation import apply_document

    saved_values = load_config(_get_copy_path(path), BudgetConfig).explicit_values
    last_valid = BudgetConfig(path, config.source, config.error)
    apply_document(last_valid, fastjson.dumps(saved_values | config.explicit_values))
    last_valid.unknown_keys = config.unknown_keys
    return last_valid
