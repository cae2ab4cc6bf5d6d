"""A block explains its spend, and the owner's commands see the spend that blocks."""

import os
import time

import pytest
from spend_fixtures import (
    MILLION,
    format_lines,
    register_workspace,
    set_installation_age,
    write_claude_run,
)
from workspace import Workspace, format_usage_row, get_hook_rule

from approval_gate import Gate
from approval_gate._util import clock


@pytest.mark.parametrize(
    ("key", "rule"),
    [
        ("daily_cost_ceiling_usd", "DAILY_BUDGET"),
        ("monthly_cost_ceiling_usd", "MONTHLY_BUDGET"),
        ("total_daily_cost_ceiling_usd", "TOTAL_DAILY_BUDGET"),
    ],
)
def test_block_and_ticket_name_the_unknown_model_of_another_run(workspace, key, rule):
    config_path = workspace.home / ".config/approval-gate/budget-guard.config.json"
    workspace.write_file(config_path, {"daily_cost_ceiling_usd": None, key: 20})
    source = Workspace(workspace.root.parent, "other") if "total" in key else workspace
    row = format_usage_row(model="unlisted", output_tokens=MILLION)
    write_claude_run(register_workspace(source), "unhooked", row)
    verdict = Gate(workspace.root).start_turn(session_id="new")
    assert verdict.rule == rule and "No price is known for 'unlisted'" in verdict.reason
    assert "No price is known for 'unlisted'" in workspace.run_cli_json("pending")[0]["ask"]


def test_session_block_omits_the_unknown_model_of_another_run(workspace):
    gate = Gate(workspace.root)
    gate.record_usage("unlisted", output_tokens=1000, session_id="other")
    gate.record_usage("gpt-4o", cost_usd=11, session_id="costly")
    verdict = gate.start_turn(session_id="costly")
    assert verdict.rule == "SESSION_BUDGET" and "unlisted" not in verdict.reason


def test_block_names_the_pre_installation_spend_of_a_resumed_session(workspace):
    path = write_claude_run(workspace, "old", format_usage_row(50))
    os.utime(path, (time.time() - 2,) * 2)
    set_installation_age(workspace, 1)
    gate = Gate(workspace.root)
    assert gate.start_turn(session_id="new").allowed
    resumed = gate.start_turn(session_id="old", transcript_path=str(path))
    later = gate.start_turn(session_id="new")
    assert (resumed.rule, later.rule) == ("SESSION_BUDGET", "DAILY_BUDGET")
    for text in (resumed.reason, later.reason, str(workspace.run_cli_json("pending"))):
        assert "$50.00 was spent before the gate was installed" in text


def test_end_of_a_turn_reports_unreadable_usage_once(installed_workspace):
    message = {"id": "r", "model": "claude-opus-5", "content": [{"type": "text", "text": "Done"}]}
    row = {"type": "assistant", "timestamp": clock.format_timestamp(), "message": message}
    path = write_claude_run(installed_workspace, "run", format_lines(row))
    payload = installed_workspace.build_payload(
        "", hook_event_name="Stop", session_id="run", transcript_path=str(path)
    )
    outputs = [installed_workspace.send_payload(payload).stdout for _ in range(2)]
    assert ["no readable usage" in output for output in outputs] == [True, False]


# The zones are 25.5 hours apart, so their dates always differ.
@pytest.mark.parametrize(
    ("hook_zone", "owner_zone"), [("<+14>-14", "<-1130>+11:30"), ("<-1130>+11:30", "<+14>-14")]
)
def test_owner_sees_and_raises_the_day_of_a_hook_in_another_time_zone(
    installed_workspace, hook_zone, owner_zone
):
    project = installed_workspace
    project.write_budget_config(daily_cost_ceiling_usd=4)
    path = project.write_file(project.home / "run.jsonl", format_usage_row(5))
    payload = project.build_payload("ls", transcript_path=str(path))
    assert get_hook_rule(project.send_payload(payload, TZ=hook_zone)) == "DAILY_BUDGET"
    assert "$5.00 of $4.00 today" in project.run_cli("status", TZ=owner_zone)
    project.run_cli("budget", "raise", 10, "--today", TZ=owner_zone)
    assert get_hook_rule(project.send_payload(project.build_payload("ls"), TZ=hook_zone)) is None
