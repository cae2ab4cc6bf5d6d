"""Monthly and total ceilings, attendance, prompts, and raising a ceiling or undoing a raise."""

import json
import os
import re
import shutil
import uuid

import pytest
from budget_runs import CEILINGS, DATA_DIRECTORY, Run, write_user_config
from workspace import CHARGE_COMMAND, generate_secret


def expire_sessions(workspace):
    paths = list((workspace.root / ".budget-guard/sessions").glob("?" * 16 + ".json"))
    for path in paths:
        os.utime(path, (0, 0))
    Run(workspace, uuid.uuid4().hex).check_call()
    assert paths and not any(path.exists() for path in paths)


@pytest.mark.parametrize("rule", CEILINGS)
class TestEachCeiling:
    @pytest.fixture(autouse=True)
    def config_path(self, workspace, rule):
        return write_user_config(workspace, **{CEILINGS[rule][0]: 5})

    def test_first_line_has_a_remedy_that_works(self, run, run_cli, rule, config_path):
        assert run.add_spend(4).check_call().user_notes
        verdict = run.add_spend(8).check_call()
        assert verdict.rule == rule
        assert "Ticket #1" in verdict.summary and "decide 1 approve" in verdict.summary
        assert f"{CEILINGS[rule][0]} in {config_path}" in verdict.summary
        run_cli(re.search(r"budget raise [\d.]+", verdict.summary)[0])
        assert run.check_call()
        assert "No ticket" in run_cli("pending")

    def test_targeted_raise_can_be_undone(self, run, run_cli, rule):
        run.add_spend(6).check_call()
        assert "raise --undo" in run_cli(f"budget raise 3 {CEILINGS[rule][1]}")
        assert run.check_call()
        assert "lowered by $3.00" in run_cli("budget raise --undo")
        assert (run.check_call().rule, run.check_call().ticket) == (rule, 2)
        assert "undo_raise $3" in run_cli("log")
        assert "no raise" in run_cli("budget raise --undo", expected_status=1)

    def test_approval_covers_unread_spend_and_can_be_revoked(self, run, run_cli, rule):
        assert [run.add_spend(6).check_call("ls").end_run for _ in range(4)][-1]
        run.add_spend(50)
        assert "revoke 1" in run_cli("decide 1 approve")
        assert run.add_spend(4.9).check_call("ls")
        assert "lowered by $74.00" in run_cli("revoke 1")
        verdict = run.check_call()
        assert (verdict.rule, verdict.ticket, verdict.end_run) == (rule, 2, False)

    def test_attended_spend_does_not_stop_an_unattended_run(self, workspace, run, rule):
        person = Run(workspace, "person", is_attended=True).add_spend(4)
        assert person.check_call()
        write_user_config(workspace, ceilings_apply_to="unattended", **{CEILINGS[rule][0]: 5})
        verdict = person.add_spend(50).check_call()
        assert verdict and not (verdict.notes or verdict.user_notes)
        person.is_attended = False  # As with `claude -p --resume`.
        assert person.check_call() and run.add_spend(4).check_call()
        assert not workspace.read_records("queue")
        verdict = run.add_spend(1).check_call()
        assert verdict.rule == rule and "about $5.00" in verdict.summary


class TestMonth:
    def test_total_outlasts_pruning_and_ends_with_the_month(self, workspace, run, set_date):
        set_date("2026-03-02")
        run.add_spend(6, message_id="first").check_call()
        set_date("2026-03-25")
        expire_sessions(workspace)
        write_user_config(workspace, monthly_cost_ceiling_usd=10)
        fork = Run(workspace, "fork")
        shutil.copy(run.transcript, fork.transcript)
        assert fork.check_call() and run.add_spend(3).check_call()
        verdict = run.add_spend(1).check_call()
        assert verdict.rule == "MONTHLY_BUDGET" and "about $10.00" in verdict.summary
        set_date("2026-04-09")
        expire_sessions(workspace)
        assert Run(workspace, "april").check_call()
        assert not list((workspace.root / ".budget-guard").glob("daily-2026-03-*"))

    def test_unset_ceiling_cannot_be_raised(self, run_cli):
        assert "is not set" in run_cli("budget raise 5 --month", expected_status=1)


