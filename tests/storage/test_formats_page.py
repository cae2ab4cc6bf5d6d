"""docs/formats.md lists exactly the files and fields that the product writes."""

import json
import re
from fnmatch import fnmatchcase

from workspace import CHARGE_COMMAND, REPOSITORY, format_usage_row

from approval_gate import Gate
from approval_gate.cli import main
from approval_gate.notifications import outbox
from approval_gate.server import authentication
from approval_gate.storage.local.failures import record_failure
from approval_gate.storage.local.user_installation import record_user_installation
from approval_gate.storage.project import Project

DIRECTORY_ALIASES = {
    "home/.config/approval-gate/": "CONFIG/",
    "home/.local/share/approval-gate/": "DATA/",
    "home/.cache/approval-gate/": "CACHE/",
    "app/": "",
}
# These belong to the owner, the agent or a harness, although the gate may edit them.
OTHER_FILES = (
    ".git/*",
    ".claude/*",
    "*.config.json",
    "approved-*",
    "STATE.json",
    "package.json",
    "summarize.py",
    "home/*.jsonl",
)
# These exist only during a write, after a fault, or for a large transcript.
TRANSIENT_FILES = ("*transaction.json", "*.tmp", "*deliveries.json", "*/deferred/*", "CACHE/*")
# This exists only between two hook events of Copilot CLI.
TRANSIENT_FILES += ("DATA/interrupts/*",)
METERED_SCRIPT = """\
from openai import OpenAI
client = OpenAI()
for index in range(100):
    client.responses.create(model="gpt-4o", input="Summarize")
"""


def run_cli(workspace, *args):
    assert main([*map(str, args), "--target", str(workspace.root)]) == 0


def exercise_loop_detection(workspace):
    gate = Gate(workspace.root)
    for index in range(5):
        verdict = workspace.check_call("make test", session_id="loop", call_id=f"call-{index}")
        gate.record_result(f"call-{index}", "1 failed", is_error=True, session_id="loop")
    assert verdict.rule == "LOOP_CONSECUTIVE"


def exercise_turn_ceilings(workspace):
    user_config = workspace.home / ".config/approval-gate/budget-guard.config.json"
    user_config.write_text(json.dumps({"total_daily_cost_ceiling_usd": 12}))
    record_user_installation()
    Gate(workspace.root).record_usage("llama3", provider="ollama")
    Gate(workspace.root).record_usage("deepseek-chat", provider="deepseek", cost_usd=2)
    transcript = workspace.home / "turn.jsonl"
    transcript.write_text(format_usage_row(1, model="deepseek-chat"))
    payload = workspace.build_payload("ls", session_id="turn", transcript_path=str(transcript))
    environment = {"ANTHROPIC_BASE_URL": "http://127.0.0.1"}
    workspace.send_payload(payload, CLAUDE_CODE_SESSION_ATTENDED="1", **environment)
    result = workspace.send_payload(payload | {"hook_event_name": "UserPromptSubmit"})
    assert "BLOCKED [TOTAL_DAILY_BUDGET]" in result.stdout
    run_cli(workspace, "budget", "raise", 5, "--total-today")
    run_cli(workspace, "budget", "raise", "--undo")


