"""The base URLs of OpenCode's model providers."""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate._util import files
from approval_gate._util.document_access import get_string, get_table
from approval_gate.config import user_paths
from approval_gate.harnesses.endpoints import normalize_endpoint

_CONFIG_NAMES = ("opencode.json", "opencode.jsonc")


def read_configured_endpoints(directory: str, uses_environment: bool = False) -> dict[str, str]:
    """Return the base URL of each provider that has one for a session in `directory`."""
    user_directory = user_paths.resolve_harness_path(".config/opencode")
    # In order of increasing precedence.
    paths = [f"{user_directory}/{name}" for name in ("config.json", *_CONFIG_NAMES)]
    if uses_environment and (custom_path := os.getenv("OPENCODE_CONFIG")):
        paths.append(custom_path)
    ancestors = files.list_ancestors(directory)[::-1] if directory else []
    for subdirectory in ("", "/.opencode"):
        paths += [f"{path}{subdirectory}/{name}" for path in ancestors for name in _CONFIG_NAMES]
    texts = list(map(files.read_text_or_empty, paths))
    if uses_environment:
        texts.append(os.getenv("OPENCODE_CONFIG_CONTENT", ""))
    endpoints = {}
    for text in texts:
        for provider, settings in _parse_providers(text).items():
            if url := get_string(settings, "options", "baseURL"):
                url = _expand_variables(url) if uses_environment else url
                endpoints[provider] = normalize_endpoint(url)
    return endpoints


def _parse_providers(text: str) -> dict[str, object]:
    if "baseURL" not in text:
        return {}
    config = fastjson.parse_leading_object(text)
    if config is None:
        import re

        from approval_gate._util.json_comments import mask_comments

        without_trailing_commas = re.sub(r",(?=\s*[]}])", "", mask_comments(text))
        config = fastjson.parse_leading_object(without_trailing_commas)
    return get_table(config, "provider")


def _expand_variables(text: str) -> str:
    expanded_text, *references = text.split("{env:")
    for reference in references:
        name, _, remainder = reference.partition("}")
        expanded_text += os.getenv(name, "") + remainder
    return expanded_text
