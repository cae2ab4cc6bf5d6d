"""What every framework's adapter does, in sync, async and streamed runs."""

import functools
import itertools

import pytest
from scripted_frameworks import LangChainAgent, OpenAiAgent, PydanticAgent, Reply

from approval_gate import Gate
from approval_gate.cli import main
from approval_gate.integrations.run import RunEnded

REFUND = Reply("create_refund", {"amount": 25})
BUILD = Reply("build_site")


@pytest.fixture
def gate(workspace):
    return Gate(workspace.root)


@pytest.fixture(params=[LangChainAgent, PydanticAgent, OpenAiAgent])
def agent_type(request):
    return request.param


@pytest.fixture(params=["sync", "async", "stream"])
def create_agent(request, agent_type, gate):
    return functools.partial(agent_type, gate, mode=request.param)


@pytest.fixture
def refunds():
    return []


@pytest.fixture
def refund_tool(refunds):
    def create_refund(amount: int, idempotency_key: str = "") -> str:
        """Refund a customer."""
        refunds.append(amount)
        return "refunded"

    return create_refund


def build_site() -> str:
    """Build the site."""
    return "3 broken links"


def approve_ticket(gate):
    assert main(["decide", "1", "approve", "--target", gate.root]) == 0


def get_session_usd(gate):
    return gate.record_usage("claude-opus-5", session_id="run")


@pytest.mark.parametrize("is_declared", [False, True])
def test_approved_tool_runs_once(gate, create_agent, refund_tool, refunds, is_declared):
    agent = create_agent([gate.act(amount="amount")(refund_tool) if is_declared else refund_tool])
    assert "Ticket #1" in agent.run_turn(REFUND)
    approve_ticket(gate)
    assert "refunded" in agent.run_turn(REFUND)
    assert "Ticket #2" in agent.run_turn(REFUND)
    assert refunds == [25]


@pytest.mark.parametrize("is_declared", [False, True])
def test_retries_with_new_keys_file_one_ticket_and_end_the_run(
    workspace, gate, agent_type, refund_tool, is_declared
):
    agent = agent_type(gate, [gate.act()(refund_tool) if is_declared else refund_tool])
    retries = [Reply(REFUND.tool, {"amount": 25, "idempotency_key": f"k{n}"}) for n in range(30)]
    with pytest.raises(RunEnded, match="PAYMENT_API_WRITE"):
        agent.run_turn(*retries)
    assert len(workspace.read_records("queue")) == 1


def test_ceiling_blocks_the_tool_and_the_next_run(create_agent, refund_tool, refunds):
    refund_tool.__name__ = "look_up"
    agent = create_agent([refund_tool])
    assert "refunded" in agent.run_turn(Reply("look_up", {"amount": 1}))
    assert "SESSION_BUDGET" in agent.run_turn(Reply("look_up", {"amount": 2}, output_tokens=10**6))
    with pytest.raises(RunEnded, match="SESSION_BUDGET"):
        agent.run_turn(Reply("look_up", {"amount": 3}))
    assert (refunds, len(agent.requests)) == ([1], 4)


def test_ceiling_holds_without_a_tool_call(workspace, gate, create_agent):
    agent = create_agent([build_site])
    agent.run_turn(Reply(output_tokens=500_000))
    assert len(workspace.read_records("queue")) == 1
    with pytest.raises(RunEnded, match="SESSION_BUDGET"):
        agent.run_turn()
    assert len(agent.requests) == 1
    approve_ticket(gate)
    agent.run_turn()
    assert len(agent.requests) == 2


def test_spend_warning_reaches_the_model(create_agent):
    agent = create_agent([build_site])
    agent.run_turn(Reply("build_site", output_tokens=360_000))
    assert "approval-gate warning" in agent.requests[-1]


def test_each_response_counts_once_at_its_models_price(gate, create_agent):
    agent = create_agent([build_site])
    cached_reply = Reply(input_tokens=110_000, cached_tokens=100_000, output_tokens=36_000)
    agent.run_turn(Reply("build_site", output_tokens=40_000), cached_reply)
    agent.run_turn(Reply(output_tokens=40_000))
    assert get_session_usd(gate) == pytest.approx(3)


def test_history_from_another_project_is_not_charged(tmp_path, gate, agent_type):
    (tmp_path / "other/.git").mkdir(parents=True)
    earlier_agent, agent = (
        agent_type(Gate(tmp_path / "other"), [build_site]),
        agent_type(gate, [build_site]),
    )
    earlier_agent.run_turn(Reply(output_tokens=200_000))
    agent.history = earlier_agent.history
    agent.run_turn(BUILD)
    assert get_session_usd(gate) == pytest.approx(0.002)


def test_local_model_costs_nothing(gate, agent_type):
    agent = agent_type(gate, [build_site], model="llama3.2", base_url="http://localhost:8000/v1")
    agent.run_turn(Reply("build_site", output_tokens=10**7))
    assert get_session_usd(gate) == 0


def test_missing_usage_is_estimated_and_reported(workspace, gate, agent_type):
    agent_type(gate, [build_site]).run_turn(Reply(output_tokens=0))
    assert get_session_usd(gate) > 0
    assert "so spend is estimated" in workspace.run_cli("status")


def test_repeated_result_warns_blocks_and_ends_the_run(create_agent):
    agent = create_agent([build_site])
    with pytest.raises(RunEnded, match="LOOP"):
        agent.run_turn(*[BUILD] * 40)
    unblocked_requests = [text for text in agent.requests if "BLOCKED" not in text]
    assert "approval-gate" in unblocked_requests[-1]
    assert "BLOCKED" not in agent.run_turn(BUILD)


def test_new_results_are_progress(create_agent):
    statuses = (f"built {name}" for name in itertools.permutations("abcd"))

    def build_site() -> str:
        """Build the site."""
        return next(statuses)

    assert "approval-gate" not in create_agent([build_site]).run_turn(*[BUILD] * 10)


def test_each_prompt_restarts_loop_detection(gate, agent_type):
    agent = agent_type(gate, [build_site])
    for _ in range(8):
        assert "approval-gate" not in agent.run_turn(BUILD)


def test_exception_is_recorded_as_an_error(gate, create_agent):
    def build_site() -> str:
        """Build the site."""
        raise ValueError("no such job")

    results = []
    gate.record_result = lambda _, output, is_error, session_id: results.append((output, is_error))
    try:
        create_agent([build_site]).run_turn(BUILD)
    except ValueError as error:  # Only the OpenAI Agents SDK gives the model an error by default.
        assert str(error) == "no such job"
    assert [(str(output), is_error) for output, is_error in results] == [("no such job", True)]


def test_error_in_the_gate_never_lets_the_tool_run(
    gate, agent_type, refund_tool, refunds, monkeypatch
):
    monkeypatch.setattr("approval_gate.orchestration.calls.PolicyEvaluation", None)
    assert "INTERNAL_ERROR" in agent_type(gate, [refund_tool]).run_turn(REFUND)
    assert refunds == []


@pytest.mark.parametrize("arguments", ['{"amount": ', "[25]"])
def test_malformed_openai_arguments_are_blocked(gate, refund_tool, refunds, arguments):
    output = OpenAiAgent(gate, [refund_tool]).run_turn(Reply("create_refund", arguments))
    assert "BLOCKED [INTERNAL_ERROR]" in output
    assert refunds == []
