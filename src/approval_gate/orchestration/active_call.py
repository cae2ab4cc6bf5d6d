"""The tool call that a framework adapter is running, which `Gate.act` takes as its own."""

from __future__ import annotations

from contextvars import ContextVar
from dataclasses import dataclass, field

from approval_gate.model.tool_call import ToolCall, Verdict


@dataclass
class ActiveCall:
    project_root: str
    call: ToolCall
    verdict: Verdict | None = None  # None while the check is left to the tool's decorator.
    notes: list[str] = field(default_factory=list)  # For the model, if the call is allowed.
    has_result: bool = False  # Whether the result is recorded.

    @property
    def block(self) -> Verdict | None:
        return None if self.verdict is None or self.verdict.allowed else self.verdict

    def set_verdict(self, verdict: Verdict) -> None:
        self.verdict = verdict
        if verdict.allowed:
            self.notes += verdict.notes


active_call_variable: ContextVar[ActiveCall | None] = ContextVar("active_call", default=None)
