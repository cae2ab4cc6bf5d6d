"""Estimates token counts from the length of a response's content."""

from __future__ import annotations

from approval_gate._startup import fastjson

_BYTES_PER_TOKEN = 3.5
TOOL_CALL_TOKENS = 50  # The markup around the arguments of one tool call.
_ENCRYPTION_OVERHEAD_BYTES = 150


def estimate_size_tokens(byte_count: int) -> int:
    return round(byte_count / _BYTES_PER_TOKEN)


def estimate_tokens(content: object) -> int:
    """Return the tokens of a string, or of the keys and values in any other JSON value."""
    byte_count, values = 0, [content]
    while values:
        value = values.pop()
        if isinstance(value, dict):
            values += [*value, *value.values()]
        elif isinstance(value, list):
            values += value
        elif isinstance(value, str):
            byte_count += len(value.encode("utf-8", "replace"))
        elif value is not None:
            byte_count += len(fastjson.dumps(value))
    return estimate_size_tokens(byte_count)


def estimate_thinking_tokens(text: object, ciphertext: object) -> int:
    """`text` may be a summary or be omitted. The Base64 `ciphertext` holds all of the thinking."""
    byte_count = len(ciphertext) * 3 // 4 if isinstance(ciphertext, str) else 0
    return max(estimate_tokens(text), estimate_size_tokens(byte_count - _ENCRYPTION_OVERHEAD_BYTES))
