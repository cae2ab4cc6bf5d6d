"""The spend so far: the one source of figures for `status`, `report`, `verify` and the inbox."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from approval_gate._util import clock
from approval_gate._util.scoped_cache import cache_scoped_results
from approval_gate.budget.ceilings import (
    CEILING_KINDS,
    Ceiling,
    list_project_ceilings,
    read_increase,
)
from approval_gate.budget.cost_notes import CostNotes, list_models
from approval_gate.budget.deferred import count_deferred_usage, merge_daily_spend
from approval_gate.budget.earlier_spend import EarlierSpend, compute_earlier_spend
from approval_gate.budget.project_runs import ProjectRuns
from approval_gate.budget.transcript_errors import describe_unreadable_usage
from approval_gate.budget.unseen_spend import SpendScan, compute_window_start, count_other_projects
from approval_gate.model.money import Money
from approval_gate.model.spend import SessionSpend, convert_nanodollars, format_session_scope
from approval_gate.model.transcript_problem import TranscriptProblem
from approval_gate.model.usage import SpendTotals
from approval_gate.policy.block_codes import (
    DAILY_BUDGET,
    MONTHLY_BUDGET,
    TOTAL_DAILY_BUDGET,
    TOTAL_MONTHLY_BUDGET,
)
from approval_gate.storage import open_store
from approval_gate.storage.local.transcript_problems import list_transcript_problems
from approval_gate.storage.project import Project

_MAX_SESSIONS = 5
_MAX_DAYS = 30
_TOTAL_LABELS = {
    TOTAL_DAILY_BUDGET: "today, all projects",
    TOTAL_MONTHLY_BUDGET: "this month, all projects",
}


@dataclass(frozen=True)
class SessionSummary:
    session_id: str
    spent: Money
    ceiling: Money | None  # With its increases. None if it is disabled.
    increase: Money
    unknown_models: list[str]


@dataclass(frozen=True)
class PeriodSummary:
    """The project's spend today or this month."""

    name: str
    spent: Money
    before_installation: Money  # The part of `spent` that counts toward no ceiling.
    ceiling: Ceiling | None
    is_unattended_only: bool

    @property
    def counted(self) -> Money:
        """The part of `spent` that is compared with the ceiling."""
        return self.ceiling.spent if self.ceiling else self.spent

    @property
    def explanation(self) -> str:
        """Why `counted` is less than `spent`, or "" if it is not."""
        uncounted = self.spent - self.before_installation - self.counted
        attended = uncounted if self.is_unattended_only else Money(0)
        parts = [
            f"{amount.round_to(2)} {cause}"
            for amount, cause in (
                (self.before_installation, "from before the gate was installed"),
                (attended, "in attended runs"),
            )
            if self.ceiling and Money(0) < amount.round_to(2)
        ]
        total = f"{self.spent.round_to(2)} in all {self.name}"
        return f"{total}; the ceiling leaves out {' and '.join(parts)}." if parts else ""


