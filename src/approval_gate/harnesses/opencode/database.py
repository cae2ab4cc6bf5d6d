"""Queries on OpenCode's SQLite database of sessions."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.config import user_paths
from approval_gate.harnesses.records import query_database

# Defines `session_tree` as the session ?1 and all its descendants.
SESSION_TREE_CLAUSE = (
    "WITH RECURSIVE session_tree(id) AS (SELECT ?1 UNION SELECT session.id"
    " FROM session, session_tree WHERE parent_id = session_tree.id)"
)
_ROOT_SESSION_QUERY = (
    "WITH RECURSIVE ancestor(id, parent) AS (SELECT id, parent_id FROM session WHERE id = ? UNION"
    " SELECT session.id, parent_id FROM session, ancestor WHERE session.id = parent)"
    " SELECT id FROM ancestor WHERE parent IS NULL"
)


def get_database_path() -> str:
    data_directory = os.getenv("XDG_DATA_HOME") or os.path.join(
        user_paths.get_home_directory(), ".local", "share"
    )
    return os.path.join(data_directory, "opencode", os.getenv("OPENCODE_DB") or "opencode.db")


def find_root_session_id(session_id: str) -> str:
    """Return the top-level ancestor of `session_id`, or `session_id` if none can be found."""
    try:
        rows = query_database(get_database_path(), _ROOT_SESSION_QUERY, session_id)
    except OSError:
        return session_id
    return str(rows[0][0]) if rows else session_id
