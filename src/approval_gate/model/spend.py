"""Records of token spend that an ordinary hook call does not need."""

from __future__ import annotations

from approval_gate._util import clock
from approval_gate._util.display import escape_for_display
from approval_gate.model.money import Money

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.model.usage import Usage

ESTIMATE_DISCLAIMER = "Dollars are list-price estimates, not a bill."
TOTAL_SCOPE_PREFIX = "total "


def convert_nanodollars(nanodollars: int) -> Money:
    return Money(nanodollars, scale=9)


def format_usd(amount: Money) -> str:
    """Return `amount` rounded to cents, such as `$1,025.50`."""
    return str(amount.round_to(2))


def round_increase(amount: Money) -> Money:
    """Return `amount` rounded to cents, or unchanged if that would give zero."""
    return amount.round_to(2) or amount


def format_session_scope(session_id: str) -> str:
    """Return the stored name of the ceiling of a session."""
    return f"session {session_id[:200]}"


def format_day_scope() -> str:
    """Return the stored name of today's ceiling."""
    return f"day {clock.format_local_date()}"


def parse_scope(scope: str) -> tuple[bool, str, str]:
    """Return whether `scope` covers all projects, its unit, and its session id, date or month."""
    unit, _, name = scope.removeprefix(TOTAL_SCOPE_PREFIX).partition(" ")
    return scope.startswith(TOTAL_SCOPE_PREFIX), unit, name


def is_scope_expired(scope: str) -> bool:
    """Whether `scope` is that of a past day or month."""
    _, unit, period = parse_scope(scope)
    return unit != "session" and period < clock.format_local_date()[: len(period)]


def describe_scope(scope: str) -> str:
    """Return the display name of a ceiling, such as `daily ceiling for 2026-03-02`."""
    is_total, unit, name = parse_scope(escape_for_display(scope))
    if unit == "session":
        return f"ceiling for session {name}"
    frequency = "monthly" if unit == "month" else "daily"
    return f"{frequency} ceiling{' of all projects' if is_total else ''} for {name}"


class SessionSpend:
    """A session's saved total, and the models in it that have no known price."""

    __slots__ = ("total", "unknown_models")

    def __init__(self, total: Money, unknown_models: Sequence[str]) -> None:
        self.total = total
        self.unknown_models = unknown_models


class DeferredUsage:
    """Usage that could not be saved: a transcript to read, or responses from the Python API.

    Counting an entry twice is harmless, because `Store.record_usage` is idempotent.
    """

    __slots__ = ("harness", "session_id", "storage_keys", "transcript_path", "usages")

    def __init__(
        self, *, session_id: str, harness: str, transcript_path: str, usages: Sequence[Usage]
    ) -> None:
        self.session_id = session_id
        self.harness = harness
        self.transcript_path = transcript_path
        self.usages = usages
        self.storage_keys: Sequence[str] = ()  # Set by the store that lists the entry.
