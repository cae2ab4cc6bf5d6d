"""The sentences that qualify spend figures, shared by `status`, `report` and the inbox."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from approval_gate.budget.ceilings import CEILING_KINDS, CeilingKind
from approval_gate.budget.summary import SpendSummary
from approval_gate.config import BUDGET_CONFIG_NAME, BudgetConfig
from approval_gate.config.sources import find_source_path

_MAX_LISTED_MODELS = 5
_TEXT_BY_BASIS = {
    "local": "Served by a local endpoint, at no cost",
    "recorded": "Counted at the cost that the harness recorded",
}


def _format_models(models: list[str]) -> str:
    text = ", ".join(model[:80] for model in models[:_MAX_LISTED_MODELS])
    other_count = len(models) - _MAX_LISTED_MODELS
    return f"{text} and {other_count} more" if other_count > 0 else text


def format_cost_notes(models_by_basis: Mapping[str, list[str]], estimate_count: int) -> list[str]:
    notes = [
        f"{text}: {_format_models(models_by_basis[basis])}."
        for basis, text in _TEXT_BY_BASIS.items()
        if models_by_basis[basis]
    ]
    if models := models_by_basis["private_endpoint"]:
        notes.append(
            f"Free only because the endpoint is private: {_format_models(models)}. If that is a"
            f' proxy for a paid model, set its price in "pricing_usd_per_mtok" in'
            f" {BUDGET_CONFIG_NAME}. A price of 0 confirms that it is free."
        )
    if estimate_count:
        responses = "1 response has" if estimate_count == 1 else f"{estimate_count} responses have"
        notes.append(f"{responses} no final token count, and the cost of each is estimated.")
    return notes


def format_unknown_models(config: BudgetConfig, models: Iterable[str]) -> list[str]:
    is_ignored = config.unknown_model_policy == "ignore"
    treatment = "not counted" if is_ignored else "counted at the highest current rate"
    return [
        f"No price is known for {model[:80]}, so it is {treatment} (unknown_model_policy is"
        f' {config.unknown_model_policy}). Add it to "pricing_usd_per_mtok" in {config.path}.'
        for model in models
    ]


def format_scope_notes(config: BudgetConfig, spend: SpendSummary) -> list[str]:
    """Return what the ceilings leave out."""
    notes = [period.explanation for period in (spend.today, spend.month) if period.explanation]
    kinds = _list_configured_kinds(config)
    if names := [kind.name for kind in kinds if kind.is_unattended_only(config)]:
        notes.append(f"Ceilings that apply only to unattended runs: {', '.join(names)}.")
    return notes


def format_source_notes(config: BudgetConfig) -> list[str]:
    """Return where each ceiling is set."""
    names_by_path: dict[str, list[str]] = {}
    for kind in _list_configured_kinds(config):
        names_by_path.setdefault(find_source_path(config, kind.config_key), []).append(kind.name)
    return [
        f"Ceilings {f'from {path}' if path else 'by default'}: {', '.join(names)}."
        for path, names in names_by_path.items()
    ]


def _list_configured_kinds(config: BudgetConfig) -> list[CeilingKind]:
    return [kind for kind in CEILING_KINDS.values() if kind.get_configured_usd(config) is not None]
