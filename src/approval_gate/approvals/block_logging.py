"""Records blocks in the store. No function raises: a failure adds a line to the verdict."""

from __future__ import annotations

from approval_gate._util import clock
from approval_gate.model.block import Block
from approval_gate.model.spend import convert_nanodollars
from approval_gate.model.tool_call import MAX_SESSION_ID_LENGTH
from approval_gate.storage import open_call_store
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.trust_tier import read_trust_tier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.evaluation import PolicyEvaluation
    from approval_gate.model.tool_call import ToolCall, Verdict
    from approval_gate.model.usage import SpendTotals
    from approval_gate.storage.project import Project
    from approval_gate.storage.protocol import CallStore

MAX_LOGGED_CALL_LENGTH = 500


def log_act_block(store: CallStore, evaluation: PolicyEvaluation, verdict: Verdict) -> None:
    """Log `verdict` if it blocks an act of `evaluation`. The budget logs its own blocks."""
    acts = evaluation.acts or evaluation.lifted_acts or evaluation.allowlisted_acts
    if act := next((act for act in acts if act.rule == verdict.rule), None):
        description = evaluation.redact_for_display(act.description)
        call_text = evaluation.redact_for_display(evaluation.format_call(), MAX_LOGGED_CALL_LENGTH)
        log_block(store, evaluation.project, evaluation.call, verdict, description, call_text)


def log_block(
    store: CallStore,
    project: Project,
    call: ToolCall,
    verdict: Verdict,
    act_description: str,
    call_text: str = "",
) -> None:
    """`act_description` and `call_text` must already be redacted."""
    with BestEffort(project, "log block") as attempt:
        block, trust_tier = _build_block(call, verdict), read_trust_tier(project)
        block.act_description, block.call_text = act_description, call_text
        block.trust_tier, block.trust_tier_source = trust_tier.value, trust_tier.source
        block.config_source = project.config.source
        store.append_event(block)
    if attempt.has_failed:
        _add_failure_line(verdict, project.block_log_path)


def log_budget_block(
    project: Project,
    call: ToolCall,
    verdict: Verdict,
    totals: SpendTotals | None,
    description: str,
    call_text: str = "",
    rule: str = "",
) -> None:
    """`description` and `call_text` must already be redacted. `rule` replaces the verdict's."""
    with BestEffort(project, "log block") as attempt:
        block = _build_block(call, verdict)
        block.rule, block.is_run_ended = rule or block.rule, verdict.end_run and call.can_end_run
        block.act_description, block.call_text = description, call_text
        block.session_spend = convert_nanodollars(totals.session if totals else 0)
        block.day_spend = convert_nanodollars(totals.today if totals else 0)
        open_call_store(project, call).append_event(block)
    if attempt.has_failed:
        _add_failure_line(verdict, project.budget_block_log_path)


def _build_block(call: ToolCall, verdict: Verdict) -> Block:
    return Block(
        timestamp=clock.format_timestamp(),
        rule=verdict.rule or "",
        tool_name=call.name[:100],
        harness=call.harness,
        session_id=call.session_id[:MAX_SESSION_ID_LENGTH],
        agent_type=call.agent_type[:80],
        ticket_id=verdict.ticket,
        is_probe=call.is_probe,
    )


def _add_failure_line(verdict: Verdict, log_path: str) -> None:
    verdict.lines.append(f"This block was not logged: {log_path} cannot be written.")
