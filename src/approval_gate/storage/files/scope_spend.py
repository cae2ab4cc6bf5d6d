"""The spend in the scope of a ceiling, and the part of it that a person attended."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.model.money import Money
from approval_gate.model.spend import convert_nanodollars, parse_scope
from approval_gate.model.usage import NANODOLLARS_PER_USD
from approval_gate.storage import journal, layout
from approval_gate.storage.files import spend
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.session import compute_session_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.storage.project import Project


def read_daily_shares(project: Project, day: str) -> dict[str, Money]:
    shares = spend.read_daily_spend(project.get_budget_path(), day)
    return {session_id: Money.parse_decimal(usd) for session_id, usd in shares.items()}


def read_scope_spend(project: Project, scope: str) -> Money:
    is_total, unit, name = parse_scope(scope)
    if unit == "session":
        from approval_gate.storage.files.session_totals import read_session_spend

        session_spend = read_session_spend(project, name)
        return session_spend.total if session_spend else Money(0)
    if not is_total:
        return _read_project_spend(project, name)
    from approval_gate.storage.files.spend_log import read_summaries

    with BestEffort(project, "import spend") as attempt:
        _import_missing_spend(project)
    summaries = read_summaries(project, name).values()
    total = convert_nanodollars(sum(summary["total"] for summary in summaries))
    return max(total, _read_project_spend(project, name)) if attempt.has_failed else total


def read_attended_spend(project: Project, scope: str) -> Money:
    from approval_gate.storage.files.spend_log import read_summaries

    is_total, unit, name = parse_scope(scope)
    nanodollars = 0
    for day, summary in read_summaries(project, "" if unit == "session" else name).items():
        attended_shares = summary["sessions"]
        if is_total:
            nanodollars += summary["attended"]
        elif unit == "session":
            nanodollars += attended_shares.get(compute_session_key(name), 0)
        elif attended_shares:
            for session_id, usd in spend.read_daily_spend(project.get_budget_path(), day).items():
                attended_share = attended_shares.get(compute_session_key(session_id), 0)
                nanodollars += min(round(usd * NANODOLLARS_PER_USD), attended_share)
    return convert_nanodollars(nanodollars)


def _read_project_spend(project: Project, period: str) -> Money:
    directory = project.get_budget_path()
    is_month = len(period) == len("YYYY-MM")
    days = [f"{period}-{number:02}" for number in range(1, 32)] if is_month else [period]
    shares = (usd for day in days for usd in spend.read_daily_spend(directory, day).values())
    return convert_nanodollars(sum(round(usd * NANODOLLARS_PER_USD) for usd in shares))


def _import_missing_spend(project: Project) -> None:
    """Other projects are read only when this one is first seen, or has failed to log a line."""
    record_path = spend.get_spend_log_path("imported.json")
    marker_path = project.get_budget_path(layout.MESSAGE_DIRECTORY, spend.UNLOGGED_MARKER)
    is_imported = project.get_budget_path() in journal.read_document(record_path)
    if not is_imported or os.access(marker_path, os.F_OK):
        from approval_gate.storage.files.spend_log_import import import_spend

        import_spend(project, record_path)
