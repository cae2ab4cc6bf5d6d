"""The exception that carries a blocking verdict."""

from approval_gate.model.tool_call import Verdict


class Blocked(Exception):
    """Raised in place of running a function that `Gate.act` decorates."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.reason)
        self.verdict = verdict
