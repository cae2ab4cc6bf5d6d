"""Passes the results that a program reports through `Gate.record_result` to loop detection."""

from __future__ import annotations

import json
import threading

from approval_gate._util import UserError
from approval_gate._util.digest import compute_digest
from approval_gate.budget.loop_results import record_reported_result
from approval_gate.model.call_result import CallResult
from approval_gate.model.tool_call import ToolCall
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.session import Session
from approval_gate.storage.project import Project

_MAX_REMEMBERED_CALLS = 128
# By project, session and call id. An input may hold a secret, so it stays in memory.
_calls: dict[tuple[str, str, str], ToolCall] = {}
_calls_lock = threading.Lock()


def remember_call(project: Project, call: ToolCall) -> None:
    """Keep `call` until its result arrives, so that echoes of its input can be ignored."""
    with _calls_lock:
        _calls[project.root, call.session_id, call.call_id] = call
        if len(_calls) > _MAX_REMEMBERED_CALLS:
            del _calls[next(iter(_calls))]


def record_result(
    project: Project, call_id: str, output: object, is_error: bool, session_id: str
) -> None:
    for name, value in (("call_id", call_id), ("session_id", session_id)):
        if not isinstance(value, str):
            raise UserError(f"{name} must be a string, got {type(value).__name__}")
    with _calls_lock:
        call = _calls.pop((project.root, session_id, call_id), None)
    with BestEffort(project, "record result"):
        if project.budget.is_loop_detection_enabled:
            result = CallResult(call_id, _format_output(output), bool(is_error), call)
            with Session(project, session_id) as session:
                record_reported_result(session, result)


def _format_output(output: object) -> str:
    if output is None or isinstance(output, str):
        return output or ""
    if isinstance(output, bytes):
        return compute_digest(output) if b"\0" in output else output.decode("utf-8", "replace")
    try:
        return json.dumps(output, default=_convert_object, ensure_ascii=False)
    except (TypeError, ValueError):  # A key that is not a scalar, or a circular reference.
        return repr(output)


def _convert_object(value: object) -> object:
    """The default `repr` shows only an address, so such an object is compared by its attributes."""
    has_default_repr = type(value).__repr__ is object.__repr__
    return getattr(value, "__dict__", None) if has_default_repr else repr(value)
