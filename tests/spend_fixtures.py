"""Creates listed projects, and transcripts that the scan for unseen spend discovers."""

import json
import re
import time

from approval_gate._util import clock
from approval_gate.storage.local.project_registry import register_project

MILLION = 1_000_000


def register_workspace(workspace):
    """List the project, as if the gate had been installed 40 days ago."""
    set_installation_age(workspace, 40 * clock.SECONDS_PER_DAY)
    register_project(str(workspace.root))
    return workspace


def set_installation_age(workspace, seconds):
    workspace.write_file("approvals/.installed", clock.format_timestamp(time.time() - seconds))


def format_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write_claude_run(workspace, session_id, *rows, directory=None):
    directory = str(directory or workspace.root)
    slug = re.sub("[^A-Za-z0-9]", "-", directory)
    path = workspace.home / ".claude/projects" / slug / f"{session_id}.jsonl"
    header = format_lines({"type": "user", "cwd": directory})
    return workspace.write_file(path, header + "".join(rows))
