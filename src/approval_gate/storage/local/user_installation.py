"""The time of `install --user`, from which the gate is installed in every project."""

from __future__ import annotations

from approval_gate._util import clock, files
from approval_gate._util.file_writes import replace_file
from approval_gate.config import user_paths


def get_user_installation_path() -> str:
    return f"{user_paths.get_data_directory()}/installed"


def record_user_installation() -> None:
    replace_file(get_user_installation_path(), clock.format_timestamp())


def read_user_installation_timestamp() -> str:
    """Return the timestamp of the first `install --user`, or "" if there is none."""
    return files.read_text_or_empty(get_user_installation_path()).strip()
