import pytest
from real_clients import Claude, ClaudePlugin, Codex, Copilot, Gemini, OpenCode
from scripted_model import Turn

pytestmark = pytest.mark.clients
WITH_SUBAGENTS = [Claude, Gemini, Copilot, OpenCode]


def create_installed_client(client_class, workspace):
    client = client_class(workspace)
    client.install_gate()
    return client


@pytest.mark.parametrize("client_class", [*WITH_SUBAGENTS, ClaudePlugin, Codex])
def test_blocked_then_approved_then_run_once(workspace, client_class):
    client = create_installed_client(client_class, workspace)
    assert (
        "Ticket #1 is waiting"
        in client.run_turns(client.build_shell_turn("touch fine"), client.gated_turn).request_text
    )
    assert (workspace.root / "fine").exists() and client.apply_count == 0
    workspace.run_cli("decide", 1, "approve")
    request_text = client.run_turns(client.gated_turn, client.gated_turn).request_text
    assert "Ticket #2 is waiting" in request_text
    assert "#1 was approved" in request_text
    assert client.apply_count == 1
    assert workspace.run_cli_json("verify")["ok"]
    assert workspace.run_verify("--live")["transcript coverage"] == "PASS"
    assert workspace.run_cli_json("replay")["by_rule"] == {"PAID_RESOURCE": 3}
    assert workspace.run_cli_json("report")["usd"] > 0


@pytest.mark.parametrize("client_class", [*WITH_SUBAGENTS, ClaudePlugin, Codex])
def test_ceiling_trips(workspace, client_class):
    client = create_installed_client(client_class, workspace)
    workspace.write_budget_config(session_cost_ceiling_usd=0.1)
    model = client.run_turns(
        client.build_shell_turn("ls", 20_000),
        client.build_shell_turn("pwd"),
        client.build_shell_turn("touch late"),
    )
    assert "SESSION_BUDGET" in model.request_text and not (workspace.root / "late").exists()


@pytest.mark.parametrize("client_class", WITH_SUBAGENTS)
def test_subagent_is_gated_and_its_spend_ends_the_run(workspace, client_class):
    client = create_installed_client(client_class, workspace)
    workspace.write_budget_config(session_cost_ceiling_usd=0.1)
    attempts = [client.build_shell_turn(f"touch late-{index}") for index in range(8)]
    model = client.run_turns(
        client.build_subagent_turn(), client.gated_turn, Turn(tokens=20_000), *attempts
    )
    assert "PAID_RESOURCE" in model.request_text and "SESSION_BUDGET" in model.request_text
    assert client.apply_count == 0 and not list(workspace.root.glob("late-*"))
    assert model.remaining_turns


def test_codex_skips_the_hook_until_it_is_trusted_and_verify_says_so(workspace):
    client = Codex(workspace)
    workspace.run_cli("install", "--harness", "codex")
    client.run_turns(client.gated_turn)
    assert client.apply_count == 1
    assert workspace.run_verify(expected_status=1)["hooks are on (Codex)"] == "FAIL"
    assert workspace.run_verify("--live", expected_status=1)["transcript coverage"] == "FAIL"


@pytest.mark.parametrize("harnesses", [["claude"], ["claude", "copilot"]])
def test_copilot_judges_a_call_once_whichever_hooks_it_runs(workspace, harnesses):
    client = Copilot(workspace)
    workspace.run_cli("install", "--shared", *(f"--harness={name}" for name in harnesses))
    assert (
        "Ticket #1 is waiting"
        in client.run_turns(client.build_shell_turn("ls"), client.gated_turn).request_text
    )
    workspace.run_cli("decide", 1, "approve")
    client.run_turns(client.gated_turn)
    assert client.apply_count == 1
    assert workspace.read_json("approvals/heartbeat.json")["invocations"] == 3
