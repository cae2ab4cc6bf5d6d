"""The bundle removes annotations, except those that define the fields of a record."""

import json
import subprocess
import sys

from workspace import format_usage_row

FIELD_LISTING_SCRIPT = """
import dataclasses, importlib, json, sys

directory, origin, *names = sys.argv[1:]
sys.path.append(directory + "/..")
if origin == "bundle":
    __file__, sys.argv[1:] = directory + "/launcher.py", ["hook"]
    exec(open(__file__).read().removesuffix("main()\\n"))
    assert type(sys.meta_path[0]).__name__ == "BundleFinder"
fields = {}
for module in map(importlib.import_module, names):
    for name, value in vars(module).items():
        if isinstance(value, type) and dataclasses.is_dataclass(value):
            fields[f"{module.__name__}.{name}"] = [item.name for item in dataclasses.fields(value)]
        elif isinstance(value, type) and issubclass(value, tuple):
            fields[f"{module.__name__}.{name}"] = getattr(value, "_fields", ())
print(json.dumps(fields))
"""


def test_records_have_the_same_fields_in_the_bundle_as_in_the_source(installed_workspace):
    from approval_gate._startup.bundle_builder import _list_sources

    runtime = installed_workspace.runtime
    installed_workspace.run_hook("ls")
    names = [
        name
        for name, path in _list_sources().items()
        if any(word in (runtime / path).read_text() for word in ("dataclass", "NamedTuple"))
    ]

    def list_fields(origin):
        argv = [sys.executable, "-I", "-S", "-c", FIELD_LISTING_SCRIPT, runtime, origin, *names]
        return json.loads(subprocess.check_output(argv, env=installed_workspace.env))

    expected = list_fields("source")
    assert any(expected.values())
    assert list_fields("bundle") == expected


def test_installed_hook_asks_at_a_ceiling(installed_workspace):
    workspace = installed_workspace
    workspace.write_config(when_attended="ask")
    workspace.write_budget_config(session_cost_ceiling_usd=1)
    transcript = workspace.write_file("run.jsonl", format_usage_row(2))
    payload = workspace.build_payload("ls", transcript_path=str(transcript))
    result = workspace.send_payload(payload, CLAUDE_CODE_SESSION_ATTENDED="1")
    output = json.loads(result.stdout)["hookSpecificOutput"]
    assert (result.returncode, output["permissionDecision"]) == (0, "ask")
    assert output["permissionDecisionReason"].startswith("[SESSION_BUDGET]")
    assert workspace.run_cli_json("pending") == []
