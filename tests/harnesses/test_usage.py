"""Each harness's usage, as the hook counts it line by line and as `report` counts it at once."""

import json
import sqlite3
import time
from datetime import datetime, timezone

import pytest
from faults import append_text
from workspace import SHARED_DIRECTORY, needs_corpus

from approval_gate.harnesses.discovery import find_transcripts

NOW = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.000Z")
LONG_TEXT = "word " * 7000  # 10,000 estimated tokens.
UNREADABLE = "no readable usage"


def format_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


class Run:
    """A session of one harness, whose transcript grows between hook calls."""

    def __init__(self, workspace, harness, name="run.jsonl", session_id="run"):
        self.workspace, self.harness, self.id = workspace, harness, session_id
        self.path = workspace.write_file(workspace.home / name, "")
        self.call_count = 0
        workspace.write_budget_config(session_cost_ceiling_usd=None, daily_cost_ceiling_usd=None)

    def call_hook(self, **env):
        self.call_count += 1
        arguments = {"command": f"ls {self.call_count}"}
        payload = {
            "copilot": {"sessionId": self.id, "toolName": "bash", "toolArgs": arguments},
            "opencode": {"sessionID": self.id, "tool": "bash", "args": arguments},
        }.get(self.harness) or {
            "session_id": self.id,
            "transcript_path": str(self.path),
            "tool_name": "run_shell_command" if self.harness == "gemini" else "Bash",
            "tool_input": arguments,
        }
        stdin = json.dumps({**payload, "cwd": str(self.workspace.root)})
        self.workspace.run_cli("hook", "--harness", self.harness, stdin=stdin, **env)

    def append_records(self, *records, **env):
        for record in records:
            append_text(self.path, format_lines([record]))
            self.call_hook(**env)

    def read_usages(self):
        transcripts = find_transcripts(str(self.workspace.root), str(self.path))
        usages = (usage for transcript in transcripts for usage in transcript.read_usage())
        return list({usage.id: usage for usage in usages}.values())

    def check_report(self, has_problem=False):
        """Return the report, after asserting that `status` agrees with it."""
        report = self.workspace.run_cli_json("report", self.path)
        spend = self.workspace.run_cli_json("status")["spend"]
        assert spend["today_usd"] == pytest.approx(report["usd"], abs=1e-4)
        assert any(UNREADABLE in problem["reason"] for problem in spend["problems"]) == has_problem
        assert any(usage.is_unreadable for usage in self.read_usages()) == has_problem
        return report


def get_token_counts(report):
    names = ("messages", "input_tokens", "cache_read_input_tokens", "output_tokens")
    return {
        model: tuple(counts[name] for name in names) for model, counts in report["models"].items()
    }


def build_claude_row(message_id, usage, block=None, stop_reason="end_turn", **fields):
    message = {
        "id": f"msg_{message_id}",
        "model": "claude-opus-5",
        "content": [block or {"type": "text", "text": "Done."}],
        "stop_reason": stop_reason,
        "usage": usage,
        **fields,
    }
    return {"type": "assistant", "timestamp": NOW, "message": message}


def build_codex_record(record_type, **payload):
    return {"timestamp": NOW, "type": record_type, "payload": payload}


def build_codex_counts(thousands):
    return {
        "input_tokens": thousands * 1000,
        "cached_input_tokens": thousands * 400,
        "output_tokens": thousands * 100,
    }


def build_token_count(total, last=None):
    info = {"total_token_usage": build_codex_counts(total)}
    if last:
        info["last_token_usage"] = build_codex_counts(last)
    return build_codex_record("event_msg", type="token_count", info=info)


def build_usage_record(response_id, thousands):
    usage = build_codex_counts(thousands)
    return build_codex_record("token_usage_record", response_id=response_id, usage=usage)


def build_codex_header(thread_id="run", model="gpt-5.5", **metadata):
    return [
        build_codex_record("session_meta", id=thread_id, **metadata),
        build_codex_record("turn_context", model=model),
    ]


