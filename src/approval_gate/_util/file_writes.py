"""Atomic file replacement and writability checks."""

from __future__ import annotations

import sys
import time

from approval_gate._startup import os
from approval_gate._util.files import O_BINARY, list_ancestors, remove_file

_MAX_RENAME_RETRIES = 60 if sys.platform == "win32" else 0
_RETRY_INTERVAL_SECONDS = 0.05


def replace_file(
    path: str, content: str | bytes, mode: int = 0o644, is_durable: bool = False
) -> None:
    """Replace `path` atomically, preserving its permissions and any symbolic link to it.

    `mode` applies only to a new file. `is_durable` flushes the change to disk.
    """
    path = os.path.realpath(path)
    temporary_path = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        data = content.encode() if isinstance(content, str) else content
        write_replacement_file(temporary_path, path, data, mode, is_durable)
        rename_file(temporary_path, path)
    finally:
        remove_file(temporary_path)
    if is_durable:
        sync_directory(os.path.dirname(path))


def write_replacement_file(
    path: str, original_path: str, data: bytes, mode: int, is_durable: bool
) -> None:
    """Create `path` with the permissions of `original_path`, or `mode` if that does not exist."""
    if not os.path.isdir(directory := os.path.dirname(path)):  # `makedirs` imports the real `os`.
        os.makedirs(directory, exist_ok=True)
    remove_file(path)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | O_BINARY, mode), "wb") as file:
        if os.path.exists(original_path):
            os.chmod(path, os.stat(original_path).st_mode)
        file.write(data)
        if is_durable:
            file.flush()
            os.fsync(file.fileno())


def sync_directory(directory: str) -> None:
    """Flush renames and new entries to disk. Windows cannot open a directory to do so."""
    if os.name == "nt":
        return
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        import errno

        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some network file systems.
            raise
    finally:
        os.close(descriptor)


def rename_file(source: str, destination: str) -> None:
    """`os.replace`, retried on Windows, where it fails while a reader has either file open."""
    for _ in range(_MAX_RENAME_RETRIES):
        try:
            return os.replace(source, destination)
        except PermissionError:
            time.sleep(_RETRY_INTERVAL_SECONDS)
    return os.replace(source, destination)


def is_writable(path: str) -> bool:
    """Return whether a file could be written at `path`, without writing it."""
    existing_path = next(filter(os.path.lexists, list_ancestors(path)))
    must_be_directory = existing_path != path
    return os.path.isdir(existing_path) == must_be_directory and os.access(existing_path, os.W_OK)
