"""The budget's warnings to the agent and the user, and its notifications to the owner."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import clock
from approval_gate._util.digest import compute_digest
from approval_gate.config import CEILING_KEYS, TOTAL_CEILING_KEYS
from approval_gate.config.last_valid_budget import save_valid_budget
from approval_gate.model.spend import ESTIMATE_DISCLAIMER
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.session_fallbacks import claim_notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal

    from approval_gate.budget.ceilings import Ceiling
    from approval_gate.budget.enforcer import BudgetEnforcer
    from approval_gate.model.tool_call import Verdict
    from approval_gate.model.usage import SpendTotals
    from approval_gate.storage.local.session import Session


def add_notes(enforcer: BudgetEnforcer, verdict: Verdict, should_warn: bool) -> None:
    """Add the notes that are due to `verdict`; with `should_warn`, those of near ceilings too."""
    if should_warn:
        add_ceiling_warnings(enforcer.session, enforcer.near_ceilings, verdict)
    add_config_notes(enforcer.session, enforcer.totals, verdict)


def add_ceiling_warnings(
    session: Session,
    ceilings: Iterable[Ceiling],
    verdict: Verdict,
    agent_channel: Literal["call", "turn"] | None = "call",
) -> None:
    """Warn the user once in `session` of each near ceiling, and the agent once on each channel.

    Some harnesses drop the notes of a turn, so a tool call warns the agent again.
    """
    for ceiling in ceilings:
        key = ceiling.fingerprint
        if not ceiling.is_warning_due or key in session.state.get("warned", ()):
            continue
        text = f"{ceiling.summary} {ESTIMATE_DISCLAIMER}"
        warning = f"approval-gate warning: {text}"
        if claim_notice(session, "warned", f"user {key}"):
            command = ceiling.format_raise_command(ceiling.increment)
            verdict.user_notes.append(f"{warning} To raise it: {command}.")
            notify_owner(session, text, key)
            save_budget_copy(session)
        agent_key = key if agent_channel == "call" else f"agent {key}"
        if agent_channel and claim_notice(session, "warned", agent_key):
            verdict.notes.append(
                f"{warning} Calls are blocked at the ceiling, so finish or hand over."
            )


def save_budget_copy(session: Session) -> None:
    """Save the ceilings that stay in force if the budget config becomes invalid."""
    if not session.is_probe:
        with BestEffort(session.project, "save budget copy", ignores_os_errors=True):
            save_valid_budget(session.project.budget)


def _report_config_error(session: Session) -> str:
    """Notify the owner of the invalid budget config once a day, and return the user's message."""
    config = session.project.budget
    invalid_file = config.user_config if config.user_config and config.user_config.error else config
    subject = "Each invalid key" if invalid_file.source == "invalid" else "The whole file"
    limits = ", ".join(
        f"{key.removesuffix('_cost_ceiling_usd').replace('_', ' ')} ${usd:,.2f}"
        for key in CEILING_KEYS.values()
        if (usd := getattr(config, key)) is not None
        and (config.enabled or key in TOTAL_CEILING_KEYS)
    )
    consequence = f"Ceilings in force: {limits or 'none'}."
    dedup_key = f"config error {compute_digest(config.error, 12)} {clock.format_local_date()}"
    notify_owner(session, f"A budget config is invalid. {consequence} {config.error}", dedup_key)
    return f"{config.error}. {subject} is ignored until it is corrected. {consequence}"


def add_config_notes(session: Session, totals: SpendTotals | None, verdict: Verdict) -> None:
    """Tell the user, once in `session`, of an invalid config and of each model without a price."""
    config = session.project.budget
    texts = [text for text in config.ignored_entries if claim_notice(session, "mentioned", text)]
    if config.error and claim_notice(session, "mentioned", config.error):
        texts.insert(0, _report_config_error(session))
    texts += report_unknown_models(session, totals) if totals else []
    verdict.user_notes += [f"approval-gate: {text}" for text in texts]


def report_unknown_models(session: Session, totals: SpendTotals) -> list[str]:
    """Notify the owner of each model without a price, once for the project.

    Return a message for each model that is new in `session`.
    """
    config, texts = session.project.budget, []
    is_ignored = config.unknown_model_policy == "ignore"
    treatment = "not counted" if is_ignored else "counted at the highest current rate"
    for model in totals.unknown_models:
        dedup_key = f"unknown model {compute_digest(model, 12)}"
        if claim_notice(session, "mentioned", dedup_key):
            # A notification is truncated, so it has the file's name and not its path.
            text = (
                f'{model[:80]!r} has no known price, so it is {treatment}. Set its "input" and'
                f' "output" in "pricing_usd_per_mtok" in {os.path.basename(config.path)}.'
            )
            notify_owner(session, text, dedup_key)
            texts.append(text)
    return texts


def notify_owner(session: Session, text: str, dedup_key: str) -> None:
    """Send `text` once for each `dedup_key`. Errors are recorded and not raised."""
    if session.is_probe:
        return
    with session.suppress_errors("notify owner"):
        from approval_gate.notifications import outbox
        from approval_gate.storage.local.markers import claim_marker

        if session.is_saved:
            outbox.post_message(session.project, text, dedup_key=dedup_key)
        # The outbox cannot deduplicate on a full disk.
        elif claim_marker(session.project, "posted", compute_digest(dedup_key, 12)):
            outbox.post_message(session.project, text)
