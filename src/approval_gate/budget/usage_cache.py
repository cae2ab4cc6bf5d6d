"""Reads whole transcripts. Large ones are cached, so that only what was appended is parsed."""

from __future__ import annotations

import contextlib
import copy
import inspect
import marshal
import os
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from approval_gate import __version__
from approval_gate._util import files
from approval_gate._util.digest import compute_digest
from approval_gate._util.file_writes import replace_file
from approval_gate.budget.transcript_errors import describe_read_error
from approval_gate.config import user_paths
from approval_gate.harnesses.history import Transcript
from approval_gate.harnesses.transcript_files import TranscriptCursor
from approval_gate.model.transcript_problem import TranscriptProblem
from approval_gate.model.usage import Usage

_MIN_CACHED_BYTES = 1 << 18
# A cached row holds the arguments of `Usage`, and its other fields unless all have their defaults.
_ARGUMENT_FIELDS = tuple(inspect.signature(Usage).parameters)
_OTHER_FIELDS = tuple(name for name in Usage.__slots__ if name not in _ARGUMENT_FIELDS)
_get_arguments, _get_other_values = attrgetter(*_ARGUMENT_FIELDS), attrgetter(*_OTHER_FIELDS)
_DEFAULT_VALUES = _get_other_values(Usage("", "", ""))


def get_cache_path(name: str) -> str:
    return os.path.join(user_paths.get_home_directory(), ".cache", "approval-gate", name)


def deduplicate_usage(
    transcripts: Iterable[Transcript], problems: list[TranscriptProblem]
) -> Iterable[tuple[Usage, Transcript]]:
    """Return the most complete version of each response, with the first transcript that has it.

    A transcript that cannot be read is added to `problems`.
    """
    entries: dict[str, tuple[Usage, Transcript]] = {}
    for transcript in transcripts:
        try:
            for usage in read_cached_usage(transcript):
                earlier, owner = entries.get(usage.id) or (usage, transcript)
                if owner is transcript or _rank_usage(usage) > _rank_usage(earlier):
                    entries[usage.id] = usage, owner
        except OSError as error:
            problems.append(describe_read_error(transcript.session_id, transcript.path, error))
    return entries.values()


def _rank_usage(usage: Usage) -> tuple[bool, int]:
    return not usage.is_unreadable, usage.output_tokens


def read_cached_usage(transcript: Transcript) -> Iterable[Usage]:
    path = transcript.path
    if not path.endswith(".jsonl") or os.path.getsize(path) < _MIN_CACHED_BYTES:
        return transcript.read_usage()
    cache_key = f"{__version__} {_ARGUMENT_FIELDS} {_OTHER_FIELDS} {transcript.endpoint_digest}"
    cache_path = get_cache_path(compute_digest(f"{cache_key} {path}", 24))
    stored_cursor, rows = _read_cache(cache_path)
    cursor = TranscriptCursor(copy.deepcopy(stored_cursor))
    with open(path, "rb") as file:
        is_appended = cursor.find_resume_offset(path, file) > 0
    new_rows = {usage.id: _build_row(usage) for usage in transcript.read_usage(cursor)}
    if cursor.serialize_fields() != stored_cursor:
        rows = rows | new_rows if is_appended else new_rows
        with contextlib.suppress(OSError):
            replace_file(cache_path, marshal.dumps((cursor.serialize_fields(), rows)), 0o600)
    return map(_parse_row, rows.values())


def _build_row(usage: Usage) -> tuple[Any, ...]:
    other_values = _get_other_values(usage)
    return _get_arguments(usage), other_values if other_values != _DEFAULT_VALUES else None


def _parse_row(row: tuple[Any, ...]) -> Usage:
    usage = Usage(*row[0])
    if row[1]:
        for name, value in zip(_OTHER_FIELDS, row[1], strict=True):
            setattr(usage, name, value)
    return usage


def _read_cache(path: str) -> tuple[dict[str, Any], dict[str, tuple[Any, ...]]]:
    """Return the serialized cursor, and the rows by usage id."""
    try:
        stored_cursor, rows = marshal.loads(files.read_bytes(path))
    except (OSError, ValueError, EOFError, TypeError):
        return {}, {}
    return stored_cursor, rows
