"""Loop detection with results, through `record_result` and through a transcript alike."""

import statistics
import uuid

import pytest
from scripted_runs import ApiRun, TranscriptRun, edit_file, repeat_steps, run_shell
from workspace import SHARED_DIRECTORY, needs_corpus, read_json_lines

from approval_gate import Gate
from approval_gate._util import UserError

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line {}, in f\nKeyError: "user"'
JITTERED_FAILURES = [
    run_shell(f"npm run build | tail -{index}", "error TS2307", True) for index in range(30)
]


def spell_number(number):
    """A word for each number, for text that no normalization may take for a counter."""
    return "".join(chr(ord("a") + int(digit)) for digit in f"{number:03}")


HEALTHY_ROUNDS = {
    "poll with progress": lambda i: [run_shell("curl -s localhost/job", f'{{"done": {i}}}')],
    "poll with slow progress": lambda i: [run_shell("sleep 30; cat job.log", f"{i // 15} done")],
    "status with slow progress": lambda i: [run_shell("job status", f"running: {i // 10}0%")],
    "paging down": lambda i: [("mcp__browser__press_key", {"key": "PageDown"}, f"row {i}", False)],
    "clicking next": lambda i: [
        ("mcp__browser__click", {"element": "Next"}, "OK", False),
        ("mcp__browser__wait_for", {"text": "Loaded"}, "OK", False),
        ("mcp__browser__snapshot", {}, f"page {i}", False),
    ],
    "bisecting": lambda i: [
        run_shell("pytest -q", "1 failed", True),
        run_shell("git bisect bad", f"Bisecting: {90 - i} revisions left"),
    ],
    "edits through an unknown tool": lambda i: [
        ("mcp__ide__refactor", {"symbol": f"f{i}"}, "OK", False),
        run_shell("pytest -q", "20 passed in 0.3s"),
    ],
    "fewer failures": lambda i: [edit_file(i), run_shell("pytest", f"{50 - i // 3} failed", True)],
    "unused functions": lambda i: [run_shell(f"rg -w f{i}", "Exit code 1", True), edit_file(i)],
    "files that may exist": lambda i: [run_shell(f"cat {i}/a.ini", f"{i}/a.ini: not found", True)],
    "routes that must refuse": lambda i: [run_shell(f"curl -f localhost/{i}", "error 401", True)],
    "growing size": lambda i: [run_shell("du -sh out", f"{100 + i}M out")],
    "falling estimate": lambda i: [run_shell("job status", f"time remaining: {40 - i}m 10s")],
    "next date": lambda i: [("backfill", {}, f"loaded 2026-03-{i + 1:02}", False)],
    "queue of ids": lambda i: [("take_job", {}, f'{{"id": "job_9f{i}c7a"}}', False)],
    "retries that succeed": lambda i: [
        ("update_row", {"id": i}, reply, reply != "OK") for reply in ("locked", "OK")
    ],
    "many edits": lambda i: [edit_file(i)],
    "silent commands": lambda i: [run_shell(f"convert {i}.png {i}.jpg")],
    "appending lines": lambda i: [run_shell(f"echo {i} >> numbers.txt")],
    "a batch of writes": lambda i: [("label_issue", {"id": i}, f"Labelled {i}", False)],
    "a batch with failures": lambda i: [
        ("get_user", {"id": i}, *((spell_number(i), False) if i % 2 else ("not found", True)))
    ],
    "an edit that sometimes fails": lambda i: [
        edit_file(i, "String to replace not found", True),
        ("Read", {"file_path": "a.py"}, f"version {i}", False),
        edit_file(f"{i}b"),
    ],
}
STUCK_ROUNDS = {
    "output filter": lambda i: [JITTERED_FAILURES[i]],
    "hidden exit status": lambda i: [run_shell(f"make 2>&1 | head -{i}", "a.c: error: bad type")],
    "numbered log": lambda i: [run_shell(f"npm test > out{i}.log", "exit 1", True)],
    "same error after each edit": lambda i: [
        edit_file(i),
        ("Read", {"file_path": "a.py"}, f"version {i}", False),
        run_shell("python a.py", TRACEBACK.format(10 + i), True),
    ],
    "numbered scripts": lambda i: [
        ("Write", {"file_path": f"v{i}.py", "content": "import sdk"}, "Created", False),
        run_shell(f"python v{i}.py", f'File "/app/v{i}.py", line {i}\nNo module named sdk', True),
    ],
    "moving compiler error": lambda i: [
        edit_file(i),
        run_shell("tsc | head", f"a.tsx({i},6): error TS2786 (build {i:02}c0ffee1)"),
    ],
    "click with no effect": lambda i: [
        ("mcp__browser__click", {"ref": f"e{i}"}, "OK", False),
        ("mcp__browser__snapshot", {}, f'button "Continue" [ref=e{i + 1}]', False),
    ],
    "addresses in a crash": lambda i: [
        edit_file(i),
        run_shell("./app", f"=={49000 + i}== use-after-free at 0x60f{i}ea7", True),
    ],
    "pytest quoting the edit": lambda i: [
        edit_file(i),
        run_shell("pytest", f"    x = {spell_number(i)}\n> f(x)\nE   KeyError\n1 failed", True),
    ],
    "code frame quoting the edit": lambda i: [
        edit_file(i),
        run_shell("jest", f"TypeError: f\n> 12 | f({spell_number(i)})\n     | ^", True),
    ],
    "varied seed": lambda i: [run_shell(f"npm test -- --seed={i}", "no module", True)],
    "one error for every number": lambda i: [run_shell(f"./run {i}", "no module", True)],
    "varied read limit": lambda i: [("Read", {"file_path": "a", "limit": i}, "text", False)],
    "two errors in turn": lambda i: [edit_file(i), run_shell("make", f"error {i % 2}", True)],
    "edit that never applies": lambda i: [edit_file(i, f"String not found: old_{i}", True)],
    "edit and revert": lambda i: [edit_file(i % 2), run_shell("pytest", "1 failed", True)],
    "numbered echo": lambda i: [run_shell(f"echo p{i}", f"p{i}")],
    "guessed paths": lambda i: [run_shell(f"cat {i}/app.ini", f"{i}/app.ini: No such file", True)],
    "rereading in any order": lambda i: [
        ("Read", {"file_path": f"{i * i % 7}.py"}, spell_number(i * i % 7), False)
    ],
}


