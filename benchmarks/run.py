"""Time the product through every interface, beside a bare interpreter and its peers.

python benchmarks/run.py [--calls CALLS.jsonl] [SECTION ...]
"""

import argparse
import json
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from functools import partial
from pathlib import Path

from bench import (
    BARE_COMMAND,
    REPOSITORY,
    BenchmarkProject,
    find_base_interpreter,
    format_response_rows,
    print_timings,
    time_interleaved,
    write_transcript,
)

from approval_gate import Gate, harnesses
from approval_gate.install import registration

PEERS = REPOSITORY / ".peers"
PEER_HOOKS = {
    "cc-safety-net 2.4.5": f"node {PEERS}/node_modules/cc-safety-net/dist/bin/cc-safety-net.js hook"
    " --coding-cli",
    "nah 0.11.0": f"{PEERS}/venv/bin/nah _claude-hook",
    "provenrail 0.4.3": f"{PEERS}/venv/bin/pr guard hook --event pre",
}
CHARGE_COMMAND_PREFIX = "curl https://api.stripe.com/v1/charges -d currency=usd -d amount=1"
# Each command with the hook's expected exit status.
VENDOR_COMMANDS = {
    "curl https://example.org/a.json": 0,
    "curl 'https://api.stripe.com/v1/charges?limit=3'": 0,
    "curl localhost:3000/api/items -d name=a": 0,
    "curl https://app.asana.com/api/1.0/tasks -d name=a": 0,
    "aws ec2 describe-instances": 0,
    "aws dynamodb list-tables": 0,
    "gcloud compute instances list": 0,
    "aws sqs create-queue --queue-name jobs": 0,
    "go run main.go": 0,
    "az network nat gateway create -n a": 2,
    "python3 label.py": 2,
}


def install_peers():
    if not (PEERS / "venv/bin/pr").exists():
        subprocess.run(
            [
                "npm",
                "install",
                "--silent",
                "--prefix",
                PEERS,
                "cc-safety-net@2.4.5",
                "ccusage@20.0.24",
            ],
            check=True,
        )
        subprocess.run([sys.executable, "-m", "venv", PEERS / "venv"], check=True)
        subprocess.run(
            [PEERS / "venv/bin/pip", "install", "-q", "nah==0.11.0", "provenrail==0.4.3"],
            check=True,
        )


def time_call_in_run(project, call, transcript=None):
    """One call of a long session, whose transcript has grown by a turn since the last."""
    transcript = transcript or project.transcript
    payload = project.build_payload(*call, str(transcript), transcript)
    elapsed = project.time_command(project.hook_command, payload, (0, 2))
    with transcript.open("a") as file:
        file.write(format_response_rows(payload=payload))
    return elapsed


def measure_ordinary_calls(directory, calls):
    project, empty_transcript = BenchmarkProject(directory), Path(directory, "empty.jsonl")
    empty_transcript.touch()
    plugin_data_directory = Path(directory, "plugin-data")
    plugin_data_directory.mkdir()
    (plugin_data_directory / "python").symlink_to(find_base_interpreter())
    plugin_hook = json.loads((REPOSITORY / "plugin/hooks.json").read_text())["hooks"]["PreToolUse"][
        0
    ]["hooks"][0]["command"]
    plugin_env = {
        "CLAUDE_PLUGIN_ROOT": str(REPOSITORY),
        "CLAUDE_PLUGIN_DATA": str(plugin_data_directory),
    }
    shared_project = BenchmarkProject(directory, "shared", "--shared")
    (shared_hook,) = (
        entry.command
        for entry in registration.find_registrations(str(shared_project.root))[0]
        if entry.is_shared
    )
    contenders = {
        "bare python -I -S": lambda index: project.time_command(BARE_COMMAND),
        "shared hook, first call of a session": lambda index: shared_project.time_command(
            shared_hook, shared_project.build_payload(*calls[index], None, empty_transcript), (0, 2)
        ),
        "hook, first call of a session": lambda index: project.time_command(
            project.hook_command,
            project.build_payload(*calls[index], None, empty_transcript),
            (0, 2),
        ),
        "hook, with a new response to price": lambda index: time_call_in_run(project, calls[index]),
        "plugin, first call of a session": lambda index: project.time_command(
            plugin_hook,
            project.build_payload(*calls[index], None, empty_transcript),
            (0, 2),
            **plugin_env,
        ),
    }
    print_timings("Ordinary calls", time_interleaved(500, contenders))


