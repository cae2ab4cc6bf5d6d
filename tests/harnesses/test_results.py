"""Each harness's transcript, in the shapes that its real client writes, read as results."""

import json
import sqlite3

import pytest

from approval_gate.harnesses import get_harness
from approval_gate.harnesses.gemini.results import find_agent_id
from approval_gate.harnesses.result_files import MAX_READ_BYTES, MIN_RESULT_COUNT
from approval_gate.harnesses.results import read_results
from approval_gate.harnesses.transcript_files import TranscriptCursor
from approval_gate.loops.call_digest import compute_call_digest
from approval_gate.model.call_result import PersonTurn

PERSON = "person"


class Agent:
    """Reads as the hook does: the cursor is serialized between reads."""

    def __init__(self, harness, path, **payload):
        self.path, self.stored_cursor, self.entries = path, "{}", []
        defaults = {"session_id": "s", "transcript_path": str(path), "cwd": "/app"}
        shell_call = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
        self.call = get_harness(harness).parse_tool_call({**defaults, **shell_call, **payload})

    def append_rows(self, *rows):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.writelines(row if isinstance(row, str) else json.dumps(row) + "\n" for row in rows)

    def read_entries(self, *new_rows):
        if new_rows:
            self.append_rows(*new_rows)
        cursor = TranscriptCursor(json.loads(self.stored_cursor))
        self.entries = list(read_results(self.call, cursor))
        self.stored_cursor = json.dumps(cursor.serialize_fields())
        return [
            PERSON if isinstance(entry, PersonTurn) else (entry.output, entry.is_error)
            for entry in self.entries
        ]

    def assert_last_call_matches_hook(self):
        assert compute_call_digest(self.entries[-1].call) == compute_call_digest(self.call)


def build_claude_call(call_id, name="Bash", arguments=None, **fields):
    block = {"type": "tool_use", "id": call_id, "name": name}
    block["input"] = arguments or {"command": "ls"}
    return {"type": "assistant", "cwd": "/app", "message": {"content": [block]}, **fields}


