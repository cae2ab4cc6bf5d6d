"""Claude Code, and any other harness that sends `tool_name` and `tool_input`."""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate.harnesses.adapter import Harness, is_silent_verdict
from approval_gate.harnesses.transcript_files import list_jsonl_files
from approval_gate.model.usage import Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.history import History
    from approval_gate.harnesses.installation import Installation
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.events import HookResponse
    from approval_gate.model.tool_call import ToolCall, Verdict

COUNT_NAMES = (
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "ephemeral_5m_input_tokens",
    "ephemeral_1h_input_tokens",
    "web_search_requests",
)
_MESSAGE_ID_PREFIX = b'"id":"msg_'


class ClaudeHarness(Harness):
    name, title = "claude", "Claude Code"

    @property
    def installation(self) -> Installation:
        from approval_gate.harnesses.claude.installation import ClaudeInstallation

        return ClaudeInstallation()

    @property
    def history(self) -> History:
        from approval_gate.harnesses.claude.history import ClaudeHistory

        return ClaudeHistory(self)

    def set_call_metadata(self, call: ToolCall, payload: JsonObject) -> None:
        super().set_call_metadata(call, payload)
        call.is_attended = os.getenv("CLAUDE_CODE_SESSION_ATTENDED") == "1"
        call.has_user_note_support = call.is_attended

    def encode_verdict(self, verdict: Verdict, payload: JsonObject) -> HookResponse | None:
        if is_silent_verdict(verdict):
            return None
        from approval_gate.harnesses.claude.responses import build_response

        return build_response(verdict)

    def list_usage_paths(
        self, session_id: str, transcript_path: str, cursor: TranscriptCursor
    ) -> list[str]:
        if not transcript_path:
            return []
        session_directory = transcript_path.removesuffix(".jsonl")
        return [transcript_path, *list_jsonl_files(f"{session_directory}/subagents")]

    def read_environment_endpoints(self) -> dict[str, str]:
        return {"": os.getenv("ANTHROPIC_BASE_URL", "")}

    def read_usage(self, path: str, session_id: str, cursor: TranscriptCursor) -> Iterator[Usage]:
        # Each content block of a response repeats the usage, and only the last one is final.
        last_line, previous_id = b'{"type": ""}', b""
        if "is_unresolved" not in cursor.reader_state.get(path, ()):
            try:
                for line in cursor.read_new_lines(path, b""):
                    if b'"usage"' in line or b'"assistant"' in line:
                        start = line.find(_MESSAGE_ID_PREFIX, 0, 1000)
                        end = line.find(b'"', start + len(_MESSAGE_ID_PREFIX))
                        message_id = line[start:end] if start >= 0 else b""
                        if message_id != previous_id or not message_id:
                            yield from _parse_final_usage(last_line)
                        last_line, previous_id = line, message_id
                yield from _parse_final_usage(last_line)
                return
            except (KeyError, TypeError, AttributeError):
                pass
        from approval_gate.harnesses.claude.usage_reader import ClaudeUsageReader

        yield from ClaudeUsageReader.read_file(path, cursor)


def _parse_final_usage(line: bytes) -> list[Usage]:
    """Raises KeyError, TypeError or AttributeError unless the line suffices to price a response."""
    record: Any = fastjson.parse_leading_object(line)
    if record.get("type", "assistant") != "assistant" and "usage" not in record.get("message", ()):
        return []
    message = record["message"]
    if message["model"] == "<synthetic>":
        return []
    # If the sampling passes are listed, the top-level counts omit some of them.
    counts, *later_passes = message["usage"].get("iterations") or [message["usage"]]
    usage = create_usage(record, counts)
    # A null stop reason, or a low count without one, may be that of the start of the stream.
    is_final = message.get("stop_reason", usage.output_tokens > 5) or not message.get("content")
    if (
        later_passes
        or "costUSD" in record
        or not (is_final and usage.output_tokens and usage.model)
    ):
        raise KeyError
    return [usage]


def create_usage(record: JsonObject, counts: JsonObject) -> Usage:
    """Return the usage of one sampling pass. Raises TypeError if a count is not a valid one."""
    message = record["message"]
    fields, model = message["usage"], counts.get("model") or message["model"]
    all_counts = {
        **(counts.get("cache_creation") or {}),
        **counts,
        **(fields.get("server_tool_use") or {}),
    }
    values = [*map(all_counts.get, COUNT_NAMES, [0] * len(COUNT_NAMES))]
    if type(sum(values)) is not int or min(values) < 0:
        raise TypeError
    input_tokens, output, cache_read, write_total, write_5m, write_1h, search_count = values
    mode = "fast" if fields.get("speed") == "fast" else str(fields.get("service_tier") or "")
    return Usage(
        message["id"].strip(),
        str(record.get("timestamp")),
        model.strip(),
        input_tokens,
        output,
        cache_read,
        max(write_total - write_1h, 0) if write_total else write_5m,
        write_1h,
        mode if model == message["model"] else "",
        fields.get("inference_geo") == "us",
        search_count,
    )


HARNESS = ClaudeHarness()
