"""Asks the person at the terminal in place of a block at a ceiling or in a loop."""

from __future__ import annotations

from approval_gate.storage import open_call_store, open_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.budget.ceilings import Ceiling
    from approval_gate.budget.enforcer import BudgetEnforcer
    from approval_gate.model.tool_call import Verdict
    from approval_gate.storage.local.session import Session


def ask_person(
    enforcer: BudgetEnforcer, verdict: Verdict, question: Verdict, ceilings: Sequence[Ceiling] = ()
) -> Verdict | None:
    """Return a verdict that asks `question`, a block, or None if the call must be blocked.

    `verdict` is the policy's. If it asks too, one prompt shows both. An approval raises `ceilings`.
    """
    evaluation, session = enforcer.evaluation, enforcer.session
    call = evaluation.call
    is_enabled = call.is_attended and session.project.config.when_attended == "ask"
    # A call that a prompt lets through would not consume its grant or its allowance.
    is_askable = verdict.ask or (verdict.allowed and not evaluation.acts)
    if call.is_probe or not (is_enabled and is_askable and call.call_id):
        return None
    with session.suppress_errors("log prompt"):
        if session.is_first_delivery:
            from approval_gate.approvals.prompts import build_prompt

            prompt = build_prompt(evaluation, question)
            prompt.increases = [ceiling.create_increase(ceiling.increment) for ceiling in ceilings]
            open_call_store(session.project, call).record_prompt(prompt)
        if verdict.ask:
            verdict.lines += question.lines
            return verdict
        question.ask = True
        return question
    return None


def read_prompt_outcome(session: Session, call_id: str) -> str | None:
    """Return `approved`, `rejected`, `unanswered` or `unknown`, or None before an answer."""
    from approval_gate.approvals.prompts import find_logged_outcome

    return find_logged_outcome(open_store(session.project), session.id, call_id)