def build_claude_prompt(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def build_claude_result(call_id, content, is_error=False, **fields):
    block = {"type": "tool_result", "tool_use_id": call_id, "content": content}
    return build_claude_prompt([{**block, "is_error": is_error}], **fields)


@pytest.fixture
def claude(tmp_path):
    return Agent("claude", tmp_path / "s.jsonl")


def test_results_are_read_once_whatever_the_order_and_the_read_boundaries(claude):
    assert claude.read_entries() == []
    assert claude.read_entries(build_claude_call("a"), build_claude_call("b", "Glob")) == []
    line = json.dumps(build_claude_result("a", "Exit code 1\nprivate", is_error=True))
    assert claude.read_entries(build_claude_result("b", "x" * 100_000), line[:70]) != []
    assert claude.read_entries(line[70:]) == [("Exit code 1\nprivate", True)]
    claude.assert_last_call_matches_hook()
    assert claude.read_entries("\n") == claude.read_entries() == []
    assert "private" not in claude.stored_cursor and len(claude.stored_cursor) < 60


def test_rewritten_transcript_yields_only_new_results(claude):
    rows = [build_claude_prompt("Go"), build_claude_call("a"), build_claude_result("a", "one")]
    assert claude.read_entries({"padding": "x" * 5000}, *rows) == [PERSON, ("one", False)]
    claude.path.unlink()
    assert claude.read_entries(*rows, build_claude_result("b", "two")) == [("two", False)]
    assert claude.entries[0].call is None


@pytest.mark.parametrize(
    ("output_bytes", "result_count", "minimum", "maximum"),
    [
        (10_000, 600, MIN_RESULT_COUNT, 210),
        (200_000, 60, MIN_RESULT_COUNT, 59),
        (1 << 20, 20, 15, MAX_READ_BYTES >> 20),
    ],
)
def test_only_the_end_of_a_large_transcript_is_read(
    claude, output_bytes, result_count, minimum, maximum
):
    rows = [build_claude_result(str(index), "x" * output_bytes) for index in range(result_count)]
    assert minimum <= len(claude.read_entries(*rows)) <= maximum
    assert claude.entries[-1].call_id == str(result_count - 1)


def build_queued_command(prompt, **fields):
    attachment = {"type": "queued_command", "prompt": prompt, **fields}
    return {"type": "attachment", "attachment": attachment}


@pytest.mark.parametrize(
    ("row", "is_person"),
    [
        (build_claude_prompt("Again", turnOrigin="human", origin={"kind": "human"}), True),
        (build_claude_prompt([{"type": "text", "text": "Again"}]), True),
        (build_claude_prompt("<command-name>/test</command-name>"), True),
        (build_queued_command("Again", commandMode="prompt"), True),
        (build_queued_command("Done", commandMode="task-notification"), False),
        (build_queued_command("Again", origin={"kind": "peer"}), False),
        (build_claude_prompt("Again", turnOrigin="scheduled"), False),
        (build_claude_prompt("Again", origin={"kind": "auto-continuation"}), False),
        (build_claude_prompt("Again", isMeta=True), False),
        (build_claude_prompt("Summary", isCompactSummary=True), False),
        (build_claude_prompt("Work", isSidechain=True), False),
        (build_claude_prompt("Stop hook feedback:\nAgain"), False),
        (build_claude_prompt("<task-notification>Done</task-notification>"), False),
        (build_claude_prompt("<system-reminder>Again</system-reminder>"), False),
        ({"type": "user", "message": 3}, False),
    ],
)
def test_claude_person_turns(claude, row, is_person):
    assert claude.read_entries(row) == ([PERSON] if is_person else [])


@pytest.mark.parametrize(
    "template",
    [
        "ok\n<system-reminder>{0}</system-reminder>",
        "ok\nagentId: {0} (for resuming)\n<usage>duration_ms: {0}</usage>",
        "Command running in background with ID: {0}. Output is being written to: /tmp/{0}",
        "<persisted-output>\nOutput too large (40KB). Full output saved to: /tmp/{0}\n\nok",
        "<task_id>{0}</task_id>\n<status>running</status>",
    ],
)
def test_claude_generated_text_is_removed(claude, template):
    rows = [build_claude_call(call_id, "TaskOutput") for call_id in "12"]
    first, second = claude.read_entries(
        *rows, *(build_claude_result(call_id, template.format(call_id)) for call_id in "12")
    )
    assert first == second


def test_images_and_saved_outputs_are_compared_by_content(claude, tmp_path):
    for index, content in enumerate("AAB"):
        saved_path = tmp_path / f"{index}.txt"
        saved_path.write_text("line\n" * 10_000 + content)
        details = {"stdout": "line", "persistedOutputPath": str(saved_path)}
        claude.append_rows(
            build_claude_result(f"i{index}", [{"type": "image", "source": {"data": content}}]),
            build_claude_result(f"s{index}", "preview", toolUseResult=details),
        )
    entries = claude.read_entries()
    assert entries[:2] == entries[2:4] and len(set(entries)) == 4


def test_claude_relative_path_is_resolved_as_for_the_hook(tmp_path):
    arguments = {"file_path": "/app/a.txt"}
    agent = Agent("claude", tmp_path / "s.jsonl", tool_name="Read", tool_input=arguments)
    agent.read_entries(
        build_claude_call("a", "Read", {"file_path": "a.txt"}), build_claude_result("a", "text")
    )
    agent.assert_last_call_matches_hook()


@pytest.mark.parametrize(
    "name", ["s.jsonl", "s/subagents/agent-w.jsonl", "s/subagents/workflows/wf_1/agent-w.jsonl"]
)
def test_claude_subagent_has_its_own_results(claude, tmp_path, name):
    subagent = Agent("claude", tmp_path / name, agent_id="w", transcript_path=str(claude.path))
    fields = {"isSidechain": True, "agentId": "w"}
    subagent.append_rows(
        build_claude_prompt("Work", **fields), build_claude_result("a", "sub", **fields)
    )
    assert claude.read_entries(build_claude_result("b", "main")) == [("main", False)]
    assert subagent.read_entries() == [("sub", False)]


def build_codex_rows(name, arguments, output, *items, call_id="c"):
    call = {"type": "function_call", "arguments": json.dumps(arguments)}
    if isinstance(arguments, str):
        call = {"type": "custom_tool_call", "input": arguments}
    payloads = [
        {**call, "name": name, "call_id": call_id},
        *({"type": "item_completed", "item": item} for item in items),
        {"type": call["type"] + "_output", "call_id": call_id, "output": output},
    ]
    return [{"payload": payload} for payload in payloads]


def format_codex_output(status, output):
    header = f"Chunk ID: b0\nWall time: 0.3 seconds\nProcess {status}\nOriginal token count: 1"
    return f"{header}\nOutput:\n{output}"


@pytest.mark.parametrize(
    ("name", "arguments", "output"),
    [
        (
            "exec_command",
            {"cmd": "ls", "tty": True},
            format_codex_output("exited with code 2", "no"),
        ),
        ("shell_command", {"command": "ls"}, "Exit code: 2\nWall time: 1 seconds\nOutput:\nno\n"),
        (
            "shell",
            {"command": ["bash", "-lc", "ls"], "workdir": "/app"},
            json.dumps({"output": "no\n", "metadata": {"exit_code": 2, "duration_seconds": 1}}),
        ),
    ],
)
def test_codex_shell_formats(tmp_path, name, arguments, output):
    agent = Agent("codex", tmp_path / "rollout.jsonl")
    assert agent.read_entries(*build_codex_rows(name, arguments, output)) == [
        ("Exit code 2\nno", True)
    ]
    agent.assert_last_call_matches_hook()


def test_codex_polls_errors_and_prompts(tmp_path):
    agent = Agent("codex", tmp_path / "rollout.jsonl")
    poll_output = format_codex_output("running with session ID 7", "")
    failed_item = {"type": "McpToolCall", "id": "c", "status": "failed"}
    assert agent.read_entries(
        {"payload": {"type": "user_message", "message": "Go"}},
        {"payload": {"type": "message", "role": "user", "content": "<environment_context>"}},
        *build_codex_rows("write_stdin", {"session_id": 7}, poll_output),
        *build_codex_rows("apply_patch", "*** Begin Patch", "verification failed"),
        *build_codex_rows("mcp__shop__buy", {}, "Wall time: 1 seconds\nOutput:\nno", failed_item),
    ) == [PERSON, ("", False), ("verification failed", True), ("no", True)]


def test_codex_script_yields_each_inner_call_once(tmp_path):
    agent = Agent("codex", tmp_path / "rollout.jsonl")
    item = {"type": "CommandExecution", "id": "exec-1", "command": ["/bin/bash", "-lc", "ls"]}
    item |= {"status": "failed", "aggregated_output": "no\n", "exit_code": 2}
    header = "Script completed\nWall time 0.1 seconds\nOutput:\n"
    printed = {"chunk_id": "4a", "wall_time_seconds": 0.1, "exit_code": 2, "output": "no\n"}
    rows = build_codex_rows("exec", "script", header + json.dumps(printed), item)
    assert agent.read_entries(*rows[:2]) == [("Exit code 2\nno", True)]
    assert agent.entries[0].call_id == "exec-1"
    agent.assert_last_call_matches_hook()
    assert agent.read_entries(rows[2]) == []
    empty_poll = json.dumps({"chunk_id": "5b", "wall_time_seconds": 5.2, "output": ""})
    assert agent.read_entries(
        *build_codex_rows("exec", "poll", header + empty_poll),
        *build_codex_rows("exec", "script", "Script failed\nOutput:\nScript error:\nblocked"),
    ) == [("", False), ("Script error:\nblocked", True)]


def test_codex_polled_command_has_one_result_when_it_exits(tmp_path):
    agent = Agent("codex", tmp_path / "rollout.jsonl")
    output = format_codex_output("running with session ID 7", "start\n")
    rows = build_codex_rows("exec_command", {"cmd": "ls"}, output, call_id="a")
    assert agent.read_entries(*rows) == []
    for call_id, status, expected in [
        ("b", "running with session ID 7", ("b", False)),
        ("c", "exited with code 2", ("Exit code 2\nstart\nb\nc", True)),
    ]:
        output = format_codex_output(status, call_id)
        rows = build_codex_rows("write_stdin", {"session_id": 7}, output, call_id=call_id)
        assert agent.read_entries(*rows) == [expected]
    assert agent.entries[0].call_id == "a"
    agent.assert_last_call_matches_hook()


PATCH = '*** Begin Patch\n*** Update File: a.py\n-print("a")\n*** End Patch\n'


@pytest.mark.parametrize("literal", [json.dumps(PATCH), f"`{PATCH}`"])
def test_codex_patch_that_fails_in_a_script_has_its_call(tmp_path, literal):
    payload = {"tool_name": "apply_patch", "tool_input": {"command": PATCH}}
    agent = Agent("codex", tmp_path / "rollout.jsonl", **payload)
    error = "Script error:\napply_patch verification failed"
    script = f"await tools.apply_patch({literal})"
    rows = build_codex_rows("exec", script, f"Script failed\nOutput:\n{error}")
    assert agent.read_entries(*rows) == [(error, True)]
    agent.assert_last_call_matches_hook()


def build_gemini_call(call_id, output=None, command="ls"):
    fields = {"id": call_id, "name": "run_shell_command", "args": {"command": command}}
    if output is not None:
        fields["result"] = [{"functionResponse": {"response": {"output": output}}}]
    return fields


def build_gemini_message(*calls):
    return {"id": "m", "type": "gemini", "toolCalls": calls}


@pytest.mark.parametrize(
    "output",
    [
        "<untrusted_context>\nOutput: Error: no\nExit Code: 2\nProcess Group PGID: 19\n"
        "</untrusted_context>\n\n<hook_context>Warning</hook_context>",
        "Command: ls\nDirectory: (root)\nOutput: Error: no\nError: (none)\nExit Code: 2\n"
        "Signal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 19",
    ],
)
def test_gemini_repeats_a_message_but_not_its_results(tmp_path, output):
    agent = Agent("gemini", tmp_path / "session.jsonl")
    prompts = ["<session_context>", "Go", "Please continue.", "System: Potential loop detected."]
    first_call = build_gemini_call("a", output)
    assert agent.read_entries(
        *({"id": text, "type": "user", "content": [{"text": text}]} for text in prompts),
        {"id": "hook", "type": "user", "content": "Retry", "displayContent": [{"text": "Go"}]},
        build_gemini_message(first_call, build_gemini_call("b")),
    ) == [PERSON, ("Exit code 2\nError: no", True)]
    agent.assert_last_call_matches_hook()
    assert agent.read_entries(
        build_gemini_message(first_call, build_gemini_call("b", "Output: (empty)")),
        {"id": "u", "type": "user", "content": first_call["result"]},
    ) == [("", False)]


def test_gemini_subagent_is_identified_by_its_scheduled_call(tmp_path):
    main = Agent("gemini", tmp_path / "session.jsonl", tool_input={"command": "pwd"})
    subagent = Agent("gemini", tmp_path / "s/w.jsonl", transcript_path=str(main.path))
    main.append_rows(build_gemini_message(build_gemini_call("a", "Output: main")))
    assert subagent.read_entries(
        {"id": "u", "type": "user", "content": [{"text": "Work"}]},
        build_gemini_message(build_gemini_call("b", "Output: sub"), build_gemini_call("c")),
    ) == [("sub", False)]
    assert main.read_entries() == [("main", False)]
    assert (find_agent_id(main.call), find_agent_id(subagent.call)) == ("", "w")


def test_copilot_separates_a_subagent_from_its_parent(workspace):
    def build_event(event_type, agent_id=None, **fields):
        return {"type": event_type, "data": fields, "agentId": agent_id}

    path = workspace.home / ".copilot/session-state/s/events.jsonl"
    main = Agent("copilot", path, toolName="task", toolArgs={"prompt": "Work"})
    subagent = Agent("copilot", path, session_id="w", parentAgentId="s")
    shell_call = {"toolName": "bash", "arguments": {"command": "ls"}, "parentToolCallId": "a"}
    shell_result = {"content": "no\n<shellId: 4 completed with exit code 2>"}
    assert main.read_entries(
        build_event("user.message", content="Go"),
        build_event("hook.end", hookType="agentStop", output={"reason": "Retry"}),
        build_event("user.message", content="Retry", delivery="queued"),
        build_event("user.message", content="Go on", isAutopilotContinuation=True),
        build_event(
            "tool.execution_start", toolCallId="a", toolName="task", arguments={"prompt": "Work"}
        ),
        build_event("user.message", "w", content="Work", source="agent-s"),
        build_event("tool.execution_start", "w", toolCallId="b", **shell_call),
        build_event("tool.execution_complete", "w", toolCallId="b", result=shell_result),
        build_event(
            "tool.execution_complete", toolCallId="a", success=False, error={"message": "Denied"}
        ),
    ) == [PERSON, ("Denied", True)]
    assert subagent.read_entries() == [("Exit code 2\nno", True)]
    main.assert_last_call_matches_hook()
    subagent.assert_last_call_matches_hook()


def test_opencode_part_is_read_when_it_finishes(workspace):
    path = workspace.home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript(
        "CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, data);"
        "CREATE TABLE message (id, data); INSERT INTO message VALUES"
        """ ('user', '{"role":"user"}'), ('assistant', '{"role":"assistant"}')"""
    )

    def write_part(part_id, role="assistant", session_id="s", **part):
        row = (part_id, role, session_id, 1, json.dumps(part))
        database.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?)", row)

    def write_tool_part(part_id, session_id="s", **state):
        state["input"] = {"command": "ls"}
        write_part(part_id, session_id=session_id, type="tool", tool="bash", state=state)

    agent = Agent("opencode", path, sessionID="s", tool="bash", args={"command": "ls"})
    write_part("p1", "user", type="text", text="Go")
    write_part("p2", "user", type="text", text="Continue", synthetic=True)
    write_part("p3", type="text", text="Working")
    write_tool_part("p4", status="running")
    write_tool_part("p5", status="error", error="BLOCKED")
    write_tool_part("p6", session_id="child", status="completed", output="sub")
    assert agent.read_entries() == [PERSON, ("BLOCKED", True)]
    output = "no\n\n\n<hook_context>Warning</hook_context>"
    write_tool_part("p4", status="completed", output=output, metadata={"exit": 2})
    assert agent.read_entries() == [("Exit code 2\nno", True)]
    agent.assert_last_call_matches_hook()
    assert agent.read_entries() == []
    database.close()