@dataclass(frozen=True)
class SpendSummary:
    is_enabled: bool  # Whether the project's own ceilings apply.
    is_counted: bool  # Whether any ceiling needs the project's spend.
    today: PeriodSummary
    month: PeriodSummary
    ceilings: list[Ceiling]  # All but a session's, including those over all projects.
    ceilings_apply_to: str
    session_ceiling: Money | None  # As configured.
    # The next two are by local date, oldest first, and cover at least this month.
    spend_by_day: dict[str, Money]
    shares_by_day: dict[str, dict[str, Money]]  # By session id, the spend in the store.
    recent_days: list[str]
    sessions: list[SessionSummary]  # The latest of those that spent today.
    models_by_basis: dict[str, list[str]]  # Of this month, for each of `NOTED_BASES`.
    estimate_count: int  # This month's responses whose tokens are estimated.
    problems: list[TranscriptProblem]

    @property
    def total_ceilings(self) -> dict[str, Ceiling]:
        """The ceilings over all projects, by label."""
        return {
            _TOTAL_LABELS[ceiling.rule]: ceiling
            for ceiling in self.ceilings
            if ceiling.rule in _TOTAL_LABELS
        }

    def serialize_fields(self) -> dict[str, object]:
        """Return the `spend` object of `status --json`."""
        today, month = self.today, self.month
        return {
            "enabled": self.is_enabled,
            "today_usd": _serialize_spend(today.spent),
            "month_usd": _serialize_spend(month.spent),
            "before_install": {
                "today_usd": _serialize_spend(today.before_installation),
                "month_usd": _serialize_spend(month.before_installation),
            },
            "daily_ceiling": _serialize_ceiling(today.ceiling.limit if today.ceiling else None),
            "monthly_ceiling": _serialize_ceiling(month.ceiling.limit if month.ceiling else None),
            "session_ceiling": _serialize_ceiling(self.session_ceiling),
            "ceilings": [
                {
                    "rule": ceiling.rule,
                    "usd": _serialize_spend(ceiling.spent),
                    "ceiling": float(ceiling.limit),
                    "raised_by": float(ceiling.increase),
                    "reached": ceiling.is_reached,
                    "setting": ceiling.setting,
                }
                for ceiling in self.ceilings
            ],
            "ceilings_apply_to": self.ceilings_apply_to,
            "days": {day: _serialize_spend(self.spend_by_day[day]) for day in self.recent_days},
            "sessions": [
                {
                    "session": session.session_id,
                    "usd": float(session.spent),
                    "ceiling": _serialize_ceiling(session.ceiling),
                    "unknown_models": session.unknown_models,
                }
                for session in self.sessions
            ],
            **{f"{basis}_models": models for basis, models in self.models_by_basis.items()},
            "estimated_messages": self.estimate_count,
            "problems": list(map(serialize_problem, self.problems)),
        }


def serialize_problem(problem: TranscriptProblem) -> dict[str, str]:
    return {"ts": problem.timestamp, "session": problem.session_id, "reason": problem.reason}


@cache_scoped_results
def load_spend_summary(root: str) -> SpendSummary:
    """`build_spend_summary`, which runs once for each `root` in a cache scope."""
    return build_spend_summary(Project(root))


