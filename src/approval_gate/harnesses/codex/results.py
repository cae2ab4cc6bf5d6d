"""The results and turns in Codex's rollouts. Each subagent has its own rollout.

In code mode the model sends a script, and the hook receives each call that the script makes. The
results of those calls are recorded only as completed items.

A command that outlives its call is polled with `write_stdin`, which no hook receives. Its result is
yielded when it exits, with the output of every poll.
"""

from __future__ import annotations

from approval_gate._startup import fastjson
from approval_gate._util.document_access import get_list, get_string, get_table, get_value
from approval_gate.harnesses.codex import HARNESS
from approval_gate.harnesses.codex.outputs import (
    SESSION_ID_PREFIX,
    find_running_session_id,
    parse_output,
)
from approval_gate.harnesses.result_content import (
    format_command_output,
    format_content,
    translate_recorded_call,
)
from approval_gate.harnesses.result_files import ResultParser, encode_id, read_file_results
from approval_gate.model.call_result import CallResult, PersonTurn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.result_files import TranscriptTail
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.tool_call import ToolCall

_CALL_TYPES = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUT_TYPES = ("function_call_output", "custom_tool_call_output")
_SCRIPT_TOOLS = ("exec", "wait")
_SCRIPT_CALL_ID_PREFIX = "exec-"
_SCRIPT_ITEM_TYPES = ("CommandExecution", "FileChange", "McpToolCall")
_GENERATED_PROMPT_PREFIXES = ("<heartbeat", "<hook_prompt", "<subagent_notification")


def read_results(call: ToolCall, cursor: TranscriptCursor) -> list[CallResult | PersonTurn]:
    return read_file_results(call.transcript_path, cursor, _CodexParser(call))


class _CodexParser(ResultParser):
    markers = (b'_call_output"', b'"exec-', b'"UserMessage"', b'"user_message"')

    def __init__(self, call: ToolCall) -> None:
        self._call = call

    def parse_record(
        self, record: JsonObject, tail: TranscriptTail
    ) -> Iterator[CallResult | PersonTurn]:
        payload = get_table(record, "payload") or record  # The oldest rollouts have no envelope.
        item = get_table(payload, "item")
        if payload.get("type") in _OUTPUT_TYPES:
            yield from self._parse_call_output(payload, tail)
        elif _is_script_item(payload):
            name, arguments, output, is_error = _parse_script_item(item)
            call = self._translate_call(name, arguments, item["id"])
            yield CallResult(item["id"], output, is_error, call)
        elif payload.get("type") == "user_message" or item.get("type") == "UserMessage":
            text = format_content(payload.get("message", item.get("content"))).lstrip()
            if not (self._call.agent_id or text.startswith(_GENERATED_PROMPT_PREFIXES)):
                yield PersonTurn()

    def _parse_call_output(self, payload: JsonObject, tail: TranscriptTail) -> Iterator[CallResult]:
        call_id = get_string(payload, "call_id")
        call, has_failed_item = self._find_call(call_id, tail)
        name = call.name if call else ""
        output, is_error = parse_output(payload.get("output"), name)
        is_running = bool(find_running_session_id(payload.get("output")))
        result = CallResult(call_id, output, is_error or has_failed_item, call)
        if call and name == "write_stdin" and not is_running:
            result = self._join_polls(call.arguments.get("session_id"), result, tail)
        elif call and name in _SCRIPT_TOOLS and "Script error:" in output:
            # A call that raised an error in the script has no item.
            patch = _find_patch(get_string(call.arguments, "input"))
            is_patch_error = patch and "apply_patch" in output
            result.call = self._translate_call("", patch, call_id) if is_patch_error else None
        elif name in _SCRIPT_TOOLS and _has_script_item(call_id, tail):
            return
        if name == "write_stdin" or not is_running:
            yield result

    def _find_call(self, call_id: str, tail: TranscriptTail) -> tuple[ToolCall | None, bool]:
        """Also return whether its item failed, which the output of an MCP tool does not show."""
        has_failed_item = False
        for record in tail.iterate_earlier_records(encode_id(call_id)):
            fields = get_table(record, "payload") or record
            if fields.get("type") in _CALL_TYPES:
                return self._translate_call(*_extract_tool_fields(fields), call_id), has_failed_item
            has_failed_item |= _is_failed(get_table(fields, "item") or fields)
        return None, has_failed_item

    def _join_polls(
        self, session_id: object, last_poll: CallResult, tail: TranscriptTail
    ) -> CallResult:
        """Return the result of the command that `last_poll` saw exit, or else `last_poll`."""
        outputs = [last_poll.output]
        for record in tail.iterate_earlier_records(f"{SESSION_ID_PREFIX}{session_id}\\n".encode()):
            payload = get_table(record, "payload")
            call_id = get_string(payload, "call_id")
            outputs.append(parse_output(payload.get("output"), "")[0])
            call = self._find_call(call_id, tail)[0]
            if call and call.name != "write_stdin":
                return _join_outputs(call, outputs[::-1], last_poll.is_error)
        return last_poll

    def _translate_call(self, name: str, arguments: object, call_id: str) -> ToolCall | None:
        payload = {"tool_name": name, "tool_input": arguments}
        call = translate_recorded_call(HARNESS, payload, call_id, self._call)
        if call and call.name in ("Bash", "PowerShell"):  # The hook receives only the script.
            command = call.arguments["command"]
            is_wrapped = isinstance(command, list) and len(command) > 2
            if is_wrapped and command[-2] in ("-lc", "-c", "-Command"):
                return self._translate_call("Bash", {"command": command[-1]}, call_id)
            call.arguments = {"command": command}
        return call


