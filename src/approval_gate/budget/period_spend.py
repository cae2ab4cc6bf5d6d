"""The part of a day's or a month's spend that the store could not save."""

from __future__ import annotations

from approval_gate._util import clock
from approval_gate.budget.deferred import merge_daily_spend
from approval_gate.model.money import Money
from approval_gate.model.spend import convert_nanodollars
from approval_gate.model.usage import SpendTotals
from approval_gate.storage import open_spend_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from approval_gate.storage.project import Project


def build_project_totals(project: Project, unsaved_totals: Iterable[SpendTotals]) -> SpendTotals:
    """Return totals with today's spend, and with the unsaved spend as that of one new session."""
    all_totals = [totals for totals in unsaved_totals if not totals.is_saved]
    today = clock.format_local_date()
    day_shares = {
        day: sum(_compute_unsaved_share(project, totals, day) for totals in all_totals)
        for day in {day for totals in all_totals for day in totals.day_shares}
    }
    today_shares = merge_daily_spend(open_spend_store(project), today, all_totals)
    return SpendTotals(
        session_id="",
        session=0,
        today=sum(today_shares.values(), Money(0)).count_units(9),
        day_shares=day_shares,
        unknown_models=(),
        is_saved=not all_totals,
    )


def compute_unsaved_spend(project: Project, totals: SpendTotals, period: str) -> Money:
    """Return what `totals` has beyond the store in `period`, which is today or this month."""
    today = clock.format_local_date()
    saved_today = sum(open_spend_store(project).get_daily_spend(today).values(), Money(0))
    # `totals.today` also has a probe's spend, and the deferred spend of other sessions.
    nanodollars = max(totals.today - saved_today.count_units(9), 0)
    for day in () if totals.is_saved else totals.day_shares:
        if day != today and day.startswith(period):
            nanodollars += _compute_unsaved_share(project, totals, day)
    return convert_nanodollars(nanodollars)


def _compute_unsaved_share(project: Project, totals: SpendTotals, day: str) -> int:
    shares = open_spend_store(project).get_daily_spend(day)
    saved_share = shares.get(totals.session_id[:200], Money(0))
    return max(totals.day_shares.get(day, 0) - saved_share.count_units(9), 0)
