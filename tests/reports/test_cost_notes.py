"""What the owner is told about local models and about spend that cannot be read."""

import pytest
from spend_fixtures import MILLION, format_lines, register_workspace, write_claude_run
from workspace import Workspace, format_usage_row, get_hook_rule

from approval_gate import Gate
from approval_gate._util import clock
from approval_gate.model.usage import Usage
from approval_gate.orchestration.usage import count_response
from approval_gate.storage.project import Project

LOCAL_MODEL = "qwen3-coder:30b"
LOCAL_URL = "http://localhost:11434"


def write_local_run(workspace, session_id, **fields):
    row = format_usage_row(model=LOCAL_MODEL, output_tokens=MILLION)
    return write_claude_run(workspace, session_id, row, **fields)


def send_local_run(workspace, session_id, **env):
    path = write_local_run(workspace, session_id)
    payload = workspace.build_payload("ls", session_id=session_id, transcript_path=str(path))
    return get_hook_rule(workspace.send_payload(payload, **env))


def read_spend_today(workspace):
    usd = workspace.run_cli_json("status")["spend"]["today_usd"]
    assert workspace.run_cli_json("report")["usd"] == pytest.approx(usd)
    return usd


def test_model_shown_to_be_local_is_free_in_an_unhooked_run_of_any_project(installed_workspace):
    other = register_workspace(Workspace(installed_workspace.root.parent, "other"))
    write_local_run(other, "earlier")
    assert read_spend_today(other) > 40
    assert send_local_run(installed_workspace, "hooked", ANTHROPIC_BASE_URL=LOCAL_URL) is None
    write_local_run(other, "later")
    assert Gate(other.root).start_turn(session_id="new").allowed
    assert read_spend_today(other) == 0
    assert other.run_cli_json("status")["spend"]["unknown_models"] == []


def test_model_of_a_local_runtime_is_free_in_an_unhooked_run(workspace):
    write_local_run(register_workspace(workspace), "unhooked")
    Gate(workspace.root).record_usage(LOCAL_MODEL, input_tokens=1, provider="ollama")
    assert read_spend_today(workspace) == 0


def test_hooked_run_without_the_local_endpoint_is_billed(installed_workspace):
    assert send_local_run(installed_workspace, "local", ANTHROPIC_BASE_URL=LOCAL_URL) is None
    assert send_local_run(installed_workspace, "remote") == "SESSION_BUDGET"
    assert read_spend_today(installed_workspace) > 40


def test_unhooked_run_with_another_provider_is_billed(installed_workspace):
    project = installed_workspace
    assert send_local_run(project, "local", ANTHROPIC_BASE_URL=LOCAL_URL) is None
    header = {"id": "run", "cwd": str(project.root), "model_provider": "vendor"}
    usage = {"thread_id": "run", "response_id": "r", "model": LOCAL_MODEL}
    payload = {**usage, "usage": {"output_tokens": MILLION}}
    records = format_lines(
        {"type": "session_meta", "payload": header},
        {"type": "token_usage_record", "timestamp": clock.format_timestamp(), "payload": payload},
    )
    project.write_file(project.home / ".codex/sessions/2027/01/01/rollout-run.jsonl", records)
    assert read_spend_today(project) > 40


def test_model_also_seen_at_a_remote_endpoint_is_billed_in_an_unhooked_run(workspace):
    write_local_run(register_workspace(workspace), "unhooked")
    for url in (LOCAL_URL, "https://llm.example.com"):
        Gate(workspace.root).record_usage(LOCAL_MODEL, input_tokens=1, base_url=url)
    assert read_spend_today(workspace) > 40


def test_model_that_may_be_behind_a_proxy_is_named_until_it_has_a_price(workspace):
    gate = Gate(register_workspace(workspace).root)
    gate.record_usage("smart", input_tokens=MILLION, base_url="http://10.0.0.5:4000")
    gate.record_usage("llama3", input_tokens=MILLION, provider="ollama", base_url=LOCAL_URL)
    for text in (workspace.run_cli("status"), workspace.run_cli("report")):
        assert "the endpoint is private: smart. If that is a proxy" in text
        assert "pricing_usd_per_mtok" in text
    assert workspace.run_cli_json("status")["spend"]["private_endpoint_models"] == ["smart"]
    workspace.write_budget_config(pricing_usd_per_mtok={"smart": {"input": 0, "output": 0}})
    assert "proxy" not in workspace.run_cli("status").partition("Spend")[2]


def test_fine_tuned_model_is_priced_without_a_provider(workspace):
    usd = Gate(workspace.root).record_usage(
        "ft:gpt-4o-mini-2024-07-18:org::abc", input_tokens=100_000, output_tokens=100_000
    )
    assert usd == pytest.approx(0.15)


def test_fix_for_responses_without_usage(workspace):
    message = {"id": "r", "model": "claude-opus-5", "content": [{"type": "text", "text": "Done"}]}
    row = {"type": "assistant", "timestamp": clock.format_timestamp(), "message": message}
    write_claude_run(register_workspace(workspace), "run", format_lines(row))
    assert "Fix: Check that the provider or proxy returns token" in workspace.run_cli("status")


def test_fix_for_a_python_model_without_usage(workspace):
    usage = Usage("r", clock.format_timestamp(), "gpt-4o")
    usage.is_estimate = usage.is_unreadable = True
    count_response(Project(str(register_workspace(workspace).root)), "job", usage)
    text = workspace.run_cli("status")
    assert "gpt-4o reported no token usage" in text
    assert "Fix: Have the model's client return usage" in text


@pytest.mark.parametrize(
    ("name", "expected_fix"),
    [("missing.jsonl", "session persistence enabled"), ("directory.jsonl", "user can read")],
)
def test_fix_for_a_transcript_that_cannot_be_opened(workspace, name, expected_fix):
    (workspace.home / "directory.jsonl").mkdir(parents=True)
    workspace.check_call("ls", transcript_path=str(workspace.home / name))
    assert expected_fix in workspace.run_cli("status")