def _join_outputs(call: ToolCall, outputs: list[str], is_error: bool) -> CallResult:
    if is_error:  # The exit code comes first, wherever the polls divided the output.
        status, _, outputs[-1] = outputs[-1].partition("\n")
        outputs.insert(0, status)
    return CallResult(call.call_id, "\n".join(filter(None, outputs)), is_error, call)


def _find_patch(script: str) -> str:
    """Return the last patch that is a double-quoted or template literal in `script`, or else ""."""
    start = script.rfind("*** Begin Patch")
    end = script.find(script[start - 1 : start], script.rfind("*** End Patch"))
    if not 0 < start < end:
        return ""
    literal = script[start:end]
    return get_string(fastjson.parse_leading_object(f'{{"": "{literal}"}}'), "") or literal


def _extract_tool_fields(fields: JsonObject) -> tuple[str, object]:
    if fields.get("type") == "local_shell_call":
        return "shell", fields.get("action")
    namespace, name = get_string(fields, "namespace").rstrip("_"), get_string(fields, "name")
    if namespace.startswith("mcp__"):
        name = f"{namespace}__{name.lstrip('_')}"
    arguments = fastjson.parse_leading_object(get_string(fields, "arguments")) or {}
    if name == "apply_patch":
        return name, {"command": fields.get("input") or arguments.get("input")}
    return name, {"input": fields["input"]} if "input" in fields else arguments


def _is_script_item(payload: JsonObject) -> bool:
    return (
        payload.get("type") == "item_completed"
        and get_value(payload, "item", "type") in _SCRIPT_ITEM_TYPES
        and get_string(payload, "item", "id").startswith(_SCRIPT_CALL_ID_PREFIX)
    )


def _has_script_item(call_id: str, tail: TranscriptTail) -> bool:
    """Whether a call in a script has completed since the call `call_id` started."""
    for record in tail.iterate_earlier_records(b'"payload"'):
        payload = get_table(record, "payload")
        if _is_script_item(payload):
            return True
        if payload.get("call_id") == call_id:
            break
    return False


def _is_failed(item: JsonObject) -> bool:
    result = get_table(item, "result")
    return bool(
        item.get("status") in ("failed", "declined")
        or "Err" in result
        or (get_table(result, "Ok") or result).get("isError")
    )


def _parse_script_item(item: JsonObject) -> tuple[str, object, str, bool]:
    """Return the tool's name, its arguments, its output, and whether it failed."""
    is_error = _is_failed(item)
    if item["type"] == "CommandExecution":
        output, has_exit_code = format_command_output(
            get_string(item, "aggregated_output"), item.get("exit_code")
        )
        return "Bash", {"command": item.get("command")}, output, is_error or has_exit_code
    if item["type"] == "FileChange":
        output = get_string(item, "stdout") + get_string(item, "stderr")
        patch = _format_patch(get_table(item, "changes"))
        return "apply_patch", {"command": patch}, output.strip("\n"), is_error
    content = get_list(item, "result", "content") or get_value(item, "result", "structuredContent")
    output = get_string(item, "error", "message") or format_content(content)
    name = f"mcp__{item.get('server')}__{item.get('tool')}"
    return name, item.get("arguments") or {}, output, is_error


def _format_patch(changes: JsonObject) -> str:
    """Return a patch with the effect of `changes`. The original patch is not recorded."""
    lines = ["*** Begin Patch"]
    for path, change in changes.items():
        lines.append(f"*** {get_string(change, 'type').title()} File: {path}")
        lines += get_string(change, "unified_diff").splitlines()
        if get_value(change, "type") == "add":
            lines += [f"+{line}" for line in get_string(change, "content").splitlines()]
    return "\n".join([*lines, "*** End Patch\n"])
