"""The calls behind `stored/version-1/live`, and how that fixture is recorded and restored.

It was recorded once, by running this file with release 0.1.0: `python version_1.py OUTPUT`.
"""

import dataclasses
import hashlib
import hmac
import json
import os
import shutil
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

from approval_gate import Blocked, Gate

FIXTURE = Path(__file__).parent / "stored/version-1/live"
RECORDED_ROOT = "/tmp/version-1/app"
SIGNING_KEY = "fixture"
MIRROR_URL = "git@github.com:someone-else/app.git"
PASSWORD = "pw" + "7Qx" * 6
SCRIPT = 'import stripe\n\nstripe.Charge.create(amount={}, currency="usd")\n'
FILES = {
    "STATE.json": '{"trust_tier": 0}\n',
    "approved-remotes.txt": "github.com/acme/\n",
    "approved-packages.txt": "# Written by the owner\nnpm:lodash\n",
    "gate-guard.config.json": '{"allowances": {"PAYMENT_API_WRITE": {"per_act": 1, "per_day": 3}}}',
    "budget-guard.config.json": '{"session_cost_ceiling_usd": 10, "daily_cost_ceiling_usd": 40}',
    "payees.csv": "acct_1,5\n",
    "main.tf": 'module "web" { source = "./web" }\n',
    "web/main.tf": 'resource "aws_instance" "web" { count = 1 }\n',
}
DECISIONS = {
    "once": ["approve"],
    "times": ["approve", "--times", "3"],
    "for": ["approve", "--for", "2h"],
    "deny": ["deny", "Not this one"],
    "open": None,
}
KINDS = ("shell", "script", "push", "install", "mcp", "function")


@dataclasses.dataclass
class Invoice:
    reference: str
    total: Decimal


class Payee:
    def __init__(self, name):
        self.name = name


def format_charge(cents):
    return f"curl https://api.stripe.com/v1/charges -d amount={cents} -d currency=usd"


# Each is approved once.
EXTRA_COMMANDS = {
    "redacted": f"{format_charge(7100)} -u shop:{PASSWORD}",
    "truncated": f"{format_charge(7200)} -d description={'word-' * 4100}",
    "terraform": "terraform apply",
    "head": "git push mirror HEAD",
    "loop": "for n in 1 2 3; do timeout 10 python pay_once.py; done",
    "compound": "git commit -m Release && git push mirror release",
}
ALWAYS_COMMANDS = ("npm install left-pad", "git push https://example.com/team/app.git main")
DENIED_COMMANDS = {
    "force": "git push --force https://example.com/team/app.git topic",
    "redacted": f"{format_charge(7300)} -u shop:{PASSWORD}",
    "truncated": f"{format_charge(7400)} -d description={'word-' * 4100}",
}


def check_command(root, command):
    return Gate(root).check("Bash", {"command": command}, session_id=os.urandom(4).hex())


