"""Regenerate the price snapshot from the installed `genai-prices`.

pip install -U genai-prices && python scripts/update_prices.py
"""

import json
import re
import shutil
from collections import defaultdict
from datetime import date, datetime, time, timezone
from importlib.metadata import version
from pathlib import Path

from genai_prices import data, types

from approval_gate.config import price_lookup
from approval_gate.config.match_rules import is_match
from approval_gate.config.model_ids import list_spellings
from approval_gate.config.prices import CURRENT_FILE

SNAPSHOT_DIRECTORY = Path(__file__).parent.parent / "src/approval_gate/data/prices"
FIELDS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok")
FEE_FIELDS = {"search": "web_searches_kcount", "request": "requests_kcount"}
MEDIA_MODEL_PATTERN = re.compile(
    "tts|image|audio|realtime|transcribe|embed|live|whisper|voice|sonic|banana|omni|lyria"
)
# An unknown model is most likely a new flagship. Retired models and the "pro" and specialist
# models cost several times as much as any that an agent runs on.
CURRENT_MODEL_PREFIXES = (
    "claude-fable",
    "claude-mythos",
    "claude-opus-5",
    "claude-sonnet-5",
    "claude-haiku-5",
)
# The makers that no provider's `model_match` names.
MAKER_BY_PREFIX = {"glm-": "zai", "sonar": "perplexity"}
# The models that the harnesses use by default, the most common first.
COMMON_PREFIXES = {"anthropic": "claude-", "openai": "gpt-", "google": "gemini-"}
NOW = datetime.now(timezone.utc)


def list_rates(prices, token_count):
    def get_rate(field, fallback):
        price = getattr(prices, field)
        if isinstance(price, types.TieredPrices):
            price = [
                price.base,
                *(tier.price for tier in price.tiers if tier.start <= token_count),
            ][-1]
        return fallback if price is None else float(price)

    input_rate = get_rate(FIELDS[0], 0)
    cache_write_rate = get_rate(FIELDS[3], input_rate)
    return [
        input_rate,
        get_rate(FIELDS[1], 0),
        get_rate(FIELDS[2], input_rate),
        cache_write_rate,
        get_rate(FIELDS[4], cache_write_rate),
    ]


def build_rate_table(model, prices):
    tiered = [getattr(prices, field) for field in FIELDS]
    starts = sorted({t.start for p in tiered if isinstance(p, types.TieredPrices) for t in p.tiers})
    table = {
        "rates": list_rates(prices, 0),
        "tiers": [[start, list_rates(prices, start)] for start in starts],
        **{key: float(getattr(prices, field) or 0) for key, field in FEE_FIELDS.items()},
        "is_media": bool(MEDIA_MODEL_PATTERN.search(model.id.lower())),
    }
    return {key: value for key, value in table.items() if value}


def build_mode_tables(model, timestamp):
    """A pricing mode is a value in a variant's condition, such as "fast" for `speed`."""
    contexts = defaultdict(dict)
    for variant in model.price_variants or ():
        ((key, mode),) = variant.when.items()
        contexts[mode][key] = mode
    standard = build_rate_table(model, model.get_prices(timestamp))
    tables = {
        mode: build_rate_table(model, model.get_prices(timestamp, context))
        for mode, context in contexts.items()
    }
    return {"standard": standard} | {m: table for m, table in tables.items() if table != standard}


def merge_equal_intervals(values_by_start):
    """Keep the entries that differ from the previous one. The first key becomes ""."""
    merged, previous = {}, object()
    for start, value in values_by_start.items():
        if value != previous:
            merged[start if merged else ""] = previous = value
    return merged


