"""`FileStore`, which adds to `AgentFileStore` the operations that no ordinary call needs."""

from __future__ import annotations

from approval_gate.storage.files.store import AgentFileStore, translate_errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.model.authorization import (
        Grant,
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
    from approval_gate.model.ticket import Ticket


class FileStore(AgentFileStore):
    """Implements `Store`, which documents the methods."""

    @translate_errors
    def file_ticket(self, ticket: Ticket) -> int:
        from approval_gate.storage.files.agent_requests import file_ticket

        return file_ticket(self._project, ticket)

    @translate_errors
    def add_reason(self, ticket_id: int, why: str) -> None:
        from approval_gate.storage.files.agent_requests import add_reason

        add_reason(self._project, ticket_id, why)

    @translate_errors
    def record_decision(self, request: DecisionRequest) -> None:
        from approval_gate.storage.files.decisions import record_decision

        record_decision(self._project, request)

    @translate_errors
    def revoke_decision(self, ticket_id: int) -> list[AllowlistRevocation]:
        from approval_gate.storage.files.decisions import revoke_decision

        return revoke_decision(self._project, ticket_id)

    @translate_errors
    def increase_limit(self, increases: Sequence[LimitIncrease]) -> None:
        from approval_gate.storage.files.decisions import increase_limit

        increase_limit(self._project, increases)

    @translate_errors
    def undo_increase(self, scope: str | None) -> dict[str, Money]:
        from approval_gate.storage.files.decisions import undo_increase

        return undo_increase(self._project, scope)

    @translate_errors
    def get_ticket_details(self, ticket_id: int) -> TicketDetails:
        from approval_gate.storage.files.history import get_ticket_details

        return get_ticket_details(self._project, ticket_id)

    @translate_errors
    def list_open_tickets(self) -> list[Ticket]:
        from approval_gate.storage.files.ticket_queue import list_open_tickets

        return list_open_tickets(self._project)

    @translate_errors
    def list_grants(self) -> list[Grant]:
        from approval_gate.storage.files.active_decisions import list_grants

        return list_grants(self._project)

    @translate_errors
    def list_allowlist_grants(self) -> list[AllowlistGrant]:
        from approval_gate.storage.files.allowlist_grants import list_allowlist_grants

        return list_allowlist_grants(self._project)

    @translate_errors
    def list_tickets(self) -> list[Ticket]:
        from approval_gate.storage.files.history import list_tickets

        return list_tickets(self._project)

    @translate_errors
    def list_decisions(self) -> list[Decision]:
        from approval_gate.storage.files.history import list_decisions

        return list_decisions(self._project)

    @translate_errors
    def list_blocks(self) -> list[Block]:
        from approval_gate.storage.files.block_log import list_blocks

        return list_blocks(self._project)

    @translate_errors
    def list_activity(self) -> list[Activity]:
        from approval_gate.storage.files.history import list_activity

        return list_activity(self._project)

    @translate_errors
    def search_history(
        self, limit: int, kind: HistoryKind | None = None, text: str = ""
    ) -> list[HistoryRecord]:
        from approval_gate.storage.files.history import search_history

        return search_history(self._project, limit, kind, text)

    @translate_errors
    def check_integrity(self) -> list[LogIntegrity]:
        from approval_gate.storage.files.history import check_integrity

        return check_integrity(self._project)

    @translate_errors
    def is_upgrade_needed(self) -> bool:
        from approval_gate.storage.files.ticket_queue import is_upgrade_needed

        return is_upgrade_needed(self._project)

    @translate_errors
    def upgrade_records(self) -> None:
        from approval_gate.storage.files.ticket_queue import upgrade_records

        upgrade_records(self._project)