class TestTotal:
    @pytest.mark.parametrize("change", ["deleted", "moved"])
    def test_earlier_spend_of_a_missing_project_counts_once(self, run, other_workspace, change):
        other_run = Run(other_workspace, "other").add_spend(6)
        other_run.check_call()
        write_user_config(run.workspace, total_daily_cost_ceiling_usd=10)
        if change == "deleted":
            shutil.rmtree(other_workspace.root)
        else:
            other_workspace.root = other_workspace.root.rename(f"{other_workspace.root}-moved")
            assert other_run.check_call()
        verdict = run.add_spend(4).check_call()
        assert verdict.rule == "TOTAL_DAILY_BUDGET" and "about $10.00" in verdict.summary

    def test_spend_that_predates_the_spend_log_counts(self, workspace, run, other_workspace):
        Run(other_workspace, "other").add_spend(11).check_call()  # Its ticket lists the project.
        daily_path = next((other_workspace.root / ".budget-guard").glob("daily-*"))
        daily_path.write_text(json.dumps(json.loads(daily_path.read_text()) | {"unindexed": 2}))
        shutil.rmtree(workspace.home / DATA_DIRECTORY / "spend")
        write_user_config(workspace, total_monthly_cost_ceiling_usd=14)
        assert run.check_call()
        assert "about $14.00" in run.add_spend(1).check_call().summary

    def test_spend_counts_while_the_spend_log_is_unwritable(self, workspace, run, other_workspace):
        write_user_config(workspace, total_daily_cost_ceiling_usd=5)
        obstacle = workspace.write_file(workspace.home / DATA_DIRECTORY / "spend", "")
        assert run.add_spend(6).check_call().rule == "TOTAL_DAILY_BUDGET"
        obstacle.unlink()
        run.check_call()
        assert Run(other_workspace, "other").check_call().rule == "TOTAL_DAILY_BUDGET"

    def test_raise_and_undo_hold_for_all_projects(self, workspace, run, other_workspace, run_cli):
        write_user_config(workspace, total_daily_cost_ceiling_usd=5)
        other_workspace.write_budget_config(enabled=False, ceilings_apply_to="unattended")
        other_run = Run(other_workspace, "other", is_attended=True)
        run.add_spend(6).check_call()
        assert other_run.check_call().rule == "TOTAL_DAILY_BUDGET"
        run_cli("decide 1 approve")
        assert other_run.check_call()
        assert "none was raised" in run_cli("decide 1 approve", other_workspace)
        run_cli("budget raise --undo --total-today", other_workspace)
        assert run.check_call().rule == "TOTAL_DAILY_BUDGET"

    @pytest.mark.parametrize(
        ("command", "rule"),
        [
            ("approval-gate budget raise --undo", "SELF_APPROVAL"),
            ("python3 -m approval_gate budget raise 9 --total-month", "SELF_APPROVAL"),
            (f"rm -r ~/{DATA_DIRECTORY}/spend", "PROTECTED_FILE_SHELL"),
            (f"echo {{}} > ~/{DATA_DIRECTORY}/raises.json", "PROTECTED_FILE_SHELL"),
        ],
    )
    def test_agent_cannot_change_a_total(self, workspace, command, rule):
        assert workspace.explain_call(command).rule == rule

    def test_undo_is_refused_in_the_shell_of_an_agent(self, run_cli, monkeypatch):
        monkeypatch.setenv("CLAUDECODE", "1")
        assert "only a human" in run_cli("budget raise --undo", expected_status=1)


class TestApproval:
    @pytest.mark.parametrize("ticket_id", [1, 5])
    def test_one_approval_lifts_every_reached_ceiling(self, workspace, run, run_cli, ticket_id):
        write_user_config(workspace, **{key: 5 for key, _ in CEILINGS.values()})
        run.add_spend(6).check_call()
        run_cli("decide 2 deny")
        run_cli(f"decide {ticket_id} approve")
        assert run.check_call() and "No ticket" in run_cli("pending")
        assert "needs no answer" in run_cli("decide 3 approve")
        assert run_cli(f"revoke {ticket_id}").count("lowered by $6.00") == 5

    def test_other_ceilings_get_no_more_than_the_ticket_showed(self, run, run_cli):
        run.add_spend(45).check_call()
        assert re.findall(r"raised by \$(\d+)", run_cli("decide 1 approve")) == ["45", "15"]

    @pytest.mark.parametrize("usd", [0, 1, 100, None])
    def test_config_changed_after_the_ticket(self, workspace, run, run_cli, usd):
        run.add_spend(11).check_call()
        workspace.write_budget_config(session_cost_ceiling_usd=usd, daily_cost_ceiling_usd=usd)
        run_cli("decide 1 approve")
        assert run.add_spend(0.5).check_call()

    @pytest.mark.parametrize("rule", ["DAILY_BUDGET", "TOTAL_MONTHLY_BUDGET"])
    def test_ticket_of_a_past_period_lifts_the_current_one(self, run, run_cli, set_date, rule):
        write_user_config(run.workspace, **{CEILINGS[rule][0]: 5})
        set_date("2026-03-31")
        assert run.add_spend(6).check_call().rule == rule
        set_date("2026-04-01")
        assert run.add_spend(7).check_call().ticket == 2
        run_cli("decide 1 approve")
        assert run.check_call() and "No ticket" in run_cli("pending")

    def test_denied_ceiling_gives_a_remedy_that_works(self, run, run_cli):
        run.add_spend(25).check_call()
        run_cli("decide 1 deny")
        summary = run.check_call().summary
        assert "denied this in ticket #1" in summary and "session_cost_ceiling_usd in" in summary
        run_cli(re.search(r"budget raise [\d.]+", summary)[0])
        assert run.check_call()

    @pytest.mark.parametrize("command", ["revoke 1", "budget raise --undo"])
    def test_raise_that_predates_the_history_can_be_undone(self, workspace, run, run_cli, command):
        run.add_spend(11.004).check_call()
        run_cli("decide 1 approve")
        (workspace.home / DATA_DIRECTORY / "raise-history.json").unlink()
        run_cli(command)
        assert "of its $10.00 ceiling" in run.check_call().summary

    @pytest.mark.parametrize("arguments", ["", "5 --undo"])
    def test_raise_needs_either_dollars_or_undo(self, run_cli, arguments):
        assert "either" in run_cli(f"budget raise {arguments}", expected_status=1)


