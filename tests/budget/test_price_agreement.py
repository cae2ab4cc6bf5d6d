"""Compares the snapshot's prices with those of `genai-prices`, for every provider and model."""

import random
from datetime import date, datetime, time, timedelta, timezone

import pytest

from approval_gate.config import BudgetConfig
from approval_gate.config.prices import PriceCalculator
from approval_gate.model.usage import Usage

genai_prices = pytest.importorskip("genai_prices")
PROVIDERS = pytest.importorskip("genai_prices.data").providers
parametrize_providers = pytest.mark.parametrize("provider", PROVIDERS, ids=lambda item: item.id)

TIMESTAMP = datetime(2027, 1, 4, 12, tzinfo=timezone.utc)
# Azure's rule for "o4-mini" also matches these, which cost more. They get OpenAI's price.
LOOSELY_MATCHED_NAMES = {"o4-mini-deep-research", "o4-mini-deep-research-2025-06-26"}
CALCULATOR = PriceCalculator(BudgetConfig("budget-guard.config.json"))


def list_clause_names(clause):
    """Return an id for each literal in a match clause."""
    ((kind, operand),) = vars(clause).items()
    if isinstance(operand, list):
        return [name for inner in operand for name in list_clause_names(inner)]
    if kind == "regex":
        name = operand.strip("^$").replace(r"\d{8}", "20261105").replace("[-@]", "@")
        return [name.replace(r"\d{4}-\d{2}-\d{2}", "2026-11-05").replace("\\", "")]
    return [operand]


def list_model_names(provider, model):
    names = dict.fromkeys([*list_clause_names(model.match), model.id])
    return [name for name in names if provider.find_model(name) is model]


def list_boundary_timestamps(model):
    """Return the minutes before and at each change of `model`'s price."""
    conditions = [
        *(model.prices if isinstance(model.prices, list) else ()),
        *(model.price_variants or ()),
    ]
    values = [
        value for item in conditions if item.constraint for value in vars(item.constraint).values()
    ]
    dates = {value for value in values if isinstance(value, date)} | {
        date(2025, 1, 2),
        TIMESTAMP.date(),
    }
    times = {value for value in values if isinstance(value, time)} | {time(0, tzinfo=timezone.utc)}
    starts = sorted(datetime.combine(day, start) for day in dates for start in times)
    return [start - timedelta(minutes=offset) for start in starts for offset in (0, 1)]


def generate_usage(rng, name, timestamp=TIMESTAMP):
    limit = rng.choice([2_000, 60_000, 150_000, 3_000_000])
    usage = Usage("id", timestamp.isoformat(), name, *(rng.randrange(limit) for _ in range(5)))
    usage.search_count = rng.choice([0, 3])
    return usage


def compute_expected_usd(usage, **options):
    write_tokens = usage.cache_write_5m_tokens + usage.cache_write_1h_tokens
    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens + usage.cache_read_tokens + write_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=write_tokens,
        cache_write_1h_tokens=usage.cache_write_1h_tokens,
        web_searches=usage.search_count,
    )
    timestamp = datetime.fromisoformat(usage.timestamp)
    result = genai_prices.calc_price(
        counts, usage.model, genai_request_timestamp=timestamp, **options
    )
    return float(result.total_price)


def list_disagreements(cases):
    """Each case is a usage and the options of `calc_price`. The tolerance is a microdollar."""
    assert cases
    disagreements = []
    for usage, options in cases:
        charge, expected = CALCULATOR.price_usage(usage), compute_expected_usd(usage, **options)
        if charge.unknown_model or abs(charge.nanodollars / 1e9 - expected) > 1e-6:
            disagreements.append(
                (usage.model, usage.timestamp, options, charge.nanodollars, expected)
            )
    return disagreements


