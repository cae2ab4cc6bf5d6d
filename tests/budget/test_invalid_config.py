"""A budget config that becomes invalid loosens no ceiling."""

import pytest
from budget_runs import CEILINGS, Run, write_user_config

PROJECT_CONFIG = "budget-guard.config.json"
DAILY_KEY = "daily_cost_ceiling_usd"


@pytest.mark.parametrize("rule", CEILINGS)
@pytest.mark.parametrize("template", ['{"KEY": 5,}', '{"KEY": "5"}'])
def test_user_wide_ceiling_stays_in_force(workspace, run, rule, template):
    key = CEILINGS[rule][0]
    path = write_user_config(workspace, **{key: 5})
    assert run.start_turn()
    path.write_text(template.replace("KEY", key))
    assert run.add_spend(6).start_turn().rule == run.check_call().rule == rule


@pytest.mark.parametrize("user_values", [None, {DAILY_KEY: 100}, {"enabled": False}])
def test_project_ceiling_stays_in_force_until_it_is_corrected(workspace, run, user_values):
    if user_values:
        write_user_config(workspace, **user_values)
    workspace.write_budget_config(**{DAILY_KEY: 5})
    assert run.check_call()
    workspace.write_file(PROJECT_CONFIG, "{")
    verdict = run.add_spend(6).check_call()
    assert (
        verdict.rule == "DAILY_BUDGET" and str(workspace.root / PROJECT_CONFIG) in verdict.summary
    )
    workspace.write_budget_config(**{DAILY_KEY: 50})
    assert run.check_call()


def test_higher_ceiling_takes_its_default(workspace, run):
    workspace.write_budget_config(session_cost_ceiling_usd=100)
    assert run.start_turn()
    workspace.write_budget_config(session_cost_ceiling_usd="100")
    assert run.add_spend(11).check_call().rule == "SESSION_BUDGET"


def test_spend_in_a_custom_state_directory_still_counts(workspace, run):
    workspace.write_budget_config(state_dir="spend-state", **{DAILY_KEY: 5})
    assert run.add_spend(3).check_call()
    workspace.write_file(PROJECT_CONFIG, "{")
    assert Run(workspace, "next").add_spend(3).check_call().rule == "DAILY_BUDGET"


def test_user_and_owner_are_told_the_ceilings_in_force(workspace, run, monkeypatch):
    notifications = []
    monkeypatch.setattr(
        "approval_gate.notifications.outbox.post_message",
        lambda project, text, **options: notifications.append(text),
    )
    workspace.run_cli("install", "--daily-ceiling", 8)
    workspace.write_file(PROJECT_CONFIG, "{")
    (note,) = run.start_turn().user_notes
    assert "The whole file is ignored" in note and not run.check_call().user_notes
    (notification,) = notifications
    for text in (note, notification):
        assert "Ceilings in force: session $10.00, daily $8.00." in text
