"""Prices a model response. Every case but a common model's exact id is in `rate_tables.py`.

The snapshot has one file for each provider. A line has a model's names between spaces, a tab, and
a JSON object of rate tables, by start date and then by pricing mode. `CURRENT_FILE` repeats the
latest tables of the common models, one on each line.
"""

from __future__ import annotations

from approval_gate._startup import fastjson
from approval_gate._util import clock, files
from approval_gate.config.user_paths import PACKAGE_DIRECTORY
from approval_gate.model.usage import Charge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from approval_gate._util import JsonObject
    from approval_gate.config import BudgetConfig
    from approval_gate.config.price_lookup import PriceLookup
    from approval_gate.model.usage import CostBasis, Usage

    class RateTable(TypedDict, total=False):
        # Dollars per million tokens: input, output, cache read, 5-minute and 1-hour cache write.
        rates: list[float]
        tiers: list[tuple[int, list[float]]]  # The rates above each prompt length, ascending.
        search: float  # Dollars per thousand web searches.
        request: float  # Dollars per thousand requests.
        basis: CostBasis  # "list" if it is missing.
        is_hourly: bool  # Whether the rates depend on the time of day.
        is_media: bool  # Whether the model's input or output is not text.
        is_regional: bool  # Whether the rates already include any regional premium.


SNAPSHOT_DIRECTORY = f"{PACKAGE_DIRECTORY}/data/prices"
CURRENT_FILE = "_current"
_REGIONAL_FACTOR = 1.1


def read_snapshot_date() -> str:
    return files.read_text(f"{SNAPSHOT_DIRECTORY}/version.txt").partition(" ")[0]


class PriceCalculator:
    lookup: PriceLookup | None = None  # Created for the first uncommon model.

    def __init__(self, config: BudgetConfig) -> None:
        self.config = config
        self._files: dict[str, bytes] = {}
        self._tables: dict[tuple[str, ...], RateTable] = {}
        self._times_by_minute: dict[str, tuple[str, str]] = {}

    def price_usage(self, usage: Usage) -> Charge:
        day, utc_time = self._convert_timestamp(usage.timestamp)
        if usage.recorded_usd is not None:
            from approval_gate.config.recorded_costs import find_recorded_nanodollars

            if (recorded_cost := find_recorded_nanodollars(self, usage, utc_time)) is not None:
                return Charge(usage.id, day, recorded_cost, "", "recorded")
        key = usage.model, utc_time[:10], usage.pricing_mode, usage.provider, usage.endpoint
        table = self._tables.get(key)
        if table is None or "is_hourly" in table:
            table = self._tables[key] = self.build_rate_table(usage.model, utc_time, *key[2:])
        input_tokens, output_tokens, read_tokens = usage.estimated_tokens
        input_tokens += usage.input_tokens
        read_tokens += usage.cache_read_tokens
        write_5m_tokens, write_1h_tokens = usage.cache_write_5m_tokens, usage.cache_write_1h_tokens
        rates = table["rates"]
        for threshold, tier_rates in table.get("tiers", ()):
            if input_tokens + read_tokens + write_5m_tokens + write_1h_tokens > threshold:
                rates = tier_rates
        microdollars = (
            input_tokens * rates[0]
            + (output_tokens + usage.output_tokens) * rates[1]
            + read_tokens * rates[2]
            + write_5m_tokens * rates[3]
            + write_1h_tokens * rates[4]
        )
        if usage.is_regional and "is_regional" not in table:
            microdollars *= _REGIONAL_FACTOR
        millidollars = usage.search_count * table.get("search", 0) + table.get("request", 0)
        nanodollars = int(microdollars * 1000 + millidollars * 1e6 + 0.5)
        basis = table.get("basis", "list")
        unknown_model = (usage.model or "(unknown model)") if basis == "unknown" else ""
        return Charge(usage.id, day, nanodollars, unknown_model, basis)

    def _convert_timestamp(self, timestamp: str) -> tuple[str, str]:
        """Return the local date, and the UTC time as YYYY-MM-DDTHH:MM."""
        # In UTC, the text up to the minute determines both.
        key = timestamp[:16] if timestamp.endswith("Z") else timestamp
        if key not in self._times_by_minute:
            seconds = clock.parse_timestamp(timestamp)
            is_utc = seconds and key != timestamp and key[10] == "T"
            utc_time = key if is_utc else clock.format_timestamp(seconds)[:16]
            self._times_by_minute[key] = clock.format_local_date(seconds), utc_time
        return self._times_by_minute[key]

    def find_snapshot_entry(self, file_stem: str, name: str) -> JsonObject | None:
        if file_stem not in self._files:
            try:
                self._files[file_stem] = files.read_bytes(f"{SNAPSHOT_DIRECTORY}/{file_stem}.tsv")
            except OSError as error:  # The meter takes an OSError for an unreadable transcript.
                raise RuntimeError(error) from error
        data = self._files[file_stem]
        index = data.find(f" {name} ".encode("utf-8", "replace"))
        if index < 0 or name.split() != [name]:
            return None
        start = data.index(b"\t", index)
        return fastjson.parse_leading_object(data[start : data.index(b"\n", start)])

    def build_rate_table(
        self, model: str, utc_time: str, mode: str, provider: str = "", endpoint: str = ""
    ) -> RateTable:
        """Return the rates of `model` at `utc_time`, a date or a time, in a mode like "fast"."""
        if not (endpoint or self.config.pricing_usd_per_mtok or self.config.cache_multipliers):
            entry = self.find_snapshot_entry(CURRENT_FILE, f"{model}#{mode or 'standard'}")
            if entry and provider in ("", entry["provider"]) and utc_time >= entry["since"]:
                table: RateTable = entry["table"]
                return table
        from approval_gate.config.rate_tables import resolve_rate_table

        return resolve_rate_table(self, model, utc_time, mode, provider, endpoint)
