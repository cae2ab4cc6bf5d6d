"""Reads the *spend log*: a copy of every project's message index lines, in one file for each day.

It is under HOME, so it outlives a project, and a total needs no other project's files. A line ends
in `a` in place of the period if a person attended the run. A day's summary is a pure function of
a prefix of its file, so the cache of summaries needs no lock.
"""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate._util import files
from approval_gate._util.file_writes import replace_file
from approval_gate.storage import journal
from approval_gate.storage.files.spend import KEY_LENGTH, get_spend_log_path
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.schema import matches_schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from approval_gate._util import JsonObject
    from approval_gate.storage.project import Project

_CACHE_NAME = "summaries.json"
_MAX_SEARCHED_KEYS = 32  # For more new lines, parsing the whole file is faster.
# Amounts are nanodollars. `sessions` has the attended shares, by session key.
_SUMMARY_SCHEMA = {"size": int, "total": int, "attended": int, "sessions": {"*": int}}


def list_logged_days() -> list[str]:
    names = files.list_directory(get_spend_log_path(""))
    return [name for name in names if len(name) == len("YYYY-MM-DD") and name[:4].isdigit()]


def parse_index_line(line: bytes) -> list[bytes] | None:
    """Return the fields of a line of the message index or the spend log, unless it is damaged."""
    fields = line.split()
    is_valid = fields[6:] in ([b"."], [b"a"]) and fields[4].isdigit() and fields[5].isdigit()
    return fields if is_valid else None


def read_summaries(project: Project, period: str = "") -> dict[str, JsonObject]:
    """Return the summary of each logged day that starts with `period`."""
    cache_path, days = get_spend_log_path(_CACHE_NAME), list_logged_days()
    cache = {
        day: summary
        for day, summary in journal.read_document(cache_path).items()
        if day in days and matches_schema(summary, _SUMMARY_SCHEMA)
    }
    summaries = {
        day: _update_summary(get_spend_log_path(day), cache.get(day))
        for day in days
        if day.startswith(period)
    }
    if (new_cache := cache | summaries) != cache:
        with BestEffort(project, "save spend summaries", ignores_os_errors=True):
            replace_file(cache_path, fastjson.dumps(new_cache), 0o600)
    return summaries


def _update_summary(path: str, cached_summary: JsonObject | None) -> JsonObject:
    if cached_summary and cached_summary["size"] == os.stat(path).st_size:
        return cached_summary
    content = files.read_bytes(path)
    last_line_start = content.rfind(b"\n") + 1
    if not parse_index_line(content[last_line_start:]):  # A writer may not have finished it.
        content = content[:last_line_start]
    summary: JsonObject = {"size": len(content), "total": 0, "attended": 0, "sessions": {}}
    if cached_summary and 0 <= (offset := cached_summary["size"]) <= len(content):
        new_lines = content[offset:].split(b"\n")
        keys = {line[:KEY_LENGTH] for line in new_lines if len(line) > KEY_LENGTH}
        if len(keys) <= _MAX_SEARCHED_KEYS:
            summary = cached_summary | {"size": len(content)}
            summary["sessions"] = summary["sessions"].copy()
            old_lines = [line for key in keys for line in _find_lines(content, key, offset)]
            _add_lines(summary, old_lines, sign=-1)
            _add_lines(summary, old_lines + new_lines, sign=1)
            return summary
    _add_lines(summary, content.split(b"\n"), sign=1)
    return summary


def _find_lines(content: bytes, key: bytes, end: int) -> Iterator[bytes]:
    """Yield the lines of `key` before the offset `end`. Every line follows a line break."""
    start = 0
    while start := content.find(b"\n" + key, start, end) + 1:
        line_end = content.find(b"\n", start, end)
        yield content[start : end if line_end < 0 else line_end]


def _add_lines(summary: JsonObject, lines: Iterable[bytes], sign: int) -> None:
    """Add each response once, at the highest of the latest costs that its sessions recorded.

    The first line of a response decides its attendance, since later ones only repeat it.
    """
    # By message key and session key: the cost, the share, and whether it was attended.
    entries: dict[bytes, dict[bytes, tuple[int, int, bool]]] = {}
    for key, session_key, _, _, cost, share, terminator in filter(
        None, map(parse_index_line, lines)
    ):
        by_session = entries.setdefault(key, {})
        is_attended = next(iter(by_session.values()))[2] if by_session else terminator == b"a"
        by_session[session_key] = int(cost), int(share), is_attended
    attended_shares = summary["sessions"]
    for by_session in entries.values():
        highest_cost, _, is_attended = max(by_session.values())
        summary["total"] += sign * highest_cost
        if is_attended:
            summary["attended"] += sign * highest_cost
            for session_key, (_, latest_share, _) in by_session.items():
                name = session_key.decode("ascii", "replace")
                attended_shares[name] = attended_shares.get(name, 0) + sign * latest_share
