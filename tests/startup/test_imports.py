"""The exact modules that an ordinary call loads. Each one adds to the cost of every call."""

import json
import subprocess
import sys

import pytest
from workspace import format_usage_row

EVERY_CALL_MODULES = """
__main__ _startup _startup.fastjson _startup.fastos _startup.fastpath _util _util.clock
_util.deadline _util.digest _util.files _util.globs _util.text analyzers analyzers.analysis_state
analyzers.tool_calls budget budget.enforcer budget.meter config config.prices config.project_root
config.user_paths detectors detectors.key_files evaluation harnesses harnesses.adapter
harnesses.claude harnesses.transcript_files hook loops loops.call_digest model model.effects
model.tool_call model.usage orchestration orchestration.calls policy policy.block_codes secrets
storage storage.files storage.files.spend storage.files.store storage.journal storage.layout
storage.local storage.local.best_effort storage.local.call_deduplication storage.local.heartbeat
storage.local.session storage.project
""".split()
SHELL_MODULES = """
analyzers.git analyzers.git.command analyzers.language_dispatch analyzers.options
analyzers.program_dispatch analyzers.program_kinds analyzers.programs analyzers.programs.git
analyzers.programs.text_processors analyzers.shell analyzers.shell.interpreter
analyzers.shell.parser analyzers.shell.syntax detectors.commands detectors.git
""".split()
EDIT_MODULES = """
approvals approvals.dependency_additions catalog catalog.manifests detectors.protected_files
detectors.protected_paths storage.file_ownership
""".split()
NEW_SESSION_MODULES = """
budget.transcript_errors model.transcript_problem storage.files.pruning storage.local.installation
storage.local.transcript_problems
""".split()
SHA256_MODULE = "_sha2" if sys.version_info >= (3, 12) else "_sha256"
STANDARD_MODULES = {"_json", "fcntl", "gc", SHA256_MODULE}
TRACING_SCRIPT = """
import posix, sys
def print_modules_and_exit(status, exit=posix._exit, initial_names=set(sys.modules)):
    print(*sys.modules.keys() - initial_names, flush=True)
    exit(status)
posix._exit, __file__ = print_modules_and_exit, sys.argv.pop(1)
exec(open(__file__).read())
"""


def list_loaded_modules(workspace, payload, *options):
    launcher = workspace.runtime / "launcher.py"
    output = subprocess.check_output(
        [sys.executable, "-I", "-S", "-c", TRACING_SCRIPT, launcher, "hook", *options],
        input=json.dumps(payload),
        cwd=workspace.root,
        env=workspace.env,
        text=True,
    )
    return {name.removeprefix("approval_gate.") for name in output.split()}


def assert_loaded_modules(workspace, payload, extra_modules):
    names = list_loaded_modules(workspace, payload)
    assert names == {"approval_gate", *STANDARD_MODULES, *EVERY_CALL_MODULES, *extra_modules}


@pytest.mark.parametrize(
    ("tool", "arguments", "extra_modules"),
    [
        ("Read", {"file_path": "a.py"}, []),
        ("Edit", {"file_path": "a.py", "old_string": "a", "new_string": "b"}, EDIT_MODULES),
        ("Bash", {"command": "git status && grep -rn 'two words' src | head -20"}, SHELL_MODULES),
    ],
)
def test_ordinary_call_loads_exactly_these(installed_workspace, tool, arguments, extra_modules):
    workspace = installed_workspace
    workspace.write_file("a.py", "a")
    transcript = workspace.write_file("run.jsonl", format_usage_row(0.01))
    fields = {"session_id": "run", "transcript_path": str(transcript)}
    workspace.run_hook("ls", **fields)
    transcript.write_text(transcript.read_text() + format_usage_row(0.01))
    payload = workspace.build_payload(arguments, tool, **fields)
    assert_loaded_modules(workspace, payload, extra_modules)


def test_first_call_of_a_session_with_no_transcript_loads_exactly_these(installed_workspace):
    installed_workspace.run_hook("ls")
    payload = installed_workspace.build_payload({"file_path": "a.py"}, "Read")
    assert_loaded_modules(installed_workspace, payload, NEW_SESSION_MODULES)


@pytest.mark.parametrize(
    ("event_name", "slow_modules"),
    [("UserPromptSubmit", {"contextlib", "re", "typing"}), ("Stop", {"os"})],
)
def test_turn_event_loads_no_slow_module(installed_workspace, event_name, slow_modules):
    transcript = installed_workspace.write_file("run.jsonl", format_usage_row(0.01))
    fields = {"session_id": "run", "transcript_path": str(transcript)}
    installed_workspace.run_hook("ls", **fields)
    names = list_loaded_modules(installed_workspace, {"hook_event_name": event_name, **fields})
    assert "orchestration.turns" in names and not names & slow_modules


def test_silent_verdict_in_another_harness_loads_no_response(installed_workspace):
    transcript = installed_workspace.write_file("run.jsonl", "")
    payload = installed_workspace.build_payload("ls", transcript_path=str(transcript))
    names = list_loaded_modules(installed_workspace, payload, "--harness", "codex")
    assert {"harnesses.codex", "budget.enforcer"} <= names and "model.events" not in names