NULL_TOKEN_COUNT = build_codex_record("event_msg", type="token_count", info=None)
CODEX_REPLY = build_codex_record(
    "response_item", type="message", role="assistant", content=[{"text": LONG_TEXT}]
)
CODEX_CALL = build_codex_record("response_item", type="function_call", arguments="{}")
GEMINI_HEADER = {"sessionId": "run", "projectHash": "0"}


def build_gemini_message(message_id, tokens, model="gemini-2.5-pro"):
    fields = {"content": LONG_TEXT, "tokens": tokens, "model": model}
    return {"id": message_id, "timestamp": NOW, "type": "gemini", **fields}


def build_copilot_event(event_type, event_id="", **data):
    return {"type": event_type, "id": event_id, "timestamp": NOW, "data": data}


@pytest.mark.parametrize(
    ("records", "response_count", "thousands"),
    [
        ([NULL_TOKEN_COUNT, *[build_token_count(1, 1)] * 2, build_token_count(3, 2)], 2, 3),
        ([build_token_count(1), build_token_count(3), build_token_count(2)], 3, 5),
        ([build_token_count(1, 1), build_token_count(3, 2), build_token_count(1, 1)], 3, 4),
        ([build_token_count(1, 1), build_token_count(6, 2)], 3, 6),
        ([build_token_count(9, 1)], 1, 1),
        (
            [
                build_token_count(1, 1),
                CODEX_CALL,
                build_usage_record("a", 1),
                build_token_count(2, 1),
            ],
            2,
            2,
        ),
        ([build_token_count(1, 1), build_usage_record("a", 1)], 1, 1),
        ([build_usage_record("a", 1), build_token_count(1, 1), build_token_count(2, 1)], 2, 2),
        ([CODEX_REPLY, build_token_count(1, 1)], 1, 1),
        ([build_token_count(1, 1), CODEX_REPLY], 1, 1),
    ],
    ids=[
        "null and repeated",
        "totals only",
        "reset",
        "lost event",
        "inherited total",
        "old then new",
        "event before record",
        "new then old",
        "late usage",
        "early usage",
    ],
)
def test_codex_counts_each_response_once(workspace, records, response_count, thousands):
    run = Run(workspace, "codex")
    run.append_records(*build_codex_header(), *records)
    expected = response_count, thousands * 600, thousands * 400, thousands * 100
    assert get_token_counts(run.check_report()) == {"gpt-5.5": expected}


def test_codex_line_without_a_newline_counts_once(workspace):
    run = Run(workspace, "codex")
    run.append_records(*build_codex_header(), build_usage_record("a", 1))
    for text in (json.dumps(build_token_count(1, 1)), "\n"):
        append_text(run.path, text)
        run.call_hook()
    assert get_token_counts(run.check_report())["gpt-5.5"][0] == 1


@pytest.mark.parametrize("has_parent", [True, False])
def test_codex_forks_and_archives_count_shared_history_once(workspace, has_parent):
    cwd = str(workspace.root)
    history = [*build_codex_header("parent", cwd=cwd), build_token_count(1, 1)]
    if has_parent:
        path = workspace.home / ".codex/archived_sessions/rollout-1-parent.jsonl"
        workspace.write_file(path, format_lines(history))
    for name, thousands in (("a", 2), ("b", 4)):
        header = build_codex_record("session_meta", id=name, cwd=cwd, forked_from_id="parent")
        records = [header, *history, build_token_count(1 + thousands, thousands)]
        path = workspace.home / f".codex/sessions/2026/01/01/rollout-2-{name}.jsonl"
        workspace.write_file(path, format_lines(records))
    assert get_token_counts(workspace.run_cli_json("report")) == {"gpt-5.5": (3, 4200, 2800, 700)}


def test_older_codex_subagent_counts_towards_its_session(workspace):
    run = Run(workspace, "codex", "rollout-2026-01-01T00-00-00-run.jsonl")
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "run"}}}
    records = [*build_codex_header("worker", source=source), build_token_count(1, 1)]
    path = workspace.home / "rollout-2026-01-01T00-00-01-worker.jsonl"
    workspace.write_file(path, format_lines(records))
    run.append_records(*build_codex_header(), build_token_count(1, 1))
    report = run.check_report()
    assert get_token_counts(report)["gpt-5.5"][0] == 2 and list(report["sessions"]) == ["run"]


