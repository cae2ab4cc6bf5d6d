"""File locks, small JSON documents and unchained appends: all that an ordinary call writes."""

from __future__ import annotations

import sys
import time

from approval_gate._startup import fastjson, os
from approval_gate._util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject

LOCK_TIMEOUT_SECONDS = 3.0

if sys.platform == "win32":
    import msvcrt

    def _try_acquire_lock(descriptor: int) -> None:
        # Windows locks also exclude readers, so lock a byte far beyond the content.
        os.lseek(descriptor, 0x7FFFFFF0, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError as error:  # Wine sets no errno when another process holds the lock.
            raise BlockingIOError from error
        os.lseek(descriptor, 0, os.SEEK_SET)
else:
    import fcntl

    def _try_acquire_lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _open_record_file(path: str, flags: int) -> int:
    flags |= os.O_RDWR | os.O_CREAT | files.O_BINARY
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        from approval_gate.storage.record_directory import create_directory

        create_directory(os.path.dirname(path), path)
        return os.open(path, flags, 0o600)


def write_all_bytes(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


class FileLock:
    """An exclusive lock on a file, which the operating system releases if the process dies.

    Acquisition times out when one process holds the lock for `LOCK_TIMEOUT_SECONDS`.
    """

    def __init__(self, path: str, should_wait: bool = True) -> None:
        self.path = path
        self._should_wait = should_wait

    def __enter__(self) -> int:
        self.descriptor = _open_record_file(self.path, 0)
        deadline, retry_delay, last_mtime_ns = 0.0, 0.0002, None
        while True:
            try:
                _try_acquire_lock(self.descriptor)
            except (BlockingIOError, PermissionError):
                # A waiter that acquires the lock updates the mtime, which restarts the timeout.
                mtime_ns = os.fstat(self.descriptor).st_mtime_ns
                if mtime_ns != last_mtime_ns and self._should_wait:
                    deadline, last_mtime_ns = time.monotonic() + LOCK_TIMEOUT_SECONDS, mtime_ns
                elif time.monotonic() > deadline:
                    os.close(self.descriptor)
                    raise TimeoutError(f"another process holds {self.path}") from None
                time.sleep(retry_delay)
                retry_delay = min(retry_delay * 1.5, 0.05)
            else:
                if last_mtime_ns is not None:
                    os.utime(self.path)
                return self.descriptor

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)


class LockedDocument:
    """`with LockedDocument(path) as data:` locks a JSON object, and saves it if it changed."""

    def __init__(self, path: str, should_wait: bool = True) -> None:
        self._lock = FileLock(path, should_wait)

    def __enter__(self) -> JsonObject:
        self._descriptor = self._lock.__enter__()
        self._stored_bytes = os.read(self._descriptor, os.fstat(self._descriptor).st_size)
        self._data = fastjson.parse_leading_object(self._stored_bytes) or {}
        return self._data

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if error_type is None:
                self.save_changes()
        finally:
            self.release_lock()

    def release_lock(self) -> None:
        """Release the lock without saving."""
        self._lock.__exit__()

    def save_changes(self) -> None:
        # Written in place, because a rename costs ten times as much. Growing the file with
        # spaces first means that a full disk fails before the old content is touched.
        size = len(self._stored_bytes)
        content = (fastjson.dumps(self._data) + "\n").encode()
        padded_content = content.ljust(size)
        if padded_content == self._stored_bytes:
            return
        os.lseek(self._descriptor, size, os.SEEK_SET)
        write_all_bytes(self._descriptor, b" " * (len(content) - size))
        try:
            self._overwrite_content(padded_content)
        except OSError:
            # A file size limit stops both writes at the same offset, so this restores the file.
            self._overwrite_content(self._stored_bytes)
            raise
        self._stored_bytes = padded_content
        if size > len(content) + 256:
            os.ftruncate(self._descriptor, len(content))
            self._stored_bytes = content

    def _overwrite_content(self, content: bytes) -> None:
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        write_all_bytes(self._descriptor, content)


def read_document(path: str, is_strict: bool = False) -> JsonObject:
    """Return the JSON object at `path` without locking it, or an empty one if there is no file.

    An unreadable or damaged file raises `OSError` if `is_strict`, and otherwise reads as empty.
    """
    try:
        for _ in range(3):  # An unlocked read can overlap a write.
            content = files.read_bytes(path)
            if (document := fastjson.parse_leading_object(content)) is not None:
                return document
        if content.strip():
            raise OSError(f"{path} is not a JSON object")
    except OSError as error:
        if is_strict and not isinstance(error, (FileNotFoundError, NotADirectoryError)):
            raise
    return {}


def append_lines(path: str, lines: bytes) -> None:
    """Append to an unchained file in one write. Its readers skip blank and torn lines."""
    descriptor = _open_record_file(path, os.O_APPEND)
    try:
        write_all_bytes(descriptor, b"\n" + lines)
    finally:
        os.close(descriptor)
