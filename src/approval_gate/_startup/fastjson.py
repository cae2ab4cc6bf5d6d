"""JSON through the standard library's C accelerator, without the `json` package around it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A `types.SimpleNamespace`, which is far cheaper to create than a class.
_namespace_type: Any = type(sys.implementation)
_SCANNER_OPTIONS = _namespace_type(
    strict=True,
    object_hook=None,
    object_pairs_hook=None,
    array_hook=None,
    parse_float=float,
    parse_constant=float,
    parse_int=int,
)


def _encode_value(value: object, sort_keys: bool) -> str:
    encode_string = _accelerator.encode_basestring_ascii
    encoder = _accelerator.make_encoder(
        None, str, encode_string, None, ": ", ", ", sort_keys, True, True
    )
    return "".join(encoder(value, 0))


def _encode_value_with_json(value: object, sort_keys: bool) -> str:
    import json

    return json.dumps(value, default=str, skipkeys=True, sort_keys=sort_keys, check_circular=False)


# `_json` is private and changes between versions, so use it only if a round trip succeeds.
try:
    import _json

    _accelerator: Any = _json
    _scan_value = _accelerator.make_scanner(_SCANNER_OPTIONS)
    _is_compatible = _scan_value(_encode_value({"a": [1]}, True), 0) == ({"a": [1]}, 10)
except Exception:
    _is_compatible = False
if not _is_compatible:
    import json

    _scan_value, _encode_value = json.JSONDecoder().raw_decode, _encode_value_with_json


def loads(text: str) -> Any:
    """Parse like `json.loads`, which is imported only to raise the error for invalid `text`."""
    stripped_text = text.strip(" \t\r\n")
    try:
        value, end = _scan_value(stripped_text, 0)
        if end == len(stripped_text):
            return value
    except (StopIteration, ValueError, SystemError):
        pass
    import json

    return json.loads(text)


def parse_leading_object(text: str | bytes) -> dict[str, Any] | None:
    """Return the object at the start of `text`, or None if it is truncated or another type."""
    if not isinstance(text, str):
        text = text.decode("utf-8", "replace")
    try:
        value = _scan_value(text.lstrip("\ufeff \t\r\n"), 0)[0]
    except (StopIteration, ValueError, SystemError, RecursionError):
        return None
    return value if type(value) is dict else None


def dumps(value: object, *, sort_keys: bool = False) -> str:
    """Return one line of ASCII. A value that is not serializable is written as `str(value)`."""
    return _encode_value(value, sort_keys)
