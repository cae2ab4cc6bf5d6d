"""How the hook is registered with Cursor."""

from __future__ import annotations

from approval_gate.harnesses.installation import Installation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.turn_protocol import TurnProtocol


class CursorInstallation(Installation):
    executable = "cursor-agent"
    install_advice = (
        "Cursor support is built from its documentation and is untested."
        " Its token spend is not counted."
    )
    settings_file = user_settings_file = ".cursor/hooks.json"
    settings_version = 1
    runs_default_harness_hooks = True
    tool_call_event = "preToolUse"
    turn_events = ("beforeSubmitPrompt",)
    # Its transcripts hold no results, so the loop detector needs the events after a call.
    other_events = (*turn_events, "postToolUse", "postToolUseFailure")
    shell_tool = "Shell"
    starts_hooks_in_subdirectories = False

    @property
    def turn_protocol_type(self) -> type[TurnProtocol]:
        from approval_gate.harnesses.cursor.turns import CursorTurnProtocol

        return CursorTurnProtocol

    def build_hook_entry(self, command: str, timeout: int) -> JsonObject:
        return {"command": command, "timeout": timeout, "failClosed": True}

    def build_event_entry(self, event: str, command: str, timeout: int) -> JsonObject:
        return {"command": command, "timeout": timeout}
