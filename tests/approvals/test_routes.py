"""A call that reaches the gate through several hook registrations counts once."""

import itertools
import json
import time

import pytest
from faults import hold_lock
from workspace import CHARGE_COMMAND, get_hook_rule, run_in_parallel

from approval_gate import Gate
from approval_gate._util import clock
from approval_gate.approvals import decisions
from approval_gate.model.tool_call import ToolCall
from approval_gate.orchestration.decisions import decide_ticket
from approval_gate.storage import journal
from approval_gate.storage.local import session
from approval_gate.storage.local.session import compute_session_key
from approval_gate.storage.project import Project

BOTH = ("project", "user")


class Harness:
    def __init__(self, workspace, identity_field):
        self.workspace, self.identity_field = workspace, identity_field
        self.identities = itertools.count(int(time.time()) * 1000)

    def deliver_call(self, command, route, identity):
        call = ToolCall("Bash", {"command": command}, session_id="run")
        call.route = route
        if self.identity_field:
            setattr(call, self.identity_field, str(identity))
        return Gate(self.workspace.root).check_call(call).rule

    def run_call(self, command, routes=BOTH, is_concurrent=False):
        """Return the rule with which each route's hook blocked the call, or None."""
        identity = next(self.identities)
        return run_in_parallel(
            len(routes),
            lambda index: self.deliver_call(command, routes[index], identity),
            len(routes) if is_concurrent else 1,
        )

    def approve_ticket(self, ticket_id=1):
        decide_ticket(
            Project(str(self.workspace.root)), ticket_id, decisions.Answer(is_approval=True)
        )

    def read_counts(self):
        heartbeat = self.workspace.read_json("approvals/heartbeat.json")
        assert heartbeat["blocks"] == len(self.workspace.read_records("blocked"))
        events = [record["event"] for record in self.workspace.read_records("activity")]
        return heartbeat["invocations"], len(self.workspace.read_records("queue")), events


@pytest.fixture(params=["call_id", "timestamp", ""])
def harness(request, workspace):
    return Harness(workspace, request.param)


PAYMENT = "PAYMENT_API_WRITE"


@pytest.mark.parametrize("is_concurrent", [False, True])
def test_one_ticket_one_use_and_one_count(harness, is_concurrent):
    assert harness.run_call(CHARGE_COMMAND, BOTH, is_concurrent) == [PAYMENT, PAYMENT]
    harness.approve_ticket()
    assert harness.run_call(CHARGE_COMMAND, BOTH, is_concurrent) == [None, None]
    assert harness.run_call(CHARGE_COMMAND, BOTH, is_concurrent) == [PAYMENT, PAYMENT]
    assert harness.read_counts() == (3, 2, ["use"])


def test_loop_detector_counts_each_call_once(harness):
    rules = [harness.run_call("cat a", BOTH, True) for _ in range(4)]
    assert rules == [[None, None]] * 3 + [["LOOP_CONSECUTIVE"] * 2]


def test_allowance_is_charged_once(workspace, harness):
    workspace.write_config(allowances={PAYMENT: {"per_act": 50, "per_day": 100}})
    assert [harness.run_call(CHARGE_COMMAND) for _ in range(3)] == [[None, None]] * 2 + [
        [PAYMENT] * 2
    ]


ROUTE_SETS = [("project",), ("user",), BOTH, BOTH[::-1]]


@pytest.mark.parametrize("routes", list(itertools.product(ROUTE_SETS[::2], ROUTE_SETS, ROUTE_SETS)))
def test_absent_route_neither_shares_nor_wastes_a_grant(harness, routes):
    blocked_routes, granted_routes, repeated_routes = routes
    harness.run_call(CHARGE_COMMAND, blocked_routes)
    harness.approve_ticket()
    assert not any(harness.run_call(CHARGE_COMMAND, granted_routes))
    # With no id or timestamp, that is the very sequence of one call through two routes.
    if harness.identity_field or set(granted_routes) & set(repeated_routes):
        assert PAYMENT in harness.run_call(CHARGE_COMMAND, repeated_routes)
    if harness.identity_field:
        assert harness.read_counts() == (3, 2, ["use"])