def test_codex_aborted_turn_is_estimated_and_is_no_problem(workspace):
    run = Run(workspace, "codex")
    aborted = build_codex_record("event_msg", type="turn_aborted")
    run.append_records(*build_codex_header(), CODEX_REPLY, aborted)
    assert run.check_report()["usd"] > 0.3


CLAUDE_COUNTS, GEMINI_COUNTS = {"input_tokens": 900, "output_tokens": 90}, {"input": 9, "output": 9}


@pytest.mark.parametrize(
    ("harness", "records", "model"),
    [
        (
            "claude",
            [
                build_claude_row(name, CLAUDE_COUNTS, model=model)
                for name, model in (("a", None), ("b", "claude-haiku-4-5"), ("c", ""))
            ],
            "claude-haiku-4-5",
        ),
        (
            "codex",
            [
                build_codex_record("session_meta", id="run"),
                build_usage_record("a", 1),
                build_codex_record("turn_context", model="gpt-5.5"),
                build_usage_record("b", 2),
            ],
            "gpt-5.5",
        ),
        (
            "gemini",
            [
                GEMINI_HEADER,
                build_gemini_message("a", GEMINI_COUNTS),
                build_gemini_message("b", GEMINI_COUNTS, model=None),
            ],
            "gemini-2.5-pro",
        ),
        ("claude", [build_claude_row("a", CLAUDE_COUNTS, model=None)], "(unknown model)"),
    ],
)
def test_missing_model_is_that_of_the_neighbouring_records(workspace, harness, records, model):
    run = Run(workspace, harness)
    run.append_records(*records)
    assert list(run.check_report()["models"]) == [model]


@pytest.mark.parametrize(
    ("harness", "records"),
    [
        *(
            ("claude", [build_claude_row("a", usage)])
            for usage in (
                None,
                "12",
                {"prompt_tokens": 10, "completion_tokens": 10},
                {"input_tokens": "10", "output_tokens": 10},
                {"input_tokens": 0, "output_tokens": 0, "cache_creation": 3},
            )
        ),
        ("claude", [{"type": "assistant", "timestamp": NOW, "reply": "Done."}]),
        ("codex", [*build_codex_header(), NULL_TOKEN_COUNT, CODEX_REPLY]),
        ("codex", [*build_codex_header(), CODEX_CALL, build_usage_record("a", 0)]),
        ("codex", [*build_codex_header(), CODEX_CALL, build_token_count(0)]),
        (
            "codex",
            [
                *build_codex_header(),
                build_codex_record("event_msg", type="token_count", info={"used": 5}),
            ],
        ),
        ("gemini", [GEMINI_HEADER, build_gemini_message("a", None)]),
        ("gemini", [GEMINI_HEADER, build_gemini_message("a", {"input": 0, "output": 0})]),
    ],
)
def test_unreadable_usage_is_a_problem_and_is_estimated(workspace, harness, records):
    run = Run(workspace, harness)
    run.append_records(*records)
    report = run.check_report(has_problem=True)
    assert report["usd"] > 0 and UNREADABLE in json.dumps(report)


@pytest.mark.parametrize(
    ("harness", "records"),
    [
        ("claude", [{"type": "user", "message": {"content": "assistant"}}]),
        ("claude", [build_claude_row("a", {"output_tokens": 0}, model="<synthetic>")]),
        (
            "claude",
            [
                {"type": "system", "subtype": "compact_boundary", "timestamp": "2999-01-01"},
                build_claude_row("copied", {"input_tokens": 0, "output_tokens": 0}),
            ],
        ),
        ("codex", [*build_codex_header(), NULL_TOKEN_COUNT, CODEX_CALL]),
        ("codex", [*build_codex_header(), build_codex_record("event_msg", type="token_count")]),
        ("gemini", [GEMINI_HEADER, {"type": "user", "content": "Go."}]),
    ],
)
def test_transcript_without_a_new_response_is_no_problem(workspace, harness, records):
    run = Run(workspace, harness)
    run.append_records(*records)
    assert run.check_report()["usd"] == 0