def exercise_product(workspace):
    small_charge = CHARGE_COMMAND.replace("5000", "100")
    allowances = {"PAYMENT_API_WRITE": {"per_act": 1, "per_day": 1}}
    workspace.write_config(allowances=allowances, when_attended="ask")
    authentication.set_address("http://127.0.0.1")
    authentication.redeem_link(authentication.create_sign_in_link().rpartition("/")[2])
    authentication.create_sign_in_link()
    commands = [CHARGE_COMMAND, "npm install left-pad", "git push mirror main", small_charge]
    for command in [*commands, CHARGE_COMMAND]:
        workspace.check_call(command, session_id="run")
    run_cli(workspace, "request", "--ticket", 1, "--why", "Hosting")
    run_cli(workspace, "decide", 1, "approve", "--times", 2)
    run_cli(workspace, "decide", 2, "approve", "--always")
    run_cli(workspace, "decide", 3, "deny")
    run_cli(workspace, "state", "revenue", 1, "shop", "order-1")
    workspace.check_call(CHARGE_COMMAND)
    manifest = {"file_path": str(workspace.write_file("package.json", {}))}
    workspace.check_call({**manifest, "content": '{"dependencies": {"is-odd": "1"}}'}, "Write")
    transcript = workspace.home / "run.jsonl"
    for usd in (9, 2):
        with transcript.open("a") as file:
            file.write(format_usage_row(usd))
        workspace.check_call("ls", session_id="costly", transcript_path=str(transcript))
    run_cli(workspace, "budget", "raise", 5)
    workspace.check_call(CHARGE_COMMAND + "0")
    workspace.check_call(CHARGE_COMMAND + "0")
    run_cli(workspace, "request", "--ticket", 5, "--why", "Hosting")
    probe = workspace.build_payload(CHARGE_COMMAND + "1", agent_type="reviewer", agent_id="1")
    workspace.send_payload(probe, GATE_GUARD_PROBE="1")
    workspace.send_payload(probe, CLAUDE_CODE_SESSION_ATTENDED="1")
    workspace.write_file("summarize.py", METERED_SCRIPT)
    verdict = workspace.check_call("python summarize.py")
    assert verdict.rule == "METERED_API"
    run_cli(workspace, "decide", verdict.ticket, "approve", "--always")
    exercise_loop_detection(workspace)
    exercise_turn_ceilings(workspace)
    # Added last, so that no hook process starts a sender.
    assert main(["notify", "add", "json://127.0.0.1/"]) == 0
    run_cli(workspace, "request", "--tier", "OTHER", "--ask", "More", "--why", "Need")
    record_failure(Project(str(workspace.root)), "save state", OSError())


def list_field_paths(value, prefix=()):
    """Yield the path of each object key in `value`. An array adds nothing to a path."""
    for item in value if isinstance(value, list) else ():
        yield from list_field_paths(item, prefix)
    for key, item in value.items() if isinstance(value, dict) else ():
        yield (*prefix, key)
        yield from list_field_paths(item, (*prefix, key))


def read_field_paths(path):
    if not re.search(r"\.(json|jsonl|head)$", path.name):
        return set()
    lines = filter(str.strip, path.read_text().splitlines())
    return set(list_field_paths(list(map(json.loads, lines))))


def collect_written_files(workspace):
    """Return the paths of the gate's files, by their names on the page."""
    top_directory, paths = workspace.root.parent, {}
    for path in top_directory.rglob("*"):
        name = path.relative_to(top_directory).as_posix()
        for directory, alias in DIRECTORY_ALIASES.items():
            name = re.sub(f"^{re.escape(directory)}", alias, name)
        if path.is_file() and not matches_any(name, OTHER_FILES):
            paths[name] = path
    return paths


def matches_any(name, patterns):
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def read_documented_files():
    """Return the field paths that the page gives for each file pattern."""
    page = (REPOSITORY / "docs/formats.md").read_text()
    rows = re.findall(r"^\| `([^`]+)` \|([^|]*)\|[^|]+\|$", page, re.MULTILINE)
    return {
        pattern: {
            tuple(f"{prefix}{name}".split("."))
            for prefix, names in re.findall(r"`([\w.*]*)(?:\{([^}]+)\})?`", cell)
            for name in names.split(", ")
        }
        for pattern, cell in rows
    }


def is_documented(field_path, documented_paths):
    return any(
        len(field_path) <= len(path) and all(map(fnmatchcase, field_path, path))
        for path in documented_paths
    )


def test_page_lists_the_files_and_fields_that_are_written(installed_workspace, monkeypatch):
    monkeypatch.setattr(outbox, "start_sender_if_pending", lambda: None)
    exercise_product(installed_workspace)
    documented_files = read_documented_files()
    unwritten_patterns = set(documented_files)
    for name, path in collect_written_files(installed_workspace).items():
        patterns = [pattern for pattern in documented_files if fnmatchcase(name, pattern)]
        assert patterns, name
        unwritten_patterns -= set(patterns)
        if ("**",) not in (documented_paths := documented_files[patterns[0]]):
            fields = read_field_paths(path)
            assert not [field for field in fields if not is_documented(field, documented_paths)], (
                name
            )
    assert not [name for name in unwritten_patterns if not matches_any(name, TRANSIENT_FILES)]


def test_each_documented_field_is_named_in_the_source():
    source = "".join(path.read_text() for path in (REPOSITORY / "src").rglob("*.py"))
    source_names = set(re.findall(r'(\w+)["=:]', source))
    paths = set().union(*read_documented_files().values())
    assert {name for path in paths for name in path if "*" not in name} <= source_names
