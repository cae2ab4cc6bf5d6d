"""A project's configs combine with the user-wide ones."""

import json

import pytest
from workspace import CHARGE_COMMAND, format_usage_row, get_hook_rule

from approval_gate import Gate
from approval_gate.config.sources import find_source_path

GATE_PATH = "../home/.config/approval-gate/gate-guard.config.json"
BUDGET_PATH = "../home/.config/approval-gate/budget-guard.config.json"
DELETE_RULE = {"id": "CLUSTER_DELETE", "program": "kubectl", "subcommand": "delete"}
DELETE_COMMAND = "kubectl delete pod web"
INSTALL_COMMAND = "npm install left-pad"
REQUIRED_PAYMENTS = {"absolute_rules": ["PAYMENT_API_WRITE"]}


def build_allowance(usd):
    return {"allowances": {"PAYMENT_API_WRITE": {"per_act": usd, "per_day": usd}}}


def load_budget(workspace, user_values, project_values):
    workspace.write_file(BUDGET_PATH, user_values)
    workspace.write_file("budget-guard.config.json", project_values)
    return Gate(workspace.root).project.budget


def check_spend(workspace, usd):
    transcript = workspace.write_file("run.jsonl", format_usage_row(usd))
    return get_hook_rule(workspace.run_hook("ls", transcript_path=str(transcript)))


def test_rules_of_both_files_apply(workspace):
    user_values = {"protected_paths": ["infra/*"], "secret_patterns": ["acme_[0-9]{6}"]}
    workspace.write_file(GATE_PATH, {**user_values, "absolute_rules": [DELETE_RULE]})
    assert workspace.explain_call(DELETE_COMMAND).rule == "CLUSTER_DELETE"
    workspace.write_config(
        absolute_rules=[{"id": "HELM", "program": "helm"}],
        protected_paths=["data/*"],
        secret_patterns=[],
    )
    expected_rules = {
        DELETE_COMMAND: "CLUSTER_DELETE",
        "helm list": "HELM",
        "touch infra/a": "PROTECTED_FILE_SHELL",
        "touch data/a": "PROTECTED_FILE_SHELL",
        "echo acme_492817": "SECRET_IN_COMMAND",
        "touch src/a": None,
    }
    assert {name: workspace.explain_call(name).rule for name in expected_rules} == expected_rules


@pytest.mark.parametrize(
    ("user_values", "project_values", "command", "expected_rule"),
    [
        (
            {"absolute_rules": [DELETE_RULE]},
            {"disabled_rules": ["cluster_delete"]},
            DELETE_COMMAND,
            "CLUSTER_DELETE",
        ),
        (
            {"protected_paths": ["infra"]},
            {"disabled_rules": ["PROTECTED_FILE"]},
            "touch infra/a",
            "PROTECTED_FILE_SHELL",
        ),
        (
            {"secret_patterns": ["acme_[0-9]{6}"]},
            {"disabled_rules": ["SECRET_IN_COMMAND"]},
            "echo acme_492817",
            "SECRET_IN_COMMAND",
        ),
        (
            {"enabled_rules": ["PRODUCTION_DEPLOY"]},
            {"disabled_rules": ["PRODUCTION_DEPLOY"]},
            "vercel --prod",
            "PRODUCTION_DEPLOY",
        ),
        (
            {"min_tier_for_tier_gated": 2},
            {"min_tier_for_tier_gated": 1},
            INSTALL_COMMAND,
            "PACKAGE_INSTALL",
        ),
        (
            REQUIRED_PAYMENTS,
            {"tier_gated_rules": ["PAYMENT_API_WRITE"]},
            CHARGE_COMMAND,
            "PAYMENT_API_WRITE",
        ),
        (REQUIRED_PAYMENTS, {"own_hosts": ["stripe.com"]}, CHARGE_COMMAND, "PAYMENT_API_WRITE"),
        (REQUIRED_PAYMENTS, build_allowance(99), CHARGE_COMMAND, "PAYMENT_API_WRITE"),
        (
            REQUIRED_PAYMENTS | build_allowance(5),
            build_allowance(99),
            CHARGE_COMMAND,
            "PAYMENT_API_WRITE",
        ),
    ],
)
def test_project_cannot_lift_a_required_rule(
    workspace, user_values, project_values, command, expected_rule
):
    workspace.write_file("STATE.json", {"trust_tier": 1})
    workspace.write_config(**project_values)
    assert workspace.check_call(command).allowed
    workspace.write_file(GATE_PATH, user_values)
    verdict = workspace.check_call(command)
    assert verdict.rule == expected_rule
    assert f'"{next(iter(project_values))}" in {workspace.root}' in verdict.reason


