"""Incremental reading of JSONL transcripts."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util.digest import compute_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, BinaryIO

    from approval_gate._util import JsonObject

_PATH_KEY_LENGTH = 48
_TAIL_BYTES = 2048
_FILE_TYPE_MASK, _REGULAR_FILE_TYPE = 0o170000, 0o100000


class TranscriptCursor:
    """How far a session's transcripts have been read."""

    __slots__ = ("file_positions", "last_row_id", "last_update_ms", "reader_state", "session_files")

    def __init__(self, stored_fields: JsonObject | None = None) -> None:
        fields = dict(stored_fields or ())
        # By path, whether a file that is stored with other sessions' files belongs to this one.
        self.session_files: dict[str, bool] = dict(fields.pop("files", ()))
        # The position in a database, by row id or by update time.
        self.last_row_id: int = fields.pop("id", 0)
        self.last_update_ms: int = fields.pop("updated", 0)
        # What a reader keeps between reads, such as the current model of each file.
        self.reader_state: JsonObject = dict(fields.pop("reader", ()))
        # By the end of a path: the file's version, the offset, and a digest of the bytes before it.
        self.file_positions: dict[str, Sequence[Any]] = fields

    def serialize_fields(self) -> JsonObject:
        fields: JsonObject = dict(self.file_positions)
        if self.session_files:
            fields["files"] = self.session_files
        if self.last_row_id:
            fields["id"] = self.last_row_id
        if self.last_update_ms:
            fields["updated"] = self.last_update_ms
        if self.reader_state:
            fields["reader"] = self.reader_state
        return fields

    def find_resume_offset(self, path: str, file: BinaryIO) -> int:
        """Return the offset of the first unread line, which is 0 if the file was rewritten."""
        _, offset, tail_digest = self.file_positions.get(path[-_PATH_KEY_LENGTH:], ("", 0, ""))
        has_grown = os.fstat(file.fileno()).st_size > offset
        return int(offset) if has_grown and _hash_tail(file, offset) == tail_digest else 0

    def read_new_lines(self, path: str, substring: bytes) -> Iterator[bytes]:
        """Yield the unread lines of `path` that contain `substring`, and advance the cursor.

        A last line without a newline is yielded, and is yielded again by the next read.
        """
        file_stat, key = os.stat(path), path[-_PATH_KEY_LENGTH:]
        version = f"{file_stat.st_size} {file_stat.st_mtime_ns}"
        old_version, old_offset, _ = self.file_positions.get(key, ("", 0, ""))
        if version == old_version:
            return
        if file_stat.st_mode & _FILE_TYPE_MASK != _REGULAR_FILE_TYPE:
            raise OSError(f"{path} is not a regular file")
        buffer_size = 1 << 16 if file_stat.st_size - old_offset < 1 << 20 else 1 << 20
        with open(path, "rb", buffer_size) as file:
            file.seek(self.find_resume_offset(path, file))
            line = b""
            for line in file:
                if substring in line:
                    yield line
            offset = file.tell() - (0 if line.endswith(b"\n") else len(line))
            self.file_positions[key] = [version, offset, _hash_tail(file, offset)]


def _hash_tail(file: BinaryIO, offset: int) -> str:
    file.seek(max(offset - _TAIL_BYTES, 0))
    return compute_digest(file.read(min(offset, _TAIL_BYTES)), 8)


def list_jsonl_files(directory: str) -> list[str]:
    """Return the JSONL files under `directory`, at any depth. It need not exist."""
    paths = []
    try:
        with os.scandir(directory) as entries:
            for entry in entries:
                if entry.name.endswith(".jsonl"):
                    paths.append(entry.path)
                elif entry.is_dir(follow_symlinks=False):
                    paths += list_jsonl_files(entry.path)
    except OSError:
        pass
    return paths


def parse_count(value: object) -> int:
    """Return `value` if it is a positive integer, or else 0."""
    return value if type(value) is int and value > 0 else 0
