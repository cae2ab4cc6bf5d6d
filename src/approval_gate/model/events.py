"""The hook events other than a pending `ToolCall`, and the response to any event."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject


class LifecycleEvent:
    """An event in a session. `harness` is the name of the harness that sent it."""

    __slots__ = ("harness", "session_id", "transcript_path")

    def __init__(self, harness: str, session_id: str, transcript_path: str) -> None:
        self.harness = harness
        self.session_id = session_id
        self.transcript_path = transcript_path


class SessionStart(LifecycleEvent):
    """A session is starting or resuming."""

    __slots__ = ()


class TurnEvent(LifecycleEvent):
    """An event at which spend is counted and the ceilings are checked, with no tool call."""

    cwd = ""
    is_attended = False
    is_probe = False


class TurnStart(TurnEvent):
    """The harness is about to send a model request, which the gate can refuse."""

    # Whether the turn answers a new prompt that the transcript does not show to the loop detector.
    is_new_prompt = False


class TurnEnd(TurnEvent):
    """The model has finished its response. A harness that is killed does not send this event."""


class SessionEnd(TurnEvent):
    """A session has ended. A harness that is killed does not send this event."""


class ToolResult(LifecycleEvent):
    """The call `call_id` has run, successfully or not."""

    __slots__ = ("call_id",)

    def __init__(self, harness: str, session_id: str, transcript_path: str, call_id: str) -> None:
        super().__init__(harness, session_id, transcript_path)
        self.call_id = call_id


class ToolOutput(ToolResult):
    """A result with its content, from a harness whose transcript does not hold it."""

    output: object = ""
    is_error = False


class PermissionRequest(LifecycleEvent):
    """The harness asks whether a call may run, after the gate has checked it."""

    agent_id = ""


class ConfigChange(LifecycleEvent):
    """The harness is about to reload `path`, the settings file of the scope `scope`."""

    __slots__ = ("path", "scope")

    def __init__(
        self, harness: str, session_id: str, transcript_path: str, path: str, scope: str
    ) -> None:
        super().__init__(harness, session_id, transcript_path)
        self.path = path
        self.scope = scope


class HookResponse:
    """What a hook process returns. `output` goes to standard output, unless it is empty."""

    __slots__ = ("error_text", "exit_status", "output")

    def __init__(
        self, exit_status: int, output: JsonObject | None = None, error_text: str = ""
    ) -> None:
        self.exit_status = exit_status
        self.output = output or {}
        self.error_text = error_text
