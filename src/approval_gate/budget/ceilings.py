"""The ceilings of a session, a day and a month, with their spend and the owner's increases."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import clock
from approval_gate._util.display import escape_for_display
from approval_gate.config import BUDGET_CONFIG_NAME, CEILING_KEYS, BudgetConfig
from approval_gate.model.money import Money
from approval_gate.model.spend import (
    TOTAL_SCOPE_PREFIX,
    convert_nanodollars,
    format_session_scope,
    format_usd,
    parse_scope,
)
from approval_gate.model.ticket import ReachedCeiling
from approval_gate.policy import block_codes
from approval_gate.policy.block_codes import DAILY_BUDGET, SESSION_BUDGET
from approval_gate.storage import open_spend_store, open_store
from approval_gate.storage.local.best_effort import BestEffort

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from approval_gate.model.decision import LimitIncrease
    from approval_gate.model.usage import SpendTotals
    from approval_gate.storage.local.session import Session
    from approval_gate.storage.project import Project


class CeilingKind:
    """A config key that limits the spend of a `unit`: `session`, `day` or `month`."""

    __slots__ = ("config_key", "is_total", "name", "option", "rule", "subject", "unit")

    def __init__(self, rule: str, name: str, unit: str, option: str, subject: str) -> None:
        self.rule = rule
        self.name = name
        self.unit = unit
        self.option = option  # Of `budget raise`.
        self.subject = subject  # Precedes "spent about".
        self.config_key = CEILING_KEYS[rule]
        self.is_total = name.startswith(TOTAL_SCOPE_PREFIX)  # Whether it covers all projects.

    def format_period(self) -> str:
        """Return the current local date, or its month."""
        today = clock.format_local_date()
        return today[: len("YYYY-MM")] if self.unit == "month" else today

    def format_scope(self, session_id: str = "") -> str:
        """Return the stored name of the current ceiling."""
        if self.unit == "session":
            return format_session_scope(session_id)
        return f"{TOTAL_SCOPE_PREFIX * self.is_total}{self.unit} {self.format_period()}"

    def get_configured_usd(self, config: BudgetConfig) -> float | None:
        """A project cannot disable a total ceiling."""
        return getattr(config, self.config_key) if config.enabled or self.is_total else None

    def is_unattended_only(self, config: BudgetConfig) -> bool:
        owning_config = config.user_config if self.is_total else config
        return owning_config is not None and owning_config.ceilings_apply_to == "unattended"


CEILING_KINDS = {
    kind.rule: kind
    for kind in (
        CeilingKind(SESSION_BUDGET, "session", "session", "--session", "This session has"),
        CeilingKind(DAILY_BUDGET, "daily", "day", "--today", "Today this project has"),
        CeilingKind(
            block_codes.MONTHLY_BUDGET, "monthly", "month", "--month", "This month this project has"
        ),
        CeilingKind(
            block_codes.TOTAL_DAILY_BUDGET,
            "total daily",
            "day",
            "--total-today",
            "Today all projects together have",
        ),
        CeilingKind(
            block_codes.TOTAL_MONTHLY_BUDGET,
            "total monthly",
            "month",
            "--total-month",
            "This month all projects together have",
        ),
    )
}


class Ceiling:
    """The limit on the spend in `scope`."""

    def __init__(
        self,
        *,
        kind: CeilingKind,
        config: BudgetConfig,
        scope: str,
        configured_usd: float,
        increase: Money,
        spent: Money,
        session_id: str,
    ) -> None:
        self.kind = kind
        self.rule = kind.rule
        self.scope = scope
        self.spent = spent
        self.increase = increase
        self.limit = Money.parse_decimal(configured_usd) + increase
        self.is_reached = spent >= self.limit
        default_usd = (
            BudgetConfig.session_cost_ceiling_usd
            if kind.rule == SESSION_BUDGET
            else BudgetConfig.daily_cost_ceiling_usd
        )
        # What an approval allows beyond `spent`.
        self.increment = Money.parse_decimal(configured_usd or default_usd or 0)
        # Stored in tickets and denials, so it keeps the format of a sum of floats.
        self.fingerprint = f"{scope} {configured_usd + float(increase)}"
        self._config = config
        self._session_id = session_id

    @property
    def is_warning_due(self) -> bool:
        """A raise moves the threshold by its whole amount, since only that much is left."""
        fraction = self._config.warn_at_fraction
        threshold = float(self.limit - self.increase) * (fraction or 0) + float(self.increase)
        return bool(fraction) and float(self.spent) >= threshold

    def format_raise_command(self, amount: Money) -> str:
        """Return the command that adds `amount`, rounded up to cents, to this ceiling only."""
        import shlex

        option = self.kind.option
        if self.rule == SESSION_BUDGET:
            separator = "=" if self._session_id.startswith("-") else " "
            option += separator + escape_for_display(shlex.quote(self._session_id))
        amount = Money(-(amount * -1).count_units(2), scale=2)
        command = f"approval-gate budget raise {amount.format_decimal().removesuffix('.00')}"
        return f"`{command} {option}` (to {format_usd(self.limit + amount)})"

    def format_lift_command(self) -> str:
        """Return the command that puts the limit `increment` above the spend."""
        return self.format_raise_command(self.spent + self.increment - self.limit)

    @property
    def limit_text(self) -> str:
        return f"{format_usd(self.limit)} ceiling"

    @property
    def summary(self) -> str:
        return self.format_summary(names_session=False)

    def format_summary(self, names_session: bool) -> str:
        """Set `names_session` for text that is read outside the session."""
        kind, subject = self.kind, self.kind.subject
        if names_session and self.rule == SESSION_BUDGET:
            subject = f"Session {escape_for_display(self._session_id, 60)} has"
        pronoun = "their" if kind.is_total else "its"
        qualifier = " for unattended runs" if kind.is_unattended_only(self._config) else ""
        spent_text = format_usd(self.spent)
        return f"{subject} spent about {spent_text} of {pronoun} {self.limit_text}{qualifier}."

    @property
    def setting(self) -> str:
        """The config key, and the file that sets it or would override its default."""
        from approval_gate.config.sources import find_source_path

        key = self.kind.config_key
        return f"{key} in {find_source_path(self._config, key) or self._config.path}"

    def create_record(self, project: Project) -> ReachedCeiling:
        return ReachedCeiling(
            scope=self.scope,
            limit=self.limit,
            spent=self.spent,
            increment=self.increment,
            increase=self.increase,
            config_path=get_override_path(project),
        )

    def create_increase(self, headroom: Money) -> LimitIncrease:
        """Return the increase that puts the limit at least `headroom` above the spend."""
        from approval_gate.model.decision import LimitIncrease

        amount = max(self.spent + headroom - self.limit, Money(0))
        return LimitIncrease(scope=self.scope, amount=amount, expected_total=self.increase)


def get_override_path(project: Project) -> str:
    """Return the path of the budget config, or "" if it is the project's own file."""
    path = project.budget.path
    return "" if os.path.normpath(path) == os.path.join(project.root, BUDGET_CONFIG_NAME) else path


