"""Ceilings and loop detection hold, and no spend is lost, when a lock or a write fails."""

import json
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest
from faults import (
    append_text,
    format_call_row,
    format_result_row,
    hold_lock,
    limit_file_size,
    make_read_only,
    needs_permissions,
)
from loopback import serve_loopback
from workspace import CHARGE_COMMAND, format_usage_row, generate_secret, get_hook_rule

from approval_gate import Gate
from approval_gate._util import clock
from approval_gate.budget.enforcer import BudgetEnforcer
from approval_gate.budget.summary import build_spend_summary
from approval_gate.config.prices import PriceCalculator
from approval_gate.model.events import SessionEnd
from approval_gate.model.money import Money
from approval_gate.model.tool_call import ToolCall
from approval_gate.storage import journal
from approval_gate.storage.local.failures import list_failures
from approval_gate.storage.local.session import compute_session_key
from approval_gate.storage.project import Project

LOCK_NAMES = [f"sessions/{compute_session_key('run')}.json", "messages/lock", "daily-{day}.json"]


@pytest.fixture
def transcript(workspace, monkeypatch):
    monkeypatch.setattr(journal, "LOCK_TIMEOUT_SECONDS", 0.02)
    return workspace.write_file(workspace.home / "run.jsonl", "")


def hold_budget_lock(workspace, name):
    return hold_lock(workspace.root / ".budget-guard" / name.format(day=clock.format_local_date()))


def check_after_spending(workspace, transcript, usd):
    append_text(transcript, format_usage_row(usd))
    return workspace.check_call(
        f"echo {uuid.uuid4()}", session_id="run", transcript_path=str(transcript)
    )


def record_usd(workspace, usd, message_id=None):
    return Gate(workspace.root).record_usage(
        "claude-opus-5", output_tokens=usd * 40_000, session_id="run", message_id=message_id
    )


def read_saved_usd(workspace):
    return sum(
        workspace.read_json(f".budget-guard/daily-{clock.format_local_date()}.json").values()
    )


@pytest.mark.parametrize("lock_name", LOCK_NAMES)
def test_spend_during_a_lock_timeout_is_enforced_and_kept(workspace, transcript, lock_name):
    assert check_after_spending(workspace, transcript, 3)
    with hold_budget_lock(workspace, lock_name):
        assert check_after_spending(workspace, transcript, 8).rule == "SESSION_BUDGET"
        assert build_spend_summary(Project(str(workspace.root))).today.spent == Money(11)
    assert "$14.00" in check_after_spending(workspace, transcript, 3).reason
    assert read_saved_usd(workspace) == 14
    assert not list(workspace.root.glob(".budget-guard/sessions/deferred/*"))


@pytest.mark.parametrize("lock_name", LOCK_NAMES)
def test_spend_at_session_end_survives_a_lock_timeout(workspace, transcript, lock_name):
    workspace.write_budget_config(daily_cost_ceiling_usd=12)
    assert check_after_spending(workspace, transcript, 6)
    append_text(transcript, format_usage_row(8))
    with hold_budget_lock(workspace, lock_name):
        Gate(workspace.root).end_run(SessionEnd("claude", "run", str(transcript)))
    assert workspace.check_call("ls", session_id="other").rule == "DAILY_BUDGET"
    assert read_saved_usd(workspace) == 14


@pytest.mark.parametrize("lock_name", LOCK_NAMES)
def test_recorded_usage_survives_a_lock_timeout(workspace, transcript, lock_name):
    record_usd(workspace, 3)
    with hold_budget_lock(workspace, lock_name):
        assert [record_usd(workspace, 4, name) for name in ("a", "b", "a")] == [7, 11, 11]
    assert workspace.run_cli_json("status")["spend"]["today_usd"] == 11
    assert record_usd(workspace, 3) == record_usd(workspace, 4, "b") == 14
    assert read_saved_usd(workspace) == 14


def test_index_lines_of_an_interrupted_batch_never_become_valid(workspace, monkeypatch):
    append_lines = journal.append_lines

    def append_lines_and_interrupt(path, lines):
        append_lines(path, lines)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(journal, "append_lines", append_lines_and_interrupt)
        record_usd(workspace, 4, "a")
    assert [record_usd(workspace, 1, "b"), record_usd(workspace, 4, "a")] == [1, 5]


