"""The registry of harness adapters. Each subpackage holds all knowledge of one harness.

A subpackage has up to four parts, so that a hook call loads only the first:

- `__init__.py` defines `HARNESS`, a subclass of `adapter.Harness`, for the hook.
- `installation.py` subclasses `installation.Installation`, for `install` and `verify`.
- `turns.py` subclasses `turn_protocol.TurnProtocol`, if its turn events differ from the default.
- `history.py` subclasses `history.History`, for the commands that read past sessions.
"""

from __future__ import annotations

from approval_gate._util import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.adapter import Harness

DEFAULT_HARNESS_NAME = "claude"  # Its hook command has no `--harness` option.
HARNESS_NAMES = ("claude", "codex", "gemini", "copilot", "opencode", "cursor")


def get_harness(name: str) -> Harness:
    """Return the adapter of a harness in `HARNESS_NAMES`, or that of the Python API."""
    harness: Harness
    match name:
        case "claude" | "python":  # The Python API reads Claude Code's transcript format.
            from approval_gate.harnesses.claude import HARNESS as harness
        case "codex":
            from approval_gate.harnesses.codex import HARNESS as harness
        case "gemini":
            from approval_gate.harnesses.gemini import HARNESS as harness
        case "copilot":
            from approval_gate.harnesses.copilot import HARNESS as harness
        case "opencode":
            from approval_gate.harnesses.opencode import HARNESS as harness
        case "cursor":
            from approval_gate.harnesses.cursor import HARNESS as harness
        case _:
            raise UserError(f"harness must be one of {', '.join(HARNESS_NAMES)}, got {name!r}")
    return harness


def detect_harness_name(payload: JsonObject) -> str | None:
    """Return the name of the harness that sent `payload`, if the payload shows it.

    This overrides `--harness`, because Copilot and Cursor also run Claude Code's hooks. The tests
    are here, and not in the adapters, so that a call imports only one adapter.
    """
    if "cursor_version" in payload:
        return "cursor"
    if "prompt_id" in payload:
        return "claude"
    event_name = payload.get("hook_event_name")
    is_copilot_in_claude_format = (
        event_name in ("PreToolUse", "SessionStart", "SessionEnd", "UserPromptSubmit", "Stop")
        and "timestamp" in payload
        and "session_id" in payload
        and ("transcript_path" not in payload or event_name == "Stop")
    )
    if is_copilot_in_claude_format or "toolName" in payload:
        return "copilot"
    if event_name in ("BeforeTool", "BeforeAgent", "BeforeModel", "AfterAgent"):
        return "gemini"
    if "sessionID" in payload:
        return "opencode"
    return "codex" if "turn_id" in payload else None
