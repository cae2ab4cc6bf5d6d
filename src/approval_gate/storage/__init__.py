"""The only package that touches record files. `protocol` defines the interface of a store."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.tool_call import ToolCall
    from approval_gate.storage.local.session import Session
    from approval_gate.storage.project import Project
    from approval_gate.storage.protocol import CallStore, SpendStore, Store


def open_store(project: Project, session: Session | None = None) -> Store:
    """Return the store of `project`. This does no I/O, and the store needs no closing.

    To record the usage of a session that is open, pass it as `session`. The file store keeps the
    totals in the session's file, and must share its lock.
    """
    from approval_gate.storage.files.owner_store import FileStore

    return FileStore(project, session)


def open_spend_store(project: Project, session: Session | None = None) -> SpendStore:
    """Like `open_store`, without loading the operations that only the owner needs."""
    from approval_gate.storage.files.store import AgentFileStore

    return AgentFileStore(project, session)


def open_call_store(project: Project, call: ToolCall) -> CallStore:
    """Return the store against which `call` is checked. A probe gets a dry-run view of it."""
    from approval_gate.storage.files.store import AgentFileStore

    store = AgentFileStore(project)
    if not call.is_probe:
        return store
    from approval_gate.storage.dry_run import DryRunStore

    return DryRunStore(store)
