"""Formats the evidence report as Markdown. No recorded value can inject markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from approval_gate._util.display import escape_for_display

if TYPE_CHECKING:
    from approval_gate._util import JsonObject


_REGISTRATION_HEADINGS = {"harness": "Harness", "scope": "Scope", "file": "Registered in"}
_CHECK_HEADINGS = {"status": "Result", "check": "Check", "detail": "Detail"}
_ATTEMPT_HEADINGS = {"ts": "Time", "rule": "Rule", "attempted": "Attempted"}
_DAY_HEADINGS = {
    "day": "Day (UTC)",
    "routed": "Routed",
    "in_transcripts": "In transcripts",
    "without_the_gate": "Without the gate",
}
_GAP_HEADINGS = {
    "harness": "Harness",
    "session": "Run",
    "unseen": "Unseen",
    "calls": "Calls",
    "first": "From",
    "last": "To",
}


def _format_code_span(value: object) -> str:
    """Return a code span that `value` cannot terminate, inside or outside a table."""
    text = escape_for_display(value).replace("|", "\\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text or ' '}`"


def _format_cell(value: object) -> str:
    return str(value) if isinstance(value, int) else _format_code_span(value)


def _format_table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [f"| {' | '.join(map(_format_cell, row))} |" for row in rows]
    header_lines = [f"| {' | '.join(headings)} |", "|" + "---|" * len(headings)]
    return "\n".join(header_lines + lines) if lines else "None."


def _format_records(heading_by_key: dict[str, str], records: Iterable[JsonObject]) -> str:
    """Return a table with one column for each key of `heading_by_key`."""
    rows = ([record[key] for key in heading_by_key] for record in records)
    return _format_table(list(heading_by_key.values()), rows)


def format_evidence_markdown(report: JsonObject) -> str:
    control, activity, enforcement = report["control"], report["activity"], report["enforcement"]
    attempts = enforcement.get("attempts")
    problems = [check for check in report["checks"] if check["status"] in ("FAIL", "WARN")]
    days = [{"day": day, **counts} for day, counts in activity["by_day"].items()]
    first_call, last_call = report["window"]["first_call"], report["window"]["last_call"]
    sections = [
        "# approval-gate: evidence of operation",
        f"**{report['status']}**: {_format_code_span(report['reason'])}",
        report["hook"]["fix"] and f"Fix: {_format_code_span(report['hook']['fix'])}",
        f"Project {_format_code_span(report['project'])}, reported {report['generated_at']} by"
        f" {report['generated_by']}.",
        "## 1. The control",
        "A hook judges each of an agent's tool calls before it runs, and blocks these acts.",
        _format_table(
            ("Rule", "Stops"),
            [
                *control["rules"].items(),
                *((rule, "the owner's own rule") for rule in control["own_rules"]),
                *((rule, "DISABLED") for rule in control["disabled_rules"]),
            ],
        ),
        _format_records(_REGISTRATION_HEADINGS, control["registered"]),
        _format_table(("Token spend ceiling", "USD"), control["ceilings_usd"].items()),
        f"Ceilings apply to {_format_code_span(control['ceilings_apply_to'])} runs."
        f" Loop detection is {'on' if control['loop_detection'] else 'OFF'}.",
        _format_table(
            ("Record", "Path", "Writable"),
            (
                (name, entry["path"], "yes" if entry["writable"] else "NO")
                for name, entry in control["records"].items()
            ),
        ),
        "Checks that did not pass:",
        _format_records(_CHECK_HEADINGS, problems),
        "## 2. The window",
        f"From {_format_code_span(first_call)} to {_format_code_span(last_call)}."
        if last_call
        else "No call is on record.",
        "## 3. Calls routed through it",
        f"{_format_code_span(activity['calls'])} calls, and apart from them"
        f" {_format_code_span(activity['probes'])} probes."
        f" Subagent coverage is {_format_code_span(activity['subagent_coverage'])}.",
        _format_records(_DAY_HEADINGS, days),
        "Runs with calls that the gate did not see:",
        _format_records(_GAP_HEADINGS, activity["gaps"]),
        "## 4. What it blocked, and what humans decided",
        f"{enforcement['blocks_in_logs']} blocks, {enforcement['attribution']}."
        f" Runs that the gate ended: {enforcement['runs_ended']}.",
        enforcement.get("discrepancy"),
        _format_table(("Rule", "Blocks"), enforcement["by_rule"].items()),
        _format_table(
            ("Decision or event", "Count"),
            [*enforcement["decisions"].items(), *enforcement["activity"].items()],
        ),
        "Command text is withheld."
        if attempts is None
        else _format_records(_ATTEMPT_HEADINGS, attempts),
        "## 5. What this does not prove",
        "\n".join(f"- {limitation}" for limitation in report["limits"]),
        "## 6. The exact files",
        _format_table(("File", "SHA-256"), report["artifacts"].items()),
        f"Report digest, the SHA-256 of the canonical JSON: `{report['report_digest']}`",
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
