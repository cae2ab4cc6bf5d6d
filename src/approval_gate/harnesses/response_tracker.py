"""Fills in what a response's record omits, from the responses around it."""

from __future__ import annotations

from approval_gate.harnesses.token_estimates import estimate_size_tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Literal, TypeAlias

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.usage import Usage

    # "absent" usage is a problem only in a transcript that has no other, or if it keeps recurring.
    # "malformed" usage always is, and that of an "aborted" response never is.
    UsageStatus: TypeAlias = Literal["readable", "absent", "malformed", "aborted"]

UNKNOWN_MODEL = "(unknown model)"
ABANDONED_AFTER_SECONDS = 600  # A response with no record for this long gets no final count.
_MIN_ABSENT_RESPONSES = 3
_SYSTEM_PROMPT_TOKENS = 15_000  # With the tool definitions, which transcripts omit.
_MAX_INPUT_TOKENS = 25_000  # Harnesses truncate longer results. A longer record holds an image.
_MAX_CONTEXT_TOKENS = 200_000


class ResponseTracker:
    """Takes the responses of one conversation in order. Public attributes persist between reads."""

    model = ""  # The latest that a record named.
    has_unknown_model = False  # Whether a response preceded every record that names a model.
    has_usage = False  # Whether any response was readable.
    response_id = ""  # The next four describe this response, which is the latest.
    status: UsageStatus = "readable"
    cached_tokens = 0  # The conversation before it.
    prompt_tokens = 0  # What was added to the conversation for it.
    context_tokens = 0  # The conversation including it.
    new_input_tokens = 0  # What was added to the conversation after it.
    absent_count = 0  # Of the responses since the last readable one.
    unreadable_count = 0  # Excludes those in `absent_count`.

    def __init__(self, stored_fields: JsonObject | None = None) -> None:
        vars(self).update(stored_fields or ())
        self._usages: dict[str, Usage] = {}  # By id, those that were not yet released.
        self._absent_ids: list[str] = []

    def serialize_fields(self) -> JsonObject:
        return {name: value for name, value in vars(self).items() if value and name[0] != "_"}

    def set_model(self, model: object) -> None:
        if model and isinstance(model, str):
            self.model = model

    def add_input(self, byte_count: int) -> None:
        """Account for a prompt or a tool result."""
        self.new_input_tokens += min(estimate_size_tokens(byte_count), _MAX_INPUT_TOKENS)

    def add_response(self, usage: Usage, status: UsageStatus, output_tokens: int = 0) -> None:
        """Complete `usage`, whose content has about `output_tokens`. Its id may be repeated."""
        if usage.id != self.response_id:
            self.response_id, self.cached_tokens = usage.id, self.context_tokens
            self.prompt_tokens, self.new_input_tokens = self.new_input_tokens, 0
        elif self.status == "readable" and status != "readable":
            return
        else:
            self.unreadable_count -= self.status == "malformed"
            self.absent_count -= self.status == "absent"
            self._absent_ids = [other for other in self._absent_ids if other != usage.id]
        self.status = status
        self.set_model(usage.model)
        usage.model = self.model
        if status == "readable":
            self.has_usage = True
            self.unreadable_count += self._flag_absent_responses()
            self.absent_count, self._absent_ids = 0, []
        elif status == "absent":
            self.absent_count += 1
            self._absent_ids.append(usage.id)
        elif status == "malformed":
            self.unreadable_count += 1
            usage.is_unreadable = True
        self._estimate_missing_tokens(usage, output_tokens)
        self.add_usage(usage)

    def add_usage(self, usage: Usage) -> None:
        """Add usage that needs no estimate."""
        self._usages[usage.id] = usage

    def _estimate_missing_tokens(self, usage: Usage, output_tokens: int) -> None:
        recorded_input = usage.input_tokens + usage.cache_read_tokens
        recorded_input += usage.cache_write_5m_tokens + usage.cache_write_1h_tokens
        extra_input = extra_cached = 0
        if self.status != "readable" and not recorded_input:
            extra_cached = min(self.cached_tokens, _MAX_CONTEXT_TOKENS)
            extra_input = self.prompt_tokens + (0 if extra_cached else _SYSTEM_PROMPT_TOKENS)
        extra_tokens = extra_input, max(output_tokens - usage.output_tokens, 0), extra_cached
        self.context_tokens = recorded_input + usage.output_tokens + sum(extra_tokens)
        if any(extra_tokens) and not usage.recorded_usd:
            usage.estimated_tokens, usage.is_estimate = extra_tokens, True
            usage.recorded_usd = None

    def _flag_absent_responses(self) -> int:
        """Mark the latest responses without usage as unreadable if they are. Return their count."""
        if self.has_usage and self.absent_count < _MIN_ABSENT_RESPONSES:
            return 0
        for usage_id in self._absent_ids:
            self._usages[usage_id].is_unreadable = True
        return self.absent_count

    def count_unreadable_responses(self) -> int:
        return self.unreadable_count + self._flag_absent_responses()

    def clear_unreadable_responses(self) -> None:
        """Call this when recorded usage has replaced every estimate."""
        self.absent_count, self.unreadable_count, self._absent_ids = 0, 0, []

    def release_usages(self, is_final: bool = False) -> Iterable[Usage]:
        """Return the new usage. Unless `is_final`, keep it while a later record may change it."""
        if not is_final and (self._absent_ids or not self.model):
            return ()
        self._flag_absent_responses()
        usages, self._usages, self._absent_ids = self._usages, {}, []
        for usage in usages.values():
            usage.model = usage.model or self.model or UNKNOWN_MODEL
            self.has_unknown_model |= not self.model
        return usages.values()


def set_unreadable_count(cursor: TranscriptCursor, path: str, response_count: int) -> None:
    """Tell the meter how many responses in `path` have no readable usage."""
    counts = {**cursor.reader_state.pop("unreadable", {}), path: response_count}
    if counts := {other_path: count for other_path, count in counts.items() if count}:
        cursor.reader_state["unreadable"] = counts


def classify_counts(input_count: object, output_count: object, *others: object) -> UsageStatus:
    """Return whether the recorded counts of a response are usable. None means an omitted field."""
    counts = [count for count in (input_count, output_count, *others) if count is not None]
    is_valid = all(type(count) is int and count >= 0 for count in counts) and any(counts)
    return "readable" if is_valid and output_count is not None else "malformed"
