"""Prints a project's ceilings and loop stops, for `status` and `report`."""

from __future__ import annotations

from collections.abc import Iterable

from approval_gate._util.display import escape_for_display, format_age
from approval_gate.budget.loop_stops import LoopStop
from approval_gate.budget.summary import SpendSummary
from approval_gate.cli.common import format_bar
from approval_gate.model.money import Money
from approval_gate.model.spend import format_usd

_LABEL_WIDTH = 8


def print_section(label: str, lines: Iterable[str]) -> None:
    """Print `lines` indented, with `label` before the first."""
    for index, line in enumerate(lines):
        print(("" if index else label).ljust(_LABEL_WIDTH), escape_for_display(line))


def format_spend(spent: Money, ceiling: Money) -> str:
    bar = format_bar(float(spent), float(ceiling), 16)
    return f"{bar} {format_usd(spent)} of {format_usd(ceiling)}"


def format_period_lines(spend: SpendSummary) -> list[str]:
    """Return a line for today, for this month, and for each ceiling over all projects."""
    lines = [
        f"{format_spend(period.counted, period.ceiling.limit)} {period.name}"
        if period.ceiling
        else f"{format_usd(period.spent)} {period.name}, no ceiling"
        for period in (spend.today, spend.month)
    ]
    return lines + [
        f"{format_spend(ceiling.spent, ceiling.limit)} {label}"
        for label, ceiling in spend.total_ceilings.items()
    ]


def print_loop_stops(stops: Iterable[LoopStop]) -> None:
    lines = []
    for stop in stops:
        subject = f"{stop.rule} in session {stop.session_id[:60]}"
        lines.append(f"{subject}, {format_age(stop.timestamp)}: {stop.outcome}")
        lines.append(f"  {escape_for_display(stop.call_text, 200)}")
    print_section("Loops", lines)
