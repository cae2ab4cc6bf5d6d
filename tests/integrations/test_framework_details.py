"""The behaviour that only one framework's adapter has."""

import asyncio
import json

import pytest
from scripted_frameworks import OpenAiAgent, PydanticAgent, Reply

from approval_gate import Gate
from approval_gate.cli import main
from approval_gate.integrations.run import RunEnded


@pytest.fixture
def gate(workspace):
    return Gate(workspace.root)


def get_session_usd(gate):
    return gate.record_usage("claude-opus-5", session_id="run")


def build_site() -> str:
    """Build the site."""
    return "3 broken links"


@pytest.mark.parametrize("is_declared", [False, True])
def test_pydantic_output_function_is_gated(gate, is_declared):
    refunds = []

    def create_refund(amount: int) -> str:
        refunds.append(amount)
        return "refunded"

    function = gate.act(amount="amount")(create_refund) if is_declared else create_refund
    agent, reply = PydanticAgent(gate, []), Reply("final_result", {"amount": 25})
    agent.agent = agent.build_agent([], output_type=[function, str])
    assert "Ticket #1" in agent.run_turn(reply)
    assert refunds == []
    assert main(["decide", "1", "approve", "--target", gate.root]) == 0
    agent.mode = "stream"
    agent.run_turn(reply)
    assert refunds == [25]


@pytest.mark.parametrize("is_union", [False, True])
def test_pydantic_output_function_in_a_text_response_is_gated(gate, is_union):
    pytest.importorskip("pydantic_ai")
    from pydantic_ai import Agent, ModelResponse, PromptedOutput, TextPart, UnexpectedModelBehavior
    from pydantic_ai.models.function import FunctionModel

    from approval_gate.integrations.pydantic_ai import GateCapability

    def create_refund(amount: int) -> str:
        pytest.fail("create_refund ran")

    def summarize(text: str) -> str:
        return text

    def run_agent(kind, data):
        text = json.dumps({"result": {"kind": kind, "data": data}} if is_union else data)
        return Agent(
            FunctionModel(lambda *_: ModelResponse([TextPart(text)])),
            output_type=PromptedOutput([create_refund, summarize] if is_union else create_refund),
            capabilities=[GateCapability(gate)],
        ).run_sync("Work")

    with pytest.raises(UnexpectedModelBehavior):
        run_agent("create_refund", {"amount": 25})
    assert "PAYMENT_API_WRITE" in gate.check("create_refund", {"amount": 25}).reason
    assert gate.check("create_refund", {"amount": 25}).ticket == 1
    if is_union:
        assert run_agent("summarize", {"text": "none"}).output == "none"


def test_pydantic_stream_that_is_closed_early_is_counted(gate):
    pytest.importorskip("pydantic_ai")
    from pydantic_ai import Agent
    from pydantic_ai.models.function import FunctionModel

    from approval_gate.integrations.pydantic_ai import GateCapability

    async def stream_words(*_):
        for _ in range(100):
            yield "word "

    async def read_first_word():
        model = FunctionModel(stream_function=stream_words)
        agent = Agent(model, capabilities=[GateCapability(gate, "run")])
        async with agent.run_stream("Work") as result:
            async for _ in result.stream_text(debounce_by=None):
                break

    asyncio.run(read_first_word())
    assert get_session_usd(gate) > 0


@pytest.mark.parametrize(
    ("agent_model", "run_model", "expected_usd"),
    [
        (None, "gpt-4o", 1.0),
        ("openai/gpt-4o-mini", None, 0.06),
        (None, None, 0.8),
        (None, "qwen3", 0),
    ],
)
def test_openai_model_name_is_resolved_by_its_provider(
    gate, monkeypatch, agent_model, run_model, expected_usd
):
    agents = pytest.importorskip("agents")
    import httpx2
    from openai import AsyncOpenAI

    from approval_gate.integrations.openai_agents import meter_agent

    completion = {
        "id": "1",
        "choices": [
            {"message": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}
        ],
        "usage": {"prompt_tokens": 0, "completion_tokens": 100_000, "total_tokens": 100_000},
    }
    monkeypatch.setenv("OPENAI_DEFAULT_MODEL", "gpt-4.1")
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=completion))
    client = AsyncOpenAI(
        api_key="dummy",
        base_url="http://localhost/v1",
        http_client=httpx2.AsyncClient(transport=transport),
    )
    provider = agents.MultiProvider(openai_client=client, openai_use_responses=False)
    agent = agents.Agent("worker", model=agent_model)
    meter_agent(gate, agent, "run")
    config = agents.RunConfig(model=run_model, model_provider=provider, tracing_disabled=True)
    agents.Runner.run_sync(agent, "Work", run_config=config)
    assert get_session_usd(gate) == pytest.approx(expected_usd)


def test_openai_model_with_a_litellm_prefix(gate):
    agent = OpenAiAgent(gate, [build_site], model="ollama_chat/qwen3")
    agent.run_turn(Reply(output_tokens=10**6))
    assert get_session_usd(gate) == 0


def test_openai_agent_keeps_its_own_hooks(gate):
    agents, events = pytest.importorskip("agents"), []

    class Hooks(agents.AgentHooks):
        async def on_llm_end(self, *_):
            events.append("response")

        async def on_tool_end(self, *_):
            events.append("tool")

    agent = OpenAiAgent(gate, [build_site])
    agent.agent.hooks = Hooks()
    agent.run_turn(Reply("build_site"))
    assert events == ["response", "tool", "response"]


def test_langgraph_tool_node_counts_only_the_current_turn(gate):
    pytest.importorskip("langchain")
    from langchain_core.messages import AIMessage, HumanMessage
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode

    from approval_gate.integrations.langchain import GateMiddleware

    def build_reply(**fields):
        usage = {"input_tokens": 0, "output_tokens": 40_000, "total_tokens": 40_000}
        metadata = {"model_name": "claude-opus-5"}
        return AIMessage("", usage_metadata=usage, response_metadata=metadata, **fields)

    node = ToolNode([build_site], wrap_tool_call=GateMiddleware(gate, "run").wrap_tool_call)
    graph = StateGraph(MessagesState).add_node("tools", node).add_edge(START, "tools").compile()
    calls = [{"name": "build_site", "args": {}, "id": call_id} for call_id in "ab"]
    graph.invoke({"messages": [build_reply(), HumanMessage("Work"), build_reply(tool_calls=calls)]})
    assert get_session_usd(gate) == pytest.approx(1)


def test_langchain_run_ends_although_other_middleware_handles_errors(gate):
    pytest.importorskip("langchain")
    from langchain.agents import create_agent
    from langchain.agents.middleware import ToolRetryMiddleware
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    from approval_gate.integrations.langchain import GateMiddleware

    class Model(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

    replies = (
        AIMessage("", tool_calls=[{"name": "build_site", "args": {}, "id": str(index)}])
        for index in range(40)
    )
    middleware = [ToolRetryMiddleware(max_retries=0), GateMiddleware(gate)]
    agent = create_agent(Model(messages=replies), [build_site], middleware=middleware)
    with pytest.raises(RunEnded, match="LOOP"):
        agent.invoke({"messages": ["Work"]})
