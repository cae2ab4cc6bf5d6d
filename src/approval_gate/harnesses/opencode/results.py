"""The results and turns in OpenCode's database. Each subagent has its own session."""

from __future__ import annotations

from approval_gate._startup import fastjson
from approval_gate._util.document_access import get_list, get_string, get_table, get_value
from approval_gate.harnesses.opencode import HARNESS
from approval_gate.harnesses.opencode.database import get_database_path
from approval_gate.harnesses.records import query_database
from approval_gate.harnesses.result_content import (
    format_command_output,
    format_content,
    remove_hook_context,
    remove_spans,
    translate_recorded_call,
)
from approval_gate.model.call_result import CallResult, PersonTurn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.tool_call import ToolCall

MAX_PART_COUNT = 256  # A response with one call has three to six parts.
_MAX_PENDING_PARTS = 16
# A part is updated in place, so those that were unfinished (?4) are selected again.
_PARTS_QUERY = (
    "SELECT id, time_created, data, (SELECT instr(message.data, '\"user\"') FROM message"
    " WHERE message.id = message_id) FROM part WHERE rowid IN"
    f" (SELECT rowid FROM part WHERE session_id = ?1 ORDER BY rowid DESC LIMIT {MAX_PART_COUNT})"
    " AND ((time_created, id) > (?2, ?3) OR instr(?4, id)) ORDER BY time_created, id"
)


def read_results(call: ToolCall, cursor: TranscriptCursor) -> list[CallResult | PersonTurn]:
    last_position, pending_ids = cursor.reader_state.get("parts", ((0, ""), ""))
    session_id = call.agent_id or call.session_id
    rows = query_database(
        get_database_path(), _PARTS_QUERY, session_id, *last_position, pending_ids
    )
    entries: list[CallResult | PersonTurn] = []
    unfinished_ids = []
    for part_id, created_at_ms, part_text, is_user_message in rows:
        last_position = max(tuple(last_position), (created_at_ms, part_id))
        part = fastjson.parse_leading_object(part_text) or {}
        if part.get("type") != "tool":
            if is_user_message and not call.agent_id and _is_typed(part):
                entries.append(PersonTurn())
        elif get_value(part, "state", "status") in ("completed", "error"):
            entries.append(_create_result(part, call))
        else:
            unfinished_ids.append(part_id)
    pending_ids = " ".join(unfinished_ids[-_MAX_PENDING_PARTS:])
    cursor.reader_state["parts"] = [list(last_position), pending_ids]
    return entries


def _is_typed(part: JsonObject) -> bool:
    return part.get("type") in ("text", "subtask") and not (
        part.get("synthetic") or part.get("ignored")
    )


def _create_result(part: JsonObject, current_call: ToolCall) -> CallResult:
    state, call_id = get_table(part, "state"), get_string(part, "callID")
    payload = {"tool": part.get("tool"), "args": state.get("input")}
    call = translate_recorded_call(HARNESS, payload, call_id, current_call)
    metadata = get_table(state, "metadata")
    text = remove_hook_context(get_string(state, "error") or get_string(state, "output"))
    text = remove_spans(text, "<system-reminder>", "</system-reminder>")
    for key in ("outputPath", "sessionId"):
        text = text.replace(get_string(metadata, key), "")
    blocks = [{"url": get_value(block, "url")} for block in get_list(state, "attachments")]
    text = format_content(["" if text == "(no output)" else text, *blocks])
    exit_code = metadata.get("exit", 0)  # It is null after a timeout or a signal.
    output, has_failed = format_command_output(text, exit_code)
    is_error = state["status"] == "error" or exit_code is None or part.get("tool") == "invalid"
    return CallResult(call_id, output, is_error or has_failed, call)
