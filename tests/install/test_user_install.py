"""`install --user` writes the user-wide configs, and `install` reports a subscription login."""

import json
import subprocess
import sys

import pytest
from workspace import generate_secret

from approval_gate import Gate

GATE_PATH = "../home/.config/approval-gate/gate-guard.config.json"
BUDGET_PATH = "../home/.config/approval-gate/budget-guard.config.json"
SUGGESTION = '"ceilings_apply_to": "unattended"'
TOKEN = generate_secret("anthropic")
CLAUDE_STATE = {"oauthAccount": {"billingType": "stripe_subscription"}}


def load_ceilings(workspace):
    budget = Gate(workspace.root).project.budget
    return budget.session_cost_ceiling_usd, budget.daily_cost_ceiling_usd


def test_user_install_writes_both_configs_once(workspace):
    snapshot = workspace.take_snapshot()
    options = ("--user", "--daily-ceiling", 7, "--total-monthly-ceiling", 90)
    assert "$90.00 a month over all" in workspace.run_cli("install", *options, "--dry-run")
    assert workspace.take_snapshot() == snapshot
    workspace.run_cli("install", *options)
    assert (workspace.home / ".config/approval-gate").stat().st_mode & 0o777 == 0o700
    assert workspace.read_json(GATE_PATH)["absolute_rules"] == []
    assert workspace.read_json(BUDGET_PATH)["total_monthly_cost_ceiling_usd"] == 90
    assert not (workspace.root / "budget-guard.config.json").exists()
    assert "nothing to change" in workspace.run_cli("install", *options)
    assert "$7.00 a day (user-wide)" in workspace.run_cli("install")
    assert load_ceilings(workspace) == (10, 7)
    workspace.run_cli("install", "--session-ceiling", 10, "--daily-ceiling", 40)
    assert load_ceilings(workspace) == (10, 40)
    assert "json: daily_cost_ceiling_usd" in workspace.run_cli("install", "--user")


def test_installed_configs_load_without_the_validators(workspace):
    workspace.run_cli("install", "--user", "--target", ".", "--total-daily-ceiling", 70)
    script = (
        "import sys; from approval_gate.storage.project import Project;"
        " print(Project('.').budget.total_daily_cost_ceiling_usd, *sys.modules)"
    )
    ceiling, *modules = subprocess.check_output(
        [sys.executable, "-c", script], cwd=workspace.root, env=workspace.env, text=True
    ).split()
    assert ceiling == "70"
    assert {name for name in modules if name.startswith("approval_gate.config.")} == {
        "approval_gate.config.merging",
        "approval_gate.config.user_paths",
    }


def test_install_and_uninstall_keep_what_the_owner_wrote(workspace):
    gate_path = workspace.write_file(GATE_PATH, '{ "protected_paths": ["a"] }')
    workspace.write_file(BUDGET_PATH, {"_note": "mine", "daily_cost_ceiling_usd": 3})
    workspace.run_cli("install", "--user", "--monthly-ceiling", 50)
    workspace.run_cli("uninstall", "--user")
    assert gate_path.read_text() == '{ "protected_paths": ["a"] }'
    assert workspace.read_json(BUDGET_PATH) == {
        "_note": "mine",
        "daily_cost_ceiling_usd": 3,
        "monthly_cost_ceiling_usd": 50,
    }


def test_ceiling_option_does_not_keep_the_defaults_of_an_earlier_install(workspace):
    values = {"session_cost_ceiling_usd": 10.0, "daily_cost_ceiling_usd": 40.0}
    workspace.write_file("budget-guard.config.json", json.dumps(values, indent=2) + "\n")
    workspace.write_file(BUDGET_PATH, {"daily_cost_ceiling_usd": 5})
    workspace.run_cli("install", "--session-ceiling", 3)
    assert load_ceilings(workspace) == (3, 5)


def test_install_rejects_a_broken_user_wide_config_and_a_project_total(workspace):
    output = workspace.run_cli("install", "--total-daily-ceiling", 5, expected_status=1)
    assert "requires --user" in output
    path = workspace.write_file(BUDGET_PATH, "{").resolve()
    snapshot = workspace.take_snapshot()
    for options in ((), ("--user",)):
        assert f"{path}, line 1" in workspace.run_cli("install", *options, expected_status=1)
    assert workspace.take_snapshot() == snapshot


def test_install_says_that_an_outer_config_does_not_apply(workspace):
    outer_path = workspace.write_file("../gate-guard.config.json", {}).resolve()
    assert f"{outer_path} do not apply" in workspace.run_cli("install", "--dry-run")


@pytest.mark.parametrize(
    ("harness", "path", "content", "is_suggested"),
    [
        ("claude", ".claude.json", CLAUDE_STATE, True),
        ("claude", ".claude.json", {"oauthAccount": {"billingType": "prepaid"}}, False),
        ("claude", ".claude.json", "{", False),
        ("claude", ".claude/.credentials.json", {"claudeAiOauth": {"accessToken": TOKEN}}, True),
        ("codex", ".codex/auth.json", {"auth_mode": "chatgpt", "tokens": {"a": TOKEN}}, True),
        ("codex", ".codex/auth.json", {"OPENAI_API_KEY": TOKEN}, False),
        (
            "codex",
            ".codex/sessions/2027/01/04/rollout-a.jsonl",
            {"payload": {"rate_limits": {"plan_type": "plus"}}},
            True,
        ),
        ("copilot", ".copilot/config.json", {"loggedInUsers": [{"login": "a"}]}, True),
        (
            "gemini",
            ".gemini/settings.json",
            {"security": {"auth": {"selectedType": "oauth-personal"}}},
            True,
        ),
        ("opencode", ".local/share/opencode/auth.json", {"a": {"type": "oauth"}}, True),
        ("opencode", ".local/share/opencode/auth.json", {"a": {"type": "api"}}, False),
    ],
)
def test_subscription_login_gets_a_suggestion(workspace, harness, path, content, is_suggested):
    workspace.write_file(f"../home/{path}", content)
    output = workspace.run_cli("install", "--dry-run", "--harness", harness)
    assert (SUGGESTION in output) == is_suggested
    assert TOKEN not in output


def test_api_key_or_an_existing_choice_gets_no_suggestion(workspace):
    workspace.write_file("../home/.claude.json", CLAUDE_STATE)
    assert SUGGESTION not in workspace.run_cli("install", "--dry-run", ANTHROPIC_API_KEY=TOKEN)
    workspace.write_file(BUDGET_PATH, {"ceilings_apply_to": "all"})
    assert SUGGESTION not in workspace.run_cli("install", "--dry-run")


@pytest.mark.parametrize(
    ("script", "is_suggested"),
    [
        ("""echo '{"authMethod": "claude.ai"}'""", True),
        ("""echo '{"authMethod": "api_key"}'""", False),
        ("exec sleep 600", False),
    ],
)
def test_client_is_asked_when_no_file_shows_the_login(workspace, script, is_suggested):
    path = workspace.write_file("../bin/claude", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    workspace.env["PATH"] = f"{path.parent}:{workspace.env['PATH']}"
    assert (SUGGESTION in workspace.run_cli("install")) == is_suggested
    assert Gate(workspace.root).project.budget.ceilings_apply_to == "all"
