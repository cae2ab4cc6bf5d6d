"""Handles the events other than a pending tool call."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.config.gate_command import GATED_SCOPE
from approval_gate.harnesses.lifecycle import (
    encode_refused_change,
    encode_start_notes,
    get_turn_protocol,
)
from approval_gate.model.events import (
    ConfigChange,
    PermissionRequest,
    SessionEnd,
    SessionStart,
    ToolOutput,
    ToolResult,
    TurnEvent,
)
from approval_gate.model.tool_call import create_block_verdict
from approval_gate.policy import rules
from approval_gate.storage.local.best_effort import BestEffort

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.gate import Gate
    from approval_gate.harnesses.adapter import Harness
    from approval_gate.model.events import HookResponse, LifecycleEvent


def handle_event(
    event: LifecycleEvent, gate: Gate, harness: Harness, scope: str | None
) -> HookResponse | None:
    """`scope` is that of the registration that delivered `event`."""
    if isinstance(event, ConfigChange):
        return _handle_config_change(event, gate, harness, scope)
    with BestEffort(gate.project, f"handle {type(event).__name__}"):
        if isinstance(event, TurnEvent):
            return _handle_turn_event(event, gate, harness)
        if isinstance(event, PermissionRequest):
            return get_turn_protocol(harness).encode_run_end(event)
        if isinstance(event, ToolOutput):
            gate.record_result(
                event.call_id,
                output=event.output,
                is_error=event.is_error,
                session_id=event.session_id,
            )
        elif isinstance(event, ToolResult):
            gate.record_tool_result(event)
        elif isinstance(event, SessionStart):
            if scope == "plugin":
                harness.installation.set_up_plugin()
            if notes := gate.start_run(event):
                return encode_start_notes(notes)
    return None


def _handle_turn_event(event: TurnEvent, gate: Gate, harness: Harness) -> HookResponse | None:
    event.is_probe = os.getenv("GATE_GUARD_PROBE") == "1"
    if isinstance(event, SessionEnd):
        gate.end_run(event)
        return None
    return get_turn_protocol(harness).encode_verdict(event, gate.check_turn(event))


def _handle_config_change(
    event: ConfigChange, gate: Gate, harness: Harness, scope: str | None
) -> HookResponse | None:
    """Refuse a change that would disable the gate. The session then keeps its earlier settings."""
    registered_scope = "user" if scope == GATED_SCOPE else scope or "local"
    requires_registration = event.scope == registered_scope
    if not (requires_registration or os.path.exists(event.path)):
        return None
    problem = harness.installation.find_file_problem(event.path, requires_registration)
    if not problem:
        return None
    verdict = create_block_verdict(
        rules.SELF_APPROVAL, f"{problem}. This run keeps its earlier settings."
    )
    return encode_refused_change(gate.log_refused_change(event, verdict))