class Page:
    def __init__(self, number):
        self.number = number


@pytest.fixture(params=[ApiRun, TranscriptRun])
def run(request, workspace):
    return request.param(workspace)


def find_first_block(verdicts):
    return next((index for index, verdict in enumerate(verdicts) if not verdict.allowed), None)


@pytest.mark.parametrize("name", HEALTHY_ROUNDS)
def test_healthy_run_is_neither_blocked_nor_warned(run, name):
    verdicts = run.run_steps(repeat_steps(HEALTHY_ROUNDS[name], 22))
    assert [verdict.message for verdict in verdicts if verdict.message] == []


@pytest.mark.parametrize("name", STUCK_ROUNDS)
def test_stuck_run_is_warned_then_blocked(run, name):
    verdicts = run.run_steps(repeat_steps(STUCK_ROUNDS[name], 33 if "guessed" in name else 17))
    index = find_first_block(verdicts)
    assert verdicts[index].rule == "LOOP_WINDOW"
    assert any("looks like a loop" in verdict.message for verdict in verdicts[:index])


@pytest.mark.parametrize(
    "template",
    [
        "2027-01-10T12:00:{0:02}.{0}Z no data",
        "[10:{0:02}:07] no data",
        "no data in {0}.{0}5s",
        "no data after 1m {0} seconds",
        '{{"data": null, "elapsed_ms": {0}, "timestamp": 17000000{0:02}}}',
        '{{"data": null, "request_id": "req_{0}f{0}c"}}',
        "(node:12{0}) no data in <Table at 0x7f{0}a0>",
        "attempt {0}: no data",
        "no data\n" * 4000 + "12:00:{0:02}\n" + "no data\n" * 4000 + "took {0} ms",
    ],
    ids=range(9),
)
def test_volatile_text_is_no_progress(run, template):
    verdicts = run.run_steps([run_shell("./report", template.format(i * 3)) for i in range(5)])
    assert [verdict.rule for verdict in verdicts[:4]] == [None] * 3 + ["LOOP_CONSECUTIVE"]


