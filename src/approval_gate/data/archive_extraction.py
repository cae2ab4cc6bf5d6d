"""Extracts the package from the one-file runtime, because a zip import has no bytecode cache."""

import os
import shutil
import stat
import sys
import tempfile
import zipfile


def extract_package(archive_path: str, cache_directory: str) -> str:
    """Return the directory that holds the package."""
    try:
        return _extract_atomically(archive_path, cache_directory)
    except OSError:  # containers often run with a read-only home directory
        if sys.platform == "win32":
            raise
        name = os.path.basename(cache_directory)
        return _extract_atomically(archive_path, os.path.join(_create_private_directory(), name))


def _create_private_directory() -> str:
    path = os.path.join(tempfile.gettempdir(), f"approval-gate-{os.getuid()}")
    os.makedirs(path, mode=0o700, exist_ok=True)
    status = os.lstat(path)
    if status.st_uid != os.getuid() or status.st_mode != stat.S_IFDIR | 0o700:
        sys.exit(f"approval-gate: {path} must be a directory of this user with mode 700")
    return path


def _extract_atomically(archive_path: str, destination: str) -> str:
    launcher = os.path.join(destination, "approval_gate", "launcher.py")
    if os.path.isfile(launcher):
        return destination
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    staging_directory = tempfile.mkdtemp(dir=os.path.dirname(destination))
    try:
        with zipfile.ZipFile(archive_path) as archive:
            archive.extractall(staging_directory)
        if not os.path.isfile(launcher):
            shutil.rmtree(destination, ignore_errors=True)
            os.rename(staging_directory, destination)
    except OSError:
        if not os.path.isfile(launcher):  # otherwise a concurrent hook finished first
            raise
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)
    return destination
