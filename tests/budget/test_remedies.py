"""The commands and amounts in ceiling messages, and the current state of a ceiling's ticket."""

import json
import re
import shlex

import pytest
from budget_runs import CEILINGS, Run, write_user_config
from health_surfaces import open_inbox
from workspace import CHARGE_COMMAND, Workspace

from approval_gate.cli import main
from approval_gate.server.authentication import URL_PREFIX

HIGH_CEILINGS = {key: 1000 for key, _ in CEILINGS.values()}


def run_suggested_commands(workspace, text):
    commands = re.findall(r"`approval-gate (budget raise [^`]+)`", text)
    assert commands, text
    for command in commands:
        assert not main([*shlex.split(command), "--target", str(workspace.root)])


@pytest.mark.parametrize("rule", CEILINGS)
class TestSuggestedCommand:
    @pytest.fixture(autouse=True)
    def config_path(self, workspace, rule):
        return write_user_config(workspace, **HIGH_CEILINGS | {CEILINGS[rule][0]: 10})

    @pytest.mark.parametrize("check", [Run.check_call, Run.start_turn])
    def test_warning_raises_its_own_ceiling(self, workspace, run, rule, check):
        (warning,) = check(run.add_spend(8)).user_notes
        assert "(to $20.00)" in warning
        assert not run.check_call().user_notes
        run_suggested_commands(workspace, warning)
        assert run.add_spend(3).check_call()
        verdict = run.add_spend(9).check_call()
        assert verdict.rule == rule and "$20.00 ceiling" in verdict.summary

    def test_block_raises_its_own_ceiling_after_another_session_stops(self, workspace, run, rule):
        summary = run.add_spend(11).check_call().summary
        Run(workspace, "later").add_spend(0 if rule != "SESSION_BUDGET" else 12).check_call()
        assert "(to $21.00)" in summary
        run_suggested_commands(workspace, summary)
        assert run.check_call()


@pytest.mark.parametrize("session_id", ["two words", "-x", "it's"])
def test_block_lifts_each_reached_ceiling(workspace, session_id):
    run = Run(workspace, session_id).add_spend(45)
    run_suggested_commands(workspace, run.check_call().summary)
    assert run.check_call()


def test_zero_ceiling_can_be_lifted_before_any_spend(workspace, run):
    workspace.write_budget_config(session_cost_ceiling_usd=0)
    run_suggested_commands(workspace, run.start_turn().summary)
    assert run.start_turn()


def test_insufficient_raise_leaves_the_ticket_open(workspace, run, run_cli):
    run.add_spend(34).check_call()
    output = run_cli("budget raise 5")
    assert "to $15.00" in output and "approved" not in output
    assert "from $15.00 to $44.00" in run_cli("pending")
    run_suggested_commands(workspace, output)
    assert run.check_call() and "No ticket" in run_cli("pending")


def test_messages_name_the_ceiling_and_its_result(workspace, run, run_cli, set_date):
    set_date("2026-03-02")
    write_user_config(workspace, total_daily_cost_ceiling_usd=4)
    run.add_spend(5).check_call()
    name = "daily ceiling of all projects for 2026-03-02"
    assert f"{name} is raised by $5.00 to $9.00" in run_cli("decide 1 approve")
    assert f"{name} is lowered by $5.00 to $4.00" in run_cli("revoke 1")
    for command in ("log", "show 1"):
        assert f"$5.00 on the {name}" in run_cli(command)


def test_no_warning_directly_after_an_approval(workspace, run, run_cli):
    workspace.write_budget_config(session_cost_ceiling_usd=3)
    run.add_spend(54).check_call()
    run_cli("decide 1 approve")
    assert not run.start_turn().user_notes and not run.check_call().user_notes
    (warning,) = run.add_spend(2.5).check_call().user_notes
    assert "$56.50 of its $57.00" in warning


def test_status_omits_attended_spend_beside_a_session_ceiling(workspace, run_cli):
    workspace.write_budget_config(ceilings_apply_to="unattended")
    Run(workspace, "person", is_attended=True).add_spend(50).check_call()
    assert "$0.00 of $10.00 session person, without $50.00 attended" in run_cli("status")


