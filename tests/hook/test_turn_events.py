"""Turn events, sent to the commands that `install` registers."""

import json
import os
from pathlib import Path

import pytest
from real_clients import Codex
from registered_hooks import assert_gates, get_registration, needs_powershell, run_hook
from workspace import format_usage_row, get_hook_rule

from approval_gate import harnesses
from approval_gate.install import registration

ATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "1"}
# By harness: the event that starts a turn, its own payload fields, and the key of the reason.
START_EVENTS = {
    "claude": ("UserPromptSubmit", {"session_id": "new", "prompt_id": "1"}, "reason"),
    "codex": ("UserPromptSubmit", {"session_id": "new", "turn_id": "1"}, "reason"),
    "gemini": ("BeforeAgent", {"session_id": "new", "transcript_path": ""}, "reason"),
    "copilot": ("userPromptSubmitted", {"sessionId": "new"}, "reason"),
    "opencode": ("UserPromptSubmit", {"sessionID": "new"}, "reason"),
    "cursor": (
        "beforeSubmitPrompt",
        {"conversation_id": "new", "cursor_version": "3"},
        "user_message",
    ),
}


def send_event(workspace, name, event, fields, shell="sh", **env):
    """Run the project's hook for `event`, and return its JSON output."""
    harness = harnesses.get_harness(name)
    path = str(workspace.root / harness.installation.settings_file)
    (entry,) = registration.read_registrations(harness, "project", path, event)
    payload = {"cwd": str(workspace.root), **fields}
    if name != "copilot":
        payload["hook_event_name"] = event
    result = run_hook(workspace, entry, payload, shell=shell, **env)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout or "{}")


def send_claude_event(workspace, event, session_id, **env):
    fields = {"session_id": session_id, "transcript_path": f"{workspace.home}/{session_id}.jsonl"}
    return send_event(workspace, "claude", event, fields, **env)


def append_spend(workspace, session_id, usd, **options):
    with open(workspace.home / f"{session_id}.jsonl", "a") as file:
        file.write(format_usage_row(usd, **options))


def list_ticket_rules(workspace):
    return [ticket["rule"] for ticket in workspace.read_records("queue")]


@pytest.fixture
def workspace_at_ceiling(installed_workspace):
    installed_workspace.write_budget_config(daily_cost_ceiling_usd=4)
    append_spend(installed_workspace, "first", 5)
    send_claude_event(installed_workspace, "Stop", "first")
    return installed_workspace


@pytest.mark.parametrize("event", ["Stop", "SessionEnd"])
def test_end_event_files_a_ticket_and_does_not_continue_the_agent(installed_workspace, event):
    append_spend(installed_workspace, "run", 11)
    output = send_claude_event(installed_workspace, event, "run")
    assert list_ticket_rules(installed_workspace) == ["SESSION_BUDGET"]
    assert list(output) == (["systemMessage"] if event == "Stop" else [])
    assert installed_workspace.read_records("budget-blocked") == []


@pytest.mark.parametrize("name", START_EVENTS)
def test_turn_past_the_ceiling_is_refused_until_the_ticket_is_approved(workspace_at_ceiling, name):
    workspace, (event, fields, reason_key) = workspace_at_ceiling, START_EVENTS[name]
    workspace.run_cli("install", "--harness", name)
    output = send_event(workspace, name, event, {**fields, "prompt": "Work"})
    reason = output.pop(reason_key)
    assert reason.startswith("BLOCKED [DAILY_BUDGET]") and "$4.00 ceiling" in reason
    assert "approval-gate decide 1 approve" in reason
    expected_decisions = {"gemini": {"decision": "deny"}, "cursor": {"continue": False}}
    assert output == expected_decisions.get(name, {"decision": "block"})
    workspace.run_cli("decide", 1, "approve")
    assert reason_key not in send_event(workspace, name, event, {**fields, "prompt": "Work"})


def test_restarted_job_files_one_ticket_and_logs_one_block(workspace_at_ceiling):
    workspace = workspace_at_ceiling
    for session_id in "abc":
        assert send_claude_event(workspace, "UserPromptSubmit", session_id)["decision"] == "block"
        send_claude_event(workspace, "SessionEnd", session_id)
    assert list_ticket_rules(workspace) == ["DAILY_BUDGET"]
    assert len(workspace.read_records("budget-blocked")) == 1
    assert len(workspace.read_records("activity")) == 1
    assert "transcript" not in workspace.run_cli("status", expected_status=0)


@pytest.mark.parametrize("events", [["UserPromptSubmit"], ["UserPromptSubmit", "Stop"]])
def test_spend_written_after_the_last_event_of_a_run_refuses_the_next(installed_workspace, events):
    workspace = installed_workspace
    workspace.write_budget_config(daily_cost_ceiling_usd=4)
    for event in events:
        assert send_claude_event(workspace, event, "killed") == {}
    append_spend(workspace, "killed", 5)
    assert "[DAILY_BUDGET]" in send_claude_event(workspace, "UserPromptSubmit", "next")["reason"]


