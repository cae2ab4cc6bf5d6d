"""The record of one blocked call."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.money import Money


class Block:
    """A block by the budget has `session_spend` and `day_spend`, and no trust tier.

    Its `act_description` is the cause, such as the ceiling that was reached.
    """

    __slots__ = (
        "act_description",
        "agent_type",
        "call_text",
        "config_source",
        "day_spend",
        "harness",
        "is_probe",
        "is_run_ended",
        "rule",
        "session_id",
        "session_spend",
        "ticket_id",
        "timestamp",
        "tool_name",
        "trust_tier",
        "trust_tier_source",
    )

    def __init__(
        self,
        *,
        timestamp: str,
        rule: str,
        tool_name: str,
        harness: str = "",
        session_id: str = "",
        agent_type: str = "",
        ticket_id: int | None = None,
        is_probe: bool = False,
    ) -> None:
        self.timestamp = timestamp
        self.rule = rule
        self.tool_name = tool_name
        self.harness = harness
        self.session_id = session_id
        self.agent_type = agent_type
        self.ticket_id = ticket_id
        self.is_probe = is_probe
        self.act_description = ""  # Redacted, as is `call_text`.
        self.call_text = ""
        self.is_run_ended = False  # Whether the block also ended the run.
        self.trust_tier = 0
        self.trust_tier_source = ""
        self.config_source = ""
        self.session_spend: Money | None = None
        self.day_spend: Money | None = None
