"""The results and turns in Copilot CLI's event log, which a session shares with its subagents."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util.document_access import get_list, get_string, get_table, get_value
from approval_gate.config import user_paths
from approval_gate.harnesses.copilot import HARNESS
from approval_gate.harnesses.result_content import (
    find_between,
    format_command_output,
    format_content,
    read_last_lines,
    remove_spans,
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

_SHELL_STATUS_PREFIXES = ("<shellId: ", "<command ", "<exited with exit code ")


def read_results(call: ToolCall, cursor: TranscriptCursor) -> list[CallResult | PersonTurn]:
    directory = os.path.join(user_paths.resolve_harness_path(".copilot"), "session-state")
    path = os.path.join(directory, os.path.basename(call.session_id), "events.jsonl")
    return read_file_results(path, cursor, _CopilotParser(call))


class _CopilotParser(ResultParser):
    markers = (b'"tool.execution_complete"', b'"user.message"')

    def __init__(self, call: ToolCall) -> None:
        self._call = call

    def parse_record(
        self, record: JsonObject, tail: TranscriptTail
    ) -> Iterator[CallResult | PersonTurn]:
        fields = get_table(record, "data")
        agent_id = get_string(record, "agentId") or get_string(fields, "parentToolCallId")
        if agent_id != self._call.agent_id:
            return
        if record.get("type") == "tool.execution_complete":
            call_id = get_string(fields, "toolCallId")
            yield CallResult(call_id, *_parse_result(fields), self._find_call(call_id, tail))
        elif record.get("type") == "user.message" and not agent_id and _is_typed(fields, tail):
            yield PersonTurn()

    def _find_call(self, call_id: str, tail: TranscriptTail) -> ToolCall | None:
        for record in tail.iterate_earlier_records(encode_id(call_id), b'"tool.execution_start"'):
            fields = get_table(record, "data")
            if fields.get("toolCallId") == call_id:  # A subagent's calls also name their parent.
                arguments = fields.get("arguments") or {}
                payload = {"toolName": fields.get("toolName"), "toolArgs": arguments}
                return translate_recorded_call(HARNESS, payload, call_id, self._call)
        return None


def _parse_result(fields: JsonObject) -> tuple[str, bool]:
    text = get_string(fields, "error", "message") or get_string(fields, "result", "content")
    exit_code = get_value(fields, "shellExecution", "exitCode")
    output, _, last_line = text.rpartition("\n")
    if last_line.startswith(_SHELL_STATUS_PREFIXES) and last_line.endswith(">"):
        text, exit_code = output, exit_code or find_between(last_line, "exit code ", ">")
    if text.startswith("Output too large"):  # The preview has only the first 500 characters.
        saved_path = find_between(text, "Saved to: ", "\n")
        text = f"{text.replace(saved_path, '')}\n{read_last_lines(saved_path)}"
    text = remove_spans(text, "<system_reminder>", "</system_reminder>")
    if text.startswith("Agent started in background"):
        text = ""
    binary_blocks = get_list(fields, "result", "binaryResultsForLlm")
    blocks = [get_value(block, "assetId") or get_value(block, "data") for block in binary_blocks]
    text = format_content([text, *({"data": block} for block in blocks)])
    output, has_failed = format_command_output(text, exit_code)
    return output, has_failed or fields.get("success") is False


def _is_typed(fields: JsonObject, tail: TranscriptTail) -> bool:
    source = get_string(fields, "source")
    is_person_source = source in ("", "user") or source.startswith("command-")
    if not is_person_source or fields.get("isAutopilotContinuation"):
        return False
    # The prompt of a hook that prevents a stop is recorded like a queued message.
    if fields.get("delivery") == "idle":
        return True
    last_stop = next(tail.iterate_earlier_records(b'"agentStop"', b'"hook.end"'), None)
    reason = get_string(last_stop, "data", "output", "reason")
    return not reason or reason != fields.get("content")