def check_call(root, kind, state, suffix=""):
    """Make the call of this `kind` whose ticket is in this `state`, and return the verdict."""
    cents = 1000 * (1 + list(DECISIONS).index(state))
    gate, session_id = Gate(root), os.urandom(4).hex()
    if kind == "mcp":
        arguments = {"payment_intent": f"pi_{state}{suffix}", "amount": cents}
        return gate.check("mcp__stripe__create_refund", arguments, session_id=session_id)
    if kind == "function":

        @gate.act(amount="dollars", vendor="Acme Pay", session_id=session_id)
        def pay(payee, invoice, dollars):
            return gate.explain("Bash", {"command": "true"})

        try:
            return pay(Payee(state + suffix), Invoice("A-1", Decimal("9.50")), cents // 100)
        except Blocked as block:
            return block.verdict
    commands = {
        "shell": format_charge(cents),
        "script": f"python pay_{state}.py payees.csv",
        "push": f"git push mirror {state}",
        "install": f"npm install package-{state}",
    }
    return check_command(root, commands[kind] + suffix)


def record_fixture(output_directory):
    root = Path(RECORDED_ROOT)
    home = root.with_name("home")
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH=os.defpath, TZ="UTC")
    time.tzset()
    scripts = {
        f"pay_{state}.py": SCRIPT.format(1100 * index) for index, state in enumerate(DECISIONS, 1)
    }
    key_file = {"../home/.config/approval-gate/signing-key.json": json.dumps({"key": SIGNING_KEY})}
    for name, text in {**FILES, **scripts, **key_file}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    os.chdir(root)
    subprocess.run(["git", "init", "-q", "-b", "main"], check=True)
    subprocess.run(["git", "remote", "add", "mirror", MIRROR_URL], check=True)

    def run_cli(*args):
        subprocess.run([sys.executable, "-m", "approval_gate", *map(str, args)], check=True)

    for kind in KINDS:
        for state, decision in DECISIONS.items():
            ticket_id = check_call(root, kind, state).ticket
            if decision:
                run_cli("decide", ticket_id, *decision)
        assert check_call(root, kind, "times").allowed
    for command in EXTRA_COMMANDS.values():
        run_cli("decide", check_command(root, command).ticket, "approve")
    for command in DENIED_COMMANDS.values():
        run_cli("decide", check_command(root, command).ticket, "deny")
    for command in ALWAYS_COMMANDS:
        run_cli("decide", check_command(root, command).ticket, "approve", "--always")
    assert check_command(root, format_charge(100)) and check_command(root, format_charge(100))
    for session_id in ("raised", "stopped"):
        Gate(root).record_usage("claude-opus-5", output_tokens=440_000, session_id=session_id)
    run_cli("budget", "raise", 5, "--session", "raised")
    run_cli("budget", "raise", 7, "--today")
    assert Gate(root).check("Bash", {"command": "ls"}, session_id="stopped").ticket
    # A session that only made one call has no state that a later call reads.
    for path in (root / ".budget-guard/sessions").glob("*.json"):
        if not json.loads(path.read_text()).get("spend", {}).get("nano"):
            path.unlink()
    shutil.copytree(root.parent, output_directory, ignore=shutil.ignore_patterns(".git*"))


def _hash_text(text, length):
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def _sign_decision(decision, root):
    fields = {name: value for name, value in decision.items() if name not in ("signature", "prev")}
    message = json.dumps([root, fields], sort_keys=True)
    return hmac.digest(SIGNING_KEY.encode(), message.encode(), "sha256").hex()


def write_log(path, records):
    """Write a hash-chained log and its head, as format 1 defines them."""
    link, lines = _hash_text("", 32), []
    for record in records:
        lines.append(json.dumps({**record, "prev": link}))
        link = _hash_text(lines[-1], 32)
    path.write_text("\n".join(lines) + "\n")
    path.with_name(f".{path.name}.head").write_text(json.dumps({"last": link}))


def restore_fixture(root, home):
    """Copy the fixture to `root` and `home`, and return the Unix time at which it was recorded.

    Format 1 ties records to the project's absolute path, so that path is replaced, and the
    signatures and chains that cover it are recomputed after the recorded signatures are checked.
    Fingerprints and everything else stay as recorded.
    """
    shutil.copytree(FIXTURE / "app", root, dirs_exist_ok=True)
    shutil.copytree(FIXTURE / "home", home, dirs_exist_ok=True)
    data_directory = home / ".local/share/approval-gate"
    (data_directory / "projects.json").write_text(json.dumps({str(root): True}))
    records_directory = data_directory / "projects" / _hash_text(str(root), 16)
    records_directory.with_name(_hash_text(RECORDED_ROOT, 16)).rename(records_directory)
    for path in (root / "approvals").glob("*.jsonl"):
        text = path.read_text().replace(RECORDED_ROOT, str(root))
        records = [json.loads(line) for line in text.splitlines()]
        for record in records:
            if "signature" in record:
                assert record["signature"] == _sign_decision(record, RECORDED_ROOT)
                record["signature"] = _sign_decision(record, str(root))
        write_log(path, records)
    answers = json.loads((records_directory / "answers.json").read_text())
    recorded_at = max(answer["from"] for answer in answers.values())
    for path in root.rglob("*"):  # Git does not store modification times.
        os.utime(path, (recorded_at - 600, recorded_at - 600))
    return recorded_at


if __name__ == "__main__":
    record_fixture(Path(sys.argv[1]).resolve())
