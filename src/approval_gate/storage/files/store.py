"""`AgentFileStore`, which implements `CallStore` and `SpendStore` with this package's modules.

Every hook call loads this module. So each method imports its implementation, and those that an
ordinary call uses first test whether there is anything to read.
"""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.config import user_paths
from approval_gate.storage import journal
from approval_gate.storage.files import ACTIVE_DECISIONS_RECORD, spend
from approval_gate.storage.layout import NOTICES_RECORD, PROMPTS_RECORD, UNANNOUNCED_RECORD
from approval_gate.storage.local.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import ParamSpec, TypeVar

    from approval_gate.model.authorization import (
        AuthorizationRequest,
        AuthorizationResult,
        Denial,
        Grant,
        LegacyTicket,
    )
    from approval_gate.model.block import Block
    from approval_gate.model.money import Money
    from approval_gate.model.prompt import Prompt
    from approval_gate.model.spend import DeferredUsage, SessionSpend
    from approval_gate.model.ticket import Ticket
    from approval_gate.model.usage import Charge, SpendTotals
    from approval_gate.storage.project import Project

    Parameters = ParamSpec("Parameters")
    Result = TypeVar("Result")


def translate_errors(method: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Decorate `method` to raise `StoreUnavailableError` in place of any other `OSError`."""

    def call_method(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        try:
            return method(*args, **kwargs)
        except OSError as error:
            from approval_gate.storage.errors import StoreUnavailableError

            if isinstance(error, StoreUnavailableError):
                raise
            raise StoreUnavailableError.wrap_error(error) from error

    return call_method


class AgentFileStore:
    """Safe to use from several threads and processes. The protocols document the methods."""

    def __init__(self, project: Project, session: Session | None = None) -> None:
        self._project = project
        self._session = session

    def _has_record(self, name: str) -> bool:
        try:
            os.stat(self._project.get_record_path(name))
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    @translate_errors
    def authorize_call(self, request: AuthorizationRequest) -> AuthorizationResult:
        from approval_gate.storage.files.authorization import authorize_call

        return authorize_call(self._project, request)

    @translate_errors
    def find_active_decision(self, fingerprints: Sequence[str]) -> Grant | Denial | None:
        from approval_gate.storage.files.active_decisions import find_active_decision

        return find_active_decision(self._project, fingerprints)

    @translate_errors
    def list_denials(self) -> list[Denial]:
        path = user_paths.get_project_record_path(self._project.root, ACTIVE_DECISIONS_RECORD)
        try:
            entries = journal.read_document(path, is_strict=True).values()
            if all(entry["decision"] == "approve" for entry in entries):
                return []
        except (OSError, KeyError, TypeError):
            pass  # `list_denials` reads the file again, and reports the damage.
        from approval_gate.storage.files.active_decisions import list_denials

        return list_denials(self._project)

    @translate_errors
    def list_legacy_tickets(self, include_open: bool) -> list[LegacyTicket]:
        from approval_gate.storage.files.legacy_tickets import list_legacy_tickets

        return list_legacy_tickets(self._project, include_open)

    @translate_errors
    def get_limit_increase(self, scope: str) -> Money:
        from approval_gate.storage.files.ceiling_increases import read_increase

        return read_increase(self._project, scope)

    @translate_errors
    def append_event(self, event: Block) -> None:
        from approval_gate.storage.files.block_log import append_block

        append_block(self._project, event)

    @translate_errors
    def consume_notices(self, session_id: str, is_new_run: bool) -> list[str]:
        if not self._has_record(NOTICES_RECORD):
            return []
        from approval_gate.storage.files.notices import consume_notices

        return consume_notices(self._project, session_id, is_new_run)

    @translate_errors
    def record_prompt(self, prompt: Prompt) -> None:
        from approval_gate.storage.files.prompts import record_prompt

        record_prompt(self._project, prompt)

    @translate_errors
    def list_open_prompts(self) -> list[Prompt]:
        path = self._project.get_record_path(PROMPTS_RECORD)
        if not journal.read_document(path, is_strict=True):
            return []
        from approval_gate.storage.files.prompts import list_open_prompts

        return list_open_prompts(self._project)

    @translate_errors
    def update_prompts(self, prompts: Sequence[Prompt]) -> list[Prompt]:
        from approval_gate.storage.files.prompts import update_prompts

        return update_prompts(self._project, prompts)

    @translate_errors
    def list_unannounced_tickets(self) -> list[Ticket]:
        if not self._has_record(UNANNOUNCED_RECORD):
            return []
        from approval_gate.storage.files.agent_requests import prune_unannounced_tickets

        return prune_unannounced_tickets(self._project)

    @translate_errors
    def mark_announced(self, ticket_ids: Sequence[int]) -> None:
        from approval_gate.storage.files.agent_requests import prune_unannounced_tickets

        prune_unannounced_tickets(self._project, ticket_ids)

    @translate_errors
    def record_usage(self, session_id: str, charges: Iterable[Charge]) -> SpendTotals:
        if self._session and self._session.id == session_id:
            return spend.record_usage(self._session, charges)
        with Session(self._project, session_id) as session:
            return spend.record_usage(session, charges)

    @translate_errors
    def defer_usage(self, entry: DeferredUsage) -> None:
        from approval_gate.storage.files.deferred_usage import defer_usage

        defer_usage(self._project, entry)

    @translate_errors
    def list_deferred_usage(self) -> list[DeferredUsage]:
        if self._session and not spend.may_have_deferred_usage(self._session):
            return []
        from approval_gate.storage.files.deferred_usage import list_deferred_usage

        return list_deferred_usage(self._project)

    @translate_errors
    def remove_deferred_usage(self, entry: DeferredUsage) -> None:
        from approval_gate.storage.files.deferred_usage import remove_deferred_usage

        remove_deferred_usage(self._project, entry)

    @translate_errors
    def get_daily_spend(self, day: str) -> dict[str, Money]:
        from approval_gate.storage.files.scope_spend import read_daily_shares

        return read_daily_shares(self._project, day)

    @translate_errors
    def get_scope_spend(self, scope: str) -> Money:
        from approval_gate.storage.files.scope_spend import read_scope_spend

        return read_scope_spend(self._project, scope)

    @translate_errors
    def get_attended_spend(self, scope: str) -> Money:
        from approval_gate.storage.files.scope_spend import read_attended_spend

        return read_attended_spend(self._project, scope)

    @translate_errors
    def get_session_spend(self, session_id: str) -> SessionSpend | None:
        from approval_gate.storage.files.session_totals import read_session_spend

        return read_session_spend(self._project, session_id)
