"""What the owner changes in a store: decisions, revocations and ceiling increases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from approval_gate._util.display import escape_for_display
from approval_gate.model.money import Money

if TYPE_CHECKING:
    from approval_gate.model.ticket import AllowlistEntries

ALLOWLIST_CONFIG_KEYS = ("approved_remotes_file", "approved_packages_file")


@dataclass(frozen=True, kw_only=True)
class DecisionRequest:
    """An answer to a ticket. Times are Unix timestamps, and all text is redacted."""

    ticket_id: int
    ticket_revision: str  # The store refuses the decision if `Ticket.revision` differs.
    is_approval: bool
    decided_at: float
    expires_at: float
    notice: str  # The text that the agent receives.
    note: str = ""
    max_uses: int | None = None  # None means unlimited.
    is_always: bool = False


@dataclass(frozen=True, kw_only=True)
class LimitIncrease:
    """An amount to add to the ceiling of `scope`."""

    scope: str
    amount: Money
    # The store refuses the increase unless the earlier increases of `scope` total this amount.
    expected_total: Money | None = None
    approvals: Sequence[DecisionRequest] = ()  # Those of the ceiling's open tickets.


@dataclass(frozen=True, kw_only=True)
class AllowlistGrant:
    """An allowlist entry that an unrevoked `--always` approval added."""

    ticket_id: int
    config_key: str  # The config key that names the allowlist file.
    entry: str


@dataclass(frozen=True, kw_only=True)
class AllowlistRevocation:
    """What a revocation did with one allowlist entry."""

    grant: AllowlistGrant
    is_removed: bool
    # For an entry that stays: the ticket that also approved it, or None if the owner wrote it.
    other_ticket_id: int | None = None


def flatten_allowlist_entries(entries: AllowlistEntries) -> list[tuple[str, str]]:
    """Return (config key, entry) pairs that are safe to write, since a ticket may be forged."""
    return [
        (config_key, escape_for_display(entry))
        for config_key in ALLOWLIST_CONFIG_KEYS
        for entry in entries.get(config_key, ())
    ]
