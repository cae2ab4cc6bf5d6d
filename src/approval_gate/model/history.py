"""What a store reports about the past. Timestamps are in ISO 8601."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from approval_gate.model.authorization import Grant
from approval_gate.model.block import Block
from approval_gate.model.money import Money
from approval_gate.model.ticket import Ticket

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

HistoryKind: TypeAlias = Literal["ticket", "decision", "block", "activity"]
HISTORY_KINDS: tuple[HistoryKind, ...] = get_args(HistoryKind)


@dataclass(frozen=True, kw_only=True)
class Decision:
    """A recorded answer to a ticket."""

    ticket_id: int | None
    timestamp: str
    answer: str  # "approve" or "deny", unless another program wrote the record.
    note: str
    is_signed: bool  # Whether the store can verify it. An unsigned decision grants nothing.
    stored_fields: JsonObject  # For `--json`.


@dataclass(frozen=True, kw_only=True)
class Activity:
    """An event other than a ticket, a decision or a block. docs/formats.md lists the names."""

    name: str
    ticket_id: int | None
    timestamp: str
    why: str  # Of a `reason`.
    rule: str  # Of an `allowance` or a prompt, as is `act_description`.
    act_description: str
    scope: str  # Of a `raise` or an `undo_raise`, as is `increase`.
    increase: Money | None
    stored_fields: JsonObject  # For `--json`.


HistoryRecord: TypeAlias = Ticket | Decision | Block | Activity


@dataclass(frozen=True, kw_only=True)
class TicketDetails:
    """A ticket with everything that refers to it."""

    ticket: Ticket
    decision: Decision | None  # The newest signed decision, or else the newest.
    activity: Sequence[Activity]  # Oldest first.
    grant: Grant | None
    allowlist_entries: Sequence[str]  # Those of an `--always` approval that remain.

    @property
    def status(self) -> str:
        if not (self.decision and self.decision.answer):
            return "pending"
        return {"approve": "approved", "deny": "denied"}.get(self.decision.answer, "decided")

    @property
    def is_revoked(self) -> bool:
        return any(event.name == "revoke" for event in self.activity)


@dataclass(frozen=True, kw_only=True)
class LogIntegrity:
    """The result of verifying one append-only log."""

    location: str
    head_location: str  # Where the hash of the log's last record is kept.
    read_error: str = ""  # Why the log could not be read.
    chain_error: str = ""  # The first evidence that a record was edited or removed.
    torn_line_count: int = 0
