import asyncio
import os

import pytest
from loopback import serve_loopback
from real_clients import Claude
from scripted_model import ScriptedModel

from approval_gate import Gate

pytestmark = pytest.mark.clients


def run_agent(client, gate, *turns):
    from claude_agent_sdk import ClaudeAgentOptions, query

    from approval_gate.integrations.claude_agent_sdk import hooks

    async def run_query(env):
        options = ClaudeAgentOptions(
            cwd=gate.root,
            env=env,
            model="claude-opus-5",
            allowed_tools=["Bash"],
            permission_mode="default",
            hooks=hooks(gate),
        )
        async for _ in query(prompt="Work", options=options):
            pass

    model = ScriptedModel(turns)
    with serve_loopback(model.build_response) as address, pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - {"HOME", "PATH"}:
            patch.delenv(name)
        asyncio.run(run_query(client.configure_endpoint(f"http://{address}")[1]))
    return model


def test_ticket_grant_and_ceiling(workspace):
    client, gate = Claude(workspace), Gate(workspace.root)
    assert "Ticket #1" in run_agent(client, gate, client.gated_turn).request_text
    workspace.run_cli("decide", 1, "approve")
    assert "Ticket #2" in run_agent(client, gate, client.gated_turn, client.gated_turn).request_text
    assert client.apply_count == 1
    workspace.write_budget_config(session_cost_ceiling_usd=0.1)
    model = run_agent(client, gate, *(client.build_shell_turn(f"ls {n}", 20_000) for n in range(9)))
    assert "SESSION_BUDGET" in model.request_text and model.remaining_turns


def test_error_in_the_gate_never_lets_the_tool_run(workspace):
    client, gate = Claude(workspace), Gate(workspace.root)
    gate.check_call = None
    assert "INTERNAL_ERROR" in run_agent(client, gate, client.gated_turn).request_text
    assert client.apply_count == 0


def test_run_past_the_daily_ceiling_makes_no_model_request(workspace):
    client, gate = Claude(workspace), Gate(workspace.root)
    gate.record_usage("claude-opus-5", output_tokens=2_000_000)
    assert run_agent(client, gate, client.gated_turn).remaining_turns
    assert [ticket["rule"] for ticket in workspace.read_records("queue")] == ["DAILY_BUDGET"]