def read_increase(project: Project, scope: str) -> Money:
    """Return zero if the store is unavailable, so that the configured ceiling still applies."""
    with BestEffort(project, "read ceiling increase"):
        return open_store(project).get_limit_increase(scope)
    return Money(0)


def read_limit(project: Project, scope: str) -> Money | None:
    """Return the ceiling of `scope` with its increases, or None if it is disabled or expired."""
    for kind in CEILING_KINDS.values():
        usd = kind.get_configured_usd(project.budget)
        if usd is not None and kind.format_scope(parse_scope(scope)[2]) == scope:
            return Money.parse_decimal(usd) + read_increase(project, scope)
    return None


def select_near_ceilings(session: Session, totals: SpendTotals, is_attended: bool) -> list[Ceiling]:
    """Return the ceilings that apply to `session`, or none if each is below its warning."""
    config = session.project.budget
    kinds = [
        kind
        for kind in CEILING_KINDS.values()
        # A probe has its own spend, which the owner's real totals must not affect.
        if not (kind.is_total and session.is_probe)
        and not (is_attended and kind.is_unattended_only(config))
    ]
    ceilings = list_ceilings(session.project, totals, kinds)
    _discard_stale_counters(session, ceilings)
    fraction = min(config.warn_at_fraction or 1, 1)
    is_near = any(float(ceiling.spent) >= float(ceiling.limit) * fraction for ceiling in ceilings)
    return ceilings if is_near else []


