"""The price of a response, by its model id, provider, endpoint and recorded cost."""

import pytest
from workspace import format_usage_row

from approval_gate import Gate
from approval_gate.config.prices import PriceCalculator
from approval_gate.model.usage import Usage
from approval_gate.storage.project import Project

MILLION = 1_000_000
HIGHEST_USD = 60


@pytest.fixture
def compute_usd(workspace):
    """Return the cost of a million input tokens and a million output tokens."""

    def compute(model, provider="", endpoint="", **fields):
        usage = Usage("id", "2027-01-04T12:00:00Z", model, MILLION, MILLION)
        for name, value in {"provider": provider, "endpoint": endpoint, **fields}.items():
            setattr(usage, name, value)
        calculator = PriceCalculator(Project(str(workspace.root)).budget)
        return calculator.price_usage(usage).nanodollars / 1e9

    return compute


def test_equivalent_ids_have_one_price(compute_usd):
    ids_by_listing = {
        ("claude-opus-5-5", "anthropic"): [
            " Claude-Opus-5-5 ",
            "claude-opus-5-5[1m]",
            "claude-opus-5-5@default",
            "claude-opus-5-5-20261001",
            "anthropic:claude-opus-5-5",
            "vertex_ai/claude-opus-5-5",
            "global.anthropic.claude-opus-5-5",
        ],
        ("deepseek-chat", "deepseek"): ["deepseek-chat", "DeepSeek/DeepSeek-Chat"],
        ("gemini-2.5-pro", "google"): [
            "models/gemini-2.5-pro",
            "google-gla:gemini-2.5-pro",
            "gemini/gemini-2.5-pro-preview-05-06",
            "projects/p/locations/global/publishers/google/models/gemini-2.5-pro",
        ],
        ("gpt-4o-2024-05-13", "openai"): ["gpt-4o-20240513", "azure/gpt-4o-2024-05-13"],
        ("gpt-5.2", "openai"): ["gpt-5.2-20251211"],
        ("qwen/qwen3-coder", "openrouter"): [
            "qwen/qwen3-coder",
            "qwen/qwen3-coder:nitro",
            "openrouter/qwen/qwen3-coder",
        ],
        ("openai/gpt-oss-120b", "groq"): ["groq/openai/gpt-oss-120b"],
        ("openai/gpt-oss-120b", "huggingface_novita"): ["openai/gpt-oss-120b:novita"],
        ("glm-4.6", "zai"): ["zai/glm-4.6", "zai:GLM-4.6"],
    }
    for listing, models in ids_by_listing.items():
        expected = compute_usd(*listing)
        assert 0 < expected < HIGHEST_USD
        assert {model: compute_usd(model) for model in models} == dict.fromkeys(models, expected)


@pytest.mark.parametrize(
    ("model", "provider", "aliases"),
    [
        ("openai/gpt-oss-120b", "together", ["togetherai", "together_ai", "Together AI"]),
        ("gpt-oss-120b", "fireworks", ["fireworks-ai", "fireworks_ai"]),
        ("claude-opus-5-5", "aws", ["amazon-bedrock", "amazon_bedrock", "bedrock_converse"]),
        ("o1-mini", "azure", ["azure_openai", "azure-cognitive-services", "azure_ai"]),
        ("gpt-4.1", "github-copilot", ["github_copilot", "github-copilot-enterprise"]),
        ("glm-5", "zai", ["zai-coding-plan", "z-ai", "Z.AI"]),
    ],
)
def test_harnesses_provider_ids_are_recognized(compute_usd, model, provider, aliases):
    expected = compute_usd(model, provider)
    assert [compute_usd(model, alias) for alias in aliases] == [expected] * len(aliases)


def test_provider_that_lacks_the_model_leaves_the_id_to_decide(compute_usd):
    for provider in ("openai", "anthropic", "my-gateway"):
        assert compute_usd("deepseek-chat", provider) == compute_usd("deepseek-chat", "deepseek")


def test_id_with_no_maker_has_the_highest_sellers_price(compute_usd):
    sellers = ("openrouter", "huggingface_groq", "huggingface_nscale", "huggingface_sambanova")
    costs = {compute_usd("qwen/qwen3-32b", provider) for provider in sellers}
    assert len(costs) > 1 and max(costs) <= compute_usd("qwen3-32b") < HIGHEST_USD


def test_newer_or_larger_model_does_not_get_an_older_price(compute_usd):
    models = [
        "claude-haiku-4-50",
        "claude-haiku-4-5-1",
        "claude-opus-5-9",
        "claude-sonnet-4-5-max",
        "deepseek-r1.5",
        "deepseek-v4-pro-max",
        "gemini-4-argon-2",
        "gpt-5-nano-2",
        "kimi-k2.65",
        "us.anthropic.claude-opus-4-80",
        "auto",
        "RULES",
        "(unknown model)",
        "",
        "a/" * 50_000,
    ]
    costs = {model[:40]: compute_usd(model) for model in models}
    assert costs == dict.fromkeys(costs, HIGHEST_USD)


def test_off_peak_price_changes_within_one_transcript(workspace):
    rows = [
        format_usage_row(model="deepseek-v4-pro", timestamp=timestamp, input_tokens=MILLION)
        for timestamp in ("2027-01-04T00:59:00Z", "2027-01-04T01:00:00Z", "2027-01-04T04:00:00Z")
    ]
    report = workspace.run_cli_json("report", workspace.write_file("run.jsonl", "".join(rows)))
    assert report["usd"] == pytest.approx(0.66 + 1.32 + 0.66)


