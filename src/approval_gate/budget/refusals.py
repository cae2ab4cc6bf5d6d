"""Blocks the calls of a session that is at a ceiling, and ends one that persists."""

from __future__ import annotations

from approval_gate.approvals.block_logging import MAX_LOGGED_CALL_LENGTH, log_budget_block
from approval_gate.budget.ceiling_tickets import file_ceiling_tickets, format_estimate_note
from approval_gate.budget.prompts import ask_person
from approval_gate.config.gate_command import format_gate_command
from approval_gate.model.spend import format_usd
from approval_gate.model.tool_call import create_block_verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.budget.ceilings import Ceiling
    from approval_gate.budget.enforcer import BudgetEnforcer
    from approval_gate.model.session_state import CeilingCounters
    from approval_gate.model.tool_call import ToolCall, Verdict

MAX_REFUSALS = 3
MAX_HANDOVER_CALLS = 20


def refuse_at_ceiling(enforcer: BudgetEnforcer, verdict: Verdict, is_looping: bool) -> Verdict:
    """Ask the person, or file a ticket for each reached ceiling. `verdict` is the policy's."""
    ceilings = [ceiling for ceiling in enforcer.near_ceilings if ceiling.is_reached]
    session, counters = enforcer.session, _load_counters(enforcer, ceilings[0])
    if verdict.allowed and not is_looping and enforcer.evaluation.is_agent_gate_command():
        counters["handovers"] = counters.get("handovers", 0) + session.is_first_delivery
        if counters["handovers"] <= MAX_HANDOVER_CALLS:
            return verdict
    question = ask_person(enforcer, verdict, _build_question(enforcer, ceilings), ceilings)
    if question is not None:
        return question
    block = file_ceiling_tickets(session, enforcer.evaluation.call, ceilings, enforcer.totals)
    if verdict.allowed or verdict.ask:
        verdict = block
        verdict.lines.append(
            f"Stop now. To hand over you can still run {format_gate_command()} state and request."
        )
    else:
        verdict.lines[0] += f" Also [{block.rule}]: {block.summary}"
    counters["refusals"] = counters.get("refusals", 0) + session.is_first_delivery
    if counters["refusals"] > MAX_REFUSALS:
        end_run(verdict, enforcer.evaluation.call)
    if verdict is block or verdict.end_run:
        block.end_run = verdict.end_run
        log_refusal(enforcer, block, description=ceilings[0].summary)
    return verdict


def _build_question(enforcer: BudgetEnforcer, ceilings: Sequence[Ceiling]) -> Verdict:
    lines = [
        f"{ceiling.summary} Approving this call allows {format_usd(ceiling.increment)} more,"
        f" up to {format_usd(ceiling.spent + ceiling.increment)}."
        f" The ceiling is set by {ceiling.setting}."
        for ceiling in ceilings
    ]
    return create_block_verdict(
        ceilings[0].rule,
        *lines,
        f"{format_estimate_note(enforcer.session, ceilings, enforcer.totals)} To undo the"
        " raise: approval-gate budget raise --undo",
    )


def _load_counters(enforcer: BudgetEnforcer, ceiling: Ceiling) -> CeilingCounters:
    session = enforcer.session
    counters = session.state.setdefault("stops", {}).setdefault(ceiling.fingerprint, {})
    if not session.is_saved:
        with session.suppress_errors("count refusals"):
            from approval_gate.budget.state_recovery import count_refusals

            refusal_count = count_refusals(enforcer.evaluation, ceiling)
            counters["refusals"] = max(counters.get("refusals", 0), refusal_count)
    return counters


def end_run(verdict: Verdict, call: ToolCall) -> None:
    verdict.end_run, verdict.ask = True, False
    verdict.lines.append(
        "The run is being ended, because the agent kept trying."
        if call.can_end_run
        else "Further attempts will be blocked too. End your turn now."
    )


def log_refusal(
    enforcer: BudgetEnforcer, verdict: Verdict, rule: str = "", description: str = ""
) -> None:
    """Log the call as blocked by the budget. Call it after `end_run`, which it records.

    `rule` and `description` default to those of `verdict`. Give them if `verdict` is a policy's.
    """
    if not enforcer.session.is_first_delivery:
        return
    evaluation, call_text = enforcer.evaluation, ""
    with enforcer.session.suppress_errors("redact call"):
        call_text = evaluation.redact_for_display(evaluation.format_call(), MAX_LOGGED_CALL_LENGTH)
    log_budget_block(
        evaluation.project,
        evaluation.call,
        verdict,
        enforcer.totals,
        description or evaluation.redact_for_display(verdict.summary),
        call_text,
        rule,
    )
