"""The inbox's views. They call the same functions as the command line."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass

from flask import Blueprint, abort, current_app, render_template, request, url_for
from werkzeug import Response

from approval_gate._util import UserError
from approval_gate._util.scoped_cache import open_cache_scope
from approval_gate.approvals import decisions, history
from approval_gate.budget import increases
from approval_gate.budget.approval_plan import assess_ticket, partition_tickets
from approval_gate.budget.ceilings import CEILING_KINDS, compute_counted_session_spend
from approval_gate.budget.loop_stops import list_loop_stops
from approval_gate.budget.run_spend import RunSpend
from approval_gate.budget.summary import build_spend_summary
from approval_gate.model.history import HISTORY_KINDS, TicketDetails
from approval_gate.model.spend import ESTIMATE_DISCLAIMER
from approval_gate.orchestration import decisions as ticket_decisions
from approval_gate.reports import evidence, spend_notes
from approval_gate.reports.evidence_markdown import format_evidence_markdown
from approval_gate.server.health_monitor import HealthMonitor
from approval_gate.server.submissions import deduplicate_submissions
from approval_gate.storage import open_store
from approval_gate.storage.errors import StoreUnavailableError, TicketNotFoundError
from approval_gate.storage.local import project_registry
from approval_gate.storage.project import Project
from approval_gate.storage.trust_tier import read_trust_tier
from approval_gate.verify.health import HEALTH_STATES, Health

blueprint = Blueprint("pages", __name__)
_MAX_TICKETS = 50
_EVENTS_PER_PAGE = 100
_MAX_EVENTS = 5000


@dataclass(frozen=True)
class ListedProject:
    """A registered project. `key` identifies it in URLs."""

    key: str
    name: str
    root: str
    project: Project


def _list_projects(include_missing: bool = False) -> list[ListedProject]:
    return [
        ListedProject(
            project_registry.compute_project_key(root), os.path.basename(root), root, Project(root)
        )
        for root in project_registry.list_roots()
        if include_missing or os.path.isdir(root)
    ]


def _get_project_or_404(key: str) -> ListedProject:
    return next((entry for entry in _list_projects() if entry.key == key), None) or abort(404)


def _check_projects(
    check_health: Callable[[HealthMonitor, list[Project]], dict[str, Health]],
) -> list[tuple[ListedProject, Health]]:
    """Return the listed projects with their health, the most severe state first."""
    entries = _list_projects(include_missing=True)
    results = check_health(current_app.extensions["health"], [entry.project for entry in entries])
    checked_entries = [(entry, results[entry.root]) for entry in entries if entry.root in results]
    return sorted(checked_entries, key=lambda pair: HEALTH_STATES.index(pair[1].state))


@blueprint.get("/")
def show_inbox() -> str:
    entries = _list_projects()
    tickets, obsolete_tickets, grants, always_grants, store_errors = [], [], [], [], []
    for entry in entries:
        project = entry.project
        try:
            waiting, obsolete = partition_tickets(project, open_store(project).list_open_tickets())
            tickets += [(entry, *item) for item in waiting]
            obsolete_tickets += [(entry, *item) for item in obsolete]
            grants += [(entry, grant) for grant in history.list_redacted_grants(project)]
            always_grants += [(entry, *item) for item in _group_allowlist_entries(project).items()]
        except StoreUnavailableError as error:  # The other projects are still listed.
            store_errors.append((entry, str(error)))
    oldest_tickets = sorted(tickets, key=lambda item: item[1].timestamp)[:_MAX_TICKETS]
    obsolete_tickets.sort(key=lambda item: item[1].timestamp, reverse=True)
    gates = _check_projects(HealthMonitor.refresh_oldest_results)
    return render_template(
        "inbox.html",
        tickets=[
            (entry, history.redact_ticket(entry.project, ticket), outlook)
            for entry, ticket, outlook in oldest_tickets
        ],
        obsolete_tickets=obsolete_tickets,
        pending_count=len(tickets),
        grants=grants,
        store_errors=store_errors,
        loop_stops=[(entry, stop) for entry in entries for stop in list_loop_stops(entry.project)],
        always_grants=always_grants,
        decided=_find_decided_ticket(entries),
        failing_gates=[(entry, health) for entry, health in gates if health.is_alarm],
    )


def _group_allowlist_entries(project: Project) -> dict[int, list[str]]:
    """Return the entries of unrevoked `--always` approvals, by ticket id."""
    entries: dict[int, list[str]] = {}
    for grant in open_store(project).list_allowlist_grants():
        entries.setdefault(grant.ticket_id, []).append(grant.entry)
    return entries


def _find_decided_ticket(entries: list[ListedProject]) -> TicketDetails | None:
    """Return the ticket that was just answered. Its status comes from the store, not the URL."""
    ticket_id = request.args.get("done", type=int)
    for entry in entries:
        if ticket_id and entry.key == request.args.get("project"):
            return history.read_ticket_details(entry.project, ticket_id)
    return None


@blueprint.get("/ticket/<key>/<int:ticket_id>")
def show_ticket(key: str, ticket_id: int) -> str:
    entry = _get_project_or_404(key)
    try:
        details = history.read_ticket_details(entry.project, ticket_id)
    except TicketNotFoundError:
        abort(404)
    is_pending = details.status == "pending"
    outlook = assess_ticket(RunSpend(entry.project), details.ticket) if is_pending else None
    return render_template("ticket.html", project=entry, details=details, outlook=outlook)


@blueprint.post("/ticket/<key>/<int:ticket_id>")
@deduplicate_submissions
def decide_ticket(key: str, ticket_id: int) -> str:
    project, choice = _get_project_or_404(key).project, request.form["answer"]
    if choice == "revoke":
        ticket_decisions.revoke_ticket(project, ticket_id)
    else:
        answer = _parse_answer(choice)
        ticket_decisions.decide_ticket(project, ticket_id, answer, request.form["revision"])
    return url_for(".show_inbox", done=ticket_id, project=key)


def _parse_answer(choice: str) -> decisions.Answer:
    """`choice` is `once`, `always`, `deny` or a duration."""
    is_timed = choice not in ("once", "always", "deny")
    return decisions.Answer(
        is_approval=choice != "deny",
        note=request.form.get("note", "").strip(),
        times=request.form.get("times", type=int) if is_timed else None,
        duration_seconds=decisions.parse_duration(choice) if is_timed else None,
        is_always=choice == "always",
    )


@blueprint.get("/spend")
def show_spend() -> str:
    with open_cache_scope():
        projects = [
            (entry, build_spend_summary(entry.project), list_loop_stops(entry.project))
            for entry in _list_projects()
        ]
    return render_template(
        "spend.html",
        projects=projects,
        notes=spend_notes,
        estimate=ESTIMATE_DISCLAIMER,
        compute_counted_spend=compute_counted_session_spend,
    )


@blueprint.post("/spend/<key>")
@deduplicate_submissions
def change_ceiling(key: str) -> str:
    project, form = _get_project_or_404(key).project, request.form
    session_id = form.get("session") or None
    rule = None if session_id else form["rule"]
    if rule is not None:
        if rule not in CEILING_KINDS:
            abort(400)
        if form["scope"] != CEILING_KINDS[rule].format_scope():
            raise UserError("That page showed another period's ceiling. Reload it and try again.")
    shown_ceiling = form.get("ceiling", -1.0, type=float)
    if "undo" in form:
        increases.undo_raise(project, rule, session_id, shown_ceiling)
    else:
        usd = form.get("usd", 0.0, type=float)
        increases.raise_ceiling(project, usd, rule, session_id, shown_ceiling)
    return url_for(".show_spend")


@blueprint.get("/history")
def show_history() -> str:
    key, kind_name, search = (request.args.get(name, "") for name in ("project", "kind", "search"))
    kind = next((kind for kind in HISTORY_KINDS if kind == kind_name), None)
    limit = min(request.args.get("limit", _EVENTS_PER_PAGE, type=int), _MAX_EVENTS)
    entries = _list_projects()
    events = [
        (entry, event)
        for entry in entries
        if key in ("", entry.key)
        for event in history.search_history(entry.project, limit, kind, search)
    ]
    events.sort(key=lambda pair: pair[1].timestamp, reverse=True)
    next_page_url = url_for(".show_history", project=key, kind=kind, search=search, limit=limit * 4)
    return render_template(
        "history.html",
        events=events[:limit],
        projects=entries,
        kinds=HISTORY_KINDS,
        next_page_url=next_page_url if len(events) >= limit else "",
    )


@blueprint.get("/gates")
def show_gates() -> str:
    gates = [
        (entry, health, read_trust_tier(entry.project))
        for entry, health in _check_projects(HealthMonitor.check_all_projects)
    ]
    return render_template("gates.html", gates=gates)


@blueprint.post("/gates/<key>/dismiss")
@deduplicate_submissions
def dismiss_project(key: str) -> str:
    for root in project_registry.list_roots():
        if project_registry.compute_project_key(root) == key:
            if os.path.isdir(root):
                raise UserError(f"{root} exists. To unlist it, run approval-gate uninstall there.")
            project_registry.unregister_project(root)
    return url_for(".show_gates")


@blueprint.get("/gates/<key>/evidence.md")
def download_evidence_report(key: str) -> Response:
    report = evidence.build_evidence_report(_get_project_or_404(key).project)
    text = format_evidence_markdown(report)
    return Response(text, mimetype="text/markdown", headers={"Content-Disposition": "attachment"})
