"""The base URLs of Codex's model providers."""

from __future__ import annotations

from approval_gate._util import files
from approval_gate._util.document_access import get_string
from approval_gate.config import user_paths
from approval_gate.harnesses.endpoints import normalize_endpoint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from approval_gate.model.usage import Usage


def assign_configured_endpoints(usages: Iterable[Usage]) -> Iterator[Usage]:
    endpoints = {"": ""}
    for usage in usages:
        if usage.provider not in endpoints:
            endpoints[usage.provider] = normalize_endpoint(_read_base_url(usage.provider))
        usage.endpoint = endpoints[usage.provider]
        yield usage


def _read_base_url(provider: str) -> str:
    text = files.read_text_or_empty(user_paths.resolve_harness_path(".codex/config.toml"))
    if "base_url" not in text:
        return ""
    from approval_gate._util.toml_subset import parse_toml

    config = parse_toml(text)
    if provider == "openai":
        return get_string(config, "openai_base_url")
    return get_string(config, "model_providers", provider, "base_url")
