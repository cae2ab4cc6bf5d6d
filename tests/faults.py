"""Helpers that make storage fail, and transcript rows for the calls made meanwhile."""

import fcntl
import json
import os
import subprocess
from contextlib import contextmanager

import pytest

needs_permissions = pytest.mark.skipif(os.geteuid() == 0, reason="root can write anywhere")


@contextmanager
def hold_lock(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def make_read_only(directory):
    subprocess.run(["chmod", "-R", "a-w", directory], check=True)
    try:
        yield
    finally:
        subprocess.run(["chmod", "-R", "u+w", directory], check=True)


def limit_file_size(command):
    """Return a shell command under which files can be created but no byte can be written."""
    return f"trap '' XFSZ; ulimit -f 0; {command}"


def append_text(path, text):
    with path.open("a") as file:
        file.write(text)


def format_call_row(call_id, command):
    block = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
    return json.dumps({"type": "assistant", "message": {"content": [block]}}) + "\n"


def format_result_row(call_id, content, is_error=False, **fields):
    block = {
        "type": "tool_result",
        "tool_use_id": call_id,
        "content": content,
        "is_error": is_error,
    }
    return json.dumps({"type": "user", "message": {"content": [block]}, **fields}) + "\n"