def test_owner_is_notified_once_of_unreadable_usage(workspace, monkeypatch):
    texts = []
    monkeypatch.setattr(
        "approval_gate.notifications.outbox.post_message",
        lambda project, text, **options: texts.append(text),
    )
    run = Run(workspace, "claude")
    for name in "abc":
        append_text(run.path, format_lines([build_claude_row(name, None)]))
        workspace.check_call(f"ls {name}", session_id="run", transcript_path=str(run.path))
    assert [UNREADABLE in text for text in texts] == [True]


def test_placeholder_is_estimated_over_all_rows_until_the_final_count(workspace):
    run, placeholder = Run(workspace, "claude"), {"output_tokens": 1}
    run.append_records(
        build_claude_row("a", placeholder, {"type": "thinking", "thinking": LONG_TEXT}, None),
        build_claude_row("a", placeholder, {"type": "text", "text": LONG_TEXT}, None),
    )
    report = run.check_report()
    assert report["usd"] == 0.5 and report["models"]["claude-opus-5"]["output_tokens"] == 1
    run.append_records(build_claude_row("a", {"output_tokens": 4000}))
    assert run.check_report()["usd"] == 0.1


def test_plausible_count_without_a_stop_reason_is_not_estimated(workspace):
    run = Run(workspace, "claude")
    block = {"type": "text", "text": LONG_TEXT}
    run.append_records(build_claude_row("a", {"output_tokens": 8000}, block, None))
    assert run.check_report()["usd"] == 0.2


def test_claude_recorded_cost_is_read(workspace):
    run = Run(workspace, "claude")
    run.append_records({**build_claude_row("a", CLAUDE_COUNTS), "costUSD": 1.5})
    assert [usage.recorded_usd for usage in run.read_usages()] == [1.5]


def test_endpoint_in_the_hooks_environment_is_remembered_without_its_secrets(workspace):
    run = Run(workspace, "claude")
    url = "http://user:secret@localhost:11434/v1?key=secret"
    row = build_claude_row("a", CLAUDE_COUNTS, model="my-model")
    run.append_records(row, ANTHROPIC_BASE_URL=url)
    later_row = {
        **build_claude_row("b", CLAUDE_COUNTS, model="my-model"),
        "timestamp": NOW.replace(".000", ".500"),
    }
    run.append_records(later_row)
    run.check_report()
    assert [usage.endpoint for usage in run.read_usages()] == ["http://localhost:11434/v1", ""]


def test_codex_provider_has_the_base_url_in_its_config(workspace):
    config = '[model_providers.box]\nbase_url = "http://localhost:8000/v1"\n'
    workspace.write_file(workspace.home / ".codex/config.toml", config)
    run = Run(workspace, "codex")
    run.append_records(*build_codex_header(model_provider="box"), build_token_count(1, 1))
    (usage,) = run.read_usages()
    assert (usage.provider, usage.endpoint) == ("box", "http://localhost:8000/v1")


def test_gemini_json_document_is_counted(workspace):
    run = Run(workspace, "gemini", "session-1.json")
    messages = [build_gemini_message(name, {"input": 1000, "output": 100}) for name in "ab"]
    run.path.write_text(json.dumps({**GEMINI_HEADER, "messages": messages}, indent=2))
    run.call_hook()
    assert get_token_counts(run.check_report()) == {"gemini-2.5-pro": (2, 2000, 0, 200)}


@pytest.fixture
def copilot_run(workspace):
    run = Run(workspace, "copilot", ".copilot/session-state/run/events.jsonl")
    run.append_records(
        build_copilot_event("session.start", sessionId="run", selectedModel="gpt-4.1")
    )
    return run


def test_copilot_summary_replaces_the_estimates_of_an_older_release(copilot_run):
    message = build_copilot_event("assistant.message", content=LONG_TEXT)
    copilot_run.append_records(*[message, build_copilot_event("assistant.turn_end")] * 2)
    assert copilot_run.check_report(has_problem=True)["usd"] > 0.16
    metrics = {"requests": {"count": 2}, "usage": {"inputTokens": 5001, "outputTokens": 300}}
    copilot_run.append_records(
        build_copilot_event("session.shutdown", modelMetrics={"gpt-4.1": metrics})
    )
    assert get_token_counts(copilot_run.check_report()) == {"gpt-4.1": (2, 5001, 0, 300)}


