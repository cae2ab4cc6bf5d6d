"""Runs an agent of each framework, behind its adapter, with a scripted model."""

import asyncio
import json
import uuid
from dataclasses import dataclass, field

import pytest


@dataclass
class Reply:
    """A call of `tool`, or the final answer. Opus 5 writes 40,000 tokens for a dollar."""

    tool: str = ""
    arguments: object = field(default_factory=dict)
    output_tokens: int = 40
    input_tokens: int = 0
    cached_tokens: int = 0


class ScriptedAgent:
    """`requests` has the text of each model request. `mode` is "sync", "async" or "stream"."""

    def __init__(self, gate, tools, mode="sync", model="claude-opus-5", base_url=None):
        self.gate, self.mode, self.model, self.base_url = gate, mode, model, base_url
        self.requests, self.replies, self.history = [], [], []
        self.agent = self.build_agent(tools)

    def get_next_reply(self, request):
        self.requests.append(str(request))
        return self.replies.pop(0) if self.replies else Reply()

    def run_turn(self, *replies):
        """Send one prompt after the history, and return the conversation as text."""
        self.replies = list(replies)
        if self.mode == "sync":
            self.history = self.run_sync()
        else:
            self.history = asyncio.run(self.run_async() if self.mode == "async" else self.stream())
        return str(self.history)


class LangChainAgent(ScriptedAgent):
    def build_agent(self, tools):
        pytest.importorskip("langchain")
        from langchain.agents import create_agent
        from langchain_core.language_models import BaseChatModel
        from langchain_core.messages import AIMessageChunk
        from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

        from approval_gate.integrations.langchain import GateMiddleware

        def build_message(messages):
            reply = self.get_next_reply(messages)
            call = {"name": reply.tool, "args": reply.arguments, "id": uuid.uuid4().hex}
            usage = {
                "input_tokens": reply.input_tokens,
                "output_tokens": reply.output_tokens,
                "total_tokens": reply.input_tokens + reply.output_tokens,
                "input_token_details": {"cache_read": reply.cached_tokens},
            }
            return AIMessageChunk(
                "" if reply.tool else "Finished.",
                tool_calls=[call] if reply.tool else [],
                usage_metadata=usage if reply.output_tokens else None,
            )

        class ChatScript(BaseChatModel):
            model: str
            base_url: str | None
            _llm_type = "script"

            def bind_tools(self, *_, **__):
                return self

            def _generate(self, messages, *_, **__):
                return ChatResult(generations=[ChatGeneration(message=build_message(messages))])

            def _stream(self, messages, *_, **__):
                yield ChatGenerationChunk(message=build_message(messages))

        model = ChatScript(model=self.model, base_url=self.base_url)
        return create_agent(model, tools, middleware=[GateMiddleware(self.gate, "run")])

    def run_sync(self):
        return self.agent.invoke({"messages": [*self.history, "Work"]})["messages"]

    async def run_async(self):
        return (await self.agent.ainvoke({"messages": [*self.history, "Work"]}))["messages"]

    async def stream(self):
        state = {"messages": [*self.history, "Work"]}
        events = self.agent.astream(state, stream_mode=["messages", "values"])
        return [value async for kind, value in events if kind == "values"][-1]["messages"]


class PydanticAgent(ScriptedAgent):
    def build_agent(self, tools, **options):
        pytest.importorskip("pydantic_ai")
        from contextlib import asynccontextmanager

        from pydantic_ai import Agent, ModelResponse, RequestUsage, TextPart, ToolCallPart
        from pydantic_ai.models import CompletedStreamedResponse, Model

        from approval_gate.integrations.pydantic_ai import GateCapability

        script = self

        class ScriptModel(Model):
            model_name = script.model
            system = "script"

            async def request(self, messages, *_):
                reply = script.get_next_reply(messages)
                usage = RequestUsage(
                    input_tokens=reply.input_tokens,
                    output_tokens=reply.output_tokens,
                    cache_read_tokens=reply.cached_tokens,
                )
                part = (
                    ToolCallPart(reply.tool, reply.arguments) if reply.tool else TextPart("Done.")
                )
                return ModelResponse(
                    [part], usage=usage, model_name=script.model, provider_url=script.base_url
                )

            @asynccontextmanager
            async def request_stream(self, messages, settings, parameters, *_):
                yield CompletedStreamedResponse(
                    await self.request(messages),
                    model_request_parameters=parameters,
                    replay_events=True,
                )

        capability = GateCapability(self.gate, "run")
        return Agent(ScriptModel(), tools=tools, capabilities=[capability], **options)

    def run_sync(self):
        return self.agent.run_sync("Work", message_history=self.history).all_messages()

    async def run_async(self):
        return (await self.agent.run("Work", message_history=self.history)).all_messages()

    async def stream(self):
        async with self.agent.run_stream("Work", message_history=self.history) as result:
            async for _ in result.stream_output(debounce_by=None):
                pass
        return result.all_messages()


class OpenAiAgent(ScriptedAgent):
    """Its model is set in the `RunConfig`, and overrides the agent's."""

    def build_agent(self, tools):
        agents = pytest.importorskip("agents")
        from agents import testing

        from approval_gate.integrations.openai_agents import gated

        script = self

        def build_step_model(arguments, options):
            reply = script.get_next_reply([arguments[1:2], options.get("input")])
            usage = agents.Usage(
                requests=1,
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
                total_tokens=reply.input_tokens + reply.output_tokens,
            )
            usage.input_tokens_details.cached_tokens = reply.cached_tokens
            text = (
                reply.arguments if isinstance(reply.arguments, str) else json.dumps(reply.arguments)
            )
            item = (
                testing.function_call(reply.tool, text, call_id=uuid.uuid4().hex)
                if reply.tool
                else testing.assistant_message("Finished.", item_id=uuid.uuid4().hex)
            )
            return testing.ScriptedModel([testing.ModelStep(output=[item], usage=usage)])

        class ScriptModel(agents.Model):
            model, base_url = script.model, script.base_url

            async def get_response(self, *arguments, **options):
                return await build_step_model(arguments, options).get_response(
                    *arguments, **options
                )

            def stream_response(self, *arguments, **options):
                return build_step_model(arguments, options).stream_response(*arguments, **options)

        self.runner = agents.Runner
        config = agents.RunConfig(model=ScriptModel(), tracing_disabled=True)
        self.options = {"run_config": config, "max_turns": 50}
        gated_tools = gated(self.gate, map(agents.function_tool, tools), "run")
        return agents.Agent("worker", model="gpt-5-nano", tools=gated_tools)

    def build_input(self):
        return [*self.history, {"role": "user", "content": "Work"}]

    def run_sync(self):
        return self.runner.run_sync(self.agent, self.build_input(), **self.options).to_input_list()

    async def run_async(self):
        result = await self.runner.run(self.agent, self.build_input(), **self.options)
        return result.to_input_list()

    async def stream(self):
        result = self.runner.run_streamed(self.agent, self.build_input(), **self.options)
        async for _ in result.stream_events():
            pass
        return result.to_input_list()