class Agent:
    """Calls the installed hook, and writes the transcript as Claude Code does."""

    def __init__(self, workspace, hook_command, session_id="run"):
        self.workspace = workspace
        self.hook_command = hook_command
        self.session_id = session_id
        self.transcript = workspace.write_file(workspace.home / f"{session_id}.jsonl", "")
        self.user_notes = []

    def run_command(self, command, usd=0):
        append_text(self.transcript, format_usage_row(usd))
        payload = self.workspace.build_payload(
            command, session_id=self.session_id, transcript_path=str(self.transcript)
        )
        result = self.workspace.send_payload(payload, self.hook_command)
        call_id = payload["tool_use_id"]
        append_text(self.transcript, format_call_row(call_id, command))
        append_text(self.transcript, format_result_row(call_id, result.stderr))
        self.output = json.loads(result.stdout or "{}")
        self.user_notes += self.output.get("systemMessage", "").splitlines()
        return get_hook_rule(result)


def assert_limits_hold(installed_workspace, hook_command):
    agent = Agent(installed_workspace, hook_command)
    assert [agent.run_command("cat a") for _ in range(6)] == [None] * 3 + ["LOOP_CONSECUTIVE"] * 3
    assert "continue" not in agent.output
    assert agent.run_command("cat a") == "LOOP_CONSECUTIVE" and agent.output["continue"] is False
    assert [agent.run_command("ls a", 8), agent.run_command("ls b")] == [None, None]
    assert [agent.run_command(f"ls {index}", 1) for index in range(4)] == [None] + [
        "SESSION_BUDGET"
    ] * 3
    assert "continue" not in agent.output
    assert agent.run_command("ls c") == "SESSION_BUDGET" and agent.output["continue"] is False
    assert [("could not" in note, "warning" in note) for note in agent.user_notes] == [
        (True, False),
        (False, True),
    ]
    assert Agent(installed_workspace, hook_command, "other").run_command("ls", 4) == "DAILY_BUDGET"


def test_limits_hold_when_no_byte_can_be_written(installed_workspace):
    installed_workspace.write_budget_config(daily_cost_ceiling_usd=16.0, warn_at_fraction=0.8)
    installed_workspace.run_hook("ls")
    assert_limits_hold(installed_workspace, limit_file_size(installed_workspace.get_hook_command()))
    assert installed_workspace.run_cli_json("status")["spend"]["today_usd"] == 16
    assert read_saved_usd(installed_workspace) == 16
    failures = list_failures(Project(str(installed_workspace.root)))
    assert {failure.error_code for failure in failures} == {"EFBIG"}


@needs_permissions
def test_limits_hold_in_a_read_only_project(installed_workspace):
    installed_workspace.write_budget_config(daily_cost_ceiling_usd=16.0, warn_at_fraction=0.8)
    with make_read_only(installed_workspace.root):
        assert_limits_hold(installed_workspace, installed_workspace.get_hook_command())
    assert installed_workspace.run_cli_json("status")["spend"]["today_usd"] == 16


@needs_permissions
def test_python_api_keeps_its_limits_in_a_read_only_project(workspace):
    with make_read_only(workspace.root):
        rules = [workspace.check_call("cat a", session_id="run").rule for _ in range(4)]
        assert rules == [None] * 3 + ["LOOP_CONSECUTIVE"]
        assert [record_usd(workspace, 6), record_usd(workspace, 6)] == [6, 12]
        assert workspace.check_call("ls", session_id="run").rule == "SESSION_BUDGET"
    assert record_usd(workspace, 2) == read_saved_usd(workspace) == 14


