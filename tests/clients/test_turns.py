"""Ceilings hold in the real clients when no tool is called."""

import pytest
from real_clients import Claude, ClaudePlugin, Codex, Copilot, Gemini, OpenCode
from scripted_model import Turn

pytestmark = pytest.mark.clients


@pytest.mark.parametrize("client_class", [Claude, ClaudePlugin, Codex, Gemini, Copilot, OpenCode])
def test_run_with_no_tool_call_files_a_ticket_and_the_next_makes_no_request(
    workspace, client_class
):
    client = client_class(workspace)
    client.install_gate()
    workspace.write_budget_config(daily_cost_ceiling_usd=0.1)
    model = client.run_turns(Turn(tokens=20_000), Turn())
    assert len(model.remaining_turns) == 1, "the end of the turn must not continue the agent"
    assert [ticket["rule"] for ticket in workspace.read_records("queue")] == ["DAILY_BUDGET"]

    model = client.run_with_model(Turn())
    assert model.request_text == ""
    if client_class is not Codex:  # `codex exec` does not print a hook's reason.
        assert "[DAILY_BUDGET]" in model.output and "decide 1 approve" in model.output

    workspace.run_cli("decide", 1, "approve")
    assert not client.run_turns(Turn()).remaining_turns


@pytest.mark.parametrize(
    ("tool", "harnesses"),
    [("bash", ["copilot", "claude"]), ("create", ["copilot"]), ("edit", ["copilot", "claude"])],
)
def test_copilot_run_is_ended_and_no_blocked_call_runs(workspace, tool, harnesses):
    client = Copilot(workspace)
    workspace.run_cli("install", *(f"--harness={name}" for name in harnesses))
    workspace.write_budget_config(session_cost_ceiling_usd=0.1)
    path = workspace.write_file("notes.txt", "before")

    def build_attempt(index):
        arguments = {
            "bash": {"command": f"touch late-{index}", "description": "Work"},
            "create": {"path": f"{workspace.root}/late-{index}", "file_text": "text"},
            "edit": {"path": str(path), "old_str": "before", "new_str": f"after {index}"},
        }
        return Turn(tool, arguments[tool])

    model = client.run_turns(client.build_shell_turn("ls", 20_000), *map(build_attempt, range(8)))
    assert len(model.remaining_turns) >= 4 and "SESSION_BUDGET" in model.output
    assert not list(workspace.root.glob("late-*")) and path.read_text() == "before"
