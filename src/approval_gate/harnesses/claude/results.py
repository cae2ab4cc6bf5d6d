"""The results and turns in Claude Code's transcripts."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util.document_access import get_list, get_string, get_table, get_value
from approval_gate.harnesses.claude import HARNESS
from approval_gate.harnesses.result_content import (
    find_between,
    format_content,
    read_last_lines,
    remove_spans,
    translate_recorded_call,
)
from approval_gate.harnesses.result_files import ResultParser, encode_id, read_file_results
from approval_gate.harnesses.transcript_files import list_jsonl_files
from approval_gate.model.call_result import CallResult, PersonTurn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.result_files import TranscriptTail
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.tool_call import ToolCall

# "sdk" is the prompt of `claude -p`, or of an application that relays what a person types.
_PERSON_ORIGINS = ("", "human", "sdk")
_GENERATED_ROW_KEYS = (
    "isMeta",
    "isSidechain",
    "isCompactSummary",
    "isSynthetic",
    "scheduledTaskId",
    "sourceToolUseID",
)
# Older clients record no origin, so their generated prompts are recognized by their text.
_GENERATED_PROMPT_PREFIXES = (
    "<task-notification>",
    "<bash-notification>",
    "<teammate-message",
    "<local-command-",
    "<bash-stdout>",
    "<tick>",
    "<<autonomous-loop",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
    "Continue from where you left off.",
    "[Request interrupted by user",
)
_FILE_TOOLS = ("Read", "Write", "Edit", "MultiEdit")
_TASK_OUTPUT_TOOLS = ("TaskOutput", "BashOutput")
# These acknowledge a call and hold none of its output.
_EMPTY_OUTPUT_PREFIXES = (
    "(Bash completed with no output)",
    "Command running in background with ID:",
    "Async agent launched successfully.",
)
_GENERATED_ID_KEYS = ("backgroundOutputPath", "backgroundTaskId", "taskId", "agentId")


def read_results(call: ToolCall, cursor: TranscriptCursor) -> list[CallResult | PersonTurn]:
    path = call.transcript_path
    if call.agent_id and path:
        path = _find_subagent_path(path, call.agent_id) or path
    is_subagent_file = os.path.basename(path) == f"agent-{call.agent_id}.jsonl"
    return read_file_results(path, cursor, _ClaudeParser(call, is_subagent_file))


def _find_subagent_path(transcript_path: str, agent_id: str) -> str | None:
    directory = os.path.join(transcript_path.removesuffix(".jsonl"), "subagents")
    name = f"agent-{agent_id}.jsonl"
    if os.path.exists(path := os.path.join(directory, name)):
        return path
    return next((path for path in list_jsonl_files(directory) if path.endswith(name)), None)


class _ClaudeParser(ResultParser):
    markers = (b'"tool_result"', b'"user"', b'"queued_command"')

    def __init__(self, call: ToolCall, is_subagent_file: bool) -> None:
        self._call = call
        self._is_subagent_file = is_subagent_file

    def parse_record(
        self, record: JsonObject, tail: TranscriptTail
    ) -> Iterator[CallResult | PersonTurn]:
        agent_id = (record.get("agentId") or "unknown") if record.get("isSidechain") else ""
        if agent_id != self._call.agent_id and not self._is_subagent_file:
            return
        blocks = _list_blocks(record, "tool_result")
        for block in blocks:
            call_id = get_string(block, "tool_use_id")
            call = self._find_call(call_id, tail)
            details = get_table(record, "toolUseResult") if len(blocks) == 1 else {}
            output, is_error = _extract_output(block, details), block.get("is_error") is True
            if call and call.name in _TASK_OUTPUT_TOOLS:
                output = remove_spans(output, "<task_id>", "</task_id>")
                output = remove_spans(output, "<timestamp>", "</timestamp>")
                is_error |= find_between(output, "<exit_code>", "<") not in ("", "0")
            yield CallResult(call_id, output.strip("\n"), is_error, call)
        if not (blocks or self._call.agent_id) and _is_person_turn(record):
            yield PersonTurn()

    def _find_call(self, call_id: str, tail: TranscriptTail) -> ToolCall | None:
        for record in tail.iterate_earlier_records(encode_id(call_id), b'"tool_use"'):
            for block in _list_blocks(record, "tool_use"):
                if block.get("id") == call_id:
                    payload = {"tool_name": block.get("name"), "tool_input": block.get("input")}
                    call = translate_recorded_call(HARNESS, payload, call_id, self._call)
                    if call and call.harness == HARNESS.name and call.name in _FILE_TOOLS:
                        _resolve_file_path(call, get_string(record, "cwd"))
                    return call
        return None


def _list_blocks(record: JsonObject, block_type: str) -> list[JsonObject]:
    blocks = get_list(record, "message", "content")
    return [block for block in blocks if get_value(block, "type") == block_type]


def _resolve_file_path(call: ToolCall, cwd: str) -> None:
    """The transcript has the path that the model wrote, and the hook receives an absolute one."""
    if cwd and (path := get_string(call.arguments, "file_path")):
        call.arguments["file_path"] = os.path.normpath(os.path.join(cwd, os.path.expanduser(path)))


def _extract_output(block: JsonObject, details: JsonObject) -> str:
    """`details` is the tool's structured result, which older clients and subagents may omit."""
    if "agentId" in details and "content" in details:
        return format_content(details["content"])
    if saved_path := get_string(details, "persistedOutputPath"):  # `block` has only a preview.
        return f"{get_string(details, 'stdout')}\n{read_last_lines(saved_path)}"
    text = format_content(block.get("content"))
    if text.startswith(_EMPTY_OUTPUT_PREFIXES):
        return ""
    text = remove_spans(text, "<system-reminder>", "</system-reminder>")
    if text.startswith(("<persisted-output>", "Error: result (")):
        text = remove_spans(text, " saved to", "\n")
    if text.rstrip().endswith("</usage>"):
        text = remove_spans(text.rpartition("<usage>")[0], "\nagentId: ", "\n")
    for key in _GENERATED_ID_KEYS:
        text = text.replace(get_string(details, key), "")
    return text


def _is_person_turn(record: JsonObject) -> bool:
    attachment = get_table(record, "attachment")
    if attachment.get("type") == "queued_command":  # Typed while the agent was working.
        if attachment.get("commandMode", "prompt") != "prompt":
            return False
        fields, content = {**record, **attachment}, attachment.get("prompt")
    elif record.get("type") == "user":
        fields, content = record, get_value(record, "message", "content")
    else:
        return False
    origins = (get_string(fields, "origin", "kind"), get_string(fields, "turnOrigin"))
    if (
        any(map(fields.get, _GENERATED_ROW_KEYS))
        or any(origin not in _PERSON_ORIGINS for origin in origins)
        or fields.get("promptSource") == "system"
    ):
        return False
    text = remove_spans(format_content(content), "<system-reminder>", "</system-reminder>").strip()
    return bool(text) and not text.startswith(_GENERATED_PROMPT_PREFIXES)