def test_person_who_will_be_asked_gets_a_note_and_is_not_refused(workspace_at_ceiling):
    workspace = workspace_at_ceiling
    assert "reason" in send_claude_event(workspace, "UserPromptSubmit", "a", **ATTENDED)
    workspace.write_config(when_attended="ask")
    output = send_claude_event(workspace, "UserPromptSubmit", "b", **ATTENDED)
    assert list(output) == ["systemMessage"] and "$4.00 ceiling" in output["systemMessage"]
    assert "[DAILY_BUDGET]" in send_claude_event(workspace, "UserPromptSubmit", "c")["reason"]


def test_person_whom_the_ceilings_spare_is_not_refused(workspace_at_ceiling):
    workspace = workspace_at_ceiling
    workspace.write_budget_config(daily_cost_ceiling_usd=4, ceilings_apply_to="unattended")
    assert send_claude_event(workspace, "UserPromptSubmit", "a", **ATTENDED) == {}
    assert "[DAILY_BUDGET]" in send_claude_event(workspace, "UserPromptSubmit", "b")["reason"]


def test_user_is_warned_once_and_the_agent_is_still_warned_at_its_next_call(installed_workspace):
    workspace = installed_workspace
    append_spend(workspace, "run", 9)
    assert "$10.00 ceiling" in send_claude_event(workspace, "Stop", "run")["systemMessage"]
    assert send_claude_event(workspace, "UserPromptSubmit", "run") == {}
    result = workspace.run_hook(
        "ls", session_id="run", transcript_path=f"{workspace.home}/run.jsonl"
    )
    assert "$10.00 ceiling" in json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("name", ["gemini", "copilot"])
def test_warning_uses_the_channels_of_the_harness(workspace_at_ceiling, name):
    workspace, (event, fields, _) = workspace_at_ceiling, START_EVENTS[name]
    workspace.run_cli("install", "--harness", name)
    workspace.write_budget_config(daily_cost_ceiling_usd=6)
    output = send_event(workspace, name, event, {**fields, "prompt": "Work"})
    if name == "gemini":
        assert "$6.00 ceiling" in output["systemMessage"]
        assert "$6.00 ceiling" in output["hookSpecificOutput"]["additionalContext"]
    else:
        assert output["type"] == "progress" and "$6.00 ceiling" in output["message"]


def test_unknown_model_is_reported_at_the_end_of_a_turn(installed_workspace):
    append_spend(installed_workspace, "run", 0.01, model="unlisted-model")
    output = send_claude_event(installed_workspace, "Stop", "run")
    assert "'unlisted-model' has no known price" in output["systemMessage"]


def test_damaged_budget_state_does_not_refuse_a_turn(installed_workspace):
    installed_workspace.write_file(".budget-guard/sessions", "not a directory")
    assert "decision" not in send_claude_event(installed_workspace, "UserPromptSubmit", "run")


@pytest.mark.parametrize("event", ["BeforeAgent", "AfterAgent"])
def test_failure_at_a_turn_event_is_not_encoded_as_a_block(workspace, event):
    workspace.run_cli("install", "--harness", "gemini")
    path = workspace.runtime / "harnesses/gemini/turns.py"
    path.write_text("raise RuntimeError\n")
    for cache_path in workspace.runtime.rglob("__pycache__/*"):
        cache_path.unlink()
    assert send_event(workspace, "gemini", event, {"session_id": "run"}) == {}


def send_copilot_calls(workspace, tool, build_arguments):
    """Send five calls, which is enough to end a run at a ceiling. Return the last result."""
    harness = harnesses.get_harness("copilot")
    path = str(workspace.root / harness.installation.settings_file)
    (entry,) = registration.read_registrations(harness, "project", path)
    for index in range(5):
        fields = {"sessionId": "run", "timestamp": index, "cwd": str(workspace.root)}
        payload = {**fields, "toolName": tool, "toolArgs": build_arguments(index)}
        result = run_hook(workspace, entry, payload)
    return result


def request_copilot_permission(workspace, session_id, shell="sh"):
    fields = {"hookName": "permissionRequest", "sessionId": session_id, "toolName": "bash"}
    return send_event(workspace, "copilot", "permissionRequest", fields, shell)


@pytest.mark.parametrize("shell", ["sh", pytest.param("pwsh", marks=needs_powershell)])
def test_copilot_interrupts_only_the_run_that_is_ended(workspace_at_ceiling, shell):
    workspace = workspace_at_ceiling
    workspace.run_cli("install", "--harness", "copilot")
    assert request_copilot_permission(workspace, "run", shell) == {}
    result = send_copilot_calls(workspace, "bash", lambda index: {"command": f"touch {index}"})
    assert "touch" not in json.loads(result.stdout)["modifiedArgs"]["command"]
    assert request_copilot_permission(workspace, "other", shell) == {}
    output = request_copilot_permission(workspace, "run", shell)
    assert output["interrupt"] and output["message"].startswith("BLOCKED [DAILY_BUDGET]")
    assert os.listdir(workspace.home / ".local/share/approval-gate/interrupts") == []