def build_periods(model):
    conditions = [
        *(model.prices if isinstance(model.prices, list) else []),
        *(model.price_variants or []),
    ]
    dates, times = {date(2020, 1, 1)}, {time(0, tzinfo=timezone.utc)}
    for constraint in (condition.constraint for condition in conditions):
        if isinstance(constraint, types.StartDateConstraint):
            dates.add(constraint.start_date)
        elif constraint:
            times |= {constraint.start_time, constraint.end_time}
    periods = {}
    for start_date in sorted(dates):
        starts = [datetime.combine(start_date, start_time) for start_time in sorted(times)]
        by_time = merge_equal_intervals(
            {
                f"{start.astimezone(timezone.utc):%H:%M}": build_mode_tables(model, start)
                for start in starts
            }
        )
        periods[start_date.isoformat()] = {"by_time": by_time} if len(by_time) > 1 else by_time[""]
    return merge_equal_intervals(periods)


def convert_regex(pattern):
    """Add the pattern's literal prefix, so that a hook seldom has to import `re`."""
    has_alternatives = "|" in re.sub(r"\((?:[^()]|\([^()]*\))*\)", "", pattern)
    match = re.match(r"\^((?:(?:[\w@/:-]|\\\W)(?![?*{]))*)", pattern)
    return ["regex", match[1].replace("\\", "") if match and not has_alternatives else "", pattern]


def convert_clause(clause):
    """Return a rule for `is_match`."""
    ((kind, operand),) = vars(clause).items()
    if isinstance(operand, list):
        return [kind.removesuffix("_"), *map(convert_clause, operand)]
    return convert_regex(operand) if kind == "regex" else [kind, operand.lower()]


def list_alternatives(rule):
    if rule[0] != "or":
        return [rule]
    return [alternative for operand in rule[1:] for alternative in list_alternatives(operand)]


def list_literal_names(rule):
    if rule[0] in ("or", "and"):
        return [name for operand in rule[1:] for name in list_literal_names(operand)]
    name = rule[1]
    is_whole_name = rule[0] == "equals" or (rule[0] == "starts_with" and name[-1].isalnum())
    return [name] if is_whole_name else []


def list_dated_claude_names():
    """Claude Code records these ids, which only Bedrock's entries spell out."""
    model_ids = " ".join(model.id for provider in data.providers for model in provider.models)
    return sorted(set(re.findall(r"claude-[a-z\d-]+-20\d{6}", model_ids)))


class Row:
    """One model of `provider`, with its exact names and the rules that match other names."""

    def __init__(self, provider, model, extra_names):
        self.provider_id, self.periods = provider.id, build_periods(model)
        rule, model_id = convert_clause(model.match), model.id.lower()
        self.rules = [item for item in list_alternatives(rule) if item[0] != "equals"]
        # The first model that matches a name has it, as in `genai-prices`.
        own_names = [model_id, model_id.removesuffix("-latest")]
        names = [name for name in own_names if provider.find_model(name) in (None, model)]
        names += [
            name
            for name in (*list_literal_names(rule), *filter(model.is_match, extra_names))
            if provider.find_model(name) is model
        ]
        self.names = list(dict.fromkeys(name.replace(" ", "-") for name in names))
        self.current_rates = list_rates(model.get_prices(NOW.replace(hour=12)), 0)


def find_maker(name, providers):
    matches = (
        provider_id
        for provider_id, fields in providers.items()
        if "model_match" in fields and is_match(fields["model_match"], name)
    )
    return next(matches, None)


def build_index(rows, providers):
    """For each name, choose the row of the model's maker, or else the row of the highest price."""
    rows_by_name, rules_by_provider = defaultdict(list), defaultdict(list)
    for row in rows:
        rules_by_provider[row.provider_id] += [(rule, row) for rule in row.rules]
        # Without its author, a single word such as "auto" does not identify a model.
        base_names = [name.rpartition("/")[2] for name in row.names if any(row.current_rates)]
        for name in dict.fromkeys([*row.names, *(n for n in base_names if not n.isalpha())]):
            rows_by_name[name].append(row)
    row_by_listing = {(row.provider_id, name): row for row in rows for name in row.names}
    names_by_row = defaultdict(list)
    for name, sellers in rows_by_name.items():
        maker = find_maker(name, providers)
        other_makers = [id for prefix, id in MAKER_BY_PREFIX.items() if name.startswith(prefix)]
        maker_rows = [
            *(row for row in sellers if row.provider_id == maker and name in row.names),
            *(row for rule, row in rules_by_provider[maker] if is_match(rule, name, True)),
            *filter(None, (row_by_listing.get((maker, text)) for text in list_spellings(name))),
            *(row for row in sellers if row.provider_id in (maker, *other_makers)),
        ]
        highest_row = max(sellers, key=lambda row: sum(row.current_rates[:2]))
        names_by_row[next(iter(maker_rows), highest_row)].append(name)
    return {
        " ".join(names): {"provider": row.provider_id, "name": row.names[0]}
        for row, names in names_by_row.items()
    }


