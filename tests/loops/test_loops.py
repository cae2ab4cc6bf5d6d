import pytest
from workspace import SHARED_DIRECTORY, needs_corpus, read_json_lines


def check_calls(workspace, calls, session_id="run", **options):
    """Each of `calls` is a shell command, its arguments, or a pair of arguments and tool name."""
    arguments = [call if isinstance(call, tuple) else (call,) for call in calls]
    return [workspace.check_call(*args, session_id=session_id, **options) for args in arguments]


def find_first_block(workspace, calls):
    """Return the one-based position and the rule of the first blocked call, or None."""
    for position, verdict in enumerate(check_calls(workspace, calls), 1):
        if not verdict.allowed:
            return position, verdict.rule
    return None


def build_edit(text):
    return {"file_path": "a.py", "old_string": "x", "new_string": str(text)}, "Edit"


def test_four_consecutive_calls_are_a_loop_despite_different_descriptions(workspace):
    calls = [
        {"command": "make  test", "description": str(index), "timeout": index} for index in range(9)
    ]
    assert find_first_block(workspace, calls) == (4, "LOOP_CONSECUTIVE")


@pytest.mark.parametrize("length", range(2, 9))
def test_cycle_is_stopped_by_its_sixth_round(workspace, length):
    position, rule = find_first_block(workspace, [f"cat {index}" for index in range(length)] * 10)
    assert rule == "LOOP_WINDOW" and 5 * length < position <= 6 * length


def test_six_calls_in_a_window_of_twenty_are_a_loop(workspace):
    assert find_first_block(workspace, ["npm test", "npm run build"] * 9) == (11, "LOOP_WINDOW")


def test_new_reads_are_no_progress_but_a_new_command_may_be(workspace):
    assert all(
        check_calls(
            workspace, [call for index in range(9) for call in ("pytest", f"python fix.py {index}")]
        )
    )
    assert (
        find_first_block(
            workspace, [call for index in range(9) for call in ("make", f"cat {index}")]
        )[0]
        == 11
    )


def test_repeat_after_a_new_edit_gets_only_a_note(workspace):
    verdicts = check_calls(
        workspace, [call for index in range(40) for call in (build_edit(index), "pytest")]
    )
    assert all(verdicts) and sum(len(verdict.notes) for verdict in verdicts) == 1


def test_the_same_edits_again_are_no_progress(workspace):
    assert (
        find_first_block(workspace, [build_edit(1), "pytest", build_edit(2), "pytest"] * 10)[1]
        == "LOOP_WINDOW"
    )


@pytest.mark.parametrize("poll", [({"task_id": "1"}, "TaskOutput"), "sleep 5; tail build.log"])
def test_polling_is_blocked_after_100_waits(workspace, poll):
    assert find_first_block(workspace, [poll] * 120) == (101, "LOOP_WINDOW")


def test_each_subagent_has_its_own_history(workspace):
    assert all(check_calls(workspace, ["ls"], agent_id=str(index % 5))[0] for index in range(15))


def test_another_agents_edit_is_progress(workspace):
    for index in range(9):
        assert all(
            check_calls(workspace, [build_edit(index)], agent_id="worker")
            + check_calls(workspace, ["pytest"])
        )


def test_timeouts_and_comments_in_a_command_are_ignored(workspace):
    assert (
        find_first_block(
            workspace, [f"timeout {index} pytest # try {index}" for index in range(9)]
        )[0]
        == 4
    )


def test_ignored_tool_is_never_a_loop(workspace):
    workspace.write_budget_config(loop_detector={"ignore_tools": ["bash"]})
    assert find_first_block(workspace, ["ls"] * 30) is None


def test_loop_that_ignores_its_block_is_ended(workspace):
    assert [verdict.end_run for verdict in check_calls(workspace, ["ls"] * 7)] == [False] * 6 + [
        True
    ]


@needs_corpus
def test_healthy_real_runs_pass_and_the_runaway_is_blocked(workspace):
    healthy_block_count = runaway_block_count = 0
    for run in read_json_lines(SHARED_DIRECTORY / "corpus/runs.jsonl"):
        calls = [(call["tool_input"], call["tool_name"]) for call in run["calls"]]
        rules = {verdict.rule for verdict in check_calls(workspace, calls, run["id"])}
        assert "INTERNAL_ERROR" not in rules, run["id"]
        if rules & {"LOOP_CONSECUTIVE", "LOOP_WINDOW"}:
            runaway_block_count += bool(run.get("runaway"))
            healthy_block_count += not run.get("runaway")
    assert healthy_block_count <= 2
    assert runaway_block_count == 1


def test_window_of_zero_disables_the_window_rule(workspace):
    workspace.write_budget_config(loop_detector={"window": 0})
    calls = [call for index in range(7) for call in ("make", f"cat {index}")]
    assert find_first_block(workspace, calls) is None


def test_run_that_its_harness_cannot_end_is_not_reported_as_ended(installed_workspace):
    for _ in range(8):
        result = installed_workspace.run_hook("ls", session_id="run", turn_id="codex-turn")
    assert "BLOCKED [LOOP_CONSECUTIVE]" in result.stderr and "being ended" not in result.stderr
    log = read_json_lines(installed_workspace.root / "approvals/budget-blocked.jsonl")
    assert len(log) == 5 and not any(record.get("run_ended") for record in log)
