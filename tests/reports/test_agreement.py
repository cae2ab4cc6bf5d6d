"""`status`, `report`, the inbox and the ceilings use the same figures."""

import hashlib
import json
import os
import sqlite3
import time
from contextlib import closing

import pytest
from faults import append_text, format_call_row, hold_lock, make_read_only, needs_permissions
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
from approval_gate.server import authentication
from approval_gate.server.app import create_app
from approval_gate.storage.local.project_registry import compute_project_key
from approval_gate.storage.local.session import compute_session_key

ORIGIN = "http://localhost"
ONE_DOLLAR_MODEL = {"metered": {"input": 1, "output": 1}}


@pytest.fixture
def project(workspace):
    return register_workspace(workspace)


def request_page(page):
    authentication.set_address(ORIGIN)
    client = create_app([ORIGIN]).test_client()
    client.post(authentication.create_sign_in_link())
    response = client.get(authentication.URL_PREFIX + page)
    assert response.status_code == 200
    return response.text


def assert_spend_today(workspace, usd):
    today = clock.format_local_date()
    report = workspace.run_cli_json("report")
    assert report["days"][today]["usd"] == pytest.approx(usd)
    for group in ("models", "sessions", "days"):
        assert sum(row["usd"] for row in report[group].values()) == pytest.approx(report["usd"])
    assert workspace.run_cli_json("status")["spend"]["today_usd"] == pytest.approx(usd)
    assert f"{today} ${usd:,.2f}." in request_page("/spend")
    return report


def check_rule(workspace, **fields):
    return workspace.check_call("ls", **fields).rule


def write_codex_run(workspace):
    usage = {"thread_id": "run", "response_id": "r", "model": "metered"}
    records = [
        {"type": "session_meta", "payload": {"id": "run", "cwd": str(workspace.root)}},
        {
            "type": "token_usage_record",
            "timestamp": clock.format_timestamp(),
            "payload": {**usage, "usage": {"input_tokens": 3 * MILLION}},
        },
    ]
    path = workspace.home / ".codex/sessions/2027/01/01/rollout-run.jsonl"
    workspace.write_file(path, format_lines(*records))


def write_gemini_run(workspace):
    digest = hashlib.sha256(str(workspace.root).encode()).hexdigest()
    response = {"id": "r", "type": "gemini", "model": "metered", "tokens": {"input": 3 * MILLION}}
    records = [
        {"sessionId": "run", "projectHash": digest},
        {**response, "timestamp": clock.format_timestamp()},
    ]
    workspace.write_file(workspace.home / ".gemini/tmp/app/chats/run.jsonl", format_lines(*records))


def write_copilot_events(workspace, input_tokens=3 * MILLION):
    start = {"sessionId": "run", "context": {"cwd": str(workspace.root)}}
    records = [
        {"type": "session.start", "data": start},
        {
            "type": "session.usage_record",
            "id": "r",
            "timestamp": clock.format_timestamp(),
            "data": {"usage": {"model": "metered", "inputTokens": input_tokens}},
        },
    ]
    path = workspace.home / ".copilot/session-state/run/events.jsonl"
    workspace.write_file(path, format_lines(*records))


def write_copilot_database(workspace):
    """The events file of a killed run lacks the last responses."""
    write_copilot_events(workspace, MILLION)
    with closing(sqlite3.connect(workspace.home / ".copilot/session-store.db")) as database:
        database.execute(
            "CREATE TABLE assistant_usage_events (id, session_id, created_at, model, input_tokens,"
            " output_tokens, cache_read_tokens, cache_write_tokens)"
        )
        for row_id in range(1, 4):
            row = row_id, clock.format_timestamp(), MILLION
            database.execute(
                "INSERT INTO assistant_usage_events VALUES (?, 'run', ?, 'metered', ?, 0, 0, 0)",
                row,
            )
        database.commit()


