"""The usage of a model response as frameworks report it."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from approval_gate._util import clock
from approval_gate.model.usage import Usage

_CHARACTERS_PER_TOKEN = 4
# The keys under which content blocks hold media, whose size says little about its tokens.
_MEDIA_KEYS = ("base64", "data", "file_data", "image_url", "encrypted_content", "signature")


class ModelIdentity(NamedTuple):
    name: str = ""
    provider: str = ""
    base_url: str = ""


class ResponseUsage(NamedTuple):
    """`input_tokens` includes the cached tokens, and `cache_write_tokens` the 1-hour ones."""

    model: ModelIdentity
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_1h_tokens: int = 0
    cost_usd: object = None
    message_id: str | None = None  # Only for a response that may be reported again.


def convert_usage(response: ResponseUsage, prompt: object, reply: object) -> Usage:
    """If `response` has no token counts, estimate them from the text in `prompt` and `reply`."""
    cached_tokens = response.cache_read_tokens + response.cache_write_tokens
    usage = Usage(
        response.message_id or os.urandom(12).hex(),
        clock.format_timestamp(),
        response.model.name,
        input_tokens=max(response.input_tokens - cached_tokens, 0),
        output_tokens=response.output_tokens,
        cache_read_tokens=response.cache_read_tokens,
        cache_write_5m_tokens=max(response.cache_write_tokens - response.cache_write_1h_tokens, 0),
        cache_write_1h_tokens=response.cache_write_1h_tokens,
    )
    usage.provider, usage.endpoint = response.model.provider, response.model.base_url
    if isinstance(cost := response.cost_usd, int | float | Decimal) and 0 < float(cost) < math.inf:
        usage.recorded_usd = float(cost)
    elif not (response.input_tokens or response.output_tokens or cached_tokens):
        usage.is_estimate = usage.is_unreadable = True
        usage.estimated_tokens = _estimate_tokens(prompt), _estimate_tokens(reply), 0
    return usage


def _estimate_tokens(content: object) -> int:
    """`content` is a string, or lists and mappings of them."""
    character_count, stack = 0, [content]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            character_count += len(item)
        elif isinstance(item, Mapping):
            stack += [value for key, value in item.items() if key not in _MEDIA_KEYS]
        elif isinstance(item, list | tuple):
            stack += item
    return math.ceil(character_count / _CHARACTERS_PER_TOKEN)
