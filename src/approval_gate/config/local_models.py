"""Recognizes a model that runs on the owner's own hardware, and so has no price per token."""

from __future__ import annotations

from approval_gate.config.model_ids import (
    OLLAMA_CLOUD_SUFFIXES,
    list_unqualified_names,
    parse_bedrock_id,
    split_provider_prefix,
)

# Provider ids without punctuation. Users name their own providers, as in "my-ollama".
_RUNTIME_SUBSTRINGS = (
    "dockermodelrunner foundrylocal gpt4all koboldcpp llamacpp llamafile llamaserver llamaswap"
    " lmstudio localai ollama oobabooga sglang textgenerationwebui vllm xinference"
).split()
_RUNTIME_IDS = "jan lemonade local localhost mlx mlxlm omlx oss tabbyapi tgi".split()
# A private endpoint with one of these providers is a proxy for a billed service.
_HOSTING_PREFIXES = tuple(
    "amazonbedrock azure bedrock cerebras deepinfra fireworks githubcopilot googlevertex groq"
    " litellmproxy novita openrouter together vertex".split()
)
# Their weights are not published, so a local endpoint can only be a proxy.
_PROPRIETARY_PREFIXES = tuple(
    "chatgpt claude codex- composer- deepseek-chat deepseek-reasoner gemini gpt- gpt5 grok"
    " moonshot-v o1- o3- o4- sonar-".split()
)
_PROPRIETARY_NAMES = "fable haiku o1 o3 opus sonar sonnet".split()
_OPEN_WEIGHT_PREFIXES = ("gpt-oss", "gpt-j", "gpt-neo", "gpt-2")
_HOSTED_QWEN_WORDS = ("flash", "max", "plus", "turbo")
_PRIVATE_DOMAINS = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".ts.net")


def is_local_model(name: str, provider: str, endpoint: str) -> bool:
    """All arguments are in lower case. `provider` and `endpoint` may be empty."""
    prefixes = [split_provider_prefix(text)[0] for text in list_unqualified_names(name)[:-1]]
    providers = ["".join(filter(str.isalnum, text)) for text in (provider, *prefixes)]
    has_runtime = any(map(_is_local_runtime, providers))
    if not (has_runtime or endpoint) or _is_hosted_model(name):
        return False
    host = _parse_host(endpoint) if endpoint else ""
    if has_runtime:
        return not f".{host}".endswith(".ollama.com")
    is_proxy = any(provider_id.startswith(_HOSTING_PREFIXES) for provider_id in providers)
    is_named = name not in ("", "none", "unknown", "(unknown model)")
    return is_named and not is_proxy and _is_private_host(host)


def _is_local_runtime(provider: str) -> bool:
    if "cloud" in provider:
        return False
    return provider in _RUNTIME_IDS or any(text in provider for text in _RUNTIME_SUBSTRINGS)


def _is_hosted_model(name: str) -> bool:
    if name.endswith(".gguf"):
        return False
    if name.endswith(OLLAMA_CLOUD_SUFFIXES) or parse_bedrock_id(name):
        return True
    return any(map(_is_proprietary_name, list_unqualified_names(name.rpartition("/")[2])))


def _is_proprietary_name(name: str) -> bool:
    if name.startswith("qwen"):
        return name.removesuffix("-latest").rpartition("-")[2] in _HOSTED_QWEN_WORDS
    if name.startswith(_OPEN_WEIGHT_PREFIXES):
        return False
    return name in _PROPRIETARY_NAMES or name.startswith(_PROPRIETARY_PREFIXES)


def _parse_host(endpoint: str) -> str:
    """Return the host of a URL or of `host:port`, or "" if `endpoint` is neither."""
    from urllib.parse import urlsplit

    try:
        url = urlsplit(endpoint if "://" in endpoint else f"//{endpoint}")
        host = (url.hostname or "").removesuffix(".")
        return host if url.scheme or url.port or "." in host or host == "localhost" else ""
    except ValueError:
        return ""


def _is_private_host(host: str) -> bool:
    from ipaddress import ip_address

    try:
        return not ip_address(host).is_global
    except ValueError:
        # A name with one label is resolved on the local network, as a container's is.
        return host.endswith(_PRIVATE_DOMAINS) or (host[:1].isalpha() and "." not in host)