def write_opencode_run(workspace):
    path = workspace.write_file(workspace.home / ".local/share/opencode/opencode.db", "")
    now_ms = int(time.time() * 1000)
    message = {"role": "assistant", "modelID": "metered", "tokens": {"input": 3 * MILLION}}
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "CREATE TABLE session (id, parent_id, directory, time_updated);"
            "CREATE TABLE message (id, session_id, time_created, time_updated, data);"
            "CREATE TABLE part (id, message_id, session_id, time_created, data);"
        )
        session_row = str(workspace.root), now_ms
        database.execute("INSERT INTO session VALUES ('run', NULL, ?, ?)", session_row)
        message_row = now_ms, now_ms, json.dumps(message)
        database.execute("INSERT INTO message VALUES ('r', 'run', ?, ?, ?)", message_row)
        database.commit()


@pytest.mark.parametrize(
    "write_run",
    [
        write_codex_run,
        write_gemini_run,
        write_copilot_events,
        write_copilot_database,
        write_opencode_run,
    ],
)
def test_unseen_run_of_each_harness_is_counted_once(project, write_run):
    project.write_budget_config(pricing_usd_per_mtok=ONE_DOLLAR_MODEL)
    write_run(project)
    assert list(assert_spend_today(project, 3)["models"]) == ["metered"]


def test_subdirectories_and_worktrees_count_and_other_projects_do_not(project):
    project.run_git("commit", "--allow-empty", "-m", "Start")
    project.run_git("worktree", "add", "../feature")
    nested = Workspace(project.root.parent, "app/nested")
    nested.write_config()
    register_workspace(nested)
    for usd, name in enumerate(("app", "app/src", "feature", "app-two", "app/nested")):
        row = format_usage_row(2**usd)
        write_claude_run(project, f"run-{usd}", row, directory=project.root.parent / name)
    assert_spend_today(project, 7)


def test_unseen_spend_stops_a_new_turn(project):
    write_claude_run(project, "unseen", format_usage_row(41))
    assert Gate(project.root).start_turn(session_id="new").rule == "DAILY_BUDGET"


def test_counted_run_is_still_reported_as_missed(installed_workspace):
    project = installed_workspace
    row = json.loads(format_usage_row(41, timestamp=clock.format_timestamp()))
    row["message"] |= json.loads(format_call_row("call", "ls"))["message"]
    write_claude_run(project, "unseen", format_lines(row))
    assert_spend_today(project, 41)
    assert any("without the gate" in text for text in project.run_cli_json("status")["problems"])
    assert get_hook_rule(project.run_hook("ls")) == "DAILY_BUDGET"


def test_tail_of_a_killed_run_is_counted(project):
    path = project.write_file(project.home / "elsewhere.jsonl", format_usage_row(1))
    assert check_rule(project, session_id="run", transcript_path=str(path)) is None
    assert_spend_today(project, 1)
    append_text(path, format_usage_row(2))
    assert_spend_today(project, 3)


def test_fork_and_resume_count_their_history_once(project):
    history = format_usage_row(2)
    parent_path = write_claude_run(project, "parent", history)
    write_claude_run(project, "fork", history, format_usage_row(1))
    assert_spend_today(project, 3)
    append_text(parent_path, format_usage_row(4))
    assert check_rule(project, session_id="parent", transcript_path=str(parent_path)) is None
    assert_spend_today(project, 7)


def test_deleted_transcript_keeps_its_spend(project):
    path = write_claude_run(project, "deleted", format_usage_row(2))
    write_claude_run(project, "kept", format_usage_row(1))
    assert check_rule(project, session_id="deleted", transcript_path=str(path)) is None
    path.unlink()
    report = assert_spend_today(project, 3)
    assert report["models"]["(no transcript)"]["usd"] == report["sessions"]["deleted"]["usd"] == 2


def test_python_spend_is_reported_by_model_and_repriced(project):
    Gate(project.root).record_usage(
        "metered", input_tokens=MILLION, session_id="job", base_url="https://user:secret@h.example/"
    )
    assert project.run_cli_json("status")["spend"]["unknown_models"] == ["metered"]
    project.write_budget_config(pricing_usd_per_mtok=ONE_DOLLAR_MODEL)
    assert assert_spend_today(project, 1)["models"]["metered"]["input_tokens"] == MILLION
    assert not any(
        b"secret" in (content or b"")
        for path, content in project.take_snapshot().items()
        if ".budget-guard" in path.parts
    )