def build_spend_summary(project: Project, all_runs: ProjectRuns | None = None) -> SpendSummary:
    """Count all deferred and unseen usage, and return the totals. `all_runs` saves a listing."""
    store, config = open_store(project), project.budget
    window_start, scan = compute_window_start(project), SpendScan(project)
    deferred_totals = count_deferred_usage(project, store.list_deferred_usage())
    earlier, read_problems = EarlierSpend({}, {}), []
    is_counted = config.enabled or config.has_total_ceiling
    if is_counted:
        runs = (all_runs or ProjectRuns(project, window_start)).select_recent_runs(window_start)
        scan.count_all_runs(runs)
        count_other_projects(project)
        earlier = compute_earlier_spend(project, runs, scan.started_at)
        read_problems = [*runs.problems, *scan.read_problems]
    # The scan has deduplicated its unsaved totals, so they replace the deferred ones.
    unsaved_totals = {
        totals.session_id: totals
        for totals in (*deferred_totals, *scan.unsaved_totals)
        if not totals.is_saved
    }
    today = date.fromisoformat(clock.format_local_date())
    month_start = today.replace(day=1).isoformat()
    recent_day_count = int(min(max(config.state_ttl_days, 1), _MAX_DAYS))
    days = [
        (today - timedelta(days_ago)).isoformat()
        for days_ago in reversed(range(max(recent_day_count, today.day)))
    ]
    shares_by_day = {day: merge_daily_spend(store, day, unsaved_totals.values()) for day in days}
    earlier_by_day = {day: earlier.spend_by_day.get(day, Money(0)) for day in days}
    spend_by_day = {day: sum(shares_by_day[day].values(), earlier_by_day[day]) for day in days}
    ceilings = list_project_ceilings(project, list(unsaved_totals.values()))

    def summarize_period(name: str, rule: str, day_count: int) -> PeriodSummary:
        return PeriodSummary(
            name,
            spent=_sum_amounts(spend_by_day[day] for day in days[-day_count:]),
            before_installation=_sum_amounts(earlier_by_day[day] for day in days[-day_count:]),
            ceiling=next((ceiling for ceiling in ceilings if ceiling.rule == rule), None),
            is_unattended_only=CEILING_KINDS[rule].is_unattended_only(config),
        )

    sessions = [
        _summarize_session(project, session_id, share, unsaved_totals.get(session_id))
        for session_id, share in list(shares_by_day[days[-1]].items())[-_MAX_SESSIONS:]
    ]
    notes = {
        session_id: CostNotes(fields)
        for session_id, fields in (earlier.notes | scan.record.notes).items()
    }
    models_by_basis = list_models(notes.values(), month_start)
    models_by_basis["unknown"] = sorted(
        set(models_by_basis["unknown"]).union(*(session.unknown_models for session in sessions))
    )
    session_usd = config.session_cost_ceiling_usd
    return SpendSummary(
        is_enabled=config.enabled,
        is_counted=is_counted,
        today=summarize_period("today", DAILY_BUDGET, 1),
        month=summarize_period("this month", MONTHLY_BUDGET, today.day),
        ceilings=ceilings,
        ceilings_apply_to=config.ceilings_apply_to,
        session_ceiling=None if session_usd is None else Money.parse_decimal(session_usd),
        spend_by_day=spend_by_day,
        shares_by_day=shares_by_day,
        recent_days=days[-recent_day_count:],
        sessions=sessions,
        models_by_basis=models_by_basis,
        estimate_count=len(
            {
                usage_id
                for entry in notes.values()
                for usage_id, day in entry.estimates.items()
                if day >= month_start
            }
        ),
        problems=_list_problems(project, notes, read_problems),
    )


def _summarize_session(
    project: Project, session_id: str, today_share: Money, unsaved_totals: SpendTotals | None
) -> SessionSummary:
    spend = (
        SessionSpend(convert_nanodollars(unsaved_totals.session), unsaved_totals.unknown_models)
        if unsaved_totals
        else open_store(project).get_session_spend(session_id)
    )
    configured_usd = project.budget.session_cost_ceiling_usd if project.budget.enabled else None
    increase = read_increase(project, format_session_scope(session_id))
    return SessionSummary(
        session_id,
        # The total is missing or zero if the session's record was pruned or damaged.
        spent=(spend and spend.total) or today_share,
        ceiling=None if configured_usd is None else Money.parse_decimal(configured_usd) + increase,
        increase=increase,
        unknown_models=list(spend.unknown_models) if spend else [],
    )


def _list_problems(
    project: Project, notes: Mapping[str, CostNotes], read_problems: list[TranscriptProblem]
) -> list[TranscriptProblem]:
    """Return the latest problem of each session that had one in about the last 24 hours."""
    cutoff_time = time.time() - clock.SECONDS_PER_DAY
    cutoff, cutoff_day = clock.format_timestamp(cutoff_time), clock.format_local_date(cutoff_time)
    problems = [
        *(problem for problem in list_transcript_problems(project) if problem.timestamp > cutoff),
        *(
            describe_unreadable_usage(session_id, entry.unreadable_path, len(entry.unreadable))
            for session_id, entry in notes.items()
            if max(entry.unreadable.values(), default="") >= cutoff_day
            # The Python API records its own problem, which names the model.
            and not entry.unreadable_path.startswith(project.get_budget_path())
        ),
        *read_problems,
    ]
    return list({problem.session_id[:60]: problem for problem in problems}.values())


def _sum_amounts(amounts: Iterable[Money]) -> Money:
    return sum(amounts, Money(0))


def _serialize_spend(spent: Money) -> float:
    """A day with no spend is the integer 0."""
    return float(spent.round_to(6)) or 0


def _serialize_ceiling(ceiling: Money | None) -> float | None:
    return None if ceiling is None else float(ceiling)
