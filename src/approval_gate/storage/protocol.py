"""The interface to a project's tickets, decisions, limits and history.

Each method is one transaction that takes and returns plain records, so that it can be one HTTP
request or one SQL transaction. Each raises `StoreUnavailableError` if the store cannot be read or
written: an unreadable store never reads as empty. A store redacts nothing, so callers redact text
before they store it, and again before they display it.

Import this module only under `TYPE_CHECKING` on the hook's path.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol

from approval_gate.model.authorization import (
    AuthorizationRequest,
    AuthorizationResult,
    Denial,
    Grant,
    LegacyTicket,
)
from approval_gate.model.block import Block
from approval_gate.model.decision import (
    AllowlistGrant,
    AllowlistRevocation,
    DecisionRequest,
    LimitIncrease,
)
from approval_gate.model.history import (
    Activity,
    Decision,
    HistoryKind,
    HistoryRecord,
    LogIntegrity,
    TicketDetails,
)
from approval_gate.model.money import Money
from approval_gate.model.prompt import Prompt
from approval_gate.model.spend import DeferredUsage, SessionSpend
from approval_gate.model.ticket import Ticket
from approval_gate.model.usage import Charge, SpendTotals


class CallStore(Protocol):
    """The operations that checking a tool call needs. None of them can approve anything."""

    def authorize_call(self, request: AuthorizationRequest) -> AuthorizationResult:
        """Apply a denial, else a grant, else the allowance, else join or file a ticket.

        Idempotent on the call id: the deliveries of one call through different routes consume one
        use between them. A second delivery through the same route is a new call, because a
        caller may reuse an id.

        Raises `ApprovalNotConsumedError` if a use cannot be written.
        """

    def find_active_decision(self, fingerprints: Sequence[str]) -> Grant | Denial | None:
        """Return a denial of any of `fingerprints`, or else a grant."""

    def list_denials(self) -> list[Denial]:
        """Return the active denials."""

    def list_legacy_tickets(self, include_open: bool) -> list[LegacyTicket]:
        """Return the version 1 tickets that have an active decision, or optionally are open."""

    def get_limit_increase(self, scope: str) -> Money:
        """Return the total that the owner has added to the ceiling of `scope`."""

    def append_event(self, event: Block) -> None:
        """Record a block. Every other event is recorded by the transaction that causes it."""

    def consume_notices(self, session_id: str, is_new_run: bool) -> list[str]:
        """Return the notices of decisions that `session_id` has not received.

        A notice goes once to the session that filed the ticket. It also goes to the first new run,
        because that session may have ended.
        """

    def record_prompt(self, prompt: Prompt) -> None:
        """Record `prompt`, and keep it open until `update_prompts` gives it an outcome.

        Does nothing if a prompt with the same session id and call id is open.
        """

    def list_open_prompts(self) -> list[Prompt]:
        """Return the prompts that have no outcome."""

    def update_prompts(self, prompts: Sequence[Prompt]) -> list[Prompt]:
        """Close the prompts that have an outcome, and save the cursors of the others.

        Returns those that this call closed, since another process may close a prompt first.
        """

    def list_unannounced_tickets(self) -> list[Ticket]:
        """Return the open tickets from `file_ticket` that are not marked as announced."""

    def mark_announced(self, ticket_ids: Sequence[int]) -> None:
        """Record that the owner was notified of `ticket_ids`."""


class SpendStore(Protocol):
    """The operations on token spend. Unlike the others, they work around a storage failure.

    The ceilings must hold on a full disk, so they return what can be read and computed.
    """

    def record_usage(self, session_id: str, charges: Iterable[Charge]) -> SpendTotals:
        """Add `charges` to a session's total and to the daily totals.

        Idempotent on `Charge.usage_id`: a later charge replaces an earlier one, even if it is zero.
        A charge that several sessions record counts in each session's total, and once in the day's.

        If the charges cannot be written, the result includes them and `is_saved` is False.
        """

    def defer_usage(self, entry: DeferredUsage) -> None:
        """Keep usage that `record_usage` could not save, on this machine."""

    def list_deferred_usage(self) -> list[DeferredUsage]:
        """Return the deferred usage of all sessions."""

    def remove_deferred_usage(self, entry: DeferredUsage) -> None:
        """Remove an entry that `list_deferred_usage` returned. Any other entry is ignored."""

    def get_daily_spend(self, day: str) -> dict[str, Money]:
        """Return each session's share of the local date `day`, in order of first spend."""

    def get_scope_spend(self, scope: str) -> Money:
        """Return the saved spend in `scope`, which `parse_scope` describes.

        The current month outlasts `state_ttl_days`. A total covers all of the owner's projects,
        including deleted ones, and counts a charge once however many of them recorded it.
        """

    def get_attended_spend(self, scope: str) -> Money:
        """Return the part of the spend in `scope` that was first recorded in an attended run."""

    def get_session_spend(self, session_id: str) -> SessionSpend | None:
        """Return None if the store has no record of the session."""


