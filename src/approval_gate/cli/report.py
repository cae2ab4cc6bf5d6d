"""The `report` command."""

from __future__ import annotations

import argparse
import gc
from collections.abc import Mapping

from approval_gate._util.display import escape_for_display
from approval_gate.budget.loop_stops import list_loop_stops
from approval_gate.budget.project_runs import ProjectRuns
from approval_gate.budget.summary import build_spend_summary
from approval_gate.cli.common import (
    add_target_option,
    colour_text,
    format_bar,
    load_target_project,
    print_json,
    print_table,
)
from approval_gate.cli.spend_display import format_period_lines, print_loop_stops, print_section
from approval_gate.harnesses.discovery import find_transcripts
from approval_gate.model.money import Money
from approval_gate.model.spend import ESTIMATE_DISCLAIMER, format_usd
from approval_gate.reports import spend_notes
from approval_gate.reports.spend_report import (
    SpendReport,
    build_project_report,
    build_transcript_report,
)
from approval_gate.storage.project import Project

_MAX_LISTED_ROWS = 15


def define_report(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser, include_json=True)
    parser.add_argument(
        "path", nargs="?", metavar="TRANSCRIPT_OR_DIR", help="default: this project's runs"
    )


def run_report(args: argparse.Namespace) -> None:
    gc.disable()  # There may be a million records, and none has a reference cycle.
    project = load_target_project(args)
    if args.path is None:
        _run_project_report(project, args.json)
        return
    report = build_transcript_report(project, find_transcripts(project.root, args.path))
    if args.json:
        print_json(report.serialize_fields())
    else:
        _print_costs(report)
        _print_notes(project, report)


def _run_project_report(project: Project, is_json: bool) -> None:
    runs = ProjectRuns(project)
    spend, loop_stops = build_spend_summary(project, runs), list_loop_stops(project)
    report = build_project_report(project, runs, spend)
    if is_json:
        stops = [stop.serialize_fields() for stop in loop_stops]
        loops = {"enabled": project.budget.is_loop_detection_enabled, "stops": stops}
        print_json({**report.serialize_fields(), "spend": spend.serialize_fields(), "loops": loops})
        return
    _print_costs(report)
    if spend.is_counted or loop_stops:
        print()
    if spend.is_counted:
        notes = spend_notes.format_scope_notes(project.budget, spend)
        notes += spend_notes.format_source_notes(project.budget)
        print_section("Spend", [*format_period_lines(spend), *notes])
    print_loop_stops(loop_stops)
    _print_notes(project, report)


def _print_costs(report: SpendReport) -> None:
    amount_text = format_usd(report.total_cost)
    if report.problems:  # An unread cost must not appear as zero.
        is_zero = not report.total_cost.round_to(2)
        amount_text = "unknown" if is_zero else f"about {amount_text}"
        print(colour_text(f"Total {amount_text}", "bold"), "(see the problems below)")
    elif report.cost_by_model:
        print(colour_text(f"Total {amount_text}", "bold"))
    else:
        print(colour_text(f"Total {amount_text}", "bold"), "(no usage was found)")
    if report.cost_by_model:
        _print_models(report)
        _print_ranking("subagent", report.cost_by_subagent)
        _print_ranking("session", report.cost_by_session)
        _print_days(report.cost_by_day)


def _print_notes(project: Project, report: SpendReport) -> None:
    notes = [f"Problem: {problem.reason}" for problem in report.problems[:_MAX_LISTED_ROWS]]
    if (other_count := len(report.problems) - _MAX_LISTED_ROWS) > 0:
        notes.append(f"--json lists {other_count} more problems.")
    notes += spend_notes.format_unknown_models(project.budget, report.models_by_basis["unknown"])
    notes += spend_notes.format_cost_notes(report.models_by_basis, report.estimates.messages)
    if report.estimated_cost.round_to(2):
        notes.append(f"Estimates add {format_usd(report.estimated_cost)} to the total.")
    print()
    for note in notes:
        print(escape_for_display(note))
    print(f"{ESTIMATE_DISCLAIMER} Prices are from {report.prices_date}.")


def _print_models(report: SpendReport) -> None:
    rows = [["model", "messages", "input", "output", "cache read", "cache write", "cost"]]
    for model, cost in report.cost_by_model.items():
        counts = report.counts_by_model[model]
        columns = (
            counts.messages,
            counts.input_tokens,
            counts.output_tokens,
            counts.cache_read_input_tokens,
            counts.cache_creation_input_tokens,
        )
        rows.append([model, *(f"{count:,}" for count in columns), format_usd(cost)])
    print(colour_text("\nBy model", "bold"))
    print_table(rows)


def _print_ranking(group_name: str, costs: Mapping[str, Money]) -> None:
    if not costs:
        return
    heading = f"\nBy {group_name}"
    if len(costs) > _MAX_LISTED_ROWS:
        heading += f" (the top {_MAX_LISTED_ROWS} of {len(costs)})"
    print(colour_text(heading, "bold"))
    names = sorted(costs, key=lambda name: costs[name], reverse=True)
    print_table((name, format_usd(costs[name])) for name in names[:_MAX_LISTED_ROWS])


def _print_days(costs: Mapping[str, Money]) -> None:
    max_usd = float(max(costs.values()))
    print(colour_text("\nBy day", "bold"))
    print_table(
        (day, format_bar(float(cost), max_usd), format_usd(cost)) for day, cost in costs.items()
    )
