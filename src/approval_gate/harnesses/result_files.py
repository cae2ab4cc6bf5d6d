"""Incremental reading of results from a JSONL transcript, at a bounded cost."""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate._util.digest import compute_digest
from approval_gate.model.call_result import CallResult

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

    from approval_gate._util import JsonObject
    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.call_result import PersonTurn

MIN_RESULT_COUNT = 32
DEFAULT_READ_BYTES = 2 << 20  # Doubled while it holds fewer than `MIN_RESULT_COUNT` results.
MAX_READ_BYTES = 16 << 20
_FIRST_LOOKBACK_BYTES = 1 << 15
_MAX_LOOKBACK_BYTES = 2 << 20
_CHECKSUM_BYTES = 512
_MAX_CURSOR_FILES = 4


class TranscriptTail:
    """The end of an open transcript, and a position in it. Earlier bytes are loaded on demand."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = self._start = self._line_offset = os.fstat(file.fileno()).st_size
        self._content = b""  # The bytes from `_start` to `size`.
        self._lookback_limit = max(self.size - _MAX_LOOKBACK_BYTES, 0)

    def _load_from(self, offset: int) -> None:
        if offset < self._start:
            self._file.seek(offset)
            length = self._start - offset
            # The padding keeps offsets valid if the file is truncated concurrently.
            self._content = self._file.read(length).ljust(length, b"\n") + self._content
            self._start = offset

    def compute_checksum(self, offset: int) -> str:
        """Return a digest of the bytes just before `offset`."""
        self._file.seek(max(offset - _CHECKSUM_BYTES, 0))
        return compute_digest(self._file.read(min(offset, _CHECKSUM_BYTES)), 8)

    def load_unread_part(self, offset: int, result_marker: bytes) -> None:
        """Load the bytes after `offset`, or as many of the last ones as the limits allow."""
        length = DEFAULT_READ_BYTES
        self._load_from(max(offset, self.size - length))
        while (
            self._start > offset
            and length < MAX_READ_BYTES
            and self._content.count(result_marker) < MIN_RESULT_COUNT
        ):
            length *= 2
            self._load_from(max(offset, self.size - length))
        self._lookback_limit = max(self._start - _MAX_LOOKBACK_BYTES, 0)

    def iterate_records(self, markers: tuple[bytes, ...]) -> Iterator[JsonObject]:
        """Yield the loaded records whose line contains one of `markers`, and move the position."""
        self._line_offset = self._start
        for line in self._content.split(b"\n"):
            is_selected = any(marker in line for marker in markers)
            if is_selected and (record := fastjson.parse_leading_object(line)):
                yield record
            self._line_offset += len(line) + 1

    def find_end_offset(self) -> int:
        """Return the offset after the last complete record."""
        last_line = self._content[self._content.rfind(b"\n") + 1 :]
        return self.size - (0 if fastjson.parse_leading_object(last_line) else len(last_line))

    def iterate_earlier_records(self, *substrings: bytes) -> Iterator[JsonObject]:
        """Yield, newest first, the records before the position that contain all `substrings`."""
        end, length = self._line_offset, _FIRST_LOOKBACK_BYTES
        while True:
            index = self._content.rfind(substrings[0], 0, max(end - self._start, 0))
            line_start = self._content.rfind(b"\n", 0, max(index, 0)) + 1
            if line_start == 0 and self._start > self._lookback_limit:
                self._load_from(max(self._start - length, self._lookback_limit))
                length *= 4
                continue
            if index < 0:
                return
            line_end = self._content.find(b"\n", index)
            line = self._content[line_start : line_end if line_end >= 0 else None]
            end = self._start + line_start
            is_selected = all(substring in line for substring in substrings)
            if is_selected and (record := fastjson.parse_leading_object(line)):
                yield record


class ResultParser:
    """Converts one harness's transcript records to results and turns."""

    # The line of each result contains the first. A line that contains none is not parsed.
    markers: tuple[bytes, ...]

    def parse_record(
        self, record: JsonObject, tail: TranscriptTail
    ) -> Iterator[CallResult | PersonTurn]:
        """`tail` is positioned at `record`, so that the call of a result can be looked up."""
        raise NotImplementedError


def encode_id(call_id: str) -> bytes:
    """Return `call_id` as it appears in a JSON line."""
    return fastjson.dumps(call_id).encode()


def read_file_results(
    path: str, cursor: TranscriptCursor, parser: ResultParser
) -> list[CallResult | PersonTurn]:
    """Return what `parser` finds in the unread part of `path`, and advance `cursor`."""
    if not os.path.isfile(path):
        return []
    key = compute_digest(os.path.basename(path), 6)  # A transcript may move to another directory.
    offset, checksum, last_id_digest = cursor.file_positions.get(key, (0, "", ""))
    with open(path, "rb", 0) as file:
        tail = TranscriptTail(file)
        is_rewritten = offset > 0 and tail.compute_checksum(offset) != checksum
        tail.load_unread_part(0 if is_rewritten else offset, parser.markers[0])
        end_offset = tail.find_end_offset()
        entries = [
            entry
            for record in tail.iterate_records(parser.markers)
            for entry in parser.parse_record(record, tail)
        ]
        checksum = tail.compute_checksum(end_offset)
    first_index, previous_id_digest = 0, last_id_digest
    for index, entry in enumerate(entries):
        if isinstance(entry, CallResult):
            last_id_digest = compute_digest(entry.call_id, 8)
            if is_rewritten and last_id_digest == previous_id_digest:
                first_index = index + 1
    other_positions = [item for item in cursor.file_positions.items() if item[0] != key]
    cursor.file_positions = dict(other_positions[1 - _MAX_CURSOR_FILES :])
    cursor.file_positions[key] = [end_offset, checksum, last_id_digest]
    return entries[first_index:]
