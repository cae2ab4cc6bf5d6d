"""Reads the usage in a Codex rollout.

Current releases write a `token_usage_record` for each response, and then repeat it in a
`token_count` event. Older ones write only the event, which holds running totals and is repeated
whenever the rate limits change.
"""

from __future__ import annotations

from approval_gate._util import clock
from approval_gate._util.document_access import get_string, get_table, get_value
from approval_gate.harnesses.records import create_usage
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

_COUNT_NAMES = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
_HEADER_BYTES = 200  # A line's record type and payload type are within these.
# A part of the type of each event that affects usage. Other events repeat the content.
_EVENT_MARKERS = (b"token_count", b"task_", b"user_message", b"aborted", b"settings", b"configured")
_MAX_UNREPEATED_RECORDS = 8
_MAX_COPY_GAP_SECONDS = 1


class CodexUsageReader(SplitUsageReader):
    thread_id = ""
    provider = ""
    pricing_mode = ""
    parent_id = ""  # Of the thread that this one was forked from.
    root_id = ""  # Of the oldest thread that the file names.
    copied_at = 0.0  # While the records are a fork's copy of its parent, the time of the last one.
    has_own_totals = False  # Whether a fork's events have left those of its parent.
    totals: Sequence[int] = ()  # Of the latest event.
    reset_count = 0
    has_records = False
    unrepeated_counts: Sequence[Sequence[int]] = ()  # Of the records that no event has repeated.
    event_counts: Sequence[int] = ()  # Of the event that was just counted. A record may repeat it.
    is_counted = False  # Whether usage preceded the current response's content, as it once did.
    _parent_totals: set[tuple[int, ...]] | None = None

    def format_pending_id(self) -> str:
        return f"{self.thread_id or self._path} response {self.response_count}"

    def parse_line(self, line: bytes) -> None:
        header = line[:_HEADER_BYTES]
        if b'_call_output"' in header:
            self.add_input(len(line))
        elif b'"event_msg"' not in header or any(marker in header for marker in _EVENT_MARKERS):
            super().parse_line(line)

    def parse_record(self, record: JsonObject, byte_count: int) -> None:
        # In the first releases, an item is not wrapped in a payload.
        payload = get_table(record, "payload") if "payload" in record else record
        timestamp = record.get("timestamp")
        if self.copied_at:
            unix_time = clock.parse_timestamp(timestamp) or 0.0
            is_copy = unix_time - self.copied_at < _MAX_COPY_GAP_SECONDS
            self.copied_at = max(unix_time, self.copied_at) if is_copy else 0.0
        match record.get("type"), payload.get("type"):
            case "session_meta", _:
                self._parse_metadata(payload, timestamp)
            case "turn_context", _:
                self._parse_settings(payload)
            case "token_usage_record", _:
                self._parse_usage_record(record, payload)
            case "compacted", _:
                self.context_tokens = 0
            case _, "token_count":
                self._parse_token_count(payload, timestamp)
            case _, "thread_settings_applied" | "session_configured":
                self._parse_settings(get_table(payload, "thread_settings") or payload)
            case _, "turn_aborted":
                self.close_pending("aborted")
            case _, "task_started" | "task_complete" | "user_message":
                self.close_pending("absent")
                self.is_counted = False
            case _:
                self._parse_item(payload, timestamp, byte_count)

    def _parse_metadata(self, payload: JsonObject, timestamp: object) -> None:
        thread_id, parent_id = get_string(payload, "id"), get_string(payload, "forked_from_id")
        if not self.thread_id:
            self.thread_id = thread_id
            self._parse_settings(payload)
            self.set_model(get_value(payload, "base_instructions", "provenance", "model"))
            self.set_model(payload.get("model"))
        elif thread_id == self.thread_id:
            return
        else:  # A fork copies the metadata of its ancestors.
            parent_id = parent_id or thread_id
        if parent_id:
            self.parent_id = self.parent_id or (
                parent_id if thread_id == self.thread_id else thread_id
            )
            self.root_id, self.copied_at = parent_id, clock.parse_timestamp(timestamp) or 0.0

    def _parse_settings(self, settings: JsonObject) -> None:
        self.set_model(settings.get("model"))
        provider = settings.get("model_provider") or settings.get("model_provider_id")
        self.provider = str(provider or self.provider)
        if "service_tier" in settings:
            self.pricing_mode = get_string(settings, "service_tier")
        self.is_counted = False

    def _parse_item(self, item: JsonObject, timestamp: object, byte_count: int) -> None:
        item_type, is_reply = get_string(item, "type"), item.get("role") == "assistant"
        if item_type.endswith("_output") or (item_type == "message" and not is_reply):
            self.add_input(byte_count)
            return
        if is_reply:
            output_tokens = estimate_tokens(item.get("content"))
        elif item_type == "reasoning":
            text = [item.get("summary"), item.get("content")]
            output_tokens = estimate_thinking_tokens(text, item.get("encrypted_content"))
        elif item_type.endswith("_call"):
            arguments = [item.get("arguments"), item.get("input"), item.get("action")]
            output_tokens = estimate_tokens(arguments) + TOOL_CALL_TOKENS
        else:
            return
        self.event_counts = ()
        if not (self.is_counted or self.copied_at):
            self.add_content(timestamp, output_tokens, is_reply)

    def _parse_usage_record(self, record: JsonObject, payload: JsonObject) -> None:
        fields = get_table(payload, "usage")
        counts, self.has_records = _parse_counts(fields), True
        self.set_model(payload.get("model"))
        if counts == list(self.event_counts):
            self.event_counts = ()
            return
        self.unrepeated_counts = [*self.unrepeated_counts, counts][-_MAX_UNREPEATED_RECORDS:]
        response_id = payload.get("response_id") or record.get("ordinal") or record.get("timestamp")
        thread_id = payload.get("thread_id") or self.thread_id
        usage = self._create_usage(f"{thread_id} {response_id}", record.get("timestamp"), counts)
        usage.pricing_mode = get_string(payload, "service_tier") or self.pricing_mode
        self.add_recorded_usage(usage, classify_counts(*map(fields.get, _COUNT_NAMES)))

    def _parse_token_count(self, payload: JsonObject, timestamp: object) -> None:
        # The first releases have the counts in the payload.
        info = payload if "input_tokens" in payload else payload.get("info")
        if not info:
            return
        total_fields = get_table(info, "total_token_usage")
        last_fields = get_table(info, "last_token_usage") or ({} if total_fields else info)
        fields = (last_fields if isinstance(last_fields, dict) else {}) or total_fields
        if classify_counts(*map(fields.get, _COUNT_NAMES)) != "readable":
            self._parse_unreadable_event(fields, timestamp)
            return
        previous_totals, totals = list(self.totals), _parse_counts(total_fields)
        if any(totals) and totals == previous_totals:
            return
        counts = _parse_counts(fields)
        increase = [new - old for new, old in zip(totals, previous_totals, strict=False)]
        if any(totals) and min(increase, default=0) < 0:
            self.reset_count += 1
            increase = []
        elif increase and not last_fields:
            counts = increase
        self.totals = totals
        self.set_model(get_value(info, "model") or payload.get("model"))
        if self._is_inherited(totals) or self._is_repeated_record(counts):
            self.discard_pending()
            return
        # Without the parent's file, the id lets the copies in its forks count once.
        is_orphan = self.parent_id and not self._parent_totals and not self.has_own_totals
        owner_id = self.root_id if is_orphan else self.thread_id or self._path
        usage_id = f"{owner_id} {self.reset_count} {totals if any(totals) else timestamp}"
        self.is_counted, self.event_counts = not self.pending, counts
        self.add_recorded_usage(self._create_usage(usage_id, timestamp, counts), "readable")
        # After a reset, two processes may be writing, and a difference means nothing.
        if increase and totals != counts and not (self.reset_count or self.has_records):
            skipped_counts = [total - last for total, last in zip(increase, counts, strict=True)]
            if min(skipped_counts) >= 0 and any(skipped_counts) and not self.parent_id:
                self.add_usage(self._create_usage(f"{usage_id} gap", timestamp, skipped_counts))

    def _parse_unreadable_event(self, fields: JsonObject, timestamp: object) -> None:
        # After a compaction or an overflow, an event has only the size of the context.
        is_zeroed = all(fields.get(name) == 0 for name in _COUNT_NAMES[:2])
        if (is_zeroed and fields.get("total_tokens")) or self.has_records or self.copied_at:
            return
        if not (self.pending or self.response_count or is_zeroed):
            self.add_content(timestamp, 0)
        self.is_malformed = bool(self.pending)
        self.totals = () if self.pending else self.totals

    def _is_repeated_record(self, counts: list[int]) -> bool:
        if counts not in self.unrepeated_counts:
            return False
        self.unrepeated_counts = self.unrepeated_counts[self.unrepeated_counts.index(counts) + 1 :]
        return True

    def _is_inherited(self, totals: list[int]) -> bool:
        """Whether a fork copied the event from its parent, with a new timestamp."""
        if self.has_own_totals or not self.parent_id:
            return False
        if self._parent_totals is None:
            from approval_gate.harnesses.codex.forks import read_thread_totals

            parent_totals = read_thread_totals(self._path, self.parent_id)
            self._parent_totals = {tuple(_parse_counts(fields)) for fields in parent_totals}
        is_inherited = tuple(totals) in self._parent_totals
        self.has_own_totals = bool(self._parent_totals) and not is_inherited
        return is_inherited

    def _create_usage(self, usage_id: str, timestamp: object, counts: list[int]) -> Usage:
        total_input, output, cache_read, cache_write = counts
        return create_usage(
            usage_id,
            timestamp,
            self.model,
            total_input=total_input,
            output=output,
            cache_read=cache_read,
            cache_write=cache_write,
            pricing_mode=self.pricing_mode,
        )

    def add_usage(self, usage: Usage) -> None:
        usage.provider = self.provider
        super().add_usage(usage)


def _parse_counts(fields: JsonObject) -> list[int]:
    return [parse_count(fields.get(name)) for name in _COUNT_NAMES]