class TestUndo:
    @pytest.mark.parametrize("command", ["revoke 1", "budget raise --undo"])
    def test_undone_raise_has_no_notice(self, run, run_cli, command):
        run.add_spend(45).check_call()
        run_cli("decide 1 approve")
        run_cli(command)
        verdict = run.check_call()
        assert verdict.rule == "SESSION_BUDGET" and not verdict.notes

    def test_total_undone_in_another_project_has_no_notice(self, workspace, run, run_cli):
        write_user_config(workspace, total_daily_cost_ceiling_usd=5)
        run.add_spend(6).check_call()
        run_cli("decide 1 approve")
        run_cli("budget raise --undo --total-today", Workspace(workspace.root.parent, "other"))
        verdict = run.check_call()
        assert verdict.rule == "TOTAL_DAILY_BUDGET" and not verdict.notes

    def test_only_the_revoked_grant_loses_its_notice(self, run, run_cli):
        for command in (CHARGE_COMMAND, "npm install left-pad"):
            run_cli(f"decide {run.check_call(command).ticket} approve")
        run_cli("revoke 1")
        (notice,) = run.check_call().notes
        assert "Ticket #2 was approved" in notice

    def test_expired_raise_is_skipped(self, run_cli, workspace, set_date):
        workspace.write_budget_config(monthly_cost_ceiling_usd=100)
        set_date("2026-03-02")
        run_cli("budget raise 7 --month")
        run_cli("budget raise 20 --today")
        set_date("2026-03-03")
        assert "lowered by $7.00 to $100.00" in run_cli("budget raise --undo")
        assert "no raise to undo" in run_cli("budget raise --undo", expected_status=1)


class TestTicketOutlook:
    def test_ticket_shows_every_raise_of_its_approval(self, workspace, run, run_cli):
        workspace.write_budget_config(session_cost_ceiling_usd=3, daily_cost_ceiling_usd=20)
        run.add_spend(4).check_call()
        Run(workspace, "other").add_spend(34).check_call()
        for command in ("pending", "show 1", "status"):
            output = run_cli(command)
            assert "session run from $3.00 to $7.00; $4.00 is spent" in output
            assert "from $20.00 to $41.00; $38.00 is spent" in output
        raises = json.loads(run_cli("show 1 --json"))["approval_raises"]
        assert [entry["new_ceiling"] for entry in raises] == [7, 41]
        assert re.findall(r" to \$(\d+)", run_cli("decide 1 approve")) == ["7", "41"]

    @pytest.mark.parametrize("change", ["date", "higher", "unset", "price"])
    def test_ticket_that_blocks_nothing_is_obsolete(
        self, workspace, run, run_cli, set_date, change
    ):
        set_date("2026-03-02")
        values = {"session_cost_ceiling_usd": None, "daily_cost_ceiling_usd": 4}
        workspace.write_budget_config(**values)
        assert run.add_spend(6).check_call().rule == "DAILY_BUDGET"
        assert "bsolete" not in run_cli("pending")
        if change == "date":
            set_date("2026-04-01")
        elif change == "price":
            prices = {"claude-opus-5": {"input": 0, "output": 0}}
            workspace.write_budget_config(**values, pricing_usd_per_mtok=prices)
        else:
            usd = 50 if change == "higher" else None
            workspace.write_budget_config(**values | {"daily_cost_ceiling_usd": usd})
        for command in ("pending", "show 1"):
            output = run_cli(command)
            assert "obsolete" in output.lower() and "ceiling for 2026-03-02" in output
            assert "Today" not in output
        assert "0 open, 1 obsolete" in run_cli("status")
        assert "No ticket is waiting" in run_cli("review")
        assert json.loads(run_cli("pending --json"))[0]["obsolete"]
        assert "none was raised" in run_cli("decide 1 approve")
        assert run.check_call()

    def test_ticket_from_another_config_is_not_obsolete(self, workspace, run, run_cli, monkeypatch):
        path = workspace.write_file(workspace.home / "job.json", {"session_cost_ceiling_usd": 2})
        monkeypatch.setenv("BUDGET_GUARD_CONFIG", str(path))
        assert run.add_spend(3).check_call().rule == "SESSION_BUDGET"
        with monkeypatch.context() as owner_environment:
            owner_environment.delenv("BUDGET_GUARD_CONFIG")
            assert "from $2.00 to $5.00" in run_cli("pending")
            run_cli("decide 1 approve")
        assert run.check_call()


def test_key_in_the_wrong_config_names_the_right_file(installed_workspace, run_cli):
    installed_workspace.write_budget_config(when_attended="ask")
    assert '"when_attended" (a top-level key of gate-guard.config.json)' in run_cli("status")


def test_session_ticket_names_its_session(workspace, run_cli):
    for session_id in ("first", "second"):
        Run(workspace, session_id).add_spend(11).start_turn()
    assert re.findall(r"Session (\w+) has spent", run_cli("pending")) == ["first", "second"]


def test_inbox_shows_the_raises_and_the_obsolete_tickets(workspace, run):
    run.add_spend(45).check_call()
    workspace.write_budget_config(daily_cost_ceiling_usd=100)
    text = open_inbox().get(f"{URL_PREFIX}/").text
    assert "1 waiting" in text and "from $10.00 to $55.00" in text
    assert "Obsolete tickets: 1" in text and "$45.00 of $100.00 is spent now" in text
    ticket_url = re.search(r'href="([^"]*/ticket/[^"]*/2)"', text)[1]
    assert "Obsolete: The daily ceiling" in open_inbox().get(ticket_url).text
