"""A tool call, and the gate's verdict on it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.model.act import Act

MAX_SESSION_ID_LENGTH = 200  # Records hold a prefix of a longer id.


class ToolCall:
    """One tool call, under Claude Code's tool and argument names."""

    harness = "python"
    route = ""  # The hook registration that delivered the call. There may be several.
    call_id = ""
    timestamp: object = None  # From the payload. It identifies a call that has no `call_id`.
    is_first_delivery: bool | None = None  # None until a session has registered the call.
    agent_id = ""
    agent_type = ""
    transcript_path = ""
    permission_mode = ""
    is_attended = False
    is_probe = False
    can_end_run = True  # Whether the harness obeys `Verdict.end_run` at this call.
    # Whether the harness shows `Verdict.notes` to the agent when the call is allowed.
    has_agent_note_support = True
    # Whether the harness is known to show `Verdict.user_notes` to the owner on every verdict.
    has_user_note_support = False
    payload_keys: tuple[str, ...] = ()
    # The acts that the tool's author declared. They replace those inferred from the tool's name.
    declared_acts: tuple[Act, ...] | None = None

    def __init__(
        self, name: str, arguments: JsonObject, cwd: str = "", session_id: str = ""
    ) -> None:
        self.name = name
        self.arguments = arguments
        self.cwd = cwd
        self.session_id = session_id


class Verdict:
    """Whether a call may run. If it may, `rule` is None and `reason` is empty."""

    def __init__(self, rule: str | None = None, *lines: str) -> None:
        self.rule = rule
        self.lines = list(lines)  # The act, its cause and the next step.
        self.ticket: int | None = None  # The id of the ticket that a block filed or joined.
        self.notes: list[str] = []  # For the agent.
        self.user_notes: list[str] = []  # For the owner.
        self.end_run = False  # Whether the harness should stop the agent.
        self.ask = False  # Whether the harness should ask the person at the terminal.

    @property
    def allowed(self) -> bool:
        return self.rule is None

    @property
    def summary(self) -> str:
        """The first of `lines`, which says what was blocked."""
        return self.lines[0] if self.lines else ""

    @property
    def explanation(self) -> str:
        """The rule and `lines`, as a permission prompt shows them."""
        return "" if self.allowed else f"[{self.rule}] " + "\n".join(self.lines)

    @property
    def reason(self) -> str:
        return "" if self.allowed else f"BLOCKED {self.explanation}"

    @property
    def message(self) -> str:
        """`reason` and `notes`: everything that the agent receives with a block."""
        return "\n".join([self.reason, *self.notes])

    def __bool__(self) -> bool:
        return self.allowed

    def __repr__(self) -> str:
        return f"Verdict(allowed={self.allowed}, rule={self.rule!r}, reason={self.reason!r})"


def create_block_verdict(rule: str, *lines: str) -> Verdict:
    """Return a block with those of `lines` that are not empty."""
    return Verdict(rule, *filter(None, lines))