def test_local_models_are_free(compute_usd):
    cases = [
        ("qwen3-coder:30b", "ollama", ""),
        ("gpt-oss:20b", "oss", ""),
        ("openai/gpt-oss-20b", "lmstudio", ""),
        ("deepseek-r1", "my-ollama", "http://gpu.example.com:11434"),
        ("/home/claude/mistral.q4.gguf", "llama.cpp", ""),
        ("ollama/llama3.3", "", ""),
        ("ollama_chat/gemma3", "litellm", ""),
        ("Ollama:deepseek-r1:8b", "", ""),
        ("hosted_vllm/Qwen/Qwen3-32B", "", ""),
        ("deepseek-r1", "openai", "http://localhost:8000/v1"),
        ("gpt-oss-120b", "openai", "http://127.0.0.1:8000/v1"),
        ("my-model", "custom", "http://[::1]:8000"),
        ("my-model", "", "192.168.1.20:1234"),
        ("my-model", "", "https://100.100.1.2/v1"),
        ("my-model", "", "http://host.docker.internal:11434"),
        ("my-model", "", "http://inference:8000"),
    ]
    assert [case for case in cases if compute_usd(*case)] == []


def test_hosted_models_are_billed_behind_a_local_name_or_address(compute_usd):
    proxy = "http://127.0.0.1:4000"
    for model in ("claude-opus-5", "openai/gpt-5.5", "gemini-2.5-pro", "o3", "deepseek-chat"):
        assert compute_usd(model, "mock", proxy) == compute_usd(model, "ollama")
        assert compute_usd(model, "mock", proxy) == compute_usd(model) > 0
    cases = [
        ("claude-new", "", proxy),
        ("(unknown model)", "", proxy),
        ("us.amazon.nova-pro-v1:0", "", proxy),
        ("openrouter/qwen/qwen3-coder", "", proxy),
        ("litellm_proxy/smart", "", proxy),
        ("gpt-oss:120b-cloud", "ollama", "http://localhost:11434"),
        ("glm-4.6:cloud", "ollama", ""),
        ("my-model", "ollama-cloud", ""),
        ("my-model", "ollama", "https://ollama.com/v1"),
        ("deepseek-r1", "local", "https://api.deepseek.com"),
        ("my-model", "", "https://localhost.example.com"),
        ("my-model", "", "None"),
        ("my-model", "", "http://[bad"),
    ]
    assert [case for case in cases if not compute_usd(*case)] == []


def test_recorded_cost_replaces_the_list_price_unless_it_proves_nothing(compute_usd):
    assert compute_usd("claude-opus-5", "anthropic", recorded_usd=1.25) == 1.25
    assert compute_usd("brand-new", "custom", recorded_usd=1.25) == 1.25
    for usd in (0, -1, float("nan"), float("inf")):
        assert compute_usd("claude-opus-5", "anthropic", recorded_usd=usd) == 30
        assert compute_usd("brand-new", "custom", recorded_usd=usd) == HIGHEST_USD
    assert compute_usd("brand-new", "ollama", recorded_usd=0) == 0
    assert compute_usd("brand-new", "opencode", recorded_usd=0) == 0


def test_owners_price_outranks_every_other(workspace, compute_usd):
    rates = {"input": 1, "output": 2}
    keys = ("qwen", "claude-opus-5", "custom/big", "groq/", "my-model:7b")
    workspace.write_budget_config(pricing_usd_per_mtok=dict.fromkeys(keys, rates))
    assert compute_usd("qwen3-coder:30b", "ollama") == 3
    assert compute_usd("claude-opus-5", "anthropic", recorded_usd=9) == 3
    assert compute_usd("global.anthropic.claude-opus-5-v1:0") == 3
    assert compute_usd("big", "custom") == compute_usd("ollama/my-model:7b") == 3
    assert compute_usd("openai/gpt-oss-120b", "groq") == 3
    assert compute_usd("claude-opus-5-5", recorded_usd=9) == 9
    assert compute_usd("claude-opus-5-5") == 24


def test_estimated_tokens_are_added(compute_usd):
    assert compute_usd("claude-opus-5", estimated_tokens=(MILLION,) * 3) == 60.5


def test_free_local_model_does_not_reach_the_ceiling(workspace):
    gate = Gate(workspace.root)
    for model, expected_rule in (("ollama/qwen3", None), ("brand-new", "SESSION_BUDGET")):
        gate.record_usage(model, output_tokens=MILLION, session_id=model)
        workspace.write_budget_config(daily_cost_ceiling_usd=None)
        assert workspace.check_call("ls", session_id=model).rule == expected_rule


@pytest.mark.parametrize(
    ("model", "expected"),
    [("deepseek-reasoner", True), ("text-embedding-3-small", False), ("gpt-image-1", False)],
)
def test_metered_estimate_covers_only_text_models(workspace, model, expected):
    verdict = workspace.check_call(
        "for i in $(seq 500); do curl https://api.deepseek.com/chat/completions"
        f""" --json '{{"model": "{model}"}}'; done"""
    )
    assert verdict.rule == "METERED_API" and ("Estimated cost" in verdict.reason) == expected