def write_copilot_row(workspace, model, nano_aiu):
    with sqlite3.connect(workspace.home / ".copilot/session-store.db") as database:
        database.execute(
            "CREATE TABLE assistant_usage_events AS SELECT 1 id, 'run' session_id, ? created_at,"
            " ? model, ? total_nano_aiu, 9000 input_tokens, 10 output_tokens,"
            " 0 cache_read_tokens, 0 cache_write_tokens",
            [NOW, model, nano_aiu],
        )
    database.close()


def test_copilot_database_has_the_cost_in_credits(workspace, copilot_run):
    write_copilot_row(workspace, "new-model", 25e9)
    copilot_run.call_hook()
    assert workspace.run_cli_json("status")["spend"]["today_usd"] == 0.25


def test_copilot_local_model_is_free_once_an_event_shows_it(workspace, copilot_run):
    write_copilot_row(workspace, "my-model", None)
    copilot_run.call_hook()
    assert workspace.run_cli_json("status")["spend"]["today_usd"] > 0
    usage = {"model": "my-model", "inputTokens": 9000, "outputTokens": 10, "byokKind": "local_user"}
    copilot_run.append_records(build_copilot_event("session.usage_record", "a", usage=usage))
    assert copilot_run.check_report()["usd"] == 0


def write_opencode_messages(workspace, *messages):
    run = Run(workspace, "opencode", ".local/share/opencode/opencode.db")
    now_ms = int(time.time() * 1000)
    with sqlite3.connect(run.path) as database:
        database.executescript(
            "CREATE TABLE session (id, parent_id, directory, time_updated);"
            "CREATE TABLE message (id, session_id, time_created, time_updated, data);"
            "CREATE TABLE part (message_id, session_id, time_created, time_updated, data);"
        )
        database.execute(
            "INSERT INTO session VALUES ('run', NULL, ?, ?)", [str(workspace.root), now_ms]
        )
        for index, fields in enumerate(messages):
            message = {"role": "assistant", "modelID": "gpt-4.1", "providerID": "box", "cost": 0}
            for table, data in (("message", message | fields), ("part", {"text": LONG_TEXT})):
                row = [str(index), now_ms, now_ms, json.dumps(data)]
                database.execute(f"INSERT INTO {table} VALUES (?, 'run', ?, ?, ?)", row)
    database.close()
    run.call_hook()
    return run


@pytest.mark.parametrize(
    ("fields", "has_cost", "has_problem"),
    [
        ({"finish": "stop"}, True, True),
        ({"error": {"name": "Aborted"}}, True, False),
        ({}, False, False),
    ],
    ids=["finished", "aborted", "in progress"],
)
def test_opencode_response_without_counts(workspace, fields, has_cost, has_problem):
    run = write_opencode_messages(workspace, {"tokens": {"input": 0, "output": 0}, **fields})
    assert (run.check_report(has_problem)["usd"] > 0.08) == has_cost


def test_opencode_has_the_provider_endpoint_and_cost(workspace):
    config = '{"provider": {"box": {"options": {"baseURL": "http://box:1/v1",}}}} // A comment.'
    workspace.write_file(workspace.home / ".config/opencode/opencode.jsonc", config)
    tokens = {"input": 10, "output": 10}
    run = write_opencode_messages(
        workspace, {"tokens": tokens, "cost": 0.5}, {"tokens": tokens, "modelID": None}
    )
    run.check_report()
    assert [
        (usage.model, usage.provider, usage.endpoint, usage.recorded_usd)
        for usage in run.read_usages()
    ] == [("gpt-4.1", "box", "http://box:1/v1", cost) for cost in (0.5, 0)]


@needs_corpus
@pytest.mark.parametrize("name", ["codex", "gemini", "copilot"])
def test_captured_transcript_needs_no_estimate(workspace, name):
    run = Run(workspace, name)
    run.path.write_text((SHARED_DIRECTORY / "samples" / name / "transcript.jsonl").read_text())
    assert not any(usage.is_estimate for usage in run.read_usages())
    counts = get_token_counts(workspace.run_cli_json("report", run.path))
    assert list(counts.values()) == [(3, 3600, 2400, 150)]