@pytest.mark.parametrize("rate", [1, 0])
def test_new_price_unblocks_a_run_of_an_unknown_model(project, rate):
    path = write_claude_run(
        project, "run", format_usage_row(model="metered", output_tokens=MILLION)
    )
    fields = {"session_id": "run", "transcript_path": str(path)}
    assert check_rule(project, **fields) == "SESSION_BUDGET"
    for text in (project.run_cli("status"), project.run_cli("report"), request_page("/spend")):
        assert "No price is known for metered" in text and "pricing_usd_per_mtok" in text
    project.write_budget_config(pricing_usd_per_mtok={"metered": {"input": rate, "output": rate}})
    assert assert_spend_today(project, rate)["spend"]["unknown_models"] == []
    assert check_rule(project, **fields) is None


def test_run_across_midnight_is_split_by_local_date(project):
    zone = {"TZ": "<+14>-14"}
    midnight = (time.time() + 14 * 3600) // 86400 * 86400 - 14 * 3600
    rows = [
        format_usage_row(usd, timestamp=clock.format_timestamp(midnight + offset))
        for usd, offset in ((1, -1), (2, 0))
    ]
    write_claude_run(project, "run", *rows)
    days = project.run_cli_json("status", **zone)["spend"]["days"]
    assert list(days.values())[-2:] == [1, 2]
    report_days = project.run_cli_json("report", **zone)["days"]
    assert report_days == {day: {"usd": usd} for day, usd in days.items() if usd}


def test_spend_before_the_installation_is_shown_and_blocks_nothing(project):
    finished_path = write_claude_run(project, "finished", format_usage_row(50))
    os.utime(finished_path, (time.time() - 2,) * 2)
    set_installation_age(project, 1)
    write_claude_run(project, "later", format_usage_row(3))
    spend = assert_spend_today(project, 53)["spend"]
    assert spend["before_install"]["today_usd"] == 50 and spend["ceilings"][0]["usd"] == 3
    for text in (project.run_cli("status"), request_page("/spend")):
        assert "$53.00 in all today" in text and "$50.00 from before the gate" in text
    assert Gate(project.root).start_turn(session_id="new").allowed
    assert check_rule(project) is None


def test_run_that_spans_the_installation_counts_only_its_later_responses(project):
    set_installation_age(project, 1)
    earlier_timestamp = clock.format_timestamp(time.time() - 120)
    rows = format_usage_row(5, timestamp=earlier_timestamp), format_usage_row(3)
    path = write_claude_run(project, "run", *rows)
    for expected_counted_usd in (3, 8):
        spend = project.run_cli_json("status")["spend"]
        assert sum(spend["days"].values()) == 8
        assert spend["sessions"][0]["usd"] == expected_counted_usd
        check_rule(project, session_id="run", transcript_path=str(path))


def test_project_without_the_gate_shows_its_spend_and_gets_no_file(workspace):
    write_claude_run(workspace, "run", format_usage_row(2))
    paths = set(workspace.root.rglob("*"))
    assert workspace.run_cli_json("status")["spend"]["today_usd"] == 2
    assert workspace.run_cli_json("report")["usd"] == 2
    assert set(workspace.root.rglob("*")) == paths


def write_parent_and_fork(workspace):
    history = format_usage_row(20)
    write_claude_run(workspace, "parent", history)
    write_claude_run(workspace, "fork", history, format_usage_row(21))


@needs_permissions
def test_read_only_project_shows_and_enforces_unseen_spend(project):
    write_parent_and_fork(project)
    with make_read_only(project.root):
        assert_spend_today(project, 41)
        verdict = Gate(project.root).start_turn(session_id="new")
        assert verdict.rule == "DAILY_BUDGET" and "$41.00" in verdict.reason
    assert_spend_today(project, 41)


@pytest.mark.parametrize(
    "name", ["messages/lock", f"sessions/{compute_session_key('parent')}.json"]
)
def test_lock_held_by_a_hook_changes_no_figure(project, name):
    write_parent_and_fork(project)
    with hold_lock(project.root / ".budget-guard" / name):
        assert_spend_today(project, 41)
    assert_spend_today(project, 41)