def test_copilot_call_with_no_harmless_substitute_stays_denied(workspace_at_ceiling):
    workspace_at_ceiling.run_cli("install", "--harness", "copilot")
    result = send_copilot_calls(workspace_at_ceiling, "notes-add", lambda index: {"id": index})
    assert get_hook_rule(result) == "DAILY_BUDGET"


def remove_events(workspace, name, *events):
    settings = workspace.read_json(name)
    for event in events:
        del settings["hooks"][event]
    return workspace.write_file(name, settings)


def test_copilot_registration_without_the_interrupt_hook_still_denies(workspace_at_ceiling):
    workspace = workspace_at_ceiling
    workspace.run_cli("install", "--harness", "copilot")
    remove_events(workspace, ".github/hooks/approval-gate.json", "permissionRequest")
    remove_events(
        workspace, workspace.home / ".copilot/hooks/approval-gate.json", "permissionRequest"
    )
    result = send_copilot_calls(workspace, "bash", lambda index: {"command": f"touch {index}"})
    assert get_hook_rule(result) == "DAILY_BUDGET"


def test_removed_turn_hook_is_reported_and_install_restores_it(installed_workspace):
    workspace = installed_workspace
    remove_events(workspace, ".claude/settings.local.json", "UserPromptSubmit", "Stop")
    assert workspace.run_hook("ls").returncode == 0
    assert workspace.run_verify()["events (Claude Code, local)"] == "WARN"
    assert "UserPromptSubmit, Stop" in workspace.run_cli("status")
    workspace.run_cli("install")
    assert set(workspace.run_verify().values()) == {"PASS"}


def test_untrusted_codex_turn_hook_is_reported(workspace):
    Codex(workspace).install_gate()
    path = workspace.home / ".codex/config.toml"
    path.write_text(path.read_text().replace(":user_prompt_submit:", ":other:"))
    workspace.check_call("ls")
    assert "skips the hooks for UserPromptSubmit until" in workspace.run_cli("status")


def test_opencode_plugin_without_turn_events_still_gates_and_is_reported(workspace):
    workspace.run_cli("install", "--harness", "opencode")
    entry = get_registration(workspace, "opencode", "project")
    template = Path(__file__).with_name("opencode-plugin-without-turns.js").read_text()
    command_line = f"COMMAND = {json.dumps(entry.command)}"
    workspace.write_file(entry.path, template.replace('COMMAND = ""', command_line))
    assert_gates(workspace, get_registration(workspace, "opencode", "project"))
    output = workspace.run_cli("status")
    assert "has no turn events" in output and "stale or edited" not in output


def test_running_session_keeps_its_turn_hooks_unless_it_was_started_without(installed_workspace):
    workspace = installed_workspace
    command = workspace.get_hook_command(event="ConfigChange")
    path = remove_events(workspace, ".claude/settings.local.json", "Stop")
    payload = {
        "hook_event_name": "ConfigChange",
        "source": "local_settings",
        "file_path": str(path),
    }
    result = workspace.send_payload(payload, command)
    assert get_hook_rule(result) == "SELF_APPROVAL" and "for Stop" in result.stderr
    earlier_command = command.partition("; ")[2]
    assert workspace.send_payload(payload, earlier_command).returncode == 0


def test_cursor_results_reach_the_loop_detector(workspace):
    workspace.run_cli("install", "--harness", "cursor")
    harness = harnesses.get_harness("cursor")
    path = str(workspace.root / harness.installation.settings_file)
    (entry,) = registration.read_registrations(harness, "project", path)

    def list_rules(session_id, outputs):
        rules = []
        for index, output in enumerate(outputs):
            fields = {
                "conversation_id": session_id,
                "cursor_version": "3",
                "tool_use_id": str(index),
            }
            call = {"tool_name": "Shell", "tool_input": {"command": "cat build.log"}, **fields}
            payload = {"hook_event_name": "preToolUse", "cwd": str(workspace.root), **call}
            rules.append(get_hook_rule(run_hook(workspace, entry, payload)))
            tool_output = json.dumps({"output": output, "exitCode": 0})
            send_event(workspace, "cursor", "postToolUse", {**call, "tool_output": tool_output})
        return set(rules)

    steps = "fetch parse check compile link test package upload".split()
    assert list_rules("progress", steps) == {None}
    assert list_rules("stuck", ["no such file"] * 8) & {"LOOP_CONSECUTIVE", "LOOP_WINDOW"}
