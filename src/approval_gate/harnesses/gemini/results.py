"""The results and turns in Gemini CLI's chat files."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util.document_access import get_list, get_string, get_table, get_value
from approval_gate.harnesses.gemini import HARNESS
from approval_gate.harnesses.result_content import (
    format_command_output,
    format_content,
    remove_hook_context,
    remove_spans,
    translate_recorded_call,
)
from approval_gate.harnesses.result_files import (
    ResultParser,
    TranscriptTail,
    encode_id,
    read_file_results,
)
from approval_gate.harnesses.transcript_files import list_jsonl_files
from approval_gate.model.call_result import CallResult, PersonTurn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.tool_call import ToolCall

_MAX_SUBAGENT_FILES = 8
_GENERATED_PROMPT_PREFIXES = ("<session_context>", "<state_snapshot>", "System: ")
_CONTINUATION_PROMPT = "Please continue."
_BACKGROUND_PREFIXES = ("Command moved to background", "Command is running in background")
_SHELL_FOOTER_KEYS = ("Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_MCP_DISPLAY_SUFFIX = " MCP Server)"


def read_results(call: ToolCall, cursor: TranscriptCursor) -> list[CallResult | PersonTurn]:
    subagent_path = _find_subagent_path(call)
    parser = _GeminiParser(call, is_subagent=bool(subagent_path))
    return read_file_results(subagent_path or call.transcript_path, cursor, parser)


def find_agent_id(call: ToolCall) -> str:
    """Return the id of the subagent that makes `call`, or "" for the main agent."""
    try:
        return os.path.basename(_find_subagent_path(call)).removesuffix(".jsonl")
    except OSError:  # The call then joins the main agent's loop history.
        return ""


def _find_subagent_path(call: ToolCall) -> str:
    """A hook's payload does not name the subagent, but its file shows `call` as scheduled."""
    if not (call.transcript_path and call.session_id):
        return ""
    directory = os.path.join(os.path.dirname(call.transcript_path), call.session_id)
    if call.agent_id:
        return os.path.join(directory, f"{call.agent_id}.jsonl")
    paths = list_jsonl_files(directory)
    if not paths or _is_scheduled_in(call.transcript_path, call):
        return ""
    recent_paths = sorted(paths, key=os.path.getmtime, reverse=True)[:_MAX_SUBAGENT_FILES]
    return next((path for path in recent_paths if _is_scheduled_in(path, call)), "")


def _is_scheduled_in(path: str, call: ToolCall) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb", 0) as file:
        record = next(TranscriptTail(file).iterate_earlier_records(b'"toolCalls"'), None)
    pending_calls = (
        _translate_call(fields, call)
        for fields in get_list(record, "toolCalls")
        if not get_value(fields, "result")
    )
    return any(
        pending and (pending.name, pending.arguments) == (call.name, call.arguments)
        for pending in pending_calls
    )


class _GeminiParser(ResultParser):
    markers = (b'"result"', b'"user"')

    def __init__(self, call: ToolCall, is_subagent: bool) -> None:
        self._call = call
        self._is_subagent = is_subagent

    def parse_record(
        self, record: JsonObject, tail: TranscriptTail
    ) -> Iterator[CallResult | PersonTurn]:
        if finished_calls := _index_finished_calls(record):
            # A message is written again, with its earlier results, whenever one call finishes.
            known_calls = _index_finished_calls(_find_previous_version(record, tail))
            for call_id, fields in finished_calls.items():
                if call_id not in known_calls:
                    call = _translate_call(fields, self._call)
                    yield CallResult(call_id, *_parse_result(fields), call)
            return
        is_prompt = not self._is_subagent and _is_person_turn(record)
        if is_prompt and _find_previous_version(record, tail) is None:
            yield PersonTurn()


def _index_finished_calls(record: JsonObject | None) -> dict[str, JsonObject]:
    calls = get_list(record, "toolCalls")
    return {get_string(fields, "id"): fields for fields in calls if get_value(fields, "result")}


def _find_previous_version(record: JsonObject, tail: TranscriptTail) -> JsonObject | None:
    if not (message_id := get_string(record, "id")):
        return None
    records = tail.iterate_earlier_records(encode_id(message_id))
    return next((earlier for earlier in records if earlier.get("id") == message_id), None)


def _translate_call(fields: object, current_call: ToolCall) -> ToolCall | None:
    payload = {"tool_name": get_value(fields, "name"), "tool_input": get_table(fields, "args")}
    display_name = get_string(fields, "displayName")
    if display_name.endswith(_MCP_DISPLAY_SUFFIX):  # `mcp_SERVER_TOOL` is ambiguous.
        tool_name, _, server_name = display_name.removesuffix(_MCP_DISPLAY_SUFFIX).partition(" (")
        payload["mcp_context"] = {"server_name": server_name, "tool_name": tool_name}
    return translate_recorded_call(HARNESS, payload, get_string(fields, "id"), current_call)


def _parse_result(fields: JsonObject) -> tuple[str, bool]:
    blocks, is_error = [], fields.get("status") in ("error", "cancelled")
    for part in get_list(fields, "result"):
        if response := get_table(part, "functionResponse", "response"):
            is_error |= "error" in response
            blocks.append(response.get("error") or response.get("output", response))
            blocks += get_list(part, "functionResponse", "parts")
        else:
            blocks.append(part)
    text = remove_hook_context(format_content(blocks))
    if text.startswith("Output too large."):
        text = text.partition("\n")[2]
    text = text.replace("<untrusted_context>\n", "").replace("\n</untrusted_context>", "")
    if fields.get("name") != "run_shell_command":
        return text, is_error
    output, has_failed = _parse_shell_output(text)
    return output, is_error or has_failed


def _parse_shell_output(text: str) -> tuple[str, bool]:
    if text.startswith(_BACKGROUND_PREFIXES):
        return text.partition("Initial output:\n")[2], False
    if text.startswith("Command: "):  # Older clients echo the command and its directory.
        text = remove_spans(text, "Command: ", "\nOutput: ")
    lines, footer = text.removeprefix("Output: ").split("\n"), {}
    for key in reversed(_SHELL_FOOTER_KEYS):
        # A last line of the command's own output may also start with "Error: ".
        is_field = lines[-1].startswith(f"{key}: ") and (key != "Error" or "(none)" in lines[-1])
        if is_field and len(lines) > 1:
            footer[key] = lines.pop().removeprefix(f"{key}: ").replace("(none)", "")
    output = "" if lines == ["(empty)"] else "\n".join(lines)
    is_cancelled = output.startswith(("Command was automatically cancelled", "Command was cancel"))
    output, has_failed = format_command_output(output, footer.get("Exit Code"))
    return output, has_failed or is_cancelled or footer.get("Signal", "") not in ("", "0")


def _is_person_turn(record: JsonObject) -> bool:
    parts = get_list(record, "content")
    if record.get("type") != "user" or any(get_value(part, "functionResponse") for part in parts):
        return False
    text = remove_hook_context(_join_text(parts)).strip()
    if text in ("", _CONTINUATION_PROMPT) or text.startswith(_GENERATED_PROMPT_PREFIXES):
        return False
    # A hook's prompt is displayed as the person's last one. So is an expanded command or @file.
    typed_text = _join_text(get_list(record, "displayContent")).strip()
    return not typed_text or typed_text == text or typed_text[0] == "/" or "@" in typed_text


def _join_text(parts: list[object]) -> str:
    return "".join(part if isinstance(part, str) else get_string(part, "text") for part in parts)
