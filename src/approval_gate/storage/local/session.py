"""The state that the gate keeps between the calls of one session."""

from __future__ import annotations

from approval_gate._util.digest import compute_digest
from approval_gate.storage import journal, layout
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.call_deduplication import Delivery, format_call_identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeGuard

    from approval_gate.model.session_state import SessionState, StoredTotals
    from approval_gate.model.tool_call import ToolCall
    from approval_gate.storage.project import Project

# By path, the state that could not be saved. It keeps loop detection on in a long-lived process.
_unsaved_states: dict[str, SessionState] = {}


def compute_session_key(session_id: str) -> str:
    """Return the name of the session in file names and in the message index."""
    return compute_digest(session_id, 16)


def get_session_path(budget_directory: str, session_key: str) -> str:
    return f"{budget_directory}/{layout.SESSION_DIRECTORY}/{session_key}.json"


def is_valid_totals(totals: object) -> TypeGuard[StoredTotals]:
    """Whether `totals`, the `spend` in a session's file, has the right types."""
    if not (isinstance(totals, dict) and isinstance(days := totals.get("days"), dict)):
        return False
    return set(map(type, (totals.get("batch"), totals.get("nano"), *days.values()))) == {int}


class Session:
    """A context manager that locks a session's file, and saves `state` on exit.

    If the file cannot be locked or written, `is_saved` is False, and `state` is the last saved
    state. With `is_background`, no lock is waited for and no OSError is recorded.
    """

    state: SessionState
    is_new: bool  # Whether no call of the session has been checked.
    is_saved = False
    # `register_call` sets the next four.
    call_digest: str
    delivery: Delivery
    is_first_delivery = True  # False if the call was already counted.
    is_duplicate = False  # Whether another route has delivered the call.
    is_granted = False  # Whether a grant or an allowance authorized the call.
    _document: journal.LockedDocument | None = None

    def __init__(
        self, project: Project, session_id: str, is_probe: bool = False, is_background: bool = False
    ) -> None:
        self.project = project
        self.id = session_id or "default"
        self.key = compute_session_key(self.id)
        self.is_probe = is_probe
        self.is_background = is_background
        # Probes have separate state, so that they add nothing to the real spend.
        self.directory = project.get_budget_path()
        if is_probe:
            self.directory += f"/{layout.PROBE_DIRECTORY}"
        self._path = get_session_path(self.directory, self.key)

    def __enter__(self) -> Session:
        state: Any
        with self.suppress_errors("lock session state"):
            document = journal.LockedDocument(self._path, should_wait=not self.is_background)
            state = document.__enter__()
            self._document, self.is_saved = document, True
        if not self.is_saved:
            state = journal.read_document(self._path)
        if not self.is_background:
            state.update(_unsaved_states.pop(self._path, ()))
        self.state, self.is_new = state, "deliveries" not in state
        self.state["session"] = self.id[:200]
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if not (self.save_state() or self.is_background):
                from approval_gate.storage.local.session_fallbacks import keep_unsaved_state

                keep_unsaved_state(_unsaved_states, self._path, self.state)
        finally:
            if self._document:
                self._document.release_lock()

    def suppress_errors(self, operation: str) -> BestEffort:
        return BestEffort(self.project, operation, ignores_os_errors=self.is_background)

    def save_state(self) -> bool:
        """Save `state` and return `is_saved`. After one failure, nothing more is written."""
        if self._document and self.is_saved:
            with self.suppress_errors("save session state") as attempt:
                self._document.save_changes()
            self.is_saved = not attempt.has_failed
        return self.is_saved

    def register_call(self, call: ToolCall, call_digest: str) -> None:
        """Record the delivery of `call`, and determine whether the gate has already seen it."""
        self._call, self.call_digest = call, call_digest
        self.state.pop("recent", None)
        with self.suppress_errors("register call") as attempt:
            self._match_delivery()
        if attempt.has_failed:
            self.state["deliveries"] = []
            self._match_delivery()
        if not self.is_saved and self.is_first_delivery and call.route and not self.is_probe:
            from approval_gate.storage.local.session_fallbacks import match_unsaved_delivery

            match_unsaved_delivery(self, call)
        call.is_first_delivery = self.is_first_delivery

    def _match_delivery(self) -> None:
        call, entries = self._call, self.state.setdefault("deliveries", [])
        self.delivery = Delivery(entries, format_call_identity(call), call.route, self.call_digest)
        self.is_duplicate = self.delivery.join_entry()
        self.is_first_delivery = False
        if not self.is_duplicate:
            self.is_first_delivery = not (call.call_id and self.delivery.has_recent_entry())
            self.delivery.add_entry()

    def record_grant(self, is_duplicate: bool) -> None:
        """The store's record of grant uses is exact, so it overrides `register_call`."""
        if self.is_duplicate and not is_duplicate:
            self.delivery.add_entry()
        self.is_granted, self.is_duplicate = True, is_duplicate
        self.is_first_delivery = self._call.is_first_delivery = not is_duplicate
