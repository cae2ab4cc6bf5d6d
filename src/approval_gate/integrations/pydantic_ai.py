"""Pydantic AI: `Agent(..., capabilities=[GateCapability(gate)])`."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_ai import (
    ApprovalRequired,
    CallDeferred,
    ModelRetry,
    RunContext,
    ToolFailed,
    ToolReturn,
)
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelMessage, ModelResponse, ToolCallPart
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.output import OutputContext
from pydantic_ai.usage import RequestUsage
from pydantic_core import to_jsonable_python

from approval_gate.config.local_models import is_local_model
from approval_gate.gate import Gate
from approval_gate.integrations.response_usage import ModelIdentity, ResponseUsage
from approval_gate.integrations.run import GatedRun, activate_call
from approval_gate.model.blocked import Blocked


@dataclass
class _RunState:
    has_request: bool = False
    counted_responses: set[object] = field(default_factory=set)
    raw_output: object = None  # The latest output before validation.


class GateCapability(AbstractCapability[Any]):
    def __init__(self, gate: Gate, session_id: str | None = None) -> None:
        self.gated_run = GatedRun(gate, session_id)
        self._states: dict[str | None, _RunState] = {}

    def _get_state(self, ctx: RunContext[Any]) -> _RunState:
        return self._states.setdefault(ctx.run_id, _RunState())

    async def wrap_run(self, ctx: RunContext[Any], *, handler: Any) -> Any:
        try:
            return await handler()
        finally:
            # Not in a thread, because a cancelled task cannot await one.
            self._finish_run(ctx)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        state = self._get_state(ctx)
        is_new_prompt, state.has_request = not state.has_request, True
        await asyncio.to_thread(self._count_remaining_responses, ctx)
        await asyncio.to_thread(self.gated_run.check_model_request, is_new_prompt)
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        await asyncio.to_thread(self._count_response, ctx, request_context.messages, response)
        return response

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        result = await self._run_call(
            call.tool_name,
            call.args_as_dict(),
            call.tool_call_id,
            lambda: handler(args),
            ToolFailed,
        )
        if not (notes := self.gated_run.consume_notes()):
            return result
        if isinstance(result, str):
            return result + notes
        result = result if isinstance(result, ToolReturn) else ToolReturn(result)
        content = [result.content] if isinstance(result.content, str) else result.content or []
        return replace(result, content=[*content, notes.strip()])

    async def before_output_validate(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any
    ) -> Any:
        self._get_state(ctx).raw_output = output
        return output

    async def wrap_output_process(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any, handler: Any
    ) -> Any:
        """Check the call of an output function. The model receives a block as a retry prompt."""
        if not output_context.has_function:
            return await handler(output)
        tool_call = output_context.tool_call
        names, arguments = _identify_output_call(
            output_context, output, self._get_state(ctx).raw_output
        )
        gated_names = await asyncio.to_thread(
            lambda: [name for name in names if self.gated_run.is_gated_call(name, arguments)]
        )
        if not ctx.partial_output:
            name, call_id = (gated_names or names)[0], tool_call.tool_call_id if tool_call else None
            return await self._run_call(
                name, arguments, call_id, lambda: handler(output), ModelRetry
            )
        if gated_names:  # A stream skips a partial output that raises this.
            raise ModelRetry(f"{gated_names[0]} runs only with its complete arguments.")
        return await handler(output)

    async def _run_call(
        self,
        name: str,
        arguments: dict[str, Any],
        call_id: str | None,
        run_function: Callable[[], Awaitable[Any]],
        block_error: Callable[[str], Exception],
    ) -> Any:
        gated_run = self.gated_run
        active_call = await asyncio.to_thread(gated_run.check_tool_call, name, arguments, call_id)
        if active_call.block is not None:
            raise block_error(gated_run.format_block_message(active_call.block))
        try:
            with activate_call(active_call):
                result = await run_function()
        except (ApprovalRequired, CallDeferred):
            raise
        except Exception as error:
            await asyncio.to_thread(gated_run.record_result, active_call, error, is_error=True)
            if isinstance(error, Blocked):
                raise block_error(gated_run.format_block_message(error.verdict)) from None
            if isinstance(error, ToolFailed | ModelRetry):
                error.message += gated_run.consume_notes()
            raise
        await asyncio.to_thread(gated_run.record_result, active_call, result, is_error=False)
        return result

    def _finish_run(self, ctx: RunContext[Any]) -> None:
        self._count_remaining_responses(ctx)
        del self._states[ctx.run_id]
        self.gated_run.end_turn()

    def _count_remaining_responses(self, ctx: RunContext[Any]) -> None:
        """Count this run's responses that skip `after_model_request`, as a closed stream does."""
        counted_responses = self._get_state(ctx).counted_responses
        for index, message in enumerate(ctx.messages):
            if (
                isinstance(message, ModelResponse)
                and message.run_id == ctx.run_id
                and message.timestamp not in counted_responses
            ):
                self._count_response(ctx, ctx.messages[:index], message)

    def _count_response(
        self, ctx: RunContext[Any], prompt: list[ModelMessage], response: ModelResponse
    ) -> None:
        self._get_state(ctx).counted_responses.add(response.timestamp)
        with self.gated_run.guard_counting():
            for attempt in response.failed_attempts or ():
                if attempt.usage and attempt.usage.has_values():
                    model = ModelIdentity(attempt.model_name, attempt.provider_name or "")
                    self.gated_run.count_response(_convert_usage(model, attempt.usage), "", "")
            model = ModelIdentity(
                response.model_name or "", response.provider_name or "", response.provider_url or ""
            )
            usage = _convert_usage(model, response.usage)
            self.gated_run.count_response(usage, _list_content(prompt), _list_content([response]))


def _convert_usage(model: ModelIdentity, usage: RequestUsage) -> ResponseUsage:
    return ResponseUsage(
        model,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        cache_write_1h_tokens=usage.cache_write_1h_tokens,
        # Unless the provider reported it, this is the framework's list price of a hosted model.
        cost_usd=None if is_local_model(*map(str.lower, model)) else usage.cost,
    )


def _list_content(messages: list[ModelMessage]) -> list[object]:
    return [
        [getattr(part, "content", None), getattr(part, "args", None)]
        for message in messages
        for part in message.parts
    ]


def _identify_output_call(
    context: OutputContext, output: Any, raw_output: Any
) -> tuple[list[str], dict[str, Any]]:
    """Return the names by which the output function is known, and its arguments."""
    if context.function_name and (tool_call := context.tool_call):
        return [context.function_name, tool_call.tool_name], tool_call.args_as_dict()
    if context.function_name:
        return [context.function_name], _convert_output(context, output)
    # In a union of outputs, the response names its choice.
    try:
        choice = (json.loads(raw_output) if isinstance(raw_output, str) else raw_output)["result"]
        return [str(choice["kind"])], dict(choice["data"])
    except (ValueError, KeyError, TypeError):
        # Judge an unreadable choice, such as one in a partial output, as each of the choices.
        schema = context.object_def.json_schema if context.object_def else {}
        choices = schema.get("properties", {}).get("result", {}).get("anyOf", [])
        names = [choice["properties"]["kind"]["const"] for choice in choices]
        return names or ["final_result"], _convert_output(context, output)


def _convert_output(context: OutputContext, output: Any) -> dict[str, Any]:
    """Return the arguments of an output function. Hooks get a sole one without its name."""
    value = to_jsonable_python(output, serialize_unknown=True)
    if isinstance(value, dict):
        return value
    names = list(context.object_def.json_schema.get("properties", ())) if context.object_def else []
    return {names[0] if len(names) == 1 else "output": value}
