"""A decision that the hook would never see is refused."""

import json
import os

import pytest
from workspace import CHARGE_COMMAND

from approval_gate import Gate
from approval_gate._util import UserError
from approval_gate.approvals import decisions
from approval_gate.orchestration.decisions import decide_ticket
from approval_gate.storage.project import Project


@pytest.fixture
def other_home(workspace):
    (path := workspace.home.with_name("other-home")).mkdir()
    return str(path)


def approve_ticket(workspace, ticket_id=1):
    return decide_ticket(
        Project(str(workspace.root)), ticket_id, decisions.Answer(is_approval=True)
    )


def remove_hook_environment(workspace):
    """Make the records those of release 0.1.0."""
    for name in ("queue.jsonl", "heartbeat.json"):
        record = workspace.read_json(f"approvals/{name}")
        del record["hook_environment"]
        workspace.write_file(f"approvals/{name}", json.dumps(record) + "\n")


@pytest.mark.parametrize(
    "args", [("decide", 1, "approve"), ("decide", 1, "deny"), ("revoke", 1), ("budget", "raise", 5)]
)
def test_command_under_another_home_is_refused(workspace, other_home, args):
    workspace.check_call(CHARGE_COMMAND)
    output = workspace.run_cli(*args, expected_status=1, HOME=other_home)
    assert f"has HOME={other_home}" in output and f"with HOME={workspace.home}" in output
    assert not workspace.read_records("decisions") and not workspace.read_records("activity")
    approve_ticket(workspace)
    assert workspace.check_call(CHARGE_COMMAND)


def test_review_under_another_home_leaves_the_ticket_open(workspace, other_home):
    workspace.check_call(CHARGE_COMMAND)
    assert "would never see" in workspace.run_cli("review", stdin="a\n", HOME=other_home)
    assert workspace.check_call(CHARGE_COMMAND).ticket == 1


def test_ceiling_ticket_under_another_home_is_refused(workspace, other_home):
    workspace.write_config(heartbeat_path="")
    Gate(workspace.root).record_usage("claude-opus-5", output_tokens=500_000, session_id="run")
    workspace.check_call("ls", session_id="run")
    for scope in ([], ["--today"]):
        assert "would never see" in workspace.run_cli(
            "budget", "raise", 5, *scope, expected_status=1, HOME=other_home
        )


def test_another_user_with_the_same_home_is_refused(workspace, monkeypatch):
    workspace.check_call(CHARGE_COMMAND)
    user_id = os.geteuid()
    monkeypatch.setattr(os, "geteuid", lambda: user_id + 1)
    with pytest.raises(UserError, match="without sudo"):
        approve_ticket(workspace)


def test_sudo_is_refused_even_for_a_request(workspace, monkeypatch):
    workspace.run_cli("request", "--tier=OTHER", "--ask=a", "--why=b")
    if os.geteuid() == 0:
        os.chown(workspace.root / "approvals/queue.jsonl", 1000, 1000)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setenv("SUDO_UID", "1000")
    with pytest.raises(UserError, match="without sudo"):
        approve_ticket(workspace)


def test_container_with_the_same_home_path_is_refused(workspace):
    workspace.check_call(CHARGE_COMMAND)
    ticket = workspace.read_json("approvals/queue.jsonl")
    ticket["hook_environment"].update(host="container", home_inode=1)
    workspace.write_file("approvals/queue.jsonl", json.dumps(ticket) + "\n")
    with pytest.raises(UserError, match="on container"):
        approve_ticket(workspace)


@pytest.mark.parametrize("change", ["symlink", "trailing slash", "renamed", "project moved"])
def test_equivalent_home_is_accepted(workspace, monkeypatch, change):
    workspace.check_call(CHARGE_COMMAND)
    new_path = workspace.home.with_name("new")
    if change == "project moved":
        workspace.root = workspace.root.rename(new_path)
    elif change == "trailing slash":
        monkeypatch.setenv("HOME", f"{workspace.home}/")
    else:
        new_path.symlink_to(workspace.home) if change == "symlink" else workspace.home.rename(
            new_path
        )
        monkeypatch.setenv("HOME", str(new_path))
    approve_ticket(workspace)
    assert workspace.check_call(CHARGE_COMMAND)


def test_ticket_follows_an_agent_that_retries_under_another_home(
    workspace, other_home, monkeypatch
):
    workspace.check_call(CHARGE_COMMAND)
    monkeypatch.setenv("HOME", other_home)
    assert workspace.check_call(CHARGE_COMMAND).ticket == 1
    approve_ticket(workspace)
    assert workspace.check_call(CHARGE_COMMAND)


def test_request_filed_under_another_home_is_decided(workspace, other_home):
    workspace.run_cli("request", "--tier=OTHER", "--ask=a", "--why=b", HOME=other_home)
    approve_ticket(workspace)
    assert "#1 was approved" in workspace.check_call("ls").notes[0]


def test_version_1_records_are_judged_by_the_runtime_path(installed_workspace, other_home):
    installed_workspace.run_hook(CHARGE_COMMAND)
    remove_hook_environment(installed_workspace)
    assert "would never see" in installed_workspace.run_cli(
        "decide", 1, "approve", expected_status=1, HOME=other_home
    )
    approve_ticket(installed_workspace)
    assert installed_workspace.run_hook(CHARGE_COMMAND).returncode == 0


def test_private_home_at_the_same_path_is_refused(workspace):
    workspace.check_call(CHARGE_COMMAND)
    workspace.home.rename(workspace.home.with_name("hidden"))
    workspace.home.mkdir()
    with pytest.raises(UserError, match="private home"):
        approve_ticket(workspace)
    assert len(workspace.run_cli_json("pending")) == 1
