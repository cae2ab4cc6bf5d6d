"""Reading the records of a JSONL transcript or a SQLite database."""

from __future__ import annotations

from approval_gate._startup import fastjson, import_sqlite, os
from approval_gate._util import files
from approval_gate.harnesses.transcript_files import TranscriptCursor, parse_count
from approval_gate.model.usage import Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from approval_gate._util import JsonObject


def read_records(
    path: str, substring: bytes, cursor: TranscriptCursor | None = None
) -> Iterator[JsonObject]:
    """Yield the JSON objects whose line contains `substring`; with `cursor`, only unread ones."""
    lines = (cursor or TranscriptCursor()).read_new_lines(path, substring)
    return filter(None, map(fastjson.parse_leading_object, lines))


def is_database_path(path: str) -> bool:
    return path.endswith(".db")


def query_database(path: str, statement: str, *parameters: object) -> list[Any]:
    """Return the rows of a read-only query. Raises OSError for any failure."""
    os.stat(path)  # SQLite reports a missing file and an unreadable file alike.
    sqlite = import_sqlite()
    escaped_path = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    try:
        connection = sqlite.connect(f"file:{escaped_path}?mode=ro", timeout=2, uri=True)
        try:
            return list(connection.execute(statement, parameters))
        finally:
            connection.close()
    except sqlite.Error as error:
        raise OSError(f"{path}: {error}") from None


def read_first_record(path: str, substring: bytes) -> JsonObject:
    """Return an empty object if no line contains `substring`, or if `path` cannot be read."""
    try:
        return next(read_records(path, substring), {})
    except OSError:
        return {}


def read_header(path: str) -> JsonObject:
    """Return the first record of a JSONL file, or the whole of a JSON file. It may be empty."""
    if path.endswith(".json"):
        return fastjson.parse_leading_object(files.read_text_or_empty(path)) or {}
    return read_first_record(path, b"{")


def parse_cost(value: object) -> float | None:
    """Return `value` if it is a finite number that is not negative, or else None."""
    if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < 1e18:
        return float(value)
    return None


def create_usage(
    usage_id: object,
    timestamp: object,
    model: object,
    *,
    total_input: object,
    output: object,
    cache_read: object,
    cache_write: object = 0,
    pricing_mode: str = "",
) -> Usage:
    """Return a `Usage` from unvalidated fields, where `total_input` includes the cached tokens."""
    cache_read_tokens, cache_write_tokens = parse_count(cache_read), parse_count(cache_write)
    return Usage(
        str(usage_id),
        str(timestamp),
        model if isinstance(model, str) else "",
        input_tokens=max(parse_count(total_input) - cache_read_tokens - cache_write_tokens, 0),
        output_tokens=parse_count(output),
        cache_read_tokens=cache_read_tokens,
        cache_write_5m_tokens=cache_write_tokens,
        pricing_mode=pricing_mode,
    )
