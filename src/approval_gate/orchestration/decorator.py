"""`Gate.act`: a function that says what it spends gets tickets, grants and allowances."""

from __future__ import annotations

import asyncio
import functools
import inspect
import os
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Any

from approval_gate.approvals.fingerprints.call_structure import DeclaredCall
from approval_gate.approvals.fingerprints.key_names import KeyNames
from approval_gate.approvals.fingerprints.python_values import StateHasher, format_value
from approval_gate.model.act import Act
from approval_gate.model.blocked import Blocked
from approval_gate.model.money import Money
from approval_gate.orchestration.active_call import ActiveCall, active_call_variable
from approval_gate.policy import rules
from approval_gate.storage.local.best_effort import BestEffort

if TYPE_CHECKING:
    from approval_gate.gate import Gate

# Frameworks pass their run context under these names; it differs on every call.
_IGNORED_PARAMETERS = ("self", "cls", "ctx", "context", "runtime")


def create_act_decorator(
    gate: Gate, rule: str, amount_parameter: str | None, currency: str, vendor: str, session_id: str
) -> Callable[[Any], Any]:
    def decorate_function(function: Any) -> Any:
        function_signature = inspect.signature(function)
        if amount_parameter is not None and amount_parameter not in function_signature.parameters:
            raise TypeError(f"{function.__name__}() has no parameter named {amount_parameter!r}")

        gate.declared_tools.add(function.__name__)

        def check_call(*args: Any, **kwargs: Any) -> DeclaredCall:
            bound_arguments = function_signature.bind(*args, **kwargs)
            bound_arguments.apply_defaults()
            values = {
                name: value
                for name, value in bound_arguments.arguments.items()
                if name not in _IGNORED_PARAMETERS
            }
            call = DeclaredCall(function.__name__, {}, session_id=session_id)
            amount = values.get(amount_parameter or "")
            currency_code = str(values.get(currency, currency)).upper()
            call.declared_acts = (
                _build_declared_act(rule.upper(), call.name, amount, currency_code, vendor),
            )
            _check_declared_call(gate, call, values)
            return call

        @functools.wraps(function)
        def call_with_gate(*args: Any, **kwargs: Any) -> Any:
            call = check_call(*args, **kwargs)
            try:
                output = function(*args, **kwargs)
            except Exception as error:
                _record_result(gate, call, error, is_error=True)
                raise
            _record_result(gate, call, output)
            return output

        @functools.wraps(function)
        async def call_with_gate_async(*args: Any, **kwargs: Any) -> Any:
            call = await asyncio.to_thread(check_call, *args, **kwargs)
            try:
                output = await function(*args, **kwargs)
            except Exception as error:
                await asyncio.to_thread(_record_result, gate, call, error, is_error=True)
                raise
            await asyncio.to_thread(_record_result, gate, call, output)
            return output

        return call_with_gate_async if inspect.iscoroutinefunction(function) else call_with_gate

    return decorate_function


def _check_declared_call(gate: Gate, call: DeclaredCall, values: dict[str, Any]) -> None:
    """Raise `Blocked` unless `call` may run with the arguments `values`."""
    active_call = _find_unchecked_call(gate, call.name)
    call.call_id = os.urandom(12).hex()
    call.has_agent_note_support = active_call is not None
    if active_call:
        call.session_id = call.session_id or active_call.call.session_id
        call.call_id, call.agent_id = active_call.call.call_id, active_call.call.agent_id
    try:
        _set_call_arguments(call, values)
    except Exception as error:
        verdict = gate.handle_failure(call, error)
    else:
        verdict = gate.check_call(call)
    if active_call:
        active_call.set_verdict(verdict)
        active_call.has_result = True  # The decorator records it, in the session of its check.
    if not verdict.allowed:
        raise Blocked(verdict)


def _find_unchecked_call(gate: Gate, function_name: str) -> ActiveCall | None:
    """Return the tool call that an adapter has left for this function's decorator to check."""
    active_call = active_call_variable.get()
    if active_call is None or active_call.verdict is not None:
        return None
    is_match = (active_call.project_root, active_call.call.name) == (gate.root, function_name)
    return active_call if is_match else None


def _record_result(gate: Gate, call: DeclaredCall, output: object, is_error: bool = False) -> None:
    # A generator has not run yet, so its result is unknown.
    if not (inspect.isgenerator(output) or inspect.isasyncgen(output)):
        with BestEffort(gate.project, "record result"):
            gate.record_result(
                call.call_id, output=output, is_error=is_error, session_id=call.session_id
            )


def _set_call_arguments(call: DeclaredCall, values: dict[str, Any]) -> None:
    call.arguments = format_value(values)
    hasher = StateHasher(KeyNames(call.name, call.declared_acts or ()))
    call.arguments_digest = hasher.hash_value(values)
    call.opaque_types = tuple(sorted(hasher.opaque_types))
    if hasher.has_masked_key:
        call.masked_digest = call.arguments_digest
        call.arguments_digest = StateHasher().hash_value(values)


def _build_declared_act(
    rule: str, function_name: str, amount: object, currency: str, vendor: str
) -> Act:
    act = Act(rule, f"call {function_name}")
    try:
        decimal_amount = Decimal(str(amount))
    except InvalidOperation:
        decimal_amount = Decimal("NaN")
    if decimal_amount.is_finite() and decimal_amount >= 0 and abs(decimal_amount.adjusted()) < 30:
        act.amounts = [Money.parse_decimal(f"{decimal_amount:f}", currency)]
        act.currency = currency
        verb = "move" if rule == rules.FUND_MOVEMENT else "spend"
        act.description = f"{verb} {act.exact_amount} by calling {function_name}"
    if vendor:
        act.vendor, act.description = vendor, f"{act.description} ({vendor})"
    return act