def test_interleaved_identical_calls_count_twice(harness):
    harness.run_call(CHARGE_COMMAND)
    harness.approve_ticket()
    rules = [
        harness.deliver_call(CHARGE_COMMAND, route, identity)
        for route in BOTH
        for identity in (1, 2)
    ]
    assert rules == [None, PAYMENT, None, PAYMENT]
    assert harness.read_counts() == (3, 2, ["use"])


def test_grant_is_shared_while_the_session_lock_times_out(workspace, harness, monkeypatch):
    monkeypatch.setattr(journal, "LOCK_TIMEOUT_SECONDS", 0.02)
    harness.run_call(CHARGE_COMMAND)
    harness.approve_ticket()
    with hold_lock(workspace.root / f".budget-guard/sessions/{compute_session_key('run')}.json"):
        assert harness.run_call(CHARGE_COMMAND) == [None, None]
    assert harness.read_counts() == (2, 1, ["use"])


def test_call_counts_once_while_the_session_lock_times_out(workspace, harness, monkeypatch):
    monkeypatch.setattr(journal, "LOCK_TIMEOUT_SECONDS", 0.02)
    with hold_lock(workspace.root / f".budget-guard/sessions/{compute_session_key('run')}.json"):
        for route in BOTH:
            assert harness.deliver_call(CHARGE_COMMAND, route, 1) == PAYMENT
            session._unsaved_states.clear()  # Each hook is a new process.
    assert harness.read_counts() == (1, 1, [])


def test_approval_between_two_deliveries_is_kept_for_the_retry(workspace):
    harness = Harness(workspace, "call_id")
    assert harness.deliver_call(CHARGE_COMMAND, "project", 1) == PAYMENT
    harness.approve_ticket()
    assert harness.deliver_call(CHARGE_COMMAND, "user", 1) == PAYMENT
    assert harness.run_call(CHARGE_COMMAND) == [None, None]
    assert harness.read_counts() == (2, 1, ["use"])


def test_ceiling_reached_between_two_deliveries_does_not_waste_a_grant(workspace, harness):
    harness.run_call(CHARGE_COMMAND)
    harness.approve_ticket()
    assert harness.deliver_call(CHARGE_COMMAND, "project", 1) is None
    Gate(workspace.root).record_usage("claude-opus-5", output_tokens=500_000, session_id="run")
    assert harness.deliver_call(CHARGE_COMMAND, "user", 1) is None
    assert harness.run_call("ls") == ["SESSION_BUDGET"] * 2


def test_copilot_timestamp_identifies_a_call_in_both_formats(installed_workspace):
    def send_call(scope, milliseconds):
        fields = {"cwd": str(installed_workspace.root), "timestamp": milliseconds}
        payload = {**fields, "sessionId": "run", "toolName": "bash", "toolArgs": arguments}
        if scope == "local":
            payload = {**fields, "session_id": "run", "tool_name": "Bash", "tool_input": arguments}
            timestamp = (
                f"{clock.format_timestamp(milliseconds // 1000)[:19]}.{milliseconds % 1000}Z"
            )
            payload.update(hook_event_name="PreToolUse", timestamp=timestamp)
        command = installed_workspace.get_hook_command().replace(
            "--scope local", f"--scope {scope}"
        )
        return get_hook_rule(installed_workspace.send_payload(json.dumps(payload), command))

    arguments, now = {"command": CHARGE_COMMAND}, int(time.time()) * 1000
    assert send_call("user", now + 100) == PAYMENT
    installed_workspace.run_cli("decide", 1, "approve")
    assert [
        send_call("user", now + 219),
        send_call("local", now + 219),
        send_call("project", now + 300),
    ] == [None, None, PAYMENT]
