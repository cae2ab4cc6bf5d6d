"""Reads the usage in a Gemini CLI chat file."""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate._util import files
from approval_gate._util.document_access import get_list, get_table, get_value
from approval_gate.harnesses.records import create_usage
from approval_gate.harnesses.response_tracker import classify_counts, set_unreadable_count
from approval_gate.harnesses.token_estimates import TOOL_CALL_TOKENS, estimate_tokens
from approval_gate.harnesses.transcript_files import parse_count
from approval_gate.harnesses.usage_reader import UsageReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.usage import Usage

_COUNT_NAMES = ("input", "output", "cached", "thoughts", "tool")


class GeminiUsageReader(UsageReader):
    @classmethod
    def read_document(cls, path: str, cursor: TranscriptCursor) -> Iterator[Usage]:
        """Read the older format, one JSON object that is rewritten for each message."""
        file_stat = os.stat(path)
        version = f"{file_stat.st_size} {file_stat.st_mtime_ns}"
        if cursor.reader_state.get(path) == version:
            return
        document = fastjson.parse_leading_object(files.read_bytes(path))
        if document is None:
            raise OSError("it is not a JSON object")
        reader = cls(path, {})
        for message in get_list(document, "messages"):
            if isinstance(message, dict):
                reader.parse_record(message, len(fastjson.dumps(message.get("content"))))
        yield from reader.release_usages(is_final=True)
        cursor.reader_state[path] = version
        set_unreadable_count(cursor, path, reader.count_unreadable_responses())

    def parse_line(self, line: bytes) -> None:
        if not line.startswith(b'{"$'):  # An update of the metadata.
            super().parse_line(line)

    def parse_record(self, record: JsonObject, byte_count: int) -> None:
        if record.get("type") == "user":
            self.add_input(byte_count)
        elif record.get("type") == "gemini":
            self._parse_response(record)

    def _parse_response(self, record: JsonObject) -> None:
        counts = get_table(record, "tokens")
        if self.has_usage and not (counts or record.get("model")):
            return  # The client wrote this message itself.
        usage = create_usage(
            record.get("id") or record.get("timestamp"),
            record.get("timestamp"),
            record.get("model"),
            total_input=parse_count(counts.get("input")) + parse_count(counts.get("tool")),
            output=parse_count(counts.get("output")) + parse_count(counts.get("thoughts")),
            cache_read=counts.get("cached"),
        )
        status = classify_counts(*map(counts.get, _COUNT_NAMES))
        if record.get("tokens") is None:
            status = "absent"
        self.add_response(usage, status, 0 if status == "readable" else _estimate_output(record))


def _estimate_output(record: JsonObject) -> int:
    arguments = [get_value(call, "args") for call in get_list(record, "toolCalls")]
    content = [record.get("content"), record.get("thoughts"), arguments]
    return estimate_tokens(content) + len(arguments) * TOOL_CALL_TOKENS