@pytest.mark.parametrize(
    ("step", "limit"),
    [
        (run_shell("job status", "queued"), 16),
        (("BashOutput", {"bash_id": "b1"}, "", False), 30),
        (run_shell("sleep 60; gh pr checks", "pending"), 50),
    ],
)
def test_unchanged_poll_is_blocked_later_the_longer_it_waits(run, step, limit):
    verdicts = run.run_steps([step] * 55)
    assert find_first_block(verdicts) == limit + 1
    assert verdicts[limit + 1].rule == "LOOP_WINDOW"


@pytest.mark.parametrize("healthy_count", range(6, 19, 3))
def test_loop_after_healthy_work_is_warned_and_blocked_within_14_calls(run, healthy_count):
    run.run_steps([run_shell(f"cat {i}", spell_number(i)) for i in range(healthy_count)])
    verdicts = run.run_steps(JITTERED_FAILURES[:14])
    index = find_first_block(verdicts)
    assert verdicts[index].rule == "LOOP_WINDOW"
    assert any(verdict.notes for verdict in verdicts[:index])


def test_long_poll_with_progress_gets_no_note_about_edits(run):
    verdicts = run.run_steps(repeat_steps(HEALTHY_ROUNDS["poll with progress"], 30))
    assert not any(verdict.message for verdict in verdicts)


def test_loop_that_ignores_its_blocks_is_ended_and_logged(run):
    verdicts = run.run_steps(JITTERED_FAILURES[:12])
    assert [verdict.end_run for verdict in verdicts] == [False] * 11 + [True]
    log = read_json_lines(run.workspace.root / "approvals/budget-blocked.jsonl")
    assert [record["rule"] for record in log] == ["LOOP_WINDOW"] * 4
    assert "npm run build | tail -11" in run.workspace.run_cli("log")


def test_different_approach_passes_and_its_progress_ends_the_loop(run):
    assert run.run_steps(JITTERED_FAILURES[:9])[-1].rule == "LOOP_WINDOW"
    assert all(run.run_steps([run_shell("cat tsconfig.json", "{}"), edit_file(0)]))
    assert run.run_step(run_shell("npm run build", "built")).allowed


def test_persons_turn_starts_afresh(run):
    for _ in range(12):
        assert not run.run_step(run_shell("pytest", "1 failed", True)).message
        run.send_prompt()


def test_persons_turn_lifts_a_block(run):
    assert run.run_steps(JITTERED_FAILURES[:9])[-1].rule == "LOOP_WINDOW"
    run.send_prompt()
    assert all(run.run_steps(JITTERED_FAILURES[:8]))


def test_parallel_results_give_a_warning_before_any_block(run):
    call_ids = [uuid.uuid4().hex for _ in range(12)]
    for call_id, (name, arguments, _, _) in zip(call_ids, JITTERED_FAILURES, strict=False):
        assert run.check_call(name, arguments, call_id, "").allowed
    for call_id in reversed(call_ids):
        run.record_result(call_id, "error TS2307", True, "")
    verdicts = run.run_steps(JITTERED_FAILURES[12:20])
    index = find_first_block(verdicts)
    assert verdicts[index].rule == "LOOP_WINDOW" and verdicts[index - 1].notes


def build_delegation(index):
    return "Agent", {"prompt": f"Fix it, {spell_number(index)}"}, spell_number(index), False


