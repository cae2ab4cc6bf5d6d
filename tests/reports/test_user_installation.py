"""`install --user` installs the gate in projects that it has not seen yet."""

import os
import time

import pytest
from spend_fixtures import write_claude_run
from workspace import Workspace, format_usage_row

from approval_gate import Gate


@pytest.fixture
def new_project(workspace):
    workspace.run_cli("install", "--user", "--total-daily-ceiling", 20)
    return Workspace(workspace.root.parent, "new")


def test_unhooked_run_after_the_installation_counts(new_project):
    write_claude_run(new_project, "unhooked", format_usage_row(30))
    assert Gate(new_project.root).start_turn(session_id="next").rule == "TOTAL_DAILY_BUDGET"
    assert new_project.run_cli_json("status")["spend"]["before_install"]["today_usd"] == 0


def test_run_before_the_installation_does_not_count(new_project):
    path = write_claude_run(new_project, "earlier", format_usage_row(30))
    os.utime(path, (time.time() - 600,) * 2)
    assert Gate(new_project.root).start_turn(session_id="next").allowed


def test_run_after_the_uninstallation_does_not_count(workspace, new_project):
    workspace.run_cli("uninstall", "--user")
    write_claude_run(new_project, "ungated", format_usage_row(30))
    assert new_project.run_cli_json("status")["spend"]["before_install"]["today_usd"] == 30
