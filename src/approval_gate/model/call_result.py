"""What loop detection reads from a transcript: the results of calls, and a person's turns."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.tool_call import ToolCall


class CallResult:
    """The outcome of one call. It is held in memory only, because `output` may quote a secret."""

    __slots__ = ("call", "call_id", "is_error", "output")

    def __init__(
        self, call_id: str, output: str, is_error: bool, call: ToolCall | None = None
    ) -> None:
        self.call_id = call_id  # Equal to `ToolCall.call_id`, if the harness gives hooks that id.
        self.output = output  # Without the text that the harness adds, such as a process id.
        self.is_error = is_error
        self.call = call  # As the hook would receive it. None if the transcript does not show it.


class PersonTurn:
    """A message from a person. The prompt of a hook, a timer or a parent agent is not one."""

    __slots__ = ()
