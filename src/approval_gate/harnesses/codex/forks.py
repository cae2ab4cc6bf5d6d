"""Finds the usage that a forked Codex thread copied from its parent."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import files
from approval_gate._util.document_access import get_table
from approval_gate.harnesses.codex.rollouts import ROLLOUT_DIRECTORY_NAMES
from approval_gate.harnesses.records import read_records
from approval_gate.harnesses.transcript_files import list_jsonl_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject


def read_thread_totals(fork_path: str, thread_id: str) -> list[JsonObject]:
    """Return each running total of `thread_id`, or none if its rollout cannot be read."""
    for path in _iterate_rollout_paths(os.path.dirname(fork_path)):
        if path.endswith(f"{thread_id}.jsonl") and path != fork_path:
            try:
                return [
                    get_table(record, "payload", "info", "total_token_usage")
                    or get_table(record, "payload", "thread_token_usage")
                    for record in read_records(path, b'_token_usage"')
                ]
            except OSError:
                continue
    return []


def _iterate_rollout_paths(directory: str) -> Iterator[str]:
    """Yield the files in `directory`, and then all those of the Codex home that contains it."""
    yield from (os.path.join(directory, name) for name in files.list_directory(directory))
    for ancestor in files.list_ancestors(directory):
        if os.path.basename(ancestor) in ROLLOUT_DIRECTORY_NAMES:
            for name in ROLLOUT_DIRECTORY_NAMES:
                yield from list_jsonl_files(os.path.join(os.path.dirname(ancestor), name))
            return
