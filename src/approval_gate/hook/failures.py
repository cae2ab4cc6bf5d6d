"""The verdict for a call that the hook could not check."""

from __future__ import annotations

from approval_gate._util import LimitError
from approval_gate._util.deadline import DEADLINE_SECONDS
from approval_gate.model.tool_call import ToolCall, Verdict, create_block_verdict
from approval_gate.policy import block_codes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from approval_gate._util import JsonObject
    from approval_gate.gate import Gate
    from approval_gate.harnesses.adapter import Harness


def is_refusable_payload(harness: Harness, payload: JsonObject) -> bool:
    """Whether a failure on `payload` is a block. At a turn's end, a block restarts the agent."""
    return harness.is_tool_call(payload) or harness.get_event_name(payload) == "ConfigChange"


def handle_failure(
    error: BaseException, call: ToolCall, find_gate: Callable[[], Gate | None]
) -> Verdict:
    """Record `error` and return the verdict. If that also fails, the call is blocked."""
    cause = _convert_error(error)
    try:
        gate = find_gate()
        return gate.handle_failure(call, cause) if gate else Verdict()
    except BaseException:  # Includes the deadline.
        return cause if isinstance(cause, Verdict) else create_crash_verdict(cause)


def create_crash_verdict(error: Exception) -> Verdict:
    """Return a block that omits the message of `error`, which may quote a secret."""
    return create_block_verdict(
        block_codes.INTERNAL_ERROR, f"The gate failed ({type(error).__name__})."
    )


def _convert_error(error: BaseException) -> Verdict | Exception:
    """Return a block for a limit or the deadline, which apply even if the gate fails open."""
    if isinstance(error, LimitError):
        return create_block_verdict(
            block_codes.INPUT_LIMIT, f"This call would go unchecked, because {error}."
        )
    if isinstance(error, Exception):
        return error
    return create_block_verdict(
        block_codes.INTERNAL_ERROR,
        f"Judging this call took more than {DEADLINE_SECONDS} seconds.",
        "A human should look for a slow pattern in the gate's config.",
    )
