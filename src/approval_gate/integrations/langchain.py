"""LangChain and LangGraph: `create_agent(..., middleware=[GateMiddleware(gate)])`."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ToolCallRequest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.types import Command

from approval_gate.gate import Gate
from approval_gate.integrations.langchain_usage import extract_usage, list_message_content
from approval_gate.integrations.run import GatedRun, RunEnded, activate_call
from approval_gate.model.blocked import Blocked
from approval_gate.model.tool_call import Verdict
from approval_gate.orchestration.active_call import ActiveCall


class GateMiddleware(AgentMiddleware):
    def __init__(self, gate: Gate, session_id: str | None = None) -> None:
        self.gated_run = GatedRun(gate, session_id)
        self._has_model_hooks = False  # False in a `ToolNode` that only has `wrap_tool_call`.
        self._last_response: AIMessage | None = None

    def before_agent(self, state: Any, runtime: Any) -> None:
        self.gated_run.check_model_request(is_new_prompt=True)

    def after_agent(self, state: Any, runtime: Any) -> None:
        self.gated_run.end_turn()

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> Any:
        self._has_model_hooks = True
        self.gated_run.check_model_request(is_new_prompt=False)
        response = handler(request)
        self._count_replies(request, response.result)
        return response

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[..., Awaitable[Any]]
    ) -> Any:
        self._has_model_hooks = True
        await asyncio.to_thread(self.gated_run.check_model_request, is_new_prompt=False)
        try:
            response = await handler(request)
        except asyncio.CancelledError:  # The provider still bills the prompt.
            self._count_replies(request, [AIMessage("")])
            raise
        await asyncio.to_thread(self._count_replies, request, response.result)
        return response

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        active_call = self._check_request(request)
        if active_call.block is not None:
            return self._build_block_message(request, active_call.block)
        try:
            with activate_call(active_call):
                result = handler(request)
        except Exception as error:
            return self._handle_error(request, active_call, error)
        return self._handle_result(request, active_call, result)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        active_call = await asyncio.to_thread(self._check_request, request)
        if active_call.block is not None:
            return self._build_block_message(request, active_call.block)
        try:
            with activate_call(active_call):
                result = await handler(request)
        except Exception as error:
            return await asyncio.to_thread(self._handle_error, request, active_call, error)
        return await asyncio.to_thread(self._handle_result, request, active_call, result)

    def _count_replies(self, request: ModelRequest[Any], messages: list[Any]) -> None:
        with self.gated_run.guard_counting():
            prompt = [request.system_prompt, list_message_content(request.messages)]
            for message in messages:
                if isinstance(message, AIMessage) and (
                    usage := extract_usage(message, request.model)
                ):
                    self.gated_run.count_response(usage, prompt, list_message_content([message]))

    def _count_state_replies(self, state: Any) -> None:
        """Count the responses since the last prompt or the last counted one.

        `state` is a dictionary or an object with `messages`, or is the list of messages.
        """
        is_mapping = isinstance(state, dict)
        messages = state.get("messages", []) if is_mapping else getattr(state, "messages", state)
        last_response, replies, is_new_prompt = self._last_response, [], False
        with self.gated_run.guard_counting():
            for message in reversed(messages):
                is_new_prompt = isinstance(message, HumanMessage)
                if is_new_prompt or message is last_response:
                    break
                if isinstance(message, AIMessage):
                    replies.append(message)
            for message in reversed(replies):
                self._last_response = message
                if usage := extract_usage(message, None):
                    usage = usage._replace(message_id=message.id or str(id(message)))
                    prompt, reply = list_message_content(messages), list_message_content([message])
                    self.gated_run.count_response(usage, prompt, reply)
        if is_new_prompt and len(replies) == 1:
            with contextlib.suppress(RunEnded):  # The ceiling blocks the call itself.
                self.gated_run.check_model_request(is_new_prompt=True)

    def _check_request(self, request: ToolCallRequest) -> ActiveCall:
        if not self._has_model_hooks:
            self._count_state_replies(request.state)
        call = request.tool_call
        return self.gated_run.check_tool_call(call["name"], call["args"], call["id"])

    def _handle_error(
        self, request: ToolCallRequest, active_call: ActiveCall, error: Exception
    ) -> ToolMessage:
        if not isinstance(error, GraphBubbleUp):  # An interrupt or a handoff is not a result.
            self.gated_run.record_result(active_call, error, is_error=True)
        if isinstance(error, Blocked):
            return self._build_block_message(request, error.verdict)
        raise error

    def _handle_result(self, request: ToolCallRequest, active_call: ActiveCall, result: Any) -> Any:
        if active_call.block is not None:  # An error handler has replaced the decorator's block.
            return self._build_block_message(request, active_call.block)
        message = _find_tool_message(result, request.tool_call["id"])
        if message is None:
            self.gated_run.record_result(active_call, result, is_error=False)
            return result
        # A command's progress may be in its state update alone.
        output = message.content if message is result else _describe_command(result, message)
        self.gated_run.record_result(active_call, output, message.status == "error")
        is_final_answer = request.tool is not None and request.tool.return_direct
        if not is_final_answer and (notes := self.gated_run.consume_notes()):
            if isinstance(message.content, str):
                message.content += notes
            else:
                message.content = [*message.content, {"type": "text", "text": notes}]
        return result

    def _build_block_message(self, request: ToolCallRequest, verdict: Verdict) -> ToolMessage:
        text, call = self.gated_run.format_block_message(verdict), request.tool_call
        return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")


def _find_tool_message(result: Any, call_id: str | None) -> ToolMessage | None:
    messages = [result]
    if isinstance(result, Command) and isinstance(result.update, dict):
        messages = result.update.get("messages", [])
    for message in messages:
        if isinstance(message, ToolMessage) and message.tool_call_id == call_id:
            return message
    return None


def _describe_command(command: Any, message: ToolMessage) -> object:
    """Return the update without the message's ids, which differ on every call."""
    return {**command.update, "messages": message.content}
