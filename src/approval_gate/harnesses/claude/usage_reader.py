"""Reads a Claude Code transcript in which some response lacks a final count or a model."""

from __future__ import annotations

from approval_gate._util.document_access import get_list, get_string, get_table, get_value
from approval_gate.harnesses.claude import COUNT_NAMES, create_usage
from approval_gate.harnesses.records import parse_cost
from approval_gate.harnesses.response_tracker import classify_counts
from approval_gate.harnesses.token_estimates import (
    TOOL_CALL_TOKENS,
    estimate_thinking_tokens,
    estimate_tokens,
)
from approval_gate.harnesses.transcript_files import parse_count
from approval_gate.harnesses.usage_reader import UsageReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.response_tracker import UsageStatus

_MAX_RECENT_RESPONSES = 4
_MAX_PLACEHOLDER_TOKENS = 5  # For a row that has no `stop_reason` key.
_MIN_MISSING_TOKENS = 20  # Likewise.


class ClaudeUsageReader(UsageReader):
    # Of responses with no stop reason: the id, and the content's tokens and tool calls so far.
    recent_sizes: Sequence[Sequence[Any]] = ()
    compacted_at = ""  # The timestamp of the latest compaction.

    def parse_line(self, line: bytes) -> None:
        if b'"usage"' in line or b'"assistant"' in line or b'"compact_boundary"' in line:
            super().parse_line(line)
        elif b'"user"' in line and (start := line.find(b'"content"')) >= 0:
            # The row repeats a tool's result after the message.
            end = line.find(b'"toolUseResult"', start)
            self.add_input((len(line) if end < 0 else end) - start)

    def parse_record(self, record: JsonObject, byte_count: int) -> None:
        message = get_table(record, "message")
        if record.get("subtype") == "compact_boundary":
            self.compacted_at, self.context_tokens = get_string(record, "timestamp"), 0
        elif record.get("type") == "user":
            self.add_input(byte_count)
        elif message.get("model") != "<synthetic>" and (
            "assistant" in (record.get("type"), message.get("role"))
            or ("type" not in record and "usage" in message)
        ):
            self._parse_response(record, message)

    def _parse_response(self, record: JsonObject, message: JsonObject) -> None:
        fields = _normalize_counts(get_table(message, "usage"))
        passes = list(map(_normalize_counts, get_list(fields, "iterations"))) or [fields]
        model = get_string(message, "model") or get_string(record, "requestedModel")
        usage_id = str(message.get("id") or record.get("requestId") or record.get("uuid") or record)
        record = record | {"message": {"id": usage_id, "model": model, "usage": fields}}
        usage, *later_passes = (create_usage(record, counts) for counts in passes)
        status = _classify_usage(message, bool(usage.search_count))
        if status != "readable" and "" < get_string(record, "timestamp") < self.compacted_at:
            return  # A fork zeroes its copies of the responses that a compaction preserved.
        is_empty = get_value(message, "usage", "output_tokens") == 0 and not message.get("content")
        # Where responses name their model, a row with only content was not written by the API.
        is_injected = self.model and message.keys().isdisjoint(("id", "model", "usage"))
        if status != "readable" and (is_empty or is_injected):
            self.set_model(model)
            return
        if not later_passes:
            usage.recorded_usd = parse_cost(record.get("costUSD"))
        output_tokens = 0
        if status != "readable" or not (message.get("stop_reason") or later_passes):
            content_tokens, call_count = self._measure_content(usage.id, message)
            if status != "readable" or _is_placeholder(
                message, usage.output_tokens, content_tokens
            ):
                output_tokens = content_tokens + call_count * TOOL_CALL_TOKENS
        self.add_response(usage, status, output_tokens)
        for index, later_pass in enumerate(later_passes, 1):
            later_pass.id, later_pass.model = f"{usage.id}#{index}", later_pass.model or self.model
            later_pass.is_continuation, later_pass.search_count = True, 0
            self.add_usage(later_pass)

    def _measure_content(self, usage_id: str, message: JsonObject) -> tuple[int, int]:
        """Return the tokens and the tool calls in all rows of the response so far."""
        sizes = {size[0]: size[1:] for size in self.recent_sizes}
        content_tokens, call_count = sizes.pop(usage_id, (0, 0))
        for block in get_list(message, "content"):
            content_tokens += _estimate_block_tokens(block)
            call_count += get_string(block, "type").endswith("tool_use")
        sizes[usage_id] = content_tokens, call_count
        self.recent_sizes = [(key, *size) for key, size in sizes.items()][-_MAX_RECENT_RESPONSES:]
        return content_tokens, call_count


def _normalize_counts(fields: object) -> JsonObject:
    """Return `fields` with every count at the top level, and with 0 for one that is invalid."""
    counts = get_table(fields, "cache_creation") | get_table(fields)
    counts |= get_table(fields, "server_tool_use")
    counts |= {name: parse_count(counts.get(name)) for name in COUNT_NAMES}
    search_counts = {"web_search_requests": counts["web_search_requests"]}
    model = get_string(fields, "model")
    return counts | {"cache_creation": {}, "server_tool_use": search_counts, "model": model}


def _classify_usage(message: JsonObject, has_searches: bool) -> UsageStatus:
    fields = get_table(message, "usage")
    status = classify_counts(
        fields.get("input_tokens"),
        fields.get("output_tokens"),
        fields.get("cache_read_input_tokens"),
        fields.get("cache_creation_input_tokens"),
        sum(map(parse_count, get_table(fields, "cache_creation").values())) + has_searches,
    )
    # Some proxies send every count at the end of the stream, so an interrupted response has none.
    is_interrupted = message.get("stop_reason", "") is None
    return "absent" if status != "readable" and is_interrupted else status


def _is_placeholder(message: JsonObject, recorded_tokens: int, content_tokens: int) -> bool:
    """Whether the output count is the one from the start of the stream."""
    if "stop_reason" in message:
        return content_tokens > 2 * recorded_tokens
    missing_tokens = content_tokens - recorded_tokens
    return recorded_tokens <= _MAX_PLACEHOLDER_TOKENS and missing_tokens >= _MIN_MISSING_TOKENS


def _estimate_block_tokens(block: object) -> int:
    block_type = get_string(block, "type")
    if block_type.endswith("thinking"):
        ciphertext = get_value(block, "signature") or get_value(block, "data")
        return estimate_thinking_tokens(get_value(block, "thinking"), ciphertext)
    if block_type.endswith("tool_use"):
        return estimate_tokens(get_value(block, "input"))
    # The result of a server's tool is not output, and has no text.
    return estimate_tokens(get_value(block, "text") if block_type else block)
