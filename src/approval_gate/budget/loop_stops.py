"""The recent runs that the loop detector stopped, for `status`, `report` and the inbox."""

from __future__ import annotations

import time
from dataclasses import dataclass

from approval_gate._util import clock
from approval_gate.model.block import Block
from approval_gate.secrets.redaction import redact_text
from approval_gate.storage import open_store
from approval_gate.storage.errors import StoreUnavailableError
from approval_gate.storage.project import Project

_RULE_PREFIX = "LOOP_"
_MAX_SEARCHED_BLOCKS = 500
_MAX_STOPS = 10


@dataclass
class LoopStop:
    """The calls of one session that were blocked as a loop, described by the latest."""

    timestamp: str
    session_id: str
    rule: str
    call_text: str  # Redacted. For a block of release 0.1.0, the tool's name.
    cause: str
    block_count: int = 0
    is_run_ended: bool = False

    @property
    def outcome(self) -> str:
        calls = "1 call" if self.block_count == 1 else f"{self.block_count} calls"
        return f"{calls} blocked, run {'ended' if self.is_run_ended else 'not ended'}"

    def serialize_fields(self) -> dict[str, object]:
        return {
            "ts": self.timestamp,
            "session": self.session_id,
            "rule": self.rule,
            "call": self.call_text,
            "cause": self.cause,
            "blocks": self.block_count,
            "run_ended": self.is_run_ended,
        }


def list_loop_stops(project: Project) -> list[LoopStop]:
    """Return the stops of the last 24 hours, newest first."""
    cutoff = clock.format_timestamp(time.time() - clock.SECONDS_PER_DAY)
    try:
        records = open_store(project).search_history(_MAX_SEARCHED_BLOCKS, "block", _RULE_PREFIX)
    except StoreUnavailableError:  # The health check reports an unreadable log.
        return []
    stops: dict[str, LoopStop] = {}
    for block in records:
        if block.timestamp < cutoff:
            break
        if not (isinstance(block, Block) and block.rule.startswith(_RULE_PREFIX)):
            continue
        if block.session_id not in stops:
            if len(stops) == _MAX_STOPS:
                continue
            stops[block.session_id] = LoopStop(
                block.timestamp,
                block.session_id,
                block.rule,
                redact_text(block.call_text, project) or block.tool_name,
                redact_text(block.act_description, project),
            )
        stops[block.session_id].block_count += 1
        stops[block.session_id].is_run_ended |= block.is_run_ended
    return list(stops.values())