def measure_peers(directory, calls):
    project = BenchmarkProject(directory)
    commands = {
        "bare python -I -S": BARE_COMMAND,
        "approval-gate": project.hook_command,
        **PEER_HOOKS,
    }

    def time_hook(command, index):
        return project.time_command(command, project.build_payload(*calls[index]), (0, 2))

    print_timings(
        "Beside the peers",
        time_interleaved(
            200, {name: partial(time_hook, command) for name, command in commands.items()}
        ),
    )
    for name, command in commands.items():
        peak = max(
            project.measure_peak_megabytes(command, project.build_payload(*call))
            for call in calls[:20]
        )
        print(f"  {name:<44}{peak:>7.1f} MB peak")


def measure_heavier_calls(directory, calls):
    project = BenchmarkProject(
        directory, "app", *(f"--harness={name}" for name in harnesses.HARNESS_NAMES)
    )
    shutil.copy(Path(sysconfig.get_path("stdlib"), "timeit.py"), project.root / "script.py")
    (project.root / "check.sh").write_text(
        '#!/bin/sh\nset -e\nfor f in src tests; do\n  ruff check "$f" | tee "/tmp/$f.log"\ndone\n'
    )

    def create_shell_timer(command, expected_status):
        return lambda index: project.time_command(
            project.hook_command,
            project.build_payload("Bash", {"command": f"{command}{index + 2}"}),
            (expected_status,),
        )

    contenders = {
        "bare python -I -S": lambda index: project.time_command(BARE_COMMAND),
        "a payment that files a ticket": create_shell_timer(CHARGE_COMMAND_PREFIX, 2),
        "a push that files a ticket": create_shell_timer("git push origin topic", 2),
        "inline Python": create_shell_timer(
            "python3 -c \"import json; print(json.load(open('a.json'))['x'])\" ", 0
        ),
        "inline JavaScript": create_shell_timer(
            "node -e \"console.log(require('./a.json').x)\" ", 0
        ),
        "a shell script on disk": create_shell_timer("sh check.sh ", 0),
        "a 13 kB Python script on disk": create_shell_timer("python3 script.py ", 0),
        "PowerShell": lambda index: project.time_command(
            project.hook_command,
            project.build_payload("PowerShell", {"command": "Get-ChildItem | Select-Object Name"}),
        ),
    }
    for entry in registration.find_registrations(str(project.root))[0]:
        contenders[entry.label] = lambda index, entry=entry: project.time_command(
            entry.command,
            entry.harness.installation.build_shell_payload(f"ls {index}", str(project.root), "run"),
        )
    print_timings("Heavier calls, and each harness", time_interleaved(100, contenders))


def measure_vendor_calls(directory, calls):
    project = BenchmarkProject(directory)
    (project.root / "label.py").write_text(
        "import openai\nfor index in range(500):\n"
        "    openai.OpenAI().responses.create(model='gpt-4o', input=str(index))\n"
    )
    (project.root / "main.go").write_text(
        'package main\n\nimport "fmt"\n\nfunc main() { fmt.Println("ready") }\n'
    )

    def create_timer(tool, arguments, expected_status=0):
        return lambda index: project.time_command(
            project.hook_command,
            project.build_payload(tool, arguments),
            (expected_status,),
        )

    contenders = {"bare python -I -S": lambda index: project.time_command(BARE_COMMAND)}
    for command, expected_status in VENDOR_COMMANDS.items():
        contenders[command[:43]] = create_timer("Bash", {"command": command}, expected_status)
    for tool in ("mcp__linear__list_issues", "mcp__linear__create_issue"):
        contenders[tool] = create_timer(tool, {"team": "web"})
    print_timings("Calls to vendors", time_interleaved(100, contenders))
    for vendor in ("stripe", "aws"):
        elapsed = project.time_command(project.format_cli_command("rules", vendor))
        print(f"  rules {vendor}: {elapsed:.0f} ms")


