"""The hook process: reads a payload from standard input, and writes the harness's response."""

from __future__ import annotations

import sys

from approval_gate import harnesses
from approval_gate._startup import fastjson, os
from approval_gate._util import LimitError, UserError
from approval_gate._util.deadline import DEADLINE_SECONDS, start_deadline
from approval_gate.config.project_root import find_root
from approval_gate.model.tool_call import ToolCall, Verdict
from approval_gate.orchestration.calls import check_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.gate import Gate
    from approval_gate.model.events import HookResponse

MAX_PAYLOAD_BYTES = 48 << 20


class DeadlineExceeded(BaseException):
    """Not an `Exception`, so that best-effort error handling cannot suppress it."""


def main(args: list[str]) -> int:
    """Run the hook with command-line options, parsed here because `argparse` is slow to import."""
    words = [word for arg in args for word in (arg.split("=", 1) if arg[:2] == "--" else [arg])]
    options = dict(zip(words[::2], words[1::2], strict=False))
    try:
        return run_hook(options.get("--harness"), options.get("--scope"), options.get("--project"))
    except UserError as error:  # An unknown harness. Only status 2 blocks the call.
        sys.stderr.write(f"approval-gate: {error}\n")
        return 2


def run_hook(harness_name: str | None, scope: str | None, project_directory: str | None) -> int:
    """Handle one event and return the exit status. The arguments describe the registration."""
    harness = registered_harness = harnesses.get_harness(
        harness_name or harnesses.DEFAULT_HARNESS_NAME
    )
    payload: JsonObject = {}
    call = ToolCall("", {})
    is_probe = call.is_probe = os.getenv("GATE_GUARD_PROBE") == "1"

    def find_directory() -> str | None:
        directory = harness.find_launch_directory(payload)
        if scope not in ("gated", "project") and not project_directory:
            return directory
        from approval_gate.hook.project_lookup import select_directory

        return select_directory(directory, registered_harness, scope, project_directory)

    def find_gate() -> Gate | None:
        from approval_gate.gate import Gate

        directory = find_directory()
        return Gate(directory) if directory else None

    try:
        start_deadline(DEADLINE_SECONDS, DeadlineExceeded)
        payload = _read_payload()
        if detected_name := harnesses.detect_harness_name(payload):
            harness = harnesses.get_harness(detected_name)
        event = harness.parse_event(payload)
        if not isinstance(event, ToolCall):
            if event is None or (gate := find_gate()) is None:
                return 0
            from approval_gate.hook.lifecycle_events import handle_event

            return _send_response(handle_event(event, gate, harness, scope))
        call = event
        call.route = f"{harness_name}:{scope}"  # Stored in the heartbeat, `None` included.
        call.is_probe = is_probe
        verdict = Verdict()
        if directory := find_directory():
            call.cwd = call.cwd or os.path.realpath(directory)
            verdict = check_call(find_root(directory), call)
    except (Exception, DeadlineExceeded) as error:  # Most harnesses run the call after a crash.
        from approval_gate.hook.failures import handle_failure, is_refusable_payload

        if not is_refusable_payload(harness, payload):
            return 0
        verdict = handle_failure(error, call, find_gate)
    return _send_response(harness.encode_verdict(verdict, payload))


def _read_payload() -> JsonObject:
    chunks, size = [], 0
    # Most payloads are small, and a large read allocates its whole buffer.
    while chunk := os.read(0, 1 << 14 if size < 1 << 16 else 1 << 22):
        size += len(chunk)
        if size > MAX_PAYLOAD_BYTES:
            raise LimitError(f"it is larger than {MAX_PAYLOAD_BYTES >> 20} MB")
        chunks.append(chunk)
    text = b"".join(chunks).decode("utf-8", "replace").removeprefix("\ufeff")
    try:
        payload = fastjson.loads(text)
    except (ValueError, RecursionError):
        problem = "not valid JSON" if text.strip() else "empty"
        raise UserError(f"the payload is {problem}") from None
    if not isinstance(payload, dict):
        raise UserError("the payload is not a JSON object")
    return payload


def _send_response(response: HookResponse | None) -> int:
    if response is None:
        return 0
    from approval_gate.hook.output import write_response

    write_response(response)
    return response.exit_status