def build_current_entries(rows):
    """Return the last rate table of each common model and mode, so that a hook parses no other."""
    entries = {}
    for provider_id, prefix in COMMON_PREFIXES.items():
        for row in (row for row in rows if row.provider_id == provider_id):
            names = [name for name in row.names if name.startswith(prefix)]
            last_period = row.periods[max(row.periods)]
            for mode, table in last_period.items():
                if names and mode != "by_time" and "is_media" not in table:
                    tables = {start: period.get(mode) for start, period in row.periods.items()}
                    since = max(merge_equal_intervals(tables))
                    # OpenAI calls the standard mode "default".
                    has_alias = provider_id == "openai" and mode == "standard"
                    aliases = {"default"} - set(last_period) if has_alias else set()
                    key = " ".join(f"{name}#{text}" for text in (mode, *aliases) for name in names)
                    entries[key] = {"provider": provider_id, "since": since, "table": table}
    return entries


def describe_provider(provider):
    fields = {
        "api_match": convert_regex(f"^{provider.api_pattern}"),
        "model_match": provider.model_match and convert_clause(provider.model_match),
        "provider_match": provider.provider_match and convert_clause(provider.provider_match),
        "fallbacks": provider.fallback_model_providers,
    }
    return {key: value for key, value in fields.items() if value}


def build_highest_periods(rows):
    current_rates = [
        row.current_rates
        for row in rows
        if row.provider_id == "anthropic" and row.names[0].startswith(CURRENT_MODEL_PREFIXES)
    ]
    max_rates = [max(column) for column in zip(*current_rates, strict=True)]
    return {"": {"standard": {"rates": max_rates, "search": 10.0}}}


def write_entries(file_stem, entries):
    lines = [
        f" {names} \t{json.dumps(entry, separators=(',', ':'))}\n"
        for names, entry in entries.items()
    ]
    (SNAPSHOT_DIRECTORY / f"{file_stem}.tsv").write_bytes("".join(lines).encode())


def main():
    providers = {provider.id: describe_provider(provider) for provider in data.providers}
    extra_names = list_dated_claude_names()
    rows = [
        Row(provider, model, extra_names if provider.id == "anthropic" else ())
        for provider in data.providers
        for model in provider.models
    ]
    shutil.rmtree(SNAPSHOT_DIRECTORY, ignore_errors=True)
    SNAPSHOT_DIRECTORY.mkdir()
    for provider_id in providers:
        own_rows = [row for row in rows if row.provider_id == provider_id]
        entries = {" ".join(row.names): row.periods for row in own_rows}
        rules = {row.names[0]: ["or", *row.rules] for row in own_rows if row.rules}
        write_entries(provider_id, entries | {price_lookup.RULES_ENTRY: rules})
    write_entries(price_lookup.INDEX_FILE, build_index(rows, providers))
    write_entries(CURRENT_FILE, build_current_entries(rows))
    metadata = {
        price_lookup.PROVIDERS_ENTRY: providers,
        price_lookup.HIGHEST_PRICE_ENTRY: build_highest_periods(rows),
    }
    write_entries(price_lookup.METADATA_FILE, metadata)
    source = f"{NOW.date()} genai-prices {version('genai-prices')}\n"
    (SNAPSHOT_DIRECTORY / "version.txt").write_bytes(source.encode())
    print(f"{len(rows)} models of {len(providers)} providers written to {SNAPSHOT_DIRECTORY}")


if __name__ == "__main__":
    main()
