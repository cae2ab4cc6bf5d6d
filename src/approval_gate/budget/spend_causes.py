"""Names the unexpected parts of a reached ceiling's spend, whichever run they come from."""

from __future__ import annotations

from collections import Counter

from approval_gate._util import clock
from approval_gate._util.document_access import get_table
from approval_gate.model.spend import convert_nanodollars, format_usd
from approval_gate.storage.files.spend import read_daily_spend
from approval_gate.storage.local import project_registry
from approval_gate.storage.local.scan_record import ScanRecord, read_session_state
from approval_gate.storage.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from approval_gate._util import JsonObject
    from approval_gate.budget.ceilings import Ceiling
    from approval_gate.model.usage import SpendTotals
    from approval_gate.storage.local.session import Session

# Transcripts are read for at most this many sessions of a project, the most expensive first.
_MAX_INSPECTED_SESSIONS = 10


def describe_spend_causes(
    session: Session, ceilings: Sequence[Ceiling], totals: SpendTotals | None
) -> str:
    """Describe the unknown models and pre-installation spend in `ceilings`, or return ""."""
    models, earlier_nanodollars = set(totals.unknown_models if totals else ()), 0
    with session.suppress_errors("describe spend"):
        for ceiling in () if session.is_probe else ceilings:
            causes = [_find_causes(session, ceiling, p) for p in _list_projects(session, ceiling)]
            models.update(*(project_models for project_models, _ in causes))
            earlier_nanodollars = max(earlier_nanodollars, sum(cost for _, cost in causes))
    sentences = []
    if models:
        sentences.append(f"No price is known for {', '.join(map(repr, sorted(models)))[:200]}.")
        if session.project.budget.unknown_model_policy != "ignore":
            sentences.append(
                'The highest current rate applies until "pricing_usd_per_mtok" sets one.'
            )
    if earlier_spend := convert_nanodollars(earlier_nanodollars).round_to(2):
        sentences.append(
            f"{format_usd(earlier_spend)} was spent before the gate was installed, and counts"
            " because its session was resumed under the gate."
        )
    return " ".join(sentences)


def _list_projects(session: Session, ceiling: Ceiling) -> Iterator[Project]:
    own_project = session.project
    yield own_project
    for root in project_registry.list_existing_roots() if ceiling.kind.is_total else ():
        if (project := Project(root)).get_budget_path() != own_project.get_budget_path():
            yield project


def _find_causes(session: Session, ceiling: Ceiling, project: Project) -> tuple[set[str], int]:
    """Return the unknown models, and the pre-installation nanodollars, that `project` adds."""
    record = ScanRecord(project)
    period = "" if ceiling.kind.unit == "session" else ceiling.kind.format_period()
    states = _read_contributing_states(session, ceiling, project, period)
    models: set[str] = set()
    for session_id, state in states.items():
        # The scan's notes outlast a session's state.
        last_days = get_table(record.notes.get(session_id), "unknown")
        names = get_table(state, "spend").get("unknown_models", ()) if state else last_days
        models.update(name for name in names if last_days.get(name, period) >= period)
    if not record.started_at or clock.format_local_date(record.started_at) < period:
        return models, 0
    from approval_gate.budget.earlier_spend import compute_resumed_spend

    hooked_states = [entry for entry in states.items() if "transcripts" in entry[1]]
    inspected_states = dict(hooked_states[:_MAX_INSPECTED_SESSIONS])
    return models, compute_resumed_spend(project, inspected_states, record.started_at, period)


def _read_contributing_states(
    session: Session, ceiling: Ceiling, project: Project, period: str
) -> dict[str, JsonObject]:
    """Return the state of each session that `ceiling` counts, the most expensive first."""
    if not period:
        return {session.id: dict(session.state)}
    is_month = ceiling.kind.unit == "month"
    shares = Counter[str]()
    for day in [f"{period}-{number:02}" for number in range(1, 32)] if is_month else [period]:
        shares.update(read_daily_spend(project.get_budget_path(), day))
    states = {name: read_session_state(project, name) for name, usd in shares.most_common() if usd}
    if project is session.project and session.id in states:  # It is saved only when it is closed.
        states[session.id] = dict(session.state)
    if ceiling.kind.is_unattended_only(session.project.budget):
        return {name: state for name, state in states.items() if not state.get("attended")}
    return states