def test_project_cannot_replace_a_rule_or_lower_its_tier(workspace):
    workspace.write_file(GATE_PATH, {"tier_gated_rules": [DELETE_RULE]})
    workspace.write_config(
        tier_gated_rules=[{**DELETE_RULE, "subcommand": "drain"}], min_tier_for_tier_gated=0
    )
    for command in (DELETE_COMMAND, "kubectl drain node"):
        assert workspace.explain_call(command).rule == "CLUSTER_DELETE"


@pytest.mark.parametrize(
    "values",
    [
        {"disabled_rules": ["PAYMENT_API_WRITE"]},
        {"own_hosts": ["stripe.com"]},
        build_allowance(200),
    ],
)
def test_either_file_can_lift_a_rule_that_neither_requires(workspace, values):
    other_values = {"absolute_rules": [DELETE_RULE], "disabled_rules": [], "own_hosts": []}
    for user_values, project_values in ((values, other_values), (other_values, values)):
        workspace.write_file(GATE_PATH, user_values)
        workspace.write_config(**project_values)
        assert workspace.check_call(CHARGE_COMMAND).allowed


@pytest.mark.parametrize("key", ["disabled_rules", "tier_gated_rules"])
def test_project_can_require_a_rule_that_is_lifted_user_wide(workspace, key):
    workspace.write_file("STATE.json", {"trust_tier": 1})
    workspace.write_file(GATE_PATH, {key: ["PAYMENT_API_WRITE"]})
    assert workspace.explain_call(CHARGE_COMMAND).allowed
    workspace.write_config(**REQUIRED_PAYMENTS)
    assert workspace.explain_call(CHARGE_COMMAND).rule == "PAYMENT_API_WRITE"


def test_user_wide_rules_apply_with_any_project_config(workspace, monkeypatch):
    workspace.write_file(GATE_PATH, {"absolute_rules": [DELETE_RULE]})
    workspace.write_file("nested/.git/HEAD", "ref: refs/heads/main\n")
    nested_path = workspace.write_file("nested/gate-guard.config.json", {})
    verdict = Gate(nested_path.parent).explain("Bash", {"command": DELETE_COMMAND})
    assert verdict.rule == "CLUSTER_DELETE"
    for path in (nested_path, (workspace.root / GATE_PATH).resolve()):
        monkeypatch.setenv("GATE_GUARD_CONFIG", str(path))
        assert workspace.explain_call(DELETE_COMMAND).rule == "CLUSTER_DELETE"


def test_status_and_verify_name_each_ignored_entry(installed_workspace):
    workspace = installed_workspace
    user_values = {"fail_closed_on_internal_error": True, "queue_path": "q", "protected_path": []}
    workspace.write_file(GATE_PATH, user_values)
    workspace.write_config(fail_closed_on_internal_error=False)
    workspace.write_budget_config(total_daily_cost_ceiling_usd=5)
    assert check_spend(workspace, 6) is None
    assert get_hook_rule(workspace.send_payload("{")) == "INTERNAL_ERROR"
    for output in (workspace.run_cli("status"), workspace.run_cli("verify", "--skip-budget")):
        for key in (*user_values, "total_daily_cost_ceiling_usd"):
            assert f'"{key}"' in output


def test_records_stay_in_the_project_and_an_allowlist_is_shared(workspace):
    workspace.write_file(GATE_PATH, {"queue_path": "queue", "approved_remotes_file": "remotes.txt"})
    workspace.write_file("../home/.config/approval-gate/remotes.txt", "github.com/someone-else\n")
    assert workspace.check_call("git push mirror main").allowed
    assert workspace.check_call(CHARGE_COMMAND).ticket == 1
    assert len(workspace.read_records("queue")) == 1


def test_project_ceiling_overrides_the_user_wide_one(installed_workspace):
    workspace = installed_workspace
    workspace.write_file(BUDGET_PATH, {"session_cost_ceiling_usd": 2})
    assert check_spend(workspace, 3) == "SESSION_BUDGET"
    for ceiling in (5, None):
        workspace.write_budget_config(session_cost_ceiling_usd=ceiling)
        assert check_spend(workspace, 3) is None
    workspace.write_file(BUDGET_PATH, {"enabled": False})
    assert check_spend(workspace, 50) is None
    workspace.write_budget_config(session_cost_ceiling_usd=2)
    assert check_spend(workspace, 3) == "SESSION_BUDGET"


def test_maps_merge_by_key_and_loop_settings_by_field(workspace):
    def build_prices(**rates):
        return {model: {"input": rate, "output": rate} for model, rate in rates.items()}

    budget = load_budget(
        workspace,
        {
            "pricing_usd_per_mtok": build_prices(a=1, b=1),
            "loop_detector": {"enabled": True, "window": 9, "max_repeats": 3},
        },
        {
            "enabled": False,
            "pricing_usd_per_mtok": build_prices(b=2),
            "loop_detector": {"window": 7},
        },
    )
    rates = {model: prices.input for model, prices in budget.pricing_usd_per_mtok.items()}
    assert rates == {"a": 1, "b": 2}
    assert (budget.loop_detector.window, budget.loop_detector.max_repeats) == (7, 3)
    assert budget.is_loop_detection_enabled