def _discard_stale_counters(session: Session, ceilings: Iterable[Ceiling]) -> None:
    """An undone raise restores a fingerprint, whose old refusals must not end the run at once."""
    if isinstance(counters := session.state.get("stops"), dict):
        for fingerprint in counters.keys() - {ceiling.fingerprint for ceiling in ceilings}:
            del counters[fingerprint]


def list_project_ceilings(
    project: Project, unsaved_totals: Iterable[SpendTotals] = ()
) -> list[Ceiling]:
    """Return the configured ceilings other than a session's."""
    from approval_gate.budget.period_spend import build_project_totals

    kinds = [kind for kind in CEILING_KINDS.values() if kind.rule != SESSION_BUDGET]
    return list_ceilings(project, build_project_totals(project, unsaved_totals), kinds)


def list_ceilings(
    project: Project,
    totals: SpendTotals,
    kinds: Iterable[CeilingKind] = CEILING_KINDS.values(),
    max_usd_by_scope: Mapping[str, float] | None = None,
) -> list[Ceiling]:
    """Return the ceiling of each of `kinds` that is configured.

    An entry of `max_usd_by_scope` replaces a configured value that is higher or disabled.
    """
    ceilings = []
    for kind in kinds:
        scope = kind.format_scope(totals.session_id)
        candidates = kind.get_configured_usd(project.budget), (max_usd_by_scope or {}).get(scope)
        if usd_values := [usd for usd in candidates if usd is not None]:
            ceiling = Ceiling(
                kind=kind,
                config=project.budget,
                scope=scope,
                configured_usd=min(usd_values),
                increase=read_increase(project, scope),
                spent=_measure_spend(project, kind, totals),
                session_id=totals.session_id,
            )
            ceilings.append(ceiling)
    return ceilings


def _measure_spend(project: Project, kind: CeilingKind, totals: SpendTotals) -> Money:
    """If a read fails, `totals` is a lower bound, and no spend counts as attended."""
    scope = kind.format_scope(totals.session_id)
    spent = convert_nanodollars(totals.session if kind.rule == SESSION_BUDGET else totals.today)
    if kind.rule not in (SESSION_BUDGET, DAILY_BUDGET):
        with BestEffort(project, f"read {kind.name} spend"):
            from approval_gate.budget.period_spend import compute_unsaved_spend

            unsaved_spend = compute_unsaved_spend(project, totals, kind.format_period())
            spent = open_spend_store(project).get_scope_spend(scope) + unsaved_spend
    return subtract_exempt_spend(project, kind, scope, spent)


def subtract_exempt_spend(project: Project, kind: CeilingKind, scope: str, spent: Money) -> Money:
    """Return the part of `spent` that the ceiling of `scope` counts."""
    if kind.is_unattended_only(project.budget):
        with BestEffort(project, "read attended spend"):
            spent = max(spent - open_spend_store(project).get_attended_spend(scope), Money(0))
    return spent


def compute_counted_session_spend(project: Project, session_id: str, spent: Money) -> Money:
    kind = CEILING_KINDS[SESSION_BUDGET]
    return subtract_exempt_spend(project, kind, kind.format_scope(session_id), spent)
