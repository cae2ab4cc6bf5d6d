"""`status`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from typing import TypeVar

from approval_gate._util import clock
from approval_gate._util.display import escape_for_display
from approval_gate._util.scoped_cache import open_cache_scope
from approval_gate.approvals import history
from approval_gate.budget.approval_plan import partition_tickets
from approval_gate.budget.ceilings import compute_counted_session_spend
from approval_gate.budget.loop_stops import list_loop_stops
from approval_gate.budget.summary import SessionSummary, SpendSummary, load_spend_summary
from approval_gate.cli.common import (
    add_target_option,
    colour_text,
    get_target_directory,
    load_target_project,
    print_json,
)
from approval_gate.cli.spend_display import (
    format_period_lines,
    format_spend,
    print_loop_stops,
    print_section,
)
from approval_gate.cli.ticket_display import print_ticket_summary
from approval_gate.model.authorization import Grant
from approval_gate.model.money import Money
from approval_gate.model.spend import ESTIMATE_DISCLAIMER, format_usd
from approval_gate.reports import spend_notes
from approval_gate.storage import open_store
from approval_gate.storage.errors import DamagedRecordError, StoreUnavailableError
from approval_gate.storage.project import Project
from approval_gate.storage.trust_tier import read_trust_tier
from approval_gate.verify.check_results import FAIL, STATUS_COLOURS, CheckResult
from approval_gate.verify.health import Health, check_health

_Record = TypeVar("_Record")
_MAX_LISTED_ITEMS = 5


def define_status(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser, include_json=True)


def run_status(args: argparse.Namespace) -> None:
    project = load_target_project(args)
    trust_tier = read_trust_tier(project)
    with open_cache_scope():  # The health check also needs the spend.
        health = check_health(project, launch_directory=get_target_directory(args))
        spend = load_spend_summary(project.root)
    tickets = _read_records(open_store(project).list_open_tickets, health)
    waiting_tickets, obsolete_tickets = partition_tickets(project, tickets or ())
    grants = _read_records(lambda: history.list_redacted_grants(project), health)
    loop_stops, config_paths = list_loop_stops(project), _list_config_paths(project)
    is_detecting_loops = project.budget.is_loop_detection_enabled
    if args.json:
        status = {
            "project": project.root,
            "hook": health.build_json(),
            "tier": {
                "value": trust_tier.value,
                "source": trust_tier.source,
                "message": trust_tier.message,
            },
            "open_tickets": [ticket.id for ticket in tickets or ()],
            "obsolete_tickets": [ticket.id for ticket, _ in obsolete_tickets],
            "grants": list(map(_encode_grant, grants or ())),
            "spend": spend.serialize_fields(),
            "loops": {
                "enabled": is_detecting_loops,
                "stops": [stop.serialize_fields() for stop in loop_stops],
            },
            "configs": config_paths,
            "problems": list(map(_format_problem, health.problems)),
        }
        print_json(status)
        return
    print(f"Project  {escape_for_display(project.root)}")
    state = colour_text(health.state, STATUS_COLOURS[health.status])
    print(f"Hook     {state}: {escape_for_display(health.detail)}")
    _print_fix(health.fix)
    print(f"Tier     {escape_for_display(trust_tier.message)}")
    print_section("Config", config_paths or ["built-in defaults"])
    _print_spend(project, spend)
    if not (loop_stops or (is_detecting_loops and spend.is_enabled)):
        print_section("Loops", [f"detection is {'on' if is_detecting_loops else 'off'}"])
    print_loop_stops(loop_stops)
    obsolete_note = f", {len(obsolete_tickets)} obsolete" if obsolete_tickets else ""
    print(
        "Tickets ", "unknown" if tickets is None else f"{len(waiting_tickets)} open{obsolete_note}"
    )
    for ticket, outlook in waiting_tickets[-_MAX_LISTED_ITEMS:]:
        print(end=" " * 9)
        print_ticket_summary(history.redact_ticket_summary(project, ticket))
        for line in outlook.raise_lines:
            print(" " * 11, line)
    print("Grants  ", "unknown" if grants is None else f"{len(grants)} live")
    for grant in (grants or [])[-_MAX_LISTED_ITEMS:]:
        print(" " * 8, _format_grant(grant))
    for problem in health.other_problems:
        label = colour_text("Problem ", STATUS_COLOURS[problem.status])
        print(label, escape_for_display(_format_problem(problem)))
        _print_fix(problem.fix)


def _read_records(read: Callable[[], list[_Record]], health: Health) -> list[_Record] | None:
    """Return the result of `read`. If the store fails, return None and add that to `health`."""
    try:
        return read()
    except DamagedRecordError as error:
        detail, fix = error.problem, error.fix
    except StoreUnavailableError as error:
        detail, fix = str(error), "Make the file readable, or restore it"
    if all(problem.fix != fix for problem in health.problems):
        health.other_problems.append(CheckResult(FAIL, "stored records", detail, fix))
    return None


def _encode_grant(grant: Grant) -> dict[str, object]:
    expiry = clock.format_timestamp(grant.expires_at)
    return {
        "id": grant.ticket_id,
        "ask": grant.ask,
        "left": grant.remaining_uses,
        "expires": expiry,
    }


def _format_grant(grant: Grant) -> str:
    expiry = clock.format_timestamp(grant.expires_at)[:16]
    limits = f"{grant.remaining_uses or 'unlimited'} left, until {expiry} UTC"
    if grant.script_path:
        limits = f"always, until {escape_for_display(grant.script_path)} changes"
    return f"#{grant.ticket_id} {escape_for_display(grant.ask, 100)} ({limits})"


def _format_problem(problem: CheckResult) -> str:
    return f"{problem.check[:1].upper()}{problem.check[1:]}: {problem.detail}"


def _print_fix(fix: str) -> None:
    if fix:
        print(f"         Fix: {escape_for_display(fix)}")


def _list_config_paths(project: Project) -> list[str]:
    """Return the config files that apply: the project's, and then the user-wide ones."""
    configs = project.config, project.budget
    paths = [config.path for config in configs]
    paths += [config.user_config.path for config in configs if config.user_config]
    return list(filter(os.path.isfile, dict.fromkeys(paths)))


def _format_session_line(project: Project, session: SessionSummary) -> str:
    label = f"session {session.session_id[:60]}"
    if session.ceiling is None:
        return f"{format_usd(session.spent)} {label}, no ceiling"
    counted = compute_counted_session_spend(project, session.session_id, session.spent)
    attended = (session.spent - counted).round_to(2)
    note = f", without {attended} attended" if attended else ""
    return f"{format_spend(counted, session.ceiling)} {label}{note}"


def _print_spend(project: Project, spend: SpendSummary) -> None:
    if not spend.is_counted:
        print("Spend    not counted: the budget is off")
        return
    session_lines = [_format_session_line(project, session) for session in spend.sessions]
    if spend.is_enabled and not session_lines:
        limit = spend.session_ceiling
        text = "No ceiling for a" if limit is None else format_spend(Money(0), limit)
        session_lines = [f"{text} session (none has spent today)"]
    notes = [
        *spend_notes.format_scope_notes(project.budget, spend),
        *spend_notes.format_source_notes(project.budget),
        *spend_notes.format_cost_notes(spend.models_by_basis, spend.estimate_count),
    ]
    print_section("Spend", [*format_period_lines(spend), *session_lines, *notes])
    print(" " * 8, colour_text(ESTIMATE_DISCLAIMER, "dim"))
