"""Validates a config document and applies each valid entry."""

from __future__ import annotations

from approval_gate._startup import fastjson
from approval_gate._util import UserError, files
from approval_gate._util.display import format_suggestion
from approval_gate.config import (
    BUDGET_CONFIG_NAME,
    CONFIG_NAME,
    BudgetConfig,
    Config,
    GateConfig,
    LoopSettings,
    values,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import TypeAlias

    from approval_gate._util import JsonObject

    ValueParser: TypeAlias = Callable[[object, str], object]

_COMMENT_PREFIXES = ("_", "$")


def _parse_disabled_rules(value: object, name: str) -> list[str]:
    from approval_gate.policy import rules

    rule_ids = values.parse_uppercase_names(value, name)
    if rules.PROTECTED_FILE in rule_ids:
        rule_ids.append(rules.PROTECTED_FILE_SHELL)
    return rule_ids


# The keys that are not here are in `entries.ENTRY_PARSERS`, which few configs need.
VALUE_PARSERS: dict[str, ValueParser] = {
    "approval_tiers": values.parse_uppercase_names,
    "approved_packages_file": values.parse_nonempty_string,
    "approved_remotes_file": values.parse_nonempty_string,
    "blocked_log": values.parse_nonempty_string,
    "ceilings_apply_to": lambda value, name: values.parse_choice(
        value, name, ("all", "unattended")
    ),
    "consecutive_repeats": values.parse_count,
    "daily_cost_ceiling_usd": values.parse_optional_amount,
    "decisions_path": values.parse_nonempty_string,
    "disabled_rules": _parse_disabled_rules,
    "enabled": values.parse_boolean,
    "enabled_rules": values.parse_uppercase_names,
    "fail_closed_on_internal_error": values.parse_boolean,
    "heartbeat_path": values.parse_string,
    "ignore_tools": values.parse_names,
    "immutable_fields": values.parse_names,
    "ledger_path": values.parse_nonempty_string,
    "loop_detector": values.parse_object,
    "max_repeats": values.parse_count,
    "min_tier_for_tier_gated": values.parse_count,
    "monthly_cost_ceiling_usd": values.parse_optional_amount,
    "own_hosts": values.parse_names,
    "protected_paths": values.parse_names,
    "queue_path": values.parse_nonempty_string,
    "session_cost_ceiling_usd": values.parse_optional_amount,
    "state_dir": values.parse_nonempty_string,
    "state_path": values.parse_nonempty_string,
    "state_ttl_days": values.parse_count,
    "total_daily_cost_ceiling_usd": values.parse_optional_amount,
    "total_monthly_cost_ceiling_usd": values.parse_optional_amount,
    "trust_threshold_usd": values.parse_optional_amount,
    "trust_tier_field": values.parse_nonempty_string,
    "unknown_model_policy": lambda value, name: values.parse_choice(
        value, name, ("priciest", "ignore")
    ),
    "warn_at_fraction": values.parse_optional_amount,
    "when_attended": lambda value, name: values.parse_choice(value, name, ("ticket", "ask")),
    "window": values.parse_count,
}


def get_defaults(settings_type: type) -> dict[str, object]:
    """Map each key of `GateConfig`, `BudgetConfig` or `LoopSettings` to its default value."""
    return {
        key: default
        for key, default in vars(settings_type).items()
        if not key.startswith("_") and not isinstance(default, property)
    }


def apply_document(config: Config, text: str) -> None:
    """Set the attributes of `config` from the JSON `text`, with its `source` and `error`."""
    try:
        document = files.parse_json_object(text, config.path)
    except UserError as error:
        config.source = "not_an_object" if _is_valid_json(text) else "unreadable"
        config.error = str(error)
        return
    if errors := list(_apply_entries(config, config, document)):
        key, first_error = errors[0]
        line_number = text.count("\n", 0, max(text.find(f'"{key}"'), 0)) + 1
        config.source = "invalid"
        config.error = f"{config.path}, line {line_number}: {first_error}"
    elif config.unknown_keys:
        config.source = "unknown_keys"


def format_key_list(unknown_keys: list[tuple[str, list[str]]]) -> str:
    return ", ".join(f'"{key}"{_format_key_hint(key, choices)}' for key, choices in unknown_keys)


def _format_key_hint(key: str, valid_keys: list[str]) -> str:
    for name, config_type in ((CONFIG_NAME, GateConfig), (BUDGET_CONFIG_NAME, BudgetConfig)):
        if key.strip().lower() in get_defaults(config_type):
            return f" (a top-level key of {name})"
    return format_suggestion(key, valid_keys)


def _is_valid_json(text: str) -> bool:
    try:
        fastjson.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _apply_entries(
    config: Config, settings: Config | LoopSettings, entries: JsonObject
) -> Iterator[tuple[str, UserError]]:
    """Set each valid entry on `settings`, and yield the key and error of each invalid one."""
    defaults = get_defaults(type(settings))
    for written_key, value in entries.items():
        key = written_key.strip().lower()
        if key.startswith(_COMMENT_PREFIXES):
            continue
        if key not in defaults:
            config.unknown_keys.append((written_key, list(defaults)))
            continue
        try:
            is_empty_default = value in ([], {}) and value == defaults[key]
            setting = value if is_empty_default else _get_parser(key)(value, f'"{written_key}"')
        except UserError as error:
            yield written_key, error
            continue
        if isinstance(defaults[key], LoopSettings):
            setting = LoopSettings()
            yield from _apply_entries(config, setting, value)
        setattr(settings, key, setting)
        if settings is config:
            config.explicit_values[key] = value


def _get_parser(key: str) -> ValueParser:
    if key in VALUE_PARSERS:
        return VALUE_PARSERS[key]
    from approval_gate.config.entries import ENTRY_PARSERS

    return ENTRY_PARSERS[key]
