"""The input rules: finds calls that repeat without progress in a `LoopHistory`. Does no I/O."""

from __future__ import annotations

from approval_gate._util.digest import compute_digest
from approval_gate.loops import (
    DIGEST_LENGTH,
    MAX_CYCLE_LENGTH,
    MAX_WAITS,
    POSSIBLE_PROGRESS_MARKER,
    PROGRESS_MARKER,
)
from approval_gate.policy.block_codes import LOOP_CONSECUTIVE, LOOP_WINDOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.config import LoopSettings
    from approval_gate.model.session_state import LoopHistory

_WAITS_AFTER_WARNING = 5


class Loop:
    """`description` completes a sentence whose subject is the agent.

    With `is_warning`, the agent is close to a limit, and its call may still run.
    """

    __slots__ = ("description", "is_polling", "is_warning", "other_refusal_count", "rule")

    def __init__(
        self, rule: str, description: str, is_warning: bool, is_polling: bool = False
    ) -> None:
        self.rule = rule
        self.description = description
        self.is_warning = is_warning
        self.is_polling = is_polling
        self.other_refusal_count = 0  # The refused calls of other agents in the same loop.


def detect_loop(history: LoopHistory, settings: LoopSettings) -> Loop | None:
    """Return the loop that the last call in `history` completes, or else that it nearly does."""
    calls = _list_calls_since_progress(history.get("calls", ""))
    if not calls or not (settings.consecutive_repeats or settings.max_repeats):
        return None
    if history["waiting"]:
        wait_count = history.get("waits", 0)
        if wait_count < MAX_WAITS - _WAITS_AFTER_WARNING:
            return None
        description = f"has waited {wait_count} times with nothing new"
        return Loop(LOOP_WINDOW, description, wait_count < MAX_WAITS, is_polling=True)
    for margin in (0, 1):
        consecutive_count = settings.consecutive_repeats - margin
        repeat_count = settings.max_repeats - margin
        if description := _find_consecutive_repeats(calls, consecutive_count):
            return Loop(LOOP_CONSECUTIVE, description, is_warning=margin > 0)
        if description := (
            _find_window_repeats(calls, repeat_count, settings.window)
            or _find_cycle(calls, repeat_count)
        ):
            return Loop(LOOP_WINDOW, description, is_warning=margin > 0)
    return None


def record_ticket(history: LoopHistory, ticket_id: int) -> None:
    """Identify the last call by its ticket, so that every respelling of it is a repeat."""
    entries = history.get("calls", "").split()
    history["calls"] = " ".join([*entries[:-1], compute_digest(f"#{ticket_id}", DIGEST_LENGTH)])
    last_ticket_id, retry_count = history.get("retries", (0, 0))
    history["waits"] = retry_count + 1 if last_ticket_id == ticket_id else 0
    history["retries"] = ticket_id, history["waits"]


def _list_calls_since_progress(calls_text: str) -> list[str]:
    """Return their digests. A call with possible progress counts only until it is repeated."""
    digests: list[str] = []
    for entry in calls_text.rpartition(PROGRESS_MARKER)[2].split():
        digest = entry.removesuffix(POSSIBLE_PROGRESS_MARKER)
        if digest != entry and calls_text.count(digest) == 1:
            digests.clear()
        else:
            digests.append(digest)
    return digests


def _ends_with_repeats(calls: list[str], cycle_length: int, repeat_count: int) -> bool:
    return calls[-cycle_length * repeat_count :] == calls[-cycle_length:] * repeat_count


def _find_consecutive_repeats(calls: list[str], limit: int) -> str:
    if limit > 0 and _ends_with_repeats(calls, 1, max(limit, 2)):
        return f"has made this same call {max(limit, 2)} times in a row"
    return ""


def _find_window_repeats(calls: list[str], limit: int, window: int) -> str:
    if limit > 0 and window and calls[-window:].count(calls[-1]) >= max(limit, 2):
        return f"has made this same call {limit} times in its last {window}, with no progress"
    return ""


def _find_cycle(calls: list[str], limit: int) -> str:
    for length in range(2, MAX_CYCLE_LENGTH + 1):
        if limit > 1 and _ends_with_repeats(calls, length, limit):
            return f"has gone round the same {length} calls {limit} times"
    return ""
