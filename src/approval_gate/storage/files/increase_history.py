"""Stages raises of ceilings and their reversal, with the history that a reversal needs.

All projects share the history, because a raise of a total ceiling can be undone in any of them.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from approval_gate.config import user_paths
from approval_gate.model.decision import LimitIncrease
from approval_gate.model.money import Money
from approval_gate.model.spend import is_scope_expired, parse_scope, round_increase
from approval_gate.storage.errors import ConflictError
from approval_gate.storage.files import notices, ticket_logs
from approval_gate.storage.files.ceiling_increases import (
    get_increases_path,
    read_increase,
    read_increases,
)
from approval_gate.storage.files.serialization import decode_money
from approval_gate.storage.files.ticket_queue import TicketQueue
from approval_gate.storage.project import Project
from approval_gate.storage.schema import is_count, is_decimal, list_valid_items
from approval_gate.storage.transaction import Transaction

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

_MAX_SCOPES = 200
_MAX_RAISES = 1000
# One raise: the tickets that it approved, and the amount that it added to each scope.
_RAISE_SCHEMA = {"root": str, "tickets": [is_count], "amounts": {"*": is_decimal}}


class IncreaseHistory:
    """Holds the lock on all increases until `transaction` ends."""

    def __init__(self, queue: TicketQueue, transaction: Transaction) -> None:
        self._queue = queue
        self._project = queue.project
        self._transaction = transaction
        path = os.path.join(user_paths.get_data_directory(), "raise-history.json")
        transaction.acquire_lock(f"{path}.lock")
        document = transaction.edit_document(path)
        self._raises: list[JsonObject] = list_valid_items(document.get("raises"), _RAISE_SCHEMA)
        document["raises"] = self._raises

    def stage_raise(self, increases: Sequence[LimitIncrease]) -> None:
        """Stage `increases`, whose scopes are distinct, as one raise."""
        ticket_ids = [answer.ticket_id for increase in increases for answer in increase.approvals]
        amounts = {}
        for increase in increases:
            total = read_increase(self._project, increase.scope)
            if increase.expected_total not in (None, total):
                raise ConflictError("the ceiling has changed since it was shown; look at it again")
            if increase.amount:
                amounts[increase.scope] = float(increase.amount)
                own_ids = [answer.ticket_id for answer in increase.approvals]
                self._stage_total(increase.scope, total + increase.amount)
                self._stage_event("raise", own_ids or ticket_ids, increase.scope, increase.amount)
        self._raises.append({"root": self._project.root, "tickets": ticket_ids, "amounts": amounts})
        del self._raises[:-_MAX_RAISES]

    def stage_latest_reversal(self, scope: str | None) -> dict[str, Money]:
        """Undo the latest raise of `scope`, or else the project's latest raise that is in force."""
        entries = [
            entry
            for entry in self._list_raises(scope)
            if scope or not all(map(is_scope_expired, entry["amounts"]))
        ]
        entry = entries[-1] if entries else self._build_unlisted_raise(scope)
        if entry is None:
            raise ConflictError(f"there is no raise{' of that ceiling' if scope else ''} to undo")
        return self._stage_reversal(entry, [scope] if scope else list(entry["amounts"]))

    def stage_ticket_reversal(self, ticket_id: int) -> bool:
        """Undo the raise that approved `ticket_id`. Return whether there was one."""
        entries = (
            entry
            for entry in self._raises
            if entry["root"] == self._project.root and ticket_id in entry["tickets"]
        )
        entry = next(entries, None) or self._build_logged_raise(ticket_id)
        if entry:
            entry["tickets"].sort(key=lambda other_id: other_id != ticket_id)
            self._stage_reversal(entry, list(entry["amounts"]))
        return entry is not None

    def _list_raises(self, scope: str | None) -> list[JsonObject]:
        is_total = scope is not None and parse_scope(scope)[0]
        return [
            entry
            for entry in self._raises
            if (is_total or entry["root"] == self._project.root)
            and (scope in entry["amounts"] if scope else entry["amounts"])
        ]

    def _compute_unlisted_amount(self, scope: str) -> Money:
        """Return the part of an increase that predates the history, as from release 0.1.0."""
        amount = read_increase(self._project, scope)
        for entry in self._list_raises(scope):
            amount -= Money.parse_decimal(entry["amounts"][scope])
        return max(amount, Money(0))

    def _build_raise(self, amounts: Mapping[str, Money], ticket_ids: list[int]) -> JsonObject:
        usd_by_scope = {scope: float(amount) for scope, amount in amounts.items()}
        entry = {"root": self._project.root, "tickets": ticket_ids, "amounts": usd_by_scope}
        self._raises.append(entry)
        return entry

    def _build_unlisted_raise(self, scope: str | None) -> JsonObject | None:
        for candidate in [scope] if scope else reversed(read_increases(self._project, False)):
            amount = self._compute_unlisted_amount(candidate)
            if amount and (scope or not is_scope_expired(candidate)):
                return self._build_raise({candidate: amount}, [])
        return None

    def _build_logged_raise(self, ticket_id: int) -> JsonObject | None:
        """Return the raise of a ticket that was approved before the history was kept."""
        path = ticket_logs.get_activity_path(self._project)
        for event in ticket_logs.find_records_by_id(path, ticket_id):
            if event.get("event") == "revoke":
                break
            if event.get("event") == "raise" and (logged_amount := decode_money(event.get("usd"))):
                scope = str(event.get("scope"))
                amount = self._compute_unlisted_amount(scope)
                if round_increase(amount) > logged_amount:  # The log's amount is rounded.
                    amount = logged_amount
                return self._build_raise({scope: amount}, [ticket_id]) if amount else None
        return None

    def _stage_reversal(self, entry: JsonObject, scopes: Sequence[str]) -> dict[str, Money]:
        ticket_ids = entry["tickets"] if entry["root"] == self._project.root else []
        amounts = {scope: Money.parse_decimal(entry["amounts"].pop(scope)) for scope in scopes}
        for scope, amount in amounts.items():
            self._stage_total(scope, read_increase(self._project, scope) - amount)
            self._stage_event("undo_raise", ticket_ids, scope, amount)
        notices.stage_removal(Project(entry["root"]), self._transaction, entry["tickets"])
        if not entry["amounts"]:
            self._raises.remove(entry)
            for ticket_id in ticket_ids:
                self._queue.stage_activity(self._transaction, ticket_id, "revoke")
        return amounts

    def _stage_total(self, scope: str, total: Money) -> None:
        path = get_increases_path(self._project, is_total=parse_scope(scope)[0])
        increases = self._transaction.edit_document(path)
        increases.pop(scope, None)  # Moves the scope to the end.
        if total.round_to(9) > Money(0):
            increases[scope] = float(total)
        # A month's increase must outlast any number of sessions.
        evictable_scopes = [name for name in increases if parse_scope(name)[1] != "month"]
        for stale_scope in evictable_scopes[:-_MAX_SCOPES]:
            del increases[stale_scope]

    def _stage_event(self, name: str, ticket_ids: Sequence[int], scope: str, amount: Money) -> None:
        ticket_id, usd = next(iter(ticket_ids), None), float(round_increase(amount))
        self._queue.stage_activity(self._transaction, ticket_id, name, scope=scope, usd=usd)