def run_on_full_tmpfs(directory):
    """Runs in a mount namespace in which the project's directory is a small tmpfs."""
    from workspace import Workspace

    workspace = Workspace(Path(directory))
    workspace.run_cli("install")
    workspace.run_hook(CHARGE_COMMAND)
    workspace.run_cli("decide", 1, "approve")
    workspace.write_budget_config(daily_cost_ceiling_usd=16.0, warn_at_fraction=0.8)
    shutil.copytree(workspace.root, backup := workspace.root.with_name("backup"))
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "none", workspace.root], check=True)
    shutil.copytree(backup, workspace.root, dirs_exist_ok=True)
    with pytest.raises(OSError, match="No space"):
        workspace.write_file("filler", "x" * (4 << 20))
    assert "still unused" in workspace.run_hook(CHARGE_COMMAND).stderr
    assert "No space" in workspace.run_cli(
        "state", "revenue", 5, "shop", "order-1", expected_status=1
    )
    for path in workspace.root.parent.rglob(".approval-gate-marker-noted*"):
        path.unlink()
    assert_limits_hold(workspace, workspace.get_hook_command())
    assert f"no disk space is left for {workspace.root}" in workspace.run_cli("status")
    (workspace.root / "filler").unlink()
    workspace.write_budget_config()
    assert [get_hook_rule(workspace.run_hook(CHARGE_COMMAND)) for _ in range(2)] == [
        None,
        "PAYMENT_API_WRITE",
    ]
    assert "now 5" in workspace.run_cli("state", "revenue", 5, "shop", "order-1")
    assert workspace.run_cli_json("status")["spend"]["today_usd"] == 16


