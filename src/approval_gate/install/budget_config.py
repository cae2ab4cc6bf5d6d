"""Plans the changes to a budget config, and describes the ceilings that result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from approval_gate._util import files
from approval_gate.config import TOTAL_CEILING_KEYS, BudgetConfig
from approval_gate.config.merging import has_generated_ceilings
from approval_gate.config.sources import find_source_path
from approval_gate.harnesses.logins import has_subscription_login
from approval_gate.install.json_edits import format_document, update_document
from approval_gate.install.plan import InstallPlan

if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.adapter import Harness

CEILING_PERIODS = {
    "session_cost_ceiling_usd": "a session",
    "daily_cost_ceiling_usd": "a day",
    "monthly_cost_ceiling_usd": "a month",
    "total_daily_cost_ceiling_usd": "a day over all projects",
    "total_monthly_cost_ceiling_usd": "a month over all projects",
}
# A ceiling here would override the user-wide one, even if it were the default.
INITIAL_PROJECT_VALUES: JsonObject = {
    "_comment": "A key here overrides ~/.config/approval-gate/budget-guard.config.json."
}
# What agent-approval-gate's installer copied into every config. They are out of date.
_LEGACY_DEFAULT_PRICES = {
    **dict.fromkeys(("claude-fable-5", "claude-mythos-5"), (10, 50)),
    **dict.fromkeys(
        ("claude-opus-5", "claude-opus-4-8", "claude-opus-4-7", "claude-opus-4-6"), (5, 25)
    ),
    **dict.fromkeys(("claude-sonnet-5", "claude-sonnet-4-6"), (3, 15)),
    "claude-haiku-4-5": (1, 5),
}
_LEGACY_DEFAULT_MULTIPLIERS = {"cache_read": 0.1, "cache_write_5m": 1.25, "cache_write_1h": 2.0}


def plan_budget_config(
    plan: InstallPlan, config: BudgetConfig, initial_values: JsonObject, changes: JsonObject
) -> None:
    """Apply `changes` to the file of `config`. A new file starts with `initial_values`."""
    old_values = files.read_json_object(config.path)
    is_new = old_values is None or bool(changes and has_generated_ceilings(config.path))
    new_values = {**(initial_values if is_new else old_values or {}), **changes}
    if changes and not config.enabled:
        new_values["enabled"] = changes.get("enabled", True)
    if changes.get("enabled") is False and vars(config.loop_detector).get("enabled"):
        new_values["loop_detector"] = {**new_values.get("loop_detector", {}), "enabled": False}
    description = "set the budget"
    if _remove_legacy_prices(new_values, config):
        description = "remove agent-approval-gate's stock prices, which are out of date"
    if new_values.get("cache_multipliers") == _LEGACY_DEFAULT_MULTIPLIERS:
        del new_values["cache_multipliers"]
        description += ", and remove its stock cache multipliers"
    if is_new:
        plan.add_file_write(config.path, format_document(new_values), description)
    elif new_values != old_values:
        text = update_document(files.read_text(config.path), new_values)
        plan.add_file_write(config.path, text, description)


def _remove_legacy_prices(values: JsonObject, config: BudgetConfig) -> bool:
    """Return whether `values` had agent-approval-gate's price table."""
    prices = values.get("pricing_usd_per_mtok", {})  # `config` also has the user-wide prices.
    legacy_models = [
        model
        for model, rates in _LEGACY_DEFAULT_PRICES.items()
        if model in prices
        and ((entry := config.pricing_usd_per_mtok[model]).input, entry.output) == rates
        and not entry.cache_rates
    ]
    # One or two such rows could be the owner's own choice; the whole table is not.
    if len(legacy_models) <= len(_LEGACY_DEFAULT_PRICES) // 2:
        return False
    values["pricing_usd_per_mtok"] = {
        model: entry for model, entry in prices.items() if model not in legacy_models
    }
    if all(model.startswith("_") for model in values["pricing_usd_per_mtok"]):
        del values["pricing_usd_per_mtok"]
    return True


def format_ceiling_advice(config: BudgetConfig, changes: JsonObject) -> str:
    """Describe the ceilings of `config` after `changes`."""
    is_enabled = changes.get("enabled", True) if changes else config.enabled
    descriptions = []
    for key, period in CEILING_PERIODS.items():
        usd = changes.get(key, getattr(config, key))
        source_path = config.path if key in changes else find_source_path(config, key)
        is_inherited = source_path not in ("", config.path)
        is_active = is_enabled or (is_inherited and key in TOTAL_CEILING_KEYS)
        if is_active and (usd is not None or getattr(BudgetConfig, key) is not None):
            amount = "none" if usd is None else f"${usd:,.2f}"
            descriptions.append(f"{amount} {period}{' (user-wide)' if is_inherited else ''}")
    if is_enabled:
        return (
            f"Token spend ceilings: {', '.join(descriptions)}, at list prices."
            " An ordinary long session can pass $10:\n"
            f"  change them with --session-ceiling and --daily-ceiling, or in {config.path}"
        )
    has_loop_detection = not changes and config.is_loop_detection_enabled
    advice = (
        f"The spend ceilings {'' if has_loop_detection else 'and the loop detector '}are off;"
        f' set "enabled" in {config.path} to turn them on.'
    )
    return f"{advice} These still apply: {', '.join(descriptions)}." if descriptions else advice


def list_subscription_advice(
    config: BudgetConfig, harnesses: list[Harness], *, can_run_client: bool
) -> list[str]:
    """Suggest `ceilings_apply_to` on a subscription login, unless a config already sets it."""
    if find_source_path(config, "ceilings_apply_to"):
        return []
    titles = [
        harness.title
        for harness in harnesses
        if has_subscription_login(harness.name, can_run_client=can_run_client)
    ]
    if not titles:
        return []
    return [
        f"Found a subscription login ({', '.join(titles)}), so list prices are not your bill."
        f" To spare a person at the keyboard, add this to {config.path}:\n"
        '  "ceilings_apply_to": "unattended"\n'
        "  Only Claude Code reports that a person is present; every other run keeps its ceilings."
    ]
