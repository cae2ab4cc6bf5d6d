"""Finds a chain of subagents of which none achieves anything. Does no I/O.

Each subagent has its own history, which may be too short for any other rule.
"""

from __future__ import annotations

from approval_gate.loops import DELEGATION_TOOLS, MIN_CHAIN_LENGTH
from approval_gate.loops.detector import Loop
from approval_gate.loops.result_records import FAILED, list_records
from approval_gate.policy.block_codes import LOOP_WINDOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from approval_gate.loops.call_summary import CallSummary
    from approval_gate.model.session_state import LoopHistory
    from approval_gate.model.tool_call import ToolCall

_MAX_CHAIN_LENGTH = MIN_CHAIN_LENGTH + 2


def detect_chain(
    histories: Mapping[str, LoopHistory], call: ToolCall, summary: CallSummary
) -> Loop | None:
    """Return the chain that `call` continues, by delegating or by repeating a failed call."""
    chain_length, refusal_count, failed_intents = 0, 0, set()
    for agent_id, history in reversed(list(histories.items())):
        if agent_id in ("", call.agent_id[:80]):
            continue
        intents = {record.intent for record in list_records(history) if record.outcome == FAILED}
        # A call with no known result may have been productive.
        idle_count = history.get("delegations", 0) + history.get("refusals", 0)
        has_unknown_result = len(history.get("pending", "").split()) > idle_count
        is_idle = intents or idle_count
        if history.get("is_productive") or has_unknown_result or not is_idle:
            break
        chain_length += 1
        refusal_count += history.get("refusals", 0)
        failed_intents |= intents
    is_continued = call.name in DELEGATION_TOOLS or summary.intent in failed_intents
    own_history = histories.get(call.agent_id[:80], {}) if call.agent_id else {}
    if chain_length < MIN_CHAIN_LENGTH or not is_continued or own_history.get("is_productive"):
        return None
    description = f"is one of a chain of {chain_length} subagents that found nothing new"
    if not call.agent_id:
        description = f"has started {chain_length} subagents in a row that found nothing new"
    loop = Loop(LOOP_WINDOW, description, is_warning=chain_length < _MAX_CHAIN_LENGTH)
    loop.other_refusal_count = refusal_count
    return loop