def test_limits_hold_on_a_full_file_system(tmp_path):
    namespace = ["unshare", "--map-root-user", "--mount"]
    mount = ["mount", "-t", "tmpfs", "none", tmp_path]
    if not shutil.which("unshare") or subprocess.run([*namespace, *mount]).returncode:
        pytest.skip("user namespaces are unavailable")
    code = (
        f"import sys; sys.path[:0] = {list(map(str, Path(__file__).parents[:2]))!r};"
        f" import test_storage_faults as module; module.run_on_full_tmpfs({str(tmp_path)!r})"
    )
    result = subprocess.run(
        [*namespace, sys.executable, "-c", code], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


def test_owner_is_notified_once_when_no_byte_can_be_written(installed_workspace):
    messages = []

    def record_message(path, body):
        messages.append(body["message"])
        return 200, "text/plain", ""

    with serve_loopback(record_message) as address:
        installed_workspace.run_cli("notify", "add", f"json://{address}/credential")
        for command in ("ls a", "ls b", "ls c"):
            installed_workspace.send_payload(
                installed_workspace.build_payload(command),
                limit_file_size(installed_workspace.get_hook_command()),
            )
        deadline = time.monotonic() + 60
        while not messages and time.monotonic() < deadline:
            time.sleep(0.1)
        installed_workspace.run_cli("notify", "remove")
    assert len(messages) == 1 and "File too large" in messages[0]


def test_exception_in_the_budget_is_recorded_without_its_message(
    workspace, transcript, monkeypatch
):
    def raise_error(*_):
        raise ValueError(generate_secret())

    with monkeypatch.context() as patch:
        patch.setattr(PriceCalculator, "price_usage", raise_error)
        verdicts = [check_after_spending(workspace, transcript, 6) for _ in range(2)]
        rules = [
            workspace.check_call("cat a", session_id="run", transcript_path=str(transcript)).rule
            for _ in range(4)
        ]
    assert all(verdicts) and [len(verdict.user_notes) for verdict in verdicts] == [1, 0]
    assert "count spend: ValueError at budget/meter.py:" in verdicts[0].user_notes[0]
    assert rules[-1] == "LOOP_CONSECUTIVE"
    assert generate_secret() not in str(workspace.take_snapshot())
    assert "$12.00" in check_after_spending(workspace, transcript, 0).reason


@pytest.mark.parametrize("key", ["spend", "cursors", "loops", "deliveries"])
def test_damaged_session_state_is_reported_and_rebuilt(workspace, transcript, key):
    check_after_spending(workspace, transcript, 6)
    name = f".budget-guard/{LOCK_NAMES[0]}"
    workspace.write_file(name, {**workspace.read_json(name), key: "damaged"})
    verdict = check_after_spending(workspace, transcript, 6)
    assert verdict.rule == "SESSION_BUDGET" and "$12.00" in verdict.reason
    assert "could not" in verdict.user_notes[-1] and read_saved_usd(workspace) == 12


def test_installed_hook_records_the_line_of_an_error(installed_workspace):
    installed_workspace.run_hook("ls", session_id="run")  # Builds the bytecode cache.
    name = f".budget-guard/{LOCK_NAMES[0]}"
    installed_workspace.write_file(
        name, {**installed_workspace.read_json(name), "loops": "damaged"}
    )
    assert installed_workspace.run_hook("ls", session_id="run").returncode == 0
    (failure,) = list_failures(Project(str(installed_workspace.root)))
    source_lines = (installed_workspace.runtime / failure.file).read_text().splitlines()
    assert "histories.pop" in source_lines[failure.line - 1]


def test_grant_is_used_if_an_error_lets_its_call_past_a_ceiling(workspace, transcript, monkeypatch):
    workspace.check_call(CHARGE_COMMAND)
    workspace.run_cli("decide", 1, "approve")
    record_usd(workspace, 11)
    monkeypatch.setattr(BudgetEnforcer, "apply_limits", lambda *_: 1 / 0)
    rules = [workspace.check_call(CHARGE_COMMAND, session_id="run").rule for _ in range(2)]
    assert rules == [None, "PAYMENT_API_WRITE"]


def test_failure_at_session_end_reaches_the_owner_and_status(workspace, transcript):
    append_text(transcript, format_usage_row(1))
    workspace.check_call("ls")
    with hold_budget_lock(workspace, "messages/lock"):
        Gate(workspace.root).end_run(SessionEnd("claude", "run", str(transcript)))
    assert "could not save spend: TimeoutError" in "".join(
        workspace.run_cli_json("status")["problems"]
    )
    assert [len(workspace.check_call("ls").user_notes) for _ in range(2)] == [1, 0]


def test_current_call_in_a_gemini_transcript_is_not_counted_twice(workspace, transcript):
    rules = []
    with hold_budget_lock(workspace, LOCK_NAMES[0]):
        for index in range(4):
            item = {"id": str(index), "name": "run_shell_command", "args": {"command": "cat a"}}
            append_text(transcript, json.dumps({"type": "gemini", "toolCalls": [item]}) + "\n")
            call = ToolCall("Bash", {"command": "cat a"}, session_id="run")
            call.harness, call.transcript_path, call.timestamp = "gemini", str(transcript), index
            rules.append(Gate(workspace.root).check_call(call).rule)
    assert rules == [None] * 3 + ["LOOP_CONSECUTIVE"]


@pytest.mark.parametrize("content", ["", "garbage", "[]"])
def test_damaged_daily_file_is_rebuilt_from_the_sessions(workspace, content):
    gate = Gate(workspace.root)
    for session, usd in (("first", 5), ("second", 6)):
        gate.record_usage("claude-opus-5", output_tokens=usd * 40_000, session_id=session)
    workspace.write_file(f".budget-guard/daily-{clock.format_local_date()}.json", content)
    assert build_spend_summary(gate.project).today.spent == Money(11)
    gate.record_usage("claude-opus-5", output_tokens=2 * 40_000, session_id="second")
    workspace.write_budget_config(daily_cost_ceiling_usd=12)
    assert workspace.check_call("ls").rule == "DAILY_BUDGET"


def test_status_survives_a_session_file_with_wrong_types(workspace):
    Gate(workspace.root).record_usage("claude-opus-5", output_tokens=40_000, session_id="run")
    workspace.write_file(
        f".budget-guard/sessions/{compute_session_key('run')}.json", {"spend": "x"}
    )
    assert workspace.run_cli_json("status")["spend"]["today_usd"] == 1


def test_recorded_usage_outlives_its_process_when_the_project_is_unwritable(workspace):
    obstacle = workspace.write_file(".budget-guard/sessions", "")
    code = (
        "from approval_gate import Gate;"
        " Gate().record_usage('claude-opus-5', output_tokens=480_000, session_id='run')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=workspace.root, env=workspace.env, check=True)
    assert workspace.check_call("ls", session_id="run").rule == "SESSION_BUDGET"
    obstacle.unlink()
    assert workspace.run_cli_json("status")["spend"]["today_usd"] == 12