class Store(CallStore, SpendStore, Protocol):
    """Every operation. A method that takes a ticket id may raise `TicketNotFoundError`."""

    def file_ticket(self, ticket: Ticket) -> int:
        """File an agent's free-form ticket, and return its id. An id is never reused."""

    def add_reason(self, ticket_id: int, why: str) -> None:
        """Set the `why` of a ticket. Raises `ConflictError` if the ticket is not open."""

    def record_decision(self, request: DecisionRequest) -> None:
        """Close a ticket, apply the decision, and queue the notice for the agent.

        The ticket of a ceiling is approved with `increase_limit`.

        Raises `ConflictError` if the ticket is already decided, or has another revision.
        """

    def revoke_decision(self, ticket_id: int) -> list[AllowlistRevocation]:
        """End a grant, a denial, an `--always`, or the whole raise that approved the ticket.

        Raises `ConflictError` if none is active.
        """

    def increase_limit(self, increases: Sequence[LimitIncrease]) -> None:
        """Apply all of `increases` as one raise, or none. Their scopes must be distinct.

        The increase of a total scope holds for all projects. Raises `ConflictError` if any of
        `increases` is out of date.
        """

    def undo_increase(self, scope: str | None) -> dict[str, Money]:
        """Undo the latest raise of `scope`, or else the project's latest raise that is in force.

        Returns the amount removed from each scope. Raises `ConflictError` if there is no raise.
        """

    def get_ticket_details(self, ticket_id: int) -> TicketDetails:
        """Return a ticket, open or decided, with everything that refers to it."""

    def list_open_tickets(self) -> list[Ticket]:
        """Return the undecided tickets, in the order of their ids."""

    def list_grants(self) -> list[Grant]:
        """Return the active grants, except those whose allowlist entries stand for them."""

    def list_allowlist_grants(self) -> list[AllowlistGrant]:
        """Return the entries of unrevoked `--always` approvals that are still in an allowlist."""

    def list_tickets(self) -> list[Ticket]:
        """Return every ticket as it was filed, oldest first."""

    def list_decisions(self) -> list[Decision]:
        """Return every decision, oldest first."""

    def list_blocks(self) -> list[Block]:
        """Return the policy's blocks and then the budget's, each oldest first, without probes."""

    def list_activity(self) -> list[Activity]:
        """Return every other event, oldest first."""

    def search_history(
        self, limit: int, kind: HistoryKind | None = None, text: str = ""
    ) -> list[HistoryRecord]:
        """Return up to `limit` records that contain `text` in any case, newest first."""

    def check_integrity(self) -> list[LogIntegrity]:
        """Verify each append-only log. An unreadable log is a result, and not an error."""

    def is_upgrade_needed(self) -> bool:
        """Whether `upgrade_records` would change anything."""

    def upgrade_records(self) -> None:
        """Add what this release needs to the records of an earlier release or a moved project."""
