"""Applies `pricing_usd_per_mtok`, `cache_multipliers` and `unknown_model_policy` to list prices."""

from __future__ import annotations

from approval_gate.config import model_ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from approval_gate.config import BudgetConfig
    from approval_gate.config.entries import ModelPrices
    from approval_gate.config.price_lookup import PriceLookup
    from approval_gate.config.prices import RateTable

# The cache rates as multiples of the input rate, in the order of `RateTable.rates`.
_DEFAULT_CACHE_MULTIPLIERS = {"cache_read": 0.1, "cache_write_5m": 1.25, "cache_write_1h": 2.0}


def find_custom_prices(
    name: str, provider: str, is_listed: bool, config: BudgetConfig, lookup: PriceLookup
) -> ModelPrices | None:
    """Match by exact id, or else by the longest prefix that is not itself another listed model."""
    custom_prices = config.pricing_usd_per_mtok
    names = [f"{provider}/{name}"] if provider else []
    names += model_ids.list_unqualified_names(name)
    if bedrock_id := model_ids.parse_bedrock_id(name):
        names.append(bedrock_id[0])
    for candidate in names:
        for spelling in model_ids.list_spellings(candidate):
            if spelling in custom_prices:
                return custom_prices[spelling]
    prefixes = [
        key
        for key in custom_prices
        if any(_has_prefix(candidate, key) for candidate in names)
        and not (is_listed and lookup.find_listing(key))
    ]
    return custom_prices[max(prefixes, key=len)] if prefixes else None


def _has_prefix(name: str, key: str) -> bool:
    """A key selects by provider only if it includes the slash, as "openrouter/" does."""
    return name.startswith(key) and len(key) > name.find("/")


def apply_overrides(
    table: RateTable,
    standard_rates: Sequence[float],
    prices: ModelPrices | None,
    config: BudgetConfig,
) -> None:
    """Update `table`, which has a model's list prices, or the highest if it has none.

    `standard_rates` are the list prices in the standard pricing mode, and `prices` the config's.
    """
    is_listed = table["basis"] == "list"
    if prices:
        table["basis"], table["request"] = "config", 0
    elif table["basis"] == "unknown":
        if config.unknown_model_policy == "ignore":
            table["rates"], table["tiers"], table["search"] = [0.0] * len(standard_rates), [], 0
            return
        prices = _find_highest_prices(config, min_output_rate=standard_rates[1])
    if prices:
        table["rates"] = _build_custom_rates(prices, table["rates"], standard_rates, is_listed)
        table["tiers"] = []
    multipliers = config.cache_multipliers
    cache_rates = prices.cache_rates if prices else {}
    table["rates"] = _replace_cache_rates(table["rates"], multipliers, cache_rates)
    table["tiers"] = [
        (threshold, _replace_cache_rates(rates, multipliers, {}))
        for threshold, rates in table.get("tiers", ())
    ]


def _find_highest_prices(config: BudgetConfig, min_output_rate: float) -> ModelPrices | None:
    candidates = [
        prices for prices in config.pricing_usd_per_mtok.values() if prices.output > min_output_rate
    ]
    return max(candidates, key=lambda prices: prices.output, default=None)


def _build_custom_rates(
    prices: ModelPrices,
    mode_rates: Sequence[float],
    standard_rates: Sequence[float],
    is_listed: bool,
) -> list[float]:
    """Keep the list prices' ratios of cache to input, and of the pricing mode to standard."""
    standard_input_rate = standard_rates[0]
    mode_factor = mode_rates[0] / standard_input_rate if standard_input_rate else 1
    cache_ratios = list(_DEFAULT_CACHE_MULTIPLIERS.values())
    if is_listed and standard_input_rate:
        cache_ratios = [rate / standard_input_rate for rate in standard_rates[2:]]
    rates = [prices.input, prices.output, *(prices.input * ratio for ratio in cache_ratios)]
    return [rate * mode_factor for rate in rates]


def _replace_cache_rates(
    rates: Sequence[float], multipliers: Mapping[str, float], cache_rates: Mapping[str, float]
) -> list[float]:
    """An absolute rate in `cache_rates` takes precedence over one of `multipliers`."""
    input_rate, output_rate, *list_cache_rates = rates
    rates_by_name = dict(zip(_DEFAULT_CACHE_MULTIPLIERS, list_cache_rates, strict=True))
    rates_by_name |= {name: input_rate * multiplier for name, multiplier in multipliers.items()}
    rates_by_name |= cache_rates
    return [input_rate, output_rate, *(rates_by_name[name] for name in _DEFAULT_CACHE_MULTIPLIERS)]
