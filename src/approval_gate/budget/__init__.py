"""Prices, metering and ceilings. Spend is read and written only through the store."""

from __future__ import annotations

from approval_gate.budget.meter import count_usage
from approval_gate.model.usage import NANODOLLARS_PER_USD
from approval_gate.storage import open_spend_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.budget.ceilings import Ceiling
    from approval_gate.model.usage import SpendTotals, Usage
    from approval_gate.storage.local.session import Session


def update_spend(
    session: Session,
    harness_name: str,
    transcript_path: str,
    usages: Sequence[Usage] = (),
    is_attended: bool | None = None,
) -> SpendTotals:
    """Count `usages`, the unread part of the session's transcripts, and all deferred usage.

    If the result cannot be saved, it is still returned, and the usage is deferred.
    `is_attended` also holds for later usage, until another value is given.
    """
    if is_attended is not None:
        session.state["attended"] = is_attended
    store, deferred_entries, totals = open_spend_store(session.project, session), [], None
    if not session.is_probe:
        with session.suppress_errors("count deferred spend"):
            deferred_entries = store.list_deferred_usage()
    if not deferred_entries:
        with session.suppress_errors("count spend"):
            totals = count_usage(store, session, {transcript_path: harness_name}, usages)
        if totals and totals.is_saved:
            return totals
    from approval_gate.budget.deferred import recover_spend
    from approval_gate.model.spend import DeferredUsage

    new_entry = DeferredUsage(
        session_id=session.id, harness=harness_name, transcript_path=transcript_path, usages=usages
    )
    return recover_spend(store, session, new_entry, deferred_entries, totals)


def list_near_ceilings(session: Session, totals: SpendTotals, is_attended: bool) -> list[Ceiling]:
    """Return the ceilings that apply, or none if `totals` is below every warning threshold."""
    config = session.project.budget
    fraction = min(config.warn_at_fraction or 1, 1)
    may_be_near = config.monthly_cost_ceiling_usd is not None
    # The configured ceilings are lower bounds, so most calls need not read the increases.
    for spent, ceiling_usd in (
        (totals.session, config.session_cost_ceiling_usd),
        (totals.today, config.daily_cost_ceiling_usd),
    ):
        if ceiling_usd is not None and spent / NANODOLLARS_PER_USD >= ceiling_usd * fraction:
            may_be_near = True
    is_exempt = is_attended and config.ceilings_apply_to == "unattended"
    if config.has_total_ceiling or (may_be_near and not is_exempt):
        from approval_gate.budget.ceilings import select_near_ceilings

        return select_near_ceilings(session, totals, is_attended)
    return []
