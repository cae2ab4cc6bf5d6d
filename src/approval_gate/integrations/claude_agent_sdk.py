"""The Claude Agent SDK: `ClaudeAgentOptions(hooks=hooks(gate))`."""

from __future__ import annotations

import asyncio
from typing import Any

from claude_agent_sdk import HookMatcher

from approval_gate.gate import Gate
from approval_gate.harnesses.claude import HARNESS
from approval_gate.harnesses.claude.responses import build_response
from approval_gate.hook.failures import create_crash_verdict
from approval_gate.hook.lifecycle_events import handle_event
from approval_gate.model.events import TurnEvent
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.failures import record_failure

_TIMEOUT_SECONDS = 60


def hooks(gate: Gate) -> dict[Any, list[HookMatcher]]:
    """Return the hooks that check each tool call and turn.

    Usage and results are read from the session's transcript.
    """

    async def check_tool_call(payload: Any, tool_use_id: str | None, context: Any) -> Any:
        try:
            call = HARNESS.parse_tool_call(payload)
            call.call_id = call.call_id or tool_use_id or ""
            verdict = await asyncio.to_thread(gate.check_call, call)
        except Exception as error:  # The SDK runs the tool if a hook raises.
            record_failure(gate.project, "evaluate call", error)
            verdict = create_crash_verdict(error)
        return _convert_output(build_response(verdict).output)

    async def check_turn(payload: Any, tool_use_id: str | None, context: Any) -> Any:
        with BestEffort(gate.project, "check turn"):
            event = HARNESS.parse_event(payload)
            if isinstance(event, TurnEvent):
                response = await asyncio.to_thread(handle_event, event, gate, HARNESS, None)
                return _convert_output(response.output if response else {})
        return {}

    callbacks = {"PreToolUse": check_tool_call, "UserPromptSubmit": check_turn, "Stop": check_turn}
    return {
        event_name: [HookMatcher(matcher=None, hooks=[callback], timeout=_TIMEOUT_SECONDS)]
        for event_name, callback in callbacks.items()
    }


def _convert_output(output: dict[str, Any]) -> dict[str, Any]:
    return {"continue_" if key == "continue" else key: value for key, value in output.items()}
