"""Decides whether the cost that a harness recorded replaces the list price."""

from __future__ import annotations

from approval_gate.model.usage import NANODOLLARS_PER_USD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.config.prices import PriceCalculator
    from approval_gate.model.usage import Usage

# Elsewhere, 0 is also recorded for a subscription login and for a model with no known price.
# OpenCode has the price of every model of its own gateway, and some of them are free.
_PROVIDERS_WITH_EXACT_ZERO = ("opencode",)
_MAX_RECORDED_USD = 1e9


def find_recorded_nanodollars(
    calculator: PriceCalculator, usage: Usage, utc_time: str
) -> int | None:
    """Return None if `usage.recorded_usd` proves nothing, or the config has the model's price."""
    usd = usage.recorded_usd
    if usd is None or not 0 <= usd < _MAX_RECORDED_USD:  # NaN fails the comparison.
        return None
    if usd == 0 and usage.provider not in _PROVIDERS_WITH_EXACT_ZERO:
        return None
    if calculator.config.pricing_usd_per_mtok:
        table = calculator.build_rate_table(
            usage.model, utc_time, "", usage.provider, usage.endpoint
        )
        if table.get("basis") == "config":
            return None
    return round(usd * NANODOLLARS_PER_USD)
