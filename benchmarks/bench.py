"""A scratch project to time things in, and the timing itself."""

import json
import os
import random
import shlex
import statistics
import string
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import datetime, timezone
from pathlib import Path

from approval_gate.install.runtime import find_base_interpreter

REPOSITORY = Path(__file__).resolve().parent.parent
BARE_COMMAND = f"{shlex.quote(find_base_interpreter())} -I -S -c pass || exit 2"
_PEAK = (
    "import os, sys; print(os.wait4(os.posix_spawn('/bin/sh', ['sh', '-c', sys.argv[1]],"
    " os.environ), 0)[2].ru_maxrss)"
)


def format_response_rows(result_bytes=600, payload=None):
    """One turn as Claude Code writes it: a row for each of two blocks, then the tool's result.

    With `payload`, the turn is that of the hook's call.
    """
    common_fields = {
        "isSidechain": False,
        "cwd": "/home/dev/app",
        "sessionId": "s",
        "version": "2.1.358",
        "gitBranch": "main",
    }
    common_fields["timestamp"] = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.000Z")
    usage = {
        "input_tokens": 3,
        "cache_creation_input_tokens": 20,
        "cache_read_input_tokens": 900,
        "output_tokens": 10,
        "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 20},
        "service_tier": "standard",
    }
    response_id = uuid.uuid4().hex
    payload = payload or {
        "tool_use_id": response_id,
        "tool_name": "Read",
        "tool_input": {"file_path": "/home/dev/app/a.py"},
    }
    blocks = [
        {"type": "text", "text": "Next I will look at the parser. " * 8},
        {
            "type": "tool_use",
            "id": payload["tool_use_id"],
            "name": payload["tool_name"],
            "input": payload["tool_input"],
        },
    ]
    rows = [
        {
            "parentUuid": response_id,
            "message": {
                "id": f"msg_{response_id}",
                "role": "assistant",
                "model": "claude-opus-5",
                "content": [block],
                "usage": usage,
            },
            "requestId": f"req_{response_id}",
            "type": "assistant",
            "uuid": str(uuid.uuid4()),
            **common_fields,
        }
        for block in blocks
    ]
    # Results differ in words, because the loop detector ignores generated ids.
    names = " ".join("".join(random.choices(string.ascii_lowercase, k=6)) for _ in range(4))
    result = {
        "type": "tool_result",
        "tool_use_id": payload["tool_use_id"],
        "content": f"{names}\n" + "    return value\n" * (result_bytes // 18),
    }
    rows.append({"type": "user", "message": {"role": "user", "content": [result]}, **common_fields})
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def write_transcript(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        while file.tell() < size:
            file.write(format_response_rows(6000))


class BenchmarkProject:
    def __init__(self, directory, name="app", *flags):
        self.home, self.root = Path(directory, f"{name}-home"), Path(directory, name)
        self.home.mkdir()
        self.env = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "CLAUDE_PROJECT_DIR": str(self.root),
        }
        subprocess.run(["git", "init", "-q", self.root], check=True)
        subprocess.run(
            ["git", "remote", "add", "origin", "https://github.com/acme/app.git"],
            cwd=self.root,
            check=True,
        )
        self.time_command(
            self.format_cli_command(
                "install", "--session-ceiling", "9999", "--daily-ceiling", "9999", *flags
            )
        )
        settings = json.loads((self.root / ".claude/settings.local.json").read_text())
        self.hook_command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        self.transcript = self.home / "run.jsonl"
        self.transcript.touch()

    def format_cli_command(self, *args):
        return shlex.join([str(Path(sys.executable).with_name("approval-gate")), *map(str, args)])

    def build_payload(self, tool, arguments, session=None, transcript=None):
        return {
            "session_id": session or str(uuid.uuid4()),
            "transcript_path": str(transcript or self.transcript),
            "cwd": str(self.root),
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": arguments,
            "tool_use_id": uuid.uuid4().hex,
        }

    def _run_process(self, argv, payload, env):
        with tempfile.TemporaryFile() as stdin:
            stdin.write(json.dumps(payload).encode())
            stdin.seek(0)
            start = time.perf_counter()
            result = subprocess.run(
                argv, stdin=stdin, capture_output=True, cwd=self.root, env={**self.env, **env}
            )
        return (time.perf_counter() - start) * 1000, result

    def time_command(self, command, payload=None, expected_statuses=(0,), **env):
        """Milliseconds for one run through `sh -c`, which must end as expected."""
        elapsed, result = self._run_process(["sh", "-c", command], payload, env)
        has_crashed = result.returncode and (
            b"BLOCKED [" not in result.stderr or b"[INTERNAL" in result.stderr
        )
        if result.returncode not in expected_statuses or has_crashed:
            raise SystemExit(
                f"{command} exited {result.returncode}: {result.stderr.decode()[-400:]}"
            )
        return elapsed

    def measure_peak_megabytes(self, command, payload):
        # Started from a bare interpreter, since a child's peak includes its parent's at the fork.
        _, result = self._run_process(
            [find_base_interpreter(), "-I", "-S", "-c", _PEAK, command], payload, {}
        )
        return int(result.stdout.split()[-1]) / (1 << (20 if sys.platform == "darwin" else 10))


def time_interleaved(round_count, contenders):
    """Each contender's timings. A contender takes the round's number and returns milliseconds."""
    timings = {name: [] for name in contenders}
    for round_index in range(-2, round_count):
        for name, contender in contenders.items():
            elapsed = contender(round_index)
            timings[name] += [elapsed] * (round_index >= 0)
    return timings


def print_timings(title, timings):
    """The first contender is the baseline."""
    baseline = statistics.median(next(iter(timings.values())))
    print(f"\n{title:<46}{'median':>10}{'ratio':>8}{'p99':>10}{'ratio':>8}{'mean':>8}")
    for name, times in timings.items():
        median, p99 = statistics.median(times), sorted(times)[int(len(times) * 0.99)]
        print(
            f"  {name:<44}{median:>7.1f} ms{median / baseline:>7.2f}x{p99:>7.1f}"
            f" ms{p99 / baseline:>7.2f}x{statistics.mean(times) / baseline:>7.2f}x",
            flush=True,
        )
