"""The public `Gate`. Its methods validate their arguments and call `orchestration`."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import UserError
from approval_gate.config.project_root import find_root
from approval_gate.evaluation import PolicyEvaluation
from approval_gate.model.blocked import Blocked
from approval_gate.model.tool_call import ToolCall, Verdict
from approval_gate.orchestration import calls
from approval_gate.storage import open_store
from approval_gate.storage.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, ParamSpec, TypeVar

    from approval_gate.model.events import (
        ConfigChange,
        SessionEnd,
        SessionStart,
        ToolResult,
        TurnEvent,
    )

    Parameters = ParamSpec("Parameters")
    Result = TypeVar("Result")

__all__ = ["Blocked", "Gate", "Verdict"]


class Gate:
    """The gate of the project that contains the directory `project`. It is thread-safe."""

    def __init__(self, project: str | os.PathLike[str] = ".") -> None:
        self.directory = os.path.realpath(project)
        if not os.path.isdir(self.directory):
            raise UserError(f"{self.directory} is not a directory")
        self.root = find_root(self.directory)
        self.declared_tools: set[str] = set()  # The names of the functions that `act` decorates.

    @property
    def project(self) -> Project:
        """The project, with its configs read again."""
        return Project(self.root)

    def explain(
        self,
        tool_name: str,
        tool_input: Mapping[str, Any],
        *,
        cwd: str | os.PathLike[str] | None = None,
    ) -> Verdict:
        """Return the policy's verdict. Records nothing, and applies no grant or budget."""
        try:
            call = ToolCall("", {}, self.directory)
            _set_call_arguments(call, tool_name, tool_input, cwd)
            evaluation = PolicyEvaluation(self.project, call)
            return evaluation.create_verdict("It needs a human's approval.")
        except Exception as error:
            from approval_gate.orchestration.errors import build_error_verdict

            return build_error_verdict(self.project, error)

    def check(
        self,
        tool_name: str,
        tool_input: Mapping[str, Any],
        *,
        session_id: str = "",
        cwd: str | os.PathLike[str] | None = None,
        call_id: str = "",
        agent_id: str = "",
        transcript_path: str | os.PathLike[str] = "",
    ) -> Verdict:
        """Evaluate a call, use a grant or file a ticket, apply the budget, and record the call."""
        call = ToolCall("", {}, self.directory, session_id)
        call.call_id, call.agent_id = call_id, agent_id
        try:
            _set_call_arguments(call, tool_name, tool_input, cwd)
            call.transcript_path = _convert_path(transcript_path, "transcript_path")
        except UserError as error:
            return self.handle_failure(call, error)
        return self.check_call(call)

    def record_result(
        self, call_id: str, output: object = "", is_error: bool = False, session_id: str = ""
    ) -> None:
        """Give loop detection the result of the call that `check` received with `call_id`.

        Only digests of `output` are stored.
        """
        from approval_gate.orchestration.results import record_result

        project = self.project
        record_result(project, call_id, output, is_error, session_id)
        calls.report_new_failures(project)

    def start_turn(
        self,
        *,
        session_id: str = "",
        transcript_path: str | os.PathLike[str] = "",
        is_new_prompt: bool = True,
    ) -> Verdict:
        """Return a block if a ceiling forbids a model request. A new prompt resets loop history."""
        from approval_gate.model.events import TurnStart

        event = TurnStart("python", session_id, _convert_path(transcript_path, "transcript_path"))
        event.cwd, event.is_new_prompt = self.directory, is_new_prompt
        return self.check_turn(event)

    def check_turn(self, event: TurnEvent) -> Verdict:
        """Count spend and check the ceilings at an event that has no tool call."""
        from approval_gate.orchestration.turns import check_turn

        project = self.project
        verdict = check_turn(project, event)
        calls.announce_new_tickets(open_store(project), project)
        calls.report_new_failures(project)
        return verdict

    def record_usage(
        self,
        model: str,
        *,
        input_tokens: int = 0,
        output_tokens: int = 0,
        cache_read_input_tokens: int = 0,
        cache_creation_input_tokens: int = 0,
        session_id: str = "",
        message_id: str | None = None,
        provider: str | None = None,
        base_url: str | None = None,
        cost_usd: float | None = None,
    ) -> float:
        """Count one model response against the ceilings, and return the session's spend in USD.

        `input_tokens` excludes cached ones. A repeated `message_id` is counted once.
        """
        from approval_gate.orchestration.usage import record_usage

        project = self.project
        session_usd = record_usage(
            project,
            model,
            session_id,
            message_id,
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cache_read_input_tokens=cache_read_input_tokens,
            cache_creation_input_tokens=cache_creation_input_tokens,
            provider=provider,
            base_url=base_url,
            cost_usd=cost_usd,
        )
        calls.report_new_failures(project)
        return session_usd

    def act(
        self,
        rule: str = "PAYMENT_API_WRITE",
        *,
        amount: str | None = None,
        currency: str = "USD",
        vendor: str = "",
        session_id: str = "",
    ) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
        """Return a decorator that declares a function's act, and raises `Blocked` unless granted.

        `amount` names the parameter that holds the sum, in major units. `currency` is a code, or
        the name of the parameter that holds one.
        """
        from approval_gate.orchestration.decorator import create_act_decorator

        return create_act_decorator(self, rule, amount, currency, vendor, session_id)

    def check_call(self, call: ToolCall) -> Verdict:
        """Like `check`, for a call that a harness adapter has built."""
        call.cwd = call.cwd or self.directory
        return calls.check_call(self.root, call)

    def handle_failure(self, call: ToolCall, cause: Verdict | Exception) -> Verdict:
        """Record a call that could not be evaluated, and return its verdict."""
        return calls.handle_failure(self.root, call, cause)

    def log_refused_change(self, event: ConfigChange, verdict: Verdict) -> Verdict:
        """Log a refused change to the harness's settings, which does not count as a call."""
        from approval_gate.orchestration.errors import log_refused_change

        project = self.project
        log_refused_change(project, event, verdict)
        calls.report_new_failures(project)
        return verdict

    def start_run(self, event: SessionStart) -> list[str]:
        """Handle the start of a session, and return the notices for its agent."""
        from approval_gate.orchestration import lifecycle

        project = self.project
        store = open_store(project)
        lifecycle.start_run(store, project, event)
        calls.announce_new_tickets(store, project)
        notices = calls.receive_notices(store, project, event.session_id, is_new_run=True)
        calls.report_new_failures(project)
        return notices

    def end_run(self, event: SessionEnd) -> None:
        """Close the prompts of a session, and count its spend since its last call."""
        from approval_gate.orchestration import lifecycle

        project = self.project
        store = open_store(project)
        calls.announce_new_tickets(store, project)
        lifecycle.end_run(store, project, event)
        calls.report_new_failures(project)

    def record_tool_result(self, event: ToolResult) -> None:
        """Record that a call has run, which means that its prompt was approved."""
        from approval_gate.orchestration import lifecycle

        project = self.project
        store = open_store(project)
        calls.announce_new_tickets(store, project)
        lifecycle.record_prompt_outcomes(store, project, event)
        calls.report_new_failures(project)


def _set_call_arguments(
    call: ToolCall, tool_name: object, tool_input: Mapping[str, Any], cwd: object
) -> None:
    """Copy arguments of the public API to `call`. Raise `UserError` for one of the wrong type."""
    if not isinstance(tool_name, str):
        raise UserError(f"tool_name must be a string, got {type(tool_name).__name__}")
    call.name = tool_name
    call.cwd = _convert_path(cwd, "cwd") or call.cwd
    try:
        call.arguments = dict(tool_input)
    except (TypeError, ValueError):
        raise UserError(f"tool_input must be a mapping, got {type(tool_input).__name__}") from None


def _convert_path(path: Any, parameter_name: str) -> str:
    try:
        return os.fsdecode(path or "")
    except TypeError:
        raise UserError(f"{parameter_name} must be a path, got {type(path).__name__}") from None
