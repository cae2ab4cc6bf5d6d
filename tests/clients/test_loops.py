"""Loop detection by results, which each real client writes to its own transcript."""

import pytest
from real_clients import Claude, Codex, Copilot, Gemini, OpenCode

pytestmark = [
    pytest.mark.clients,
    pytest.mark.parametrize("client_class", [Claude, Codex, Gemini, Copilot, OpenCode]),
]

ATTEMPT_COUNT = 14
POLL_COUNT = 9


def create_client(client_class, workspace, script):
    """`job.sh` runs `script`, with the number of its executions in `$count`."""
    counter_path = workspace.home / "executions"
    workspace.write_file(
        "job.sh", f"echo x >> {counter_path}\ncount=$(wc -l < {counter_path})\n{script}\n"
    )
    if client_class is Gemini:  # Its own detector stops the fifth identical call.
        settings = {"model": {"disableLoopDetection": True}}
        workspace.write_file(workspace.home / ".gemini/settings.json", settings)
    client = client_class(workspace)
    client.install_gate()
    return client


def count_executions(workspace):
    return len((workspace.home / "executions").read_text().split())


def test_jittered_failing_loop_is_warned_then_blocked_then_ended(workspace, client_class):
    script = 'echo "$(date +%T) error: module ledger not found (took 0.${count}s)"; exit 1'
    client = create_client(client_class, workspace, script)
    turns = [
        client.build_shell_turn(f"sh job.sh 2>&1 | tail -n {20 + index}")
        for index in range(ATTEMPT_COUNT)
    ]
    model = client.run_turns(*turns)
    warning_index = model.request_text.find("this looks like a loop")
    block_index = model.request_text.find("BLOCKED [LOOP_")
    assert block_index >= 0
    if client_class is not Gemini:  # Its pre-tool hook cannot add a note to an allowed call.
        assert 0 <= warning_index < block_index
    assert count_executions(workspace) <= 8
    assert bool(model.remaining_turns) == (client_class is not Codex)


def test_poll_that_shows_progress_is_never_blocked(workspace, client_class):
    client = create_client(client_class, workspace, 'echo "imported $count of 40 tables"')
    model = client.run_turns(*[client.build_shell_turn("sh job.sh")] * POLL_COUNT)
    assert "BLOCKED [" not in model.request_text and "like a loop" not in model.request_text
    assert count_executions(workspace) == POLL_COUNT