def test_chain_of_subagents_that_fail_alike_is_ended(run):
    verdicts = []
    for index in range(14):
        verdicts.append(run.run_step(build_delegation(index)))
        if verdicts[-1].allowed:
            verdicts.append(run.run_step(run_shell("make", "no compiler", True), f"a{index}"))
    assert verdicts[find_first_block(verdicts)].rule == "LOOP_WINDOW"
    assert verdicts[-1].end_run


def test_subagents_that_only_delegate_are_a_chain(run):
    verdicts = [
        run.check_call(*build_delegation(index)[:2], uuid.uuid4().hex, f"a{index}")
        for index in range(12)
    ]
    assert [verdict.rule for verdict in verdicts] == [None] * 7 + ["LOOP_WINDOW"] * 5
    assert verdicts[-1].end_run


def test_subagents_that_each_find_something_are_no_chain(run):
    for index in range(14):
        steps = [run_shell("make", "no compiler", True), run_shell(f"cat {index}.c", f"{index}x")]
        assert all([run.run_step(build_delegation(index)), *run.run_steps(steps, f"a{index}")])


def test_blocked_call_with_new_idempotency_keys_is_ended(run):
    command = "curl https://api.stripe.com/v1/charges -d amount=500 -H 'Idempotency-Key: k{}'"
    verdicts = run.run_steps([run_shell(command.format(index)) for index in range(8)])
    assert {(verdict.rule, verdict.ticket) for verdict in verdicts} == {("PAYMENT_API_WRITE", 1)}
    assert verdicts[-1].end_run


def test_output_is_never_stored(run):
    run.run_steps([run_shell(f"./a {index}", "confidential-text", True) for index in range(9)])
    paths = [path for path in run.workspace.root.glob("*/**/*") if path.is_file()]
    assert paths and not [path for path in paths if b"confidential-text" in path.read_bytes()]


@pytest.mark.parametrize(
    ("config", "rule"),
    [
        ({"enabled": False}, None),
        ({"enabled": False, "loop_detector": {"enabled": True}}, "LOOP_WINDOW"),
        ({"loop_detector": {"enabled": False}}, None),
        ({"loop_detector": {"max_repeats": 0}}, None),
        ({"loop_detector": {"max_repeats": 20}}, None),
    ],
)
def test_loop_detection_has_its_own_settings(run, config, rule):
    run.workspace.write_budget_config(**config)
    assert run.run_steps(JITTERED_FAILURES[:10])[-1].rule == rule


@pytest.mark.parametrize(
    "build_output", [lambda i: {"page": i}, Page, lambda i: bytes([0, i]), float]
)
def test_output_may_be_any_object(workspace, build_output):
    steps = [("next_page", {}, build_output(index), False) for index in range(8)]
    assert all(ApiRun(workspace).run_steps(steps))


def test_call_id_must_be_a_string(workspace):
    with pytest.raises(UserError, match="call_id must be a string, got int"):
        Gate(workspace.root).record_result(7, output="")


@needs_corpus
def test_corpus_runaways_are_stopped_early_and_healthy_runs_are_not(workspace):
    delays, missed_ids, interrupted_ids = [], [], []
    for case in read_json_lines(SHARED_DIRECTORY / "corpus/loops.jsonl"):
        run, block_index = ApiRun(workspace), None
        for index, call in enumerate(case["calls"]):
            step = call["tool_name"], call["tool_input"], call["result"], call["failed"]
            verdict = run.run_step(step)
            assert verdict.rule != "INTERNAL_ERROR", case["id"]
            if verdict.end_run or str(verdict.rule).startswith("LOOP_"):
                block_index = index
                break
        if block_index is None:
            missed_ids += [case["id"]] * bool(case.get("runaway"))
        elif not case.get("runaway"):
            interrupted_ids.append(case["id"])
        elif "stuck_from" in case:
            delays.append(block_index - case["stuck_from"])
    assert interrupted_ids == []
    assert len(missed_ids) <= 1, missed_ids
    assert statistics.median(delays) <= 8
