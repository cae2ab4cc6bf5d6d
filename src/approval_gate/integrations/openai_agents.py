"""The OpenAI Agents SDK: `Agent(tools=gated(gate, [tool, ...]))`."""

from __future__ import annotations

import asyncio
import copy
import inspect
import json
from collections.abc import Iterable
from typing import Any

from agents import (
    AgentsException,
    FunctionTool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
    ToolOutputText,
)
from agents.tool import (
    maybe_invoke_function_tool_failure_error_function,
    set_function_tool_failure_error_function,
)

from approval_gate._util import UserError
from approval_gate.gate import Blocked, Gate
from approval_gate.integrations.openai_agents_hooks import install_model_hooks
from approval_gate.integrations.run import GatedRun, RunEnded
from approval_gate.model.tool_call import ToolCall
from approval_gate.orchestration.active_call import ActiveCall, active_call_variable


class _AgentsRunEnded(AgentsException, RunEnded):
    """The SDK wraps any exception of a tool in its `UserError`, except an `AgentsException`."""


def gated(gate: Gate, tools: Iterable[FunctionTool], session_id: str | None = None) -> list[Any]:
    """Return copies of `tools` whose calls the gate checks. They also meter their agent."""
    gated_run = GatedRun(gate, session_id, _AgentsRunEnded)
    return [_GatedTool(gated_run, tool).tool for tool in tools]


def meter_agent(gate: Gate, agent: Any, session_id: str | None = None) -> None:
    """Apply the ceilings to the model requests of an `agent` that has no gated tool."""
    install_model_hooks(agent).default_run = GatedRun(gate, session_id, _AgentsRunEnded)


class _GatedTool:
    """`tool` is a copy of `original_tool` with this object's methods as its callbacks."""

    def __init__(self, gated_run: GatedRun, original_tool: FunctionTool) -> None:
        if not isinstance(original_tool, FunctionTool):
            type_name = type(original_tool).__name__
            raise TypeError(f"{type_name} takes no guardrail, so it cannot be gated")
        self.gated_run = gated_run
        self._original_tool = original_tool
        self.tool = tool = copy.copy(original_tool)
        tool.is_enabled = self._prepare_agent
        tool.tool_input_guardrails = [
            ToolInputGuardrail(self._check_input, name="approval-gate"),
            *(tool.tool_input_guardrails or ()),
        ]
        # Last, because a guardrail that replaces the output skips those after it.
        tool.tool_output_guardrails = [
            *(tool.tool_output_guardrails or ()),
            ToolOutputGuardrail(self._record_output, name="approval-gate"),
        ]
        set_function_tool_failure_error_function(tool, self._handle_error)

    async def _prepare_agent(self, context: Any, agent: Any) -> bool:
        """This is the only callback of a tool that the SDK calls before a model request."""
        install_model_hooks(agent)
        setting = self._original_tool.is_enabled
        is_enabled = setting(context, agent) if callable(setting) else setting
        return bool(await is_enabled if inspect.isawaitable(is_enabled) else is_enabled)

    async def _check_input(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        active_call = await asyncio.to_thread(self._check_call, data)
        if active_call.block is not None:
            message = self.gated_run.format_block_message(active_call.block)
            return ToolGuardrailFunctionOutput.reject_content(message)
        # Each call has its own task, so the value ends with the call.
        active_call_variable.set(active_call)
        return ToolGuardrailFunctionOutput.allow()

    def _check_call(self, data: ToolInputGuardrailData) -> ActiveCall:
        gated_run, context = self.gated_run, data.context
        try:
            arguments = json.loads(context.tool_arguments or "{}")
        except (ValueError, RecursionError):
            arguments = None
        if isinstance(arguments, dict):
            return gated_run.check_tool_call(context.tool_name, arguments, context.tool_call_id)
        call = ToolCall(context.tool_name, {}, session_id=gated_run.session_id)
        error = UserError("its arguments are not a JSON object")
        return ActiveCall(gated_run.gate.root, call, gated_run.gate.handle_failure(call, error))

    async def _handle_error(self, context: Any, error: Exception) -> Any:
        """By default the SDK hides a tool's exception from the model, which needs the ticket id."""
        await self._record_result(error, is_error=True)
        if isinstance(error, Blocked):
            return self.gated_run.format_block_message(error.verdict)
        return await maybe_invoke_function_tool_failure_error_function(
            function_tool=self._original_tool, context=context, error=error
        )

    async def _record_output(self, data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
        await self._record_result(data.output, is_error=False)
        if _accepts_notes(data) and (notes := self.gated_run.consume_notes()):
            text = data.output.text if isinstance(data.output, ToolOutputText) else data.output
            return ToolGuardrailFunctionOutput.reject_content(f"{text}{notes}")
        return ToolGuardrailFunctionOutput.allow()

    async def _record_result(self, output: object, is_error: bool) -> None:
        if active_call := active_call_variable.get():
            await asyncio.to_thread(self.gated_run.record_result, active_call, output, is_error)


def _accepts_notes(data: ToolOutputGuardrailData) -> bool:
    """Whether the output goes to the model as text, and cannot become the run's final output."""
    items = data.output if isinstance(data.output, list | tuple) else [data.output]
    item_types = [
        item.get("type") if isinstance(item, dict) else getattr(item, "type", None)
        for item in items
    ]
    has_media = "image" in item_types or "file" in item_types
    behavior = data.agent.tool_use_behavior
    if isinstance(behavior, dict):
        return not has_media and data.context.tool_name not in behavior["stop_at_tool_names"]
    return not has_media and behavior == "run_llm_again"
