"""A call that the harness asked the person at the terminal to approve."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate._util import JsonObject
    from approval_gate.model.decision import LimitIncrease


class Prompt:
    """`session_id` and `call_id` identify the prompt. All text is redacted."""

    __slots__ = (
        "act_description",
        "asked_at",
        "call_id",
        "call_text",
        "increases",
        "outcome",
        "rule",
        "session_id",
        "targets",
        "tool_name",
        "transcript_cursors",
        "transcript_path",
    )

    def __init__(
        self,
        *,
        session_id: str,
        call_id: str,
        rule: str,
        tool_name: str,
        act_description: str,
        call_text: str,
        targets: Sequence[str],
        asked_at: float,
        transcript_path: str,
        transcript_cursors: JsonObject,
    ) -> None:
        self.session_id = session_id
        self.call_id = call_id
        self.rule = rule
        self.tool_name = tool_name
        self.act_description = act_description
        self.call_text = call_text
        self.targets = targets  # The dependencies that an approval declares.
        self.asked_at = asked_at  # A Unix timestamp.
        self.transcript_path = transcript_path
        self.transcript_cursors = transcript_cursors  # Opaque state of the transcript reader.
        self.increases: Sequence[LimitIncrease] = ()  # Those that an approval applies.
        self.outcome: str | None = None  # approved, rejected, unanswered or unknown; None if open.
