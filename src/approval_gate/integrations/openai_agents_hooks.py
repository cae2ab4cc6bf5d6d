"""Checks and counts the model requests of an agent of the OpenAI Agents SDK."""

from __future__ import annotations

import asyncio
import uuid
import weakref
from dataclasses import dataclass, field
from typing import Any

from agents import AgentHooks, Model, ModelResponse, RunConfig, RunContextWrapper

from approval_gate.integrations.response_usage import ModelIdentity, ResponseUsage
from approval_gate.integrations.run import GatedRun


@dataclass
class _RunState:
    config: RunConfig | None
    prompt: object = None  # That of the latest request.
    started_runs: set[GatedRun] = field(default_factory=set)


# Shared by all agents, so that a handoff does not count as a new prompt.
_states: weakref.WeakKeyDictionary[RunContextWrapper[Any], _RunState] = weakref.WeakKeyDictionary()


def install_model_hooks(agent: Any) -> ModelHooks:
    """Wrap `agent.hooks`, unless they are wrapped already."""
    hooks = agent.hooks
    if not isinstance(hooks, ModelHooks):
        hooks = agent.hooks = ModelHooks(hooks or AgentHooks())
    return hooks


class ModelHooks(AgentHooks[Any]):
    """Forwards every event to `inner_hooks`, the hooks that the agent had before."""

    default_run: GatedRun | None = None  # For an agent that has no gated tool.

    def __init__(self, inner_hooks: AgentHooks[Any]) -> None:
        self.inner_hooks = inner_hooks

    def _list_gated_runs(self, agent: Any) -> list[GatedRun]:
        """Read the tools on each event, because a clone shares these hooks and not the tools."""
        owners = [
            getattr(getattr(tool, "is_enabled", None), "__self__", None) for tool in agent.tools
        ]
        runs = [getattr(owner, "gated_run", None) for owner in owners]
        gated_runs = [run for run in runs if isinstance(run, GatedRun)]
        return list(dict.fromkeys(gated_runs or filter(None, [self.default_run])))

    async def on_llm_start(
        self, context: Any, agent: Any, system_prompt: str | None, input_items: list[Any]
    ) -> None:
        state = _get_state(context)
        state.prompt = [system_prompt, input_items]
        for gated_run in self._list_gated_runs(agent):
            is_new_prompt = gated_run not in state.started_runs
            state.started_runs.add(gated_run)
            await asyncio.to_thread(gated_run.check_model_request, is_new_prompt)
        await self.inner_hooks.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Any, agent: Any, response: ModelResponse) -> None:
        # With one id, a response counts in each session, and once in the project's total.
        state, message_id = _get_state(context), uuid.uuid4().hex
        for gated_run in self._list_gated_runs(agent):
            with gated_run.guard_counting():
                reply = response.to_input_items()
                for usage in _list_usages(
                    _identify_model(agent, state.config), response, message_id
                ):
                    await asyncio.to_thread(gated_run.count_response, usage, state.prompt, reply)
        await self.inner_hooks.on_llm_end(context, agent, response)

    async def on_end(self, context: Any, agent: Any, output: Any) -> None:
        for gated_run in self._list_gated_runs(agent):
            await asyncio.to_thread(gated_run.end_turn)
        await self.inner_hooks.on_end(context, agent, output)

    async def on_start(self, context: Any, agent: Any) -> None:
        await self.inner_hooks.on_start(context, agent)

    async def on_handoff(self, context: Any, agent: Any, source: Any) -> None:
        await self.inner_hooks.on_handoff(context, agent, source)

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        await self.inner_hooks.on_tool_start(context, agent, tool)

    async def on_tool_end(self, context: Any, agent: Any, tool: Any, result: Any) -> None:
        await self.inner_hooks.on_tool_end(context, agent, tool, result)


def _list_usages(
    model: ModelIdentity, response: ModelResponse, message_id: str
) -> list[ResponseUsage]:
    # A retried request has an entry for each attempt, which is empty for one that failed.
    attempts = [entry for entry in response.usage.request_usage_entries if entry.total_tokens]
    entries: list[Any] = attempts if len(attempts) > 1 else [response.usage]
    return [
        ResponseUsage(
            model,
            input_tokens=entry.input_tokens,
            output_tokens=entry.output_tokens,
            cache_read_tokens=entry.input_tokens_details.cached_tokens or 0,
            cache_write_tokens=entry.input_tokens_details.cache_write_tokens or 0,
            cost_usd=(response.raw_usage or {}).get("cost") if entry is entries[-1] else None,
            message_id=f"{message_id} {index}",
        )
        for index, entry in enumerate(entries)
    ]


def _get_state(context: RunContextWrapper[Any]) -> _RunState:
    if context not in _states:
        _states[context] = _RunState(_find_run_config(context))
    return _states[context]


def _find_run_config(context: RunContextWrapper[Any]) -> RunConfig | None:
    """Return the config of the run that owns `context`.

    The SDK gives hooks neither the config nor the model, so it is read from the suspended
    coroutine that is waiting for the hook.
    """
    for task in asyncio.all_tasks():
        coroutine: Any = task.get_coro()
        while frame := getattr(coroutine, "cr_frame", None):
            if frame.f_globals.get("__name__", "").startswith("agents."):
                variables = frame.f_locals
                config = variables.get("run_config")
                if variables.get("context_wrapper") is context and isinstance(config, RunConfig):
                    return config
            coroutine = coroutine.cr_await
    return None


def _identify_model(agent: Any, config: RunConfig | None) -> ModelIdentity:
    """Resolve the model as the SDK does. Without `config`, any model may have replaced it."""
    if config is None:
        return ModelIdentity()
    selection = agent.model if config.model is None else config.model
    model = (
        selection if isinstance(selection, Model) else config.model_provider.get_model(selection)
    )
    name = getattr(model, "model", None)
    if not isinstance(name, str):
        name = selection if isinstance(selection, str) else ""
    if client := getattr(model, "_client", None):
        return ModelIdentity(name, "openai", str(getattr(client, "base_url", "")))
    base_url = str(getattr(model, "base_url", None) or "")
    if "/" not in name or not hasattr(model, "base_url"):
        return ModelIdentity(name, "", base_url)
    # LiteLLM and any-llm take "provider/model".
    provider, _, name = name.partition("/")
    return ModelIdentity(name, provider, base_url)