@parametrize_providers
def test_every_name_date_and_mode_agrees(provider):
    rng, cases = random.Random(provider.id), []
    for model in provider.models:
        names = list_model_names(provider, model)
        samples = [(name, TIMESTAMP, {}) for name in (*names, names[0].upper())]
        for timestamp in list_boundary_timestamps(model):
            # A model with no fast variant at the time is billed double, unlike in `genai-prices`.
            contexts = [
                variant.when
                for variant in model.price_variants or ()
                if "fast" not in variant.when.values()
                or model.get_prices(timestamp, variant.when) != model.get_prices(timestamp)
            ]
            samples += [(names[0], timestamp, context) for context in ({}, *contexts)]
        for name, timestamp, context in samples:
            usage = generate_usage(rng, name, timestamp)
            usage.provider, usage.pricing_mode = provider.id, "".join(context.values())
            cases.append((usage, {"provider_id": provider.id, "price_context": context}))
    assert list_disagreements(cases) == []


@pytest.mark.parametrize(
    "provider",
    [item for item in PROVIDERS if item.fallback_model_providers],
    ids=lambda item: item.id,
)
def test_models_of_fallback_providers_agree(provider):
    rng, cases = random.Random(provider.id), []
    for fallback in (item for item in PROVIDERS if item.id in provider.fallback_model_providers):
        for model in fallback.models:
            for name in sorted(set(list_model_names(fallback, model)) - LOOSELY_MATCHED_NAMES):
                usage = generate_usage(rng, name)
                usage.provider, usage.pricing_mode = provider.id, "batch"
                options = {"provider_id": provider.id, "price_context": {"processing": "batch"}}
                cases.append((usage, options))
    assert list_disagreements(cases) == []


@pytest.mark.parametrize(
    "provider", [item for item in PROVIDERS if item.model_match], ids=lambda item: item.id
)
def test_id_without_a_provider_has_its_makers_price(provider):
    def is_priced_upstream(name):
        makers = (
            item
            for item in PROVIDERS
            if item.model_match and item.model_match.is_match(name.lower())
        )
        return next(makers, None) is provider

    rng = random.Random(provider.id)
    names = [name for model in provider.models for name in list_model_names(provider, model)]
    cases = [(generate_usage(rng, name), {}) for name in filter(is_priced_upstream, names)]
    assert list_disagreements(cases) == []


@parametrize_providers
def test_provider_prefix_selects_the_provider(provider):
    rng, cases = random.Random(provider.id), []
    for model in provider.models:
        usage = generate_usage(rng, list_model_names(provider, model)[0])
        expected = compute_expected_usd(usage, provider_id=provider.id)
        usage.model = f"{provider.id}{rng.choice('/:')}{usage.model}"
        cases.append((usage.model, CALCULATOR.price_usage(usage).nanodollars / 1e9, expected))
    assert [case for case in cases if abs(case[1] - case[2]) > 1e-6] == []


def test_bedrock_ids_agree_without_a_provider():
    (aws,) = (provider for provider in PROVIDERS if provider.id == "aws")
    stems = {model.id.removeprefix("regional.").removeprefix("global.") for model in aws.models}
    prefixes = ("", "us.", "eu.", "global.", "arn:aws:bedrock:us-east-1:1:inference-profile/us.")
    names = [prefix + stem for stem in sorted(stems) for prefix in prefixes]
    rng = random.Random(1)
    cases = [
        (generate_usage(rng, name), {"provider_id": "aws"})
        for name in filter(aws.find_model, names)
    ]
    assert list_disagreements(cases) == []


@pytest.mark.parametrize(
    ("endpoint", "model"),
    [
        ("https://api.groq.com/openai/v1", "openai/gpt-oss-120b"),
        ("https://api.together.xyz/v1", "openai/gpt-oss-120b"),
        ("https://openrouter.ai/api/v1", "deepseek/deepseek-chat"),
        ("https://api.z.ai/api/anthropic", "glm-4.6"),
        ("https://router.huggingface.co/novita/v3", "openai/gpt-oss-120b"),
        ("https://acme.openai.azure.com/", "o1-mini"),
        ("https://api.githubcopilot.com", "gpt-4.1"),
        ("https://bedrock-runtime.us-east-1.amazonaws.com", "claude-opus-5-5"),
    ],
)
@pytest.mark.parametrize("provider", ["", "openai", "my-gateway"])
def test_endpoint_selects_the_provider(endpoint, model, provider):
    usage = generate_usage(random.Random(1), model)
    usage.provider, usage.endpoint = provider, endpoint
    assert list_disagreements([(usage, {"provider_api_url": endpoint})]) == []