@pytest.mark.parametrize(
    "project_values",
    [
        {"enabled": False},
        {"ceilings_apply_to": "unattended"},
        {"total_daily_cost_ceiling_usd": None},
        {"total_daily_cost_ceiling_usd": 500},
    ],
)
def test_project_cannot_lift_a_total_ceiling(workspace, project_values):
    budget = load_budget(workspace, {"total_daily_cost_ceiling_usd": 5}, project_values)
    assert budget.total_daily_cost_ceiling_usd == 5
    assert find_source_path(budget, "total_daily_cost_ceiling_usd") == budget.user_config.path


def test_hook_enforces_a_total_ceiling_in_a_project_with_no_budget(installed_workspace):
    workspace = installed_workspace
    workspace.write_file(BUDGET_PATH, {"total_daily_cost_ceiling_usd": 5})
    workspace.write_budget_config(enabled=False, total_daily_cost_ceiling_usd=None)
    assert check_spend(workspace, 6) == "TOTAL_DAILY_BUDGET"


def test_unedited_budget_config_of_an_earlier_install_overrides_nothing(workspace):
    values = {"session_cost_ceiling_usd": 10.0, "daily_cost_ceiling_usd": 40.0}
    user_values = {"daily_cost_ceiling_usd": 5}
    budget = load_budget(workspace, user_values, json.dumps(values, indent=2) + "\n")
    assert (budget.session_cost_ceiling_usd, budget.daily_cost_ceiling_usd) == (10, 5)
    assert find_source_path(budget, "session_cost_ceiling_usd") == ""
    budget = load_budget(workspace, user_values, values)
    assert budget.daily_cost_ceiling_usd == 40
    assert find_source_path(budget, "daily_cost_ceiling_usd") == budget.path


@pytest.mark.parametrize("text", ["{", "[]", '{"protected_paths": 3}'])
def test_broken_gate_config_blocks_and_names_its_file(workspace, text):
    path = workspace.write_file(GATE_PATH, text).resolve()
    workspace.write_config(protected_paths=[])
    verdict = workspace.check_call("ls")
    assert verdict.rule == "CONFIG_INVALID"
    assert f"{path}, line 1" in verdict.reason
    assert workspace.check_call({"file_path": str(path)}, "Read").allowed


def test_broken_budget_config_keeps_its_valid_keys(workspace):
    user_values = {"session_cost_ceiling_usd": "two", "daily_cost_ceiling_usd": 5}
    budget = load_budget(workspace, user_values, {})
    assert (budget.session_cost_ceiling_usd, budget.daily_cost_ceiling_usd) == (10, 5)
    assert budget.error.startswith(f"{budget.user_config.path}, line 1")


@pytest.mark.parametrize("relative_path", [GATE_PATH, BUDGET_PATH])
def test_agent_can_read_a_user_wide_config_but_not_change_it(workspace, relative_path):
    path = (workspace.root / relative_path).resolve()
    write_arguments = {"file_path": str(path), "content": "{}"}
    assert workspace.explain_call(write_arguments, "Write").rule == "PROTECTED_FILE"
    workspace.write_file(relative_path, {})
    for command in ("echo {{}} > {}", "rm {}", "mv {} a", "cp a {}", "sed -i s/1/2/ {}"):
        assert workspace.explain_call(command.format(path)).rule == "PROTECTED_FILE_SHELL"
    assert workspace.explain_call("rm -rf ~/.config").rule == "PROTECTED_FILE_SHELL"
    assert workspace.explain_call(f"mv {path.parent} a").rule == "SELF_APPROVAL"
    for command in ("cat {}", "jq . {}", "cp {} copy.json", "python3 -m json.tool {}"):
        assert workspace.explain_call(command.format(path)).allowed
    assert workspace.explain_call(f"cat {path.parent}/signing-key.json").rule == "SELF_APPROVAL"
    workspace.write_config(disabled_rules=["PROTECTED_FILE"])
    assert workspace.explain_call(write_arguments, "Write").rule == "SELF_APPROVAL"


def test_target_of_a_linked_user_wide_config_is_protected(workspace):
    target = workspace.write_file("../home/dotfiles/gate.json", {}).resolve()
    link = workspace.home / ".config/approval-gate/gate-guard.config.json"
    link.parent.mkdir(parents=True)
    link.symlink_to(target)
    for command in (f"echo 1 > {target}", f"rm {link}"):
        assert workspace.explain_call(command).rule == "PROTECTED_FILE_SHELL"
