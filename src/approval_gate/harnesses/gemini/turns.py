"""Gemini CLI's turn events."""

from __future__ import annotations

from approval_gate.harnesses.turn_protocol import TurnProtocol
from approval_gate.model.events import SessionEnd, TurnEnd, TurnStart

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject


class GeminiTurnProtocol(TurnProtocol):
    # `install` does not register `BeforeModel`, which would start a process for each request.
    event_types = {
        "BeforeAgent": TurnStart,
        "BeforeModel": TurnStart,
        "AfterAgent": TurnEnd,
        "SessionEnd": SessionEnd,
    }
    refusal_decision = "deny"

    def encode_agent_notes(self, notes: list[str]) -> JsonObject:
        output = {"hookEventName": "BeforeAgent", "additionalContext": "\n".join(notes)}
        return {"hookSpecificOutput": output}
