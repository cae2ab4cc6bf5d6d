"""Reads the model and the token usage of a LangChain message."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from langchain_core.messages import AIMessage

from approval_gate.integrations.response_usage import ModelIdentity, ResponseUsage

# Each integration package has its own name for the base URL.
_BASE_URL_ATTRIBUTES = (
    "azure_endpoint",
    "api_base",
    "openai_api_base",
    "anthropic_api_url",
    "base_url",
    "endpoint_url",
)


def extract_usage(message: AIMessage, chat_model: Any) -> ResponseUsage | None:
    """Return None for a response from LangChain's own cache. `chat_model` may be None."""
    usage: dict[str, Any] = dict(message.usage_metadata or {})
    if usage.get("total_cost") == 0:
        return None
    metadata, details = message.response_metadata, usage.get("input_token_details") or {}

    def sum_details(suffix: str) -> int:
        # A service tier prefixes the name, as in `priority_cache_read`.
        return sum(count or 0 for name, count in details.items() if name.endswith(suffix))

    write_1h_tokens = sum_details("ephemeral_1h_input_tokens")
    write_tokens = write_1h_tokens + sum_details("ephemeral_5m_input_tokens")
    return ResponseUsage(
        _identify_model(metadata, chat_model),
        input_tokens=usage.get("input_tokens") or 0,
        output_tokens=usage.get("output_tokens") or 0,
        cache_read_tokens=sum_details("cache_read"),
        cache_write_tokens=max(sum_details("cache_creation"), write_tokens),
        cache_write_1h_tokens=write_1h_tokens,
        cost_usd=metadata.get("cost") or (metadata.get("token_usage") or {}).get("cost"),
    )


def list_message_content(messages: Iterable[Any]) -> list[object]:
    return [
        [getattr(message, "content", message), getattr(message, "tool_calls", None)]
        for message in messages
    ]


def _identify_model(metadata: dict[str, Any], chat_model: Any) -> ModelIdentity:
    name = str(metadata.get("model_name") or metadata.get("model") or "")
    provider = str(metadata.get("model_provider") or "")
    if not hasattr(chat_model, "_get_ls_params"):
        return ModelIdentity(name, provider)
    parameters = chat_model._get_ls_params()
    configured_name = parameters.get("ls_model_name") or ""
    # Inner middleware may have fallen back from a local model to a paid one.
    if name not in configured_name and configured_name not in name:
        return ModelIdentity(name, provider)
    base_urls = [getattr(getattr(chat_model, "root_client", None), "base_url", None)]
    base_urls += [getattr(chat_model, attribute, None) for attribute in _BASE_URL_ATTRIBUTES]
    return ModelIdentity(
        name or configured_name,
        provider or parameters.get("ls_provider") or "",
        str(next(filter(None, base_urls), "")),
    )