def test_damaged_scan_record_counts_nothing_twice(project):
    write_parent_and_fork(project)
    assert_spend_today(project, 41)
    project.write_file(".budget-guard/sessions/scan.json", '{"cursors": [')
    assert_spend_today(project, 41)


def test_unreadable_usage_is_a_problem_on_every_surface(project):
    message = {"id": "r", "model": "claude-opus-5", "content": [{"type": "text", "text": "Done"}]}
    row = {"type": "assistant", "timestamp": clock.format_timestamp(), "message": message}
    path = write_claude_run(project, "run", format_lines(row))
    report_text = project.run_cli("report", path)
    assert "Total $0.00" not in report_text
    for text in (report_text, project.run_cli("status"), request_page("/spend")):
        assert "no readable usage for 1 response" in text
    assert project.run_cli_json("report")["estimates"]["messages"] == 1
    assert project.run_cli_json("status")["spend"]["estimated_messages"] == 1


def test_local_and_recorded_costs_are_labelled(project):
    gate = Gate(project.root)
    gate.record_usage("llama3", input_tokens=MILLION, base_url="http://localhost:11434/v1")
    gate.record_usage("routed", input_tokens=MILLION, cost_usd=2)
    assert_spend_today(project, 2)
    for text in (project.run_cli("status"), project.run_cli("report"), request_page("/spend")):
        assert "at no cost: llama3" in text and "the harness recorded: routed" in text


def test_monthly_and_total_ceilings_are_shown_with_their_files(project):
    user_path = project.write_file(
        project.home / ".config/approval-gate/budget-guard.config.json",
        {"total_daily_cost_ceiling_usd": 70, "ceilings_apply_to": "unattended"},
    )
    project.write_budget_config(monthly_cost_ceiling_usd=300)
    other = Workspace(project.root.parent, "other")
    register_workspace(other)
    write_claude_run(project, "here", format_usage_row(1))
    write_claude_run(other, "there", format_usage_row(2))
    ceilings = project.run_cli_json("status")["spend"]["ceilings"]
    assert {row["rule"]: (row["usd"], row["ceiling"]) for row in ceilings} == {
        "DAILY_BUDGET": (1, 40),
        "MONTHLY_BUDGET": (1, 300),
        "TOTAL_DAILY_BUDGET": (3, 70),
    }
    for text in (project.run_cli("status"), project.run_cli("report"), request_page("/spend")):
        assert "of $300.00" in text and "of $70.00" in text and "only to unattended runs" in text
        assert f"from {user_path}: total daily" in text


def test_attended_spend_is_shown_and_left_out_of_an_unattended_ceiling(installed_workspace):
    project = installed_workspace
    project.write_budget_config(ceilings_apply_to="unattended")
    path = write_claude_run(project, "person", format_usage_row(20))
    payload = project.build_payload("ls", session_id="person", transcript_path=str(path))
    assert get_hook_rule(project.send_payload(payload, CLAUDE_CODE_SESSION_ATTENDED="1")) is None
    append_text(path, format_usage_row(30))
    write_claude_run(project, "job", format_usage_row(1))
    assert assert_spend_today(project, 51)["spend"]["ceilings"][0]["usd"] == 1
    assert "leaves out $50.00 in attended runs" in project.run_cli("status")


def test_loop_stop_shows_its_call_and_the_end_of_the_run(project):
    project.write_budget_config(enabled=False, loop_detector={"enabled": True})
    command = "echo '<b>again</b>'"
    verdicts = [project.check_call(command, session_id="run") for _ in range(8)]
    assert verdicts[-1].rule == "LOOP_CONSECUTIVE" and verdicts[-1].end_run
    (stop,) = project.run_cli_json("status")["loops"]["stops"]
    assert stop["rule"] == "LOOP_CONSECUTIVE" and stop["run_ended"] and command in stop["call"]
    for text in (project.run_cli("status"), project.run_cli("report")):
        assert command in text and "run ended" in text
    evidence = request_page(f"/gates/{compute_project_key(str(project.root))}/evidence.md")
    assert "LOOP_CONSECUTIVE" in evidence and "Runs that the gate ended: 1" in evidence
    for page in ("/", "/spend"):
        assert "&lt;b&gt;again" in request_page(page) and "run ended" in request_page(page)
