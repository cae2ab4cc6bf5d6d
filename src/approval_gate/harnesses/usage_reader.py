"""The base classes of the readers of usage in JSONL transcripts."""

from __future__ import annotations

import time

from approval_gate._startup import fastjson, os
from approval_gate.harnesses.response_tracker import (
    ABANDONED_AFTER_SECONDS,
    ResponseTracker,
    set_unreadable_count,
)
from approval_gate.harnesses.transcript_files import TranscriptCursor
from approval_gate.model.usage import Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.response_tracker import UsageStatus

_MAX_PENDING_RESPONSES = 4


class UsageReader(ResponseTracker):
    """Reads one file. A subclass implements `parse_line`, and never mutates a public attribute."""

    position: JsonObject | None = None  # A serialized cursor, which matches the other attributes.
    is_unresolved = False  # Whether later records may resolve an unknown model or a problem.

    def __init__(self, path: str, stored_fields: JsonObject) -> None:
        super().__init__(stored_fields)
        self._path = path

    @classmethod
    def read_file(cls, path: str, cursor: TranscriptCursor) -> Iterator[Usage]:
        """Yield the usage after `cursor`, and advance it. The last `Usage` of an id counts."""
        stored_fields = cursor.reader_state.get(path, {})
        reader = cls(path, stored_fields)
        yield from reader._read_new_usage(cursor)
        if stored_fields.get("has_unknown_model") and reader.model:
            # The responses of earlier reads take the model that has now been named.
            yield from cls(path, {})._read_new_usage(cursor)

    def _read_new_usage(self, cursor: TranscriptCursor) -> Iterator[Usage]:
        own_cursor = TranscriptCursor(self.position)
        lines = own_cursor.read_new_lines(self._path, b"")
        stored_fields, self.is_unresolved = None, False
        for index, line in enumerate(lines):
            if index == 0 and self.position and self._is_rewritten():
                yield from type(self)(self._path, {})._read_new_usage(cursor)
                return
            if not line.endswith(b"\n"):  # The next read repeats it, from the state before it.
                stored_fields = self.serialize_fields()
            self.parse_line(line)
            if self._usages:
                yield from self.release_usages()
        is_unchanged = own_cursor.serialize_fields() == (self.position or {})
        if is_unchanged and not self.has_pending_response():
            return
        if stored_fields is None:
            stored_fields = self.serialize_fields()
        stored_fields |= self.finish_read()
        yield from self.release_usages(is_final=True)
        unreadable_count = self.count_unreadable_responses()
        if self.has_unknown_model or unreadable_count:
            stored_fields |= {"has_unknown_model": self.has_unknown_model, "is_unresolved": True}
        stored_fields["position"] = own_cursor.serialize_fields()
        cursor.reader_state[self._path] = stored_fields
        cursor.file_positions.update(own_cursor.file_positions)
        set_unreadable_count(cursor, self._path, unreadable_count)

    def _is_rewritten(self) -> bool:
        with open(self._path, "rb") as file:
            return not TranscriptCursor(self.position).find_resume_offset(self._path, file)

    def parse_line(self, line: bytes) -> None:
        if record := fastjson.parse_leading_object(line):
            self.parse_record(record, len(line))

    def parse_record(self, record: JsonObject, byte_count: int) -> None:
        raise NotImplementedError

    def has_pending_response(self) -> bool:
        return False

    def finish_read(self) -> JsonObject:
        """Add provisional usage. Return the only changes to attributes that are to persist."""
        return {}


class SplitUsageReader(UsageReader):
    """For a format in which a response's content and its usage are records with unrelated ids."""

    # The responses with no usage yet: id, timestamp, output tokens, and the input tokens before it.
    pending: Sequence[Sequence[Any]] = ()
    is_responding = False  # Whether the last content was the model's.
    is_reply_complete = False  # Whether that content was a text reply, which can end a turn.
    is_malformed = False  # Whether a usage record for the pending responses was unreadable.
    provisional_ids: Sequence[str] = ()  # Of the pending responses that an earlier read estimated.
    response_count = 0

    def format_pending_id(self) -> str:
        """Return the id of the response that `response_count` has just counted."""
        raise NotImplementedError

    def add_input(self, byte_count: int) -> None:
        super().add_input(byte_count)
        self.is_responding = self.is_reply_complete = False

    def add_content(self, timestamp: object, output_tokens: int, is_reply: bool = False) -> None:
        """Add a part of a response whose usage has not been read."""
        if self.is_responding and self.pending:
            *earlier, (usage_id, timestamp, earlier_tokens, input_tokens) = self.pending
            output_tokens += earlier_tokens
        else:
            self.response_count += 1
            self.close_pending("absent", _MAX_PENDING_RESPONSES)
            earlier, usage_id = list(self.pending), self.format_pending_id()
            input_tokens, self.new_input_tokens = self.new_input_tokens, 0
        self.pending = [*earlier, (usage_id, str(timestamp), output_tokens, input_tokens)]
        self.is_responding, self.is_reply_complete = True, is_reply

    def add_recorded_usage(self, usage: Usage, status: UsageStatus) -> None:
        """Add a usage record, which covers the pending responses."""
        output_tokens = sum(response[2] for response in self.pending)
        self.new_input_tokens += sum(response[3] for response in self.pending)
        self.discard_pending()
        self.add_response(usage, status, 0 if status == "readable" else output_tokens)

    def discard_pending(self) -> None:
        for usage_id, timestamp, _, _ in self.pending:
            if usage_id in self.provisional_ids:
                self.withdraw_estimate(usage_id, timestamp)
        self.pending = self.provisional_ids = ()
        self.is_malformed = False

    def withdraw_estimate(self, usage_id: str, timestamp: str) -> None:
        self.add_usage(Usage(usage_id, timestamp, self.model, is_continuation=True))

    def close_pending(self, status: UsageStatus, kept_count: int = 0) -> None:
        """Estimate the pending responses, except for the last `kept_count`."""
        later_input_tokens = self.new_input_tokens
        while len(self.pending) > kept_count:
            (usage_id, timestamp, output_tokens, self.new_input_tokens), *self.pending = (
                self.pending
            )
            usage = Usage(usage_id, timestamp, "")
            self.add_response(usage, "malformed" if self.is_malformed else status, output_tokens)
        self.new_input_tokens = later_input_tokens
        self.is_malformed &= bool(self.pending)

    def has_pending_response(self) -> bool:
        return bool(self.pending)

    def finish_read(self) -> JsonObject:
        # A hook may run between a tool call and its usage, so one such response is not missing.
        if self.pending and (
            len(self.pending) > 1
            or self.is_reply_complete
            or self.is_malformed
            or time.time() - os.stat(self._path).st_mtime > ABANDONED_AFTER_SECONDS
        ):
            usage_ids = [response[0] for response in self.pending]
            self.close_pending("absent")
            return {"provisional_ids": usage_ids}
        return {}
