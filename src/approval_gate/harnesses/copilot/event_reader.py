"""Reads the usage in a Copilot CLI events file."""

from __future__ import annotations

from approval_gate._util.document_access import get_list, get_string, get_table, get_value
from approval_gate.harnesses.copilot.usage_rows import create_copilot_usage, parse_provider
from approval_gate.harnesses.response_tracker import classify_counts
from approval_gate.harnesses.token_estimates import (
    TOOL_CALL_TOKENS,
    estimate_thinking_tokens,
    estimate_tokens,
)
from approval_gate.harnesses.transcript_files import parse_count
from approval_gate.harnesses.usage_reader import SplitUsageReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate._util import JsonObject
    from approval_gate.model.usage import Usage

_COUNT_NAMES = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_MAX_RECENT_CALLS = 16
_MAX_SUMMARY_REQUESTS = 100_000


class CopilotEventReader(SplitUsageReader):
    session_id = ""
    provider_fields: Sequence[str] = ("", "")  # See `parse_provider`.
    is_counted = False  # Whether the current response's usage preceded its content.
    counted_call_ids: Sequence[str] = ()  # The events of parallel subagents are interleaved.
    summarized_count = 0  # The responses that a summary at shutdown has covered.
    summarized_counts: dict[str, list[int]] | None = None  # By model, its requests and tokens.

    def format_pending_id(self) -> str:
        return self._format_response_id(self.response_count)

    def _format_response_id(self, number: int) -> str:
        return f"{self.session_id or self._path} response {number}"

    def add_usage(self, usage: Usage) -> None:
        usage.provider, usage.endpoint = self.provider_fields
        super().add_usage(usage)

    def parse_record(self, record: JsonObject, byte_count: int) -> None:
        data, timestamp = get_table(record, "data"), record.get("timestamp")
        match record.get("type"):
            case "session.start" | "session.resume" | "session.model_change":
                self.session_id = self.session_id or get_string(data, "sessionId")
                self.set_model(data.get("newModel") or data.get("selectedModel"))
            case "user.message" | "tool.execution_complete":
                self.add_input(byte_count)
                self.is_counted = False
            case "assistant.turn_start":
                self.is_counted = self.is_responding = False
            case "session.usage_record" if data:
                self._parse_usage_record(record, get_table(data, "usage"))
            case "assistant.message":
                self._parse_message(data, timestamp)
            case "assistant.turn_end":
                self.close_pending("absent")
            case "abort":
                self.close_pending("aborted")
            case "session.shutdown":
                self.close_pending("absent")
                if not self.has_usage:
                    self._parse_summary(get_table(data, "modelMetrics"), timestamp)

    def _parse_usage_record(self, record: JsonObject, fields: JsonObject) -> None:
        counts = [fields.get(name) for name in _COUNT_NAMES]
        self.set_model(fields.get("model"))
        self.provider_fields = parse_provider(fields)
        status = classify_counts(*counts)
        if status != "readable" and not any(map(parse_count, counts)):
            # The message that follows has the content to estimate from.
            self.add_content(record.get("timestamp"), 0)
            self.is_malformed = True
            return
        nano_aiu = get_value(fields, "copilotUsage", "totalNanoAiu") or fields.get("totalNanoAiu")
        usage = create_copilot_usage(
            record.get("id"), record.get("timestamp"), "", nano_aiu, counts
        )
        self.is_counted = not self.pending
        self.add_recorded_usage(usage, status)
        if call_id := get_string(fields, "apiCallId"):
            self.counted_call_ids = [*self.counted_call_ids, call_id][-_MAX_RECENT_CALLS:]

    def _parse_message(self, data: JsonObject, timestamp: object) -> None:
        if self.is_counted or data.get("apiCallId") in self.counted_call_ids:
            return
        self.set_model(data.get("model"))
        arguments = [get_value(call, "arguments") for call in get_list(data, "toolRequests")]
        output_tokens = parse_count(data.get("outputTokens")) or (
            estimate_tokens([data.get("content"), arguments])
            + estimate_thinking_tokens(data.get("reasoningText"), data.get("reasoningOpaque"))
            + len(arguments) * TOOL_CALL_TOKENS
        )
        self.add_content(timestamp, output_tokens, is_reply=not arguments)

    def _parse_summary(self, metrics_by_model: JsonObject, timestamp: object) -> None:
        """Replace the estimates with the totals, which are all that older releases record.

        Each total is divided among its requests, because rates depend on a request's length.
        """
        number, summarized_counts = self.summarized_count, dict(self.summarized_counts or ())
        all_requests = sum(
            parse_count(get_value(metrics, "requests", "count"))
            for metrics in metrics_by_model.values()
        )
        # Some releases restart the totals when a session is resumed, and others continue them.
        is_cumulative = all_requests >= self.response_count > number
        for model, metrics in metrics_by_model.items():
            fields = [get_value(metrics, "usage", name) for name in _COUNT_NAMES]
            if classify_counts(*fields) != "readable":
                continue
            totals = [parse_count(n) for n in (get_value(metrics, "requests", "count"), *fields)]
            earlier_totals = summarized_counts.get(model, ()) if is_cumulative else ()
            summarized_counts[model] = totals
            increase = [new - old for new, old in zip(totals, earlier_totals, strict=False)]
            request_count, *counts = increase if increase and min(increase) >= 0 else totals
            request_count = min(request_count or any(counts), _MAX_SUMMARY_REQUESTS)
            for index in range(request_count):
                number += 1
                shares = [(count + index) // request_count for count in counts]
                usage_id = self._format_response_id(number)
                self.add_usage(create_copilot_usage(usage_id, timestamp, model, None, shares))
        if number > self.summarized_count:
            for extra_number in range(number + 1, self.response_count + 1):
                self.withdraw_estimate(self._format_response_id(extra_number), str(timestamp))
            self.summarized_count = self.response_count = max(number, self.response_count)
            self.summarized_counts = summarized_counts
            self.clear_unreadable_responses()