def measure_large_calls(directory, calls):
    project = BenchmarkProject(directory)
    source = "".join(
        path.read_text(errors="replace")
        for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*/*.py"))[:900]
    )
    source = source.replace("PRIVATE KEY", "")
    source *= 1 + 5_000_000 // len(source)
    contenders = {"bare python -I -S": lambda index: project.time_command(BARE_COMMAND)}
    for size in (500_000, 5_000_000):
        write = {"file_path": str(project.root / "big.py"), "content": source[:size]}
        heredoc = {"command": f"cat > big.py <<'THE_END'\n{source[: size // 5]}\nTHE_END"}
        contenders[f"a {size / 1e6:g} MB Write"] = lambda index, write=write: project.time_command(
            project.hook_command, project.build_payload("Write", write)
        )
        contenders[f"a {size / 5e6:g} MB heredoc"] = lambda index, heredoc=heredoc: (
            project.time_command(project.hook_command, project.build_payload("Bash", heredoc))
        )
    print_timings("Large calls, of real source code", time_interleaved(15, contenders))


def measure_in_process(directory, calls):
    project, times = BenchmarkProject(directory), []
    gate = Gate(project.root)
    for call in calls:
        start = time.perf_counter()
        gate.explain(*call)
        times.append((time.perf_counter() - start) * 1e6)
    median, p99 = statistics.median(times), sorted(times)[int(len(times) * 0.99)]
    print(f"\nGate.explain: median {median:.0f} µs, p99 {p99:.0f} µs")
    with project.transcript.open("w") as file:
        for index, (tool, arguments) in enumerate(calls * (1 + 40_000 // len(calls))):
            block = {"type": "tool_use", "id": str(index), "name": tool, "input": arguments}
            print(json.dumps({"type": "assistant", "message": {"content": [block]}}), file=file)
    seconds = project.time_command(project.format_cli_command("replay", project.transcript)) / 1000
    print(f"replay: {(index + 1) / seconds:,.0f} calls a second")


def create_project_with_history(directory):
    project, timestamp = BenchmarkProject(directory, "old"), "2026-01-01T00:00:00+00:00"
    rows = {
        "queue": {
            "ts": timestamp,
            "tier": "SPEND",
            "ask": "Install left-pad",
            "why": "The build needs it",
            "cost": "$0",
            "status": "pending",
        },
        "decisions": {"ts": timestamp, "decision": "approve", "note": ""},
        "blocked": {
            "ts": timestamp,
            "rule": "PACKAGE_INSTALL",
            "tool": "Bash",
            "attempted": "npm install left-pad",
        },
    }
    for name, row in rows.items():
        (project.root / f"approvals/{name}.jsonl").write_text(
            "".join(json.dumps({"id": index, **row}) + "\n" for index in range(1, 100_001))
        )
    for index in range(1000):
        Gate(project.root).record_usage("claude-opus-5", output_tokens=1, session_id=f"old-{index}")
    elapsed = project.time_command(project.format_cli_command("pending"))
    print(f"\npending, the first time that it meets 100,000 records: {elapsed:.0f} ms")
    return project


def measure_history(directory, calls):
    new_project, old_project = BenchmarkProject(directory), create_project_with_history(directory)
    print_timings(
        "With 100,000 records and 1,000 sessions",
        time_interleaved(
            200,
            {
                "ordinary call, no history": lambda index: time_call_in_run(
                    new_project, calls[index]
                ),
                "ordinary call, with it": lambda index: time_call_in_run(old_project, calls[index]),
            },
        ),
    )

    def time_ticket(project, index):
        return project.time_command(
            project.hook_command,
            project.build_payload("Bash", {"command": f"{CHARGE_COMMAND_PREFIX}{index + 2}"}),
            (2,),
        )

    print_timings(
        "Filing a ticket",
        time_interleaved(
            40,
            {
                "no history": partial(time_ticket, new_project),
                "with it": partial(time_ticket, old_project),
            },
        ),
    )
    open_ids = [
        ticket["id"]
        for ticket in json.loads(
            subprocess.check_output(
                old_project.format_cli_command("pending", "--json"),
                shell=True,
                cwd=old_project.root,
                env=old_project.env,
            )
        )
    ]
    commands = (
        "--help",
        "status",
        "pending",
        "state show",
        "state set a 1",
        "log",
        "show 50000",
        "explain ls",
    )
    contenders = {
        command: lambda index, command=command: old_project.time_command(
            old_project.format_cli_command(*command.split())
        )
        for command in commands
    }
    print_timings(
        "Commands, with that history",
        time_interleaved(
            10,
            {
                **contenders,
                "decide": lambda index: old_project.time_command(
                    old_project.format_cli_command("decide", open_ids.pop(), "approve")
                ),
            },
        ),
    )
    elapsed_ms = new_project.time_command(new_project.format_cli_command("verify"))
    print(f"verify, no history: {elapsed_ms:.0f} ms")
    measure_inbox_pages(old_project)


def measure_inbox_pages(project):
    from approval_gate.server import app, authentication

    os.environ["HOME"] = str(project.home)
    authentication.set_address("http://localhost")
    client = app.create_app(["http://localhost"]).test_client()
    client.post(authentication.create_sign_in_link())

    def time_page(page, _):
        start = time.perf_counter()
        if client.get(f"{authentication.URL_PREFIX}/{page}").status_code != 200:
            raise SystemExit(f"{page} failed")
        return (time.perf_counter() - start) * 1000

    print_timings(
        "Inbox pages, with that history",
        time_interleaved(
            10,
            {
                f"/{page}": partial(time_page, page)
                for page in ("", "spend", "history", "history?search=absent", "gates")
            },
        ),
    )


def measure_transcripts(directory, calls):
    project, large_transcript = BenchmarkProject(directory), Path(directory, "big.jsonl")
    write_transcript(large_transcript, 500_000_000)
    for index in range(200):
        write_transcript(Path(directory, f"big/subagents/agent-{index:017x}.jsonl"), 20_000)
    elapsed_ms = project.time_command(
        project.hook_command,
        project.build_payload("Bash", {"command": "ls"}, str(large_transcript), large_transcript),
    )
    other_project = BenchmarkProject(directory, "other")
    peak = other_project.measure_peak_megabytes(
        other_project.hook_command,
        other_project.build_payload("Bash", {"command": "ls"}, None, large_transcript),
    )
    print(
        f"\nFirst read of 500 MB and 200 subagent files: {504_000 / elapsed_ms:.0f} MB/s,"
        f" {peak:.0f} MB peak"
    )
    print_timings(
        "Later calls",
        time_interleaved(
            200,
            {
                "a small transcript": lambda index: time_call_in_run(project, calls[index]),
                "that transcript": lambda index: time_call_in_run(
                    project, calls[index], large_transcript
                ),
            },
        ),
    )


def measure_reports(directory, calls):
    project = BenchmarkProject(directory)
    for index in range(200):
        write_transcript(Path(directory, f"claude/projects/app/run-{index}.jsonl"), 5_000_000)
    report_command = project.format_cli_command("report", "--json", Path(directory, "claude"))
    ccusage_command = (
        f"{PEERS}/node_modules/.bin/ccusage claude session --offline --mode calculate --json"
    )

    def time_uncached_report(_):
        shutil.rmtree(project.home / ".cache/approval-gate", ignore_errors=True)
        return project.time_command(report_command)

    contenders = {
        "ccusage 20.0.24": lambda index: project.time_command(
            ccusage_command, CLAUDE_CONFIG_DIR=f"{directory}/claude"
        ),
        "report, cold": time_uncached_report,
        "report, repeated": lambda index: project.time_command(report_command),
    }
    print_timings("1 GB of transcripts", time_interleaved(2, contenders))


def measure_notifications(directory, calls):
    plain_project, notifying_project = (
        BenchmarkProject(directory),
        BenchmarkProject(directory, "loud"),
    )
    server = socket.create_server(("127.0.0.1", 0))  # a receiver that never answers
    notifying_project.time_command(
        notifying_project.format_cli_command(
            "notify", "add", f"json://127.0.0.1:{server.getsockname()[1]}/"
        )
    )

    def time_ticket(project, index):
        time.sleep(0.2)  # lets the last sender finish starting
        return project.time_command(
            project.hook_command,
            project.build_payload("Bash", {"command": f"{CHARGE_COMMAND_PREFIX}{index + 2}"}),
            (2,),
        )

    print_timings(
        "Filing a ticket",
        time_interleaved(
            30,
            {
                "no notifications": partial(time_ticket, plain_project),
                "with them": partial(time_ticket, notifying_project),
            },
        ),
    )
    notifying_project.time_command(notifying_project.format_cli_command("notify", "remove"))
    server.close()


SECTIONS = {
    "ordinary": measure_ordinary_calls,
    "peers": measure_peers,
    "heavier": measure_heavier_calls,
    "vendors": measure_vendor_calls,
    "large": measure_large_calls,
    "in_process": measure_in_process,
    "history": measure_history,
    "transcripts": measure_transcripts,
    "reports": measure_reports,
    "notifications": measure_notifications,
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", help=f"default: all of {', '.join(SECTIONS)}")
    parser.add_argument(
        "--calls", type=Path, help="JSONL of tool_name and tool_input (default: the test cases)"
    )
    parser.add_argument("--seed", type=int, default=0, help="which sample of the calls")
    args = parser.parse_args()
    paths = [args.calls] if args.calls else sorted((REPOSITORY / "tests/cases").glob("*.jsonl"))
    rows = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    calls = [
        (row["tool_name"], row["tool_input"])
        for row in rows
        if row.get("expect", "allow") == "allow"
    ]
    random.Random(args.seed).shuffle(calls)
    sections = args.sections or list(SECTIONS)
    if {"peers", "reports"}.intersection(sections):
        install_peers()
    for name in sections:
        # Outside /tmp, which one of the peers trusts.
        with tempfile.TemporaryDirectory(dir="/var/tmp") as directory:
            os.environ["HOME"] = directory
            SECTIONS[name](directory, calls)


if __name__ == "__main__":
    main()
