"""Builds the rate table of any model from the snapshot, its endpoint and the config."""

from __future__ import annotations

from approval_gate.config.local_models import is_local_model
from approval_gate.config.price_lookup import PriceLookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.config.price_lookup import Listing
    from approval_gate.config.prices import PriceCalculator, RateTable

_DEFAULT_FAST_FACTOR = 2
_MAX_ID_LENGTH = 256  # Lookup time is quadratic in the number of prefixes.


def resolve_rate_table(
    calculator: PriceCalculator, model: str, utc_time: str, mode: str, provider: str, endpoint: str
) -> RateTable:
    lookup = calculator.lookup = calculator.lookup or PriceLookup(calculator.find_snapshot_entry)
    name, provider, endpoint = (
        text.strip().lower()[:_MAX_ID_LENGTH] for text in (model, provider, endpoint)
    )
    listing = None
    if is_local_model(name, provider, endpoint) and not lookup.find_endpoint_provider(endpoint):
        table: RateTable = {"rates": [0.0] * 5, "basis": "local"}
        standard_rates = table["rates"]
    else:
        listing = lookup.find_listing(name, provider, endpoint)
        table, standard_rates = _select_table(
            listing or lookup.read_highest_listing(), utc_time, mode
        )
        table["basis"] = "list" if listing else "unknown"
    config = calculator.config
    if table["basis"] == "unknown" or config.pricing_usd_per_mtok or config.cache_multipliers:
        from approval_gate.config import price_overrides

        prices = price_overrides.find_custom_prices(name, provider, bool(listing), config, lookup)
        price_overrides.apply_overrides(table, standard_rates, prices, config)
    return table


def _select_table(listing: Listing, utc_time: str, mode: str) -> tuple[RateTable, list[float]]:
    """Return a new table for `mode`, and the rates of the standard mode."""
    period = _select_latest(listing.periods, utc_time)
    is_hourly = "by_time" in period
    if is_hourly:
        period = _select_latest(period["by_time"], utc_time[len("YYYY-MM-DDT") :])
    has_mode = mode in period and not listing.is_resold
    table: RateTable = period[mode if has_mode else "standard"].copy()
    factor = listing.factor * (_DEFAULT_FAST_FACTOR if mode == "fast" and not has_mode else 1)
    table["rates"] = [rate * factor for rate in table["rates"]]
    table["tiers"] = [
        (threshold, [rate * factor for rate in rates])
        for threshold, rates in table.get("tiers", ())
    ]
    if is_hourly:
        table["is_hourly"] = True
    if listing.provider == "aws":
        table["is_regional"] = True
    return table, period["standard"]["rates"]


def _select_latest(values_by_start: JsonObject, time: str) -> JsonObject:
    value: JsonObject = values_by_start[max(filter(time.__ge__, values_by_start))]
    return value