class TestRecords:
    def test_policy_block_has_the_remedy_and_logs_the_end_of_the_run(self, workspace, run):
        verdicts = [run.add_spend(11).check_call(CHARGE_COMMAND) for _ in range(4)]
        assert verdicts[0].rule == "PAYMENT_API_WRITE" and verdicts[3].end_run
        assert "decide 2 approve" in verdicts[0].summary
        (record,) = workspace.read_records("budget-blocked")
        assert (record["rule"], record["run_ended"]) == ("SESSION_BUDGET", True)

    def test_owner_sees_the_redacted_call_and_the_end_of_the_run(self, workspace, run, run_cli):
        secret = generate_secret()
        run.add_spend(11)
        for _ in range(4):
            verdict = run.check_call(f"TOKEN={secret} ls reports")
        assert (verdict.rule, verdict.end_run) == ("SECRET_IN_COMMAND", True)
        for command in ("log", "pending", "show 1"):
            output = run_cli(command)
            assert "ls reports" in output and "ended" in output
        assert secret not in json.dumps(workspace.read_records("budget-blocked"))


class TestPrompt:
    @pytest.fixture
    def run(self, workspace):
        workspace.write_config(when_attended="ask")
        return Run(workspace, is_attended=True).add_spend(11)

    def test_approval_raises_the_ceiling_once(self, workspace, run, run_cli):
        for call_id in ("first", "parallel"):
            verdict = run.check_call(call_id=call_id)
            assert (verdict.rule, verdict.ask, verdict.ticket) == ("SESSION_BUDGET", True, None)
        for call_id in ("first", "parallel"):
            run.answer_prompt(call_id, is_approval=True)
        assert run.add_spend(9).check_call()
        assert "approved at the prompt: [SESSION_BUDGET]" in run_cli("log")
        assert "of its $21.00 ceiling" in run.add_spend(1).check_call().summary
        assert "lowered by $11.00" in run_cli("budget raise --undo")
        assert not workspace.read_records("queue")

    def test_rejection_raises_nothing(self, run, run_cli):
        run.check_call(call_id="asked")
        run.answer_prompt("asked", is_approval=False)
        assert run.check_call().ask
        assert "rejected at the prompt: [SESSION_BUDGET]" in run_cli("log")

    def test_one_prompt_shows_an_act_and_the_ceiling(self, workspace, run):
        verdict = run.check_call(CHARGE_COMMAND, "asked")
        assert (verdict.rule, verdict.ask) == ("PAYMENT_API_WRITE", True)
        assert "$10.00 ceiling" in verdict.explanation
        run.answer_prompt("asked", is_approval=True)
        assert run.check_call()
        events = [record["event"] for record in workspace.read_records("activity")]
        assert events == ["prompt", "raise", "prompt_approved"]

    def test_unattended_run_gets_a_ticket_that_an_approval_closes(self, run, run_cli):
        run.is_attended = False
        verdict = run.check_call()
        assert (verdict.rule, verdict.ask, verdict.ticket) == ("SESSION_BUDGET", False, 1)
        run.is_attended = True
        run.check_call(call_id="asked")
        run.answer_prompt("asked", is_approval=True)
        assert run.check_call() and "No ticket" in run_cli("pending")

    def test_granted_call_is_not_asked_about(self, workspace, run, run_cli):
        run_cli(f"decide {workspace.check_call(CHARGE_COMMAND).ticket} approve")
        verdict = run.check_call(CHARGE_COMMAND)
        assert (verdict.rule, verdict.ask) == ("SESSION_BUDGET", False)

    def test_edited_prompt_raises_nothing(self, workspace, run):
        run.check_call(call_id="asked")
        path = workspace.root / "approvals/.prompts.json"
        path.write_text(path.read_text().replace('"11.', '"9911.'))
        run.answer_prompt("asked", is_approval=True)
        assert run.check_call().ask


def test_verify_allows_for_raises_and_a_reached_total(installed_workspace, run, run_cli):
    limits = {"monthly_cost_ceiling_usd": 50, "total_daily_cost_ceiling_usd": 1}
    write_user_config(installed_workspace, **limits)
    assert run.add_spend(2).check_call().rule == "TOTAL_DAILY_BUDGET"
    run_cli("budget raise 30 --today")
    run_cli("budget raise 30 --month")
    checks = installed_workspace.run_verify()
    assert {checks[f"{side} the monthly ceiling"].lower() for side in ("under", "over")} == {"pass"}
