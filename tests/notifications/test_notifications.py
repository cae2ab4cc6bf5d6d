import json
import os
import subprocess
import sys
import threading
import time
from html.parser import HTMLParser

import markdown
import pytest
from loopback import serve_loopback
from workspace import CHARGE_COMMAND, Workspace, format_usage_row, generate_secret

from approval_gate.approvals import agent_requests
from approval_gate.notifications import outbox, sender, urls
from approval_gate.server import authentication
from approval_gate.storage.local.project_registry import compute_project_key
from approval_gate.storage.project import Project


class Receiver:
    def __init__(self):
        self.messages, self.status, self.is_open = [], 200, threading.Event()
        self.is_open.set()

    def handle_request(self, path, body):
        status = self.status
        if status == 200:
            self.messages.append(body["message"])
        self.is_open.wait(60)
        return status, "text/plain", ""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return result


@pytest.fixture
def receiver(workspace):
    instance = Receiver()
    with serve_loopback(instance.handle_request) as address:
        workspace.run_cli("notify", "add", f"json://{address}/credential")
        yield instance
        instance.is_open.set()
        workspace.run_cli("notify", "remove")


def test_url_is_kept_privately_and_never_shown(installed_workspace, receiver):
    assert "sent" in installed_workspace.run_cli("notify", "test") and receiver.messages == [
        "Notifications work."
    ]
    assert "credential" not in installed_workspace.run_cli("notify", "list")
    (holder,) = [
        path
        for path, data in installed_workspace.take_snapshot().items()
        if data and b'/credential"' in data
    ]
    assert (
        holder.is_relative_to(installed_workspace.home / ".config")
        and holder.stat().st_mode & 0o777 == 0o600
    )


def test_burst_is_one_digest_and_retries_and_probes_add_nothing(installed_workspace, receiver):
    installed_workspace.send_payload(
        installed_workspace.build_payload("npm install left-pad"), GATE_GUARD_PROBE="1"
    )
    for command in (CHARGE_COMMAND, CHARGE_COMMAND, "git push mirror"):
        installed_workspace.check_call(command)
    (message,) = wait_until(lambda: receiver.messages)
    assert message.startswith("app: Charge $50.00") and "approval-gate decide 1 approve" in message
    assert message.count("Ticket #") == 2


def test_text_is_redacted_and_inert(installed_workspace, receiver):
    ask = f"@everyone <!channel> [a](https://evil.example) *b* {generate_secret()}"
    installed_workspace.run_cli("request", "--tier=OTHER", f"--ask={ask}", "--why=b")
    (message,) = wait_until(lambda: receiver.messages)
    assert not any(text in message for text in ("@", "<", "[", "*", "://", generate_secret()[4:]))


def test_budget_warning_and_ended_loop_are_sent(installed_workspace, receiver):
    transcript = str(installed_workspace.write_file("run.jsonl", format_usage_row(8)))
    for _ in range(7):
        installed_workspace.run_hook("ls", session_id="run", transcript_path=transcript)
    assert wait_until(lambda: "A run was ended" in str(receiver.messages))
    assert str(receiver.messages).count("$8.00") == 1


def test_failed_send_shows_and_is_retried(installed_workspace, receiver):
    receiver.status = 500
    installed_workspace.run_hook(CHARGE_COMMAND)
    assert wait_until(lambda: "Notifications: sending" in installed_workspace.run_cli("status"))
    assert installed_workspace.run_verify("--skip-budget")["notifications"] == "WARN"
    receiver.status = 200
    assert wait_until(lambda: receiver.messages)


def test_hook_answers_while_the_receiver_hangs(installed_workspace, receiver):
    receiver.is_open.clear()
    assert "Ticket #1" in installed_workspace.run_hook(CHARGE_COMMAND).stderr
    assert wait_until(lambda: receiver.messages)
    assert "Ticket #2" in installed_workspace.run_hook("git push mirror").stderr


def run_hook(workspace, command, **fields):
    workspace.run_cli("hook", stdin=json.dumps(workspace.build_payload(command, **fields)))


def request_in_sandbox(workspace):
    """The data and secrets directories are neither readable nor writable under this HOME."""
    workspace.run_cli("request", "--tier=OTHER", "--ask=Rotate the key", "--why=b", HOME=os.devnull)


@pytest.mark.parametrize("event", ["PreToolUse", "SessionStart", "SessionEnd"])
def test_request_from_a_sandbox_is_sent_by_the_next_hook_event(workspace, receiver, event):
    request_in_sandbox(workspace)
    assert workspace.run_cli_json("pending")[0]["ask"] == "Rotate the key"
    for _ in range(2):
        run_hook(workspace, "ls", hook_event_name=event)
    (message,) = wait_until(lambda: receiver.messages)
    assert message.count("Rotate the key") == 1


def test_request_from_a_sandbox_is_sent_without_a_later_call(workspace, receiver):
    run_hook(workspace, "approval-gate request --tier OTHER --ask a --why b")
    request_in_sandbox(workspace)
    assert "Rotate the key" in wait_until(lambda: receiver.messages)[0]


def test_request_from_a_sandbox_is_sent_by_the_inbox(workspace, receiver):
    workspace.write_config()
    argv = [sys.executable, "-m", "approval_gate", "serve", "--port=0"]
    with subprocess.Popen(
        argv, cwd=workspace.root, env=workspace.env, stdout=subprocess.DEVNULL
    ) as inbox:
        try:
            request_in_sandbox(workspace)
            assert "Rotate the key" in wait_until(lambda: receiver.messages)[0]
        finally:
            inbox.kill()


def test_request_outside_a_sandbox_is_sent_once(workspace, receiver):
    workspace.run_cli("request", "--tier=OTHER", "--ask=Rotate the key", "--why=b")
    workspace.check_call("ls")
    workspace.check_call(CHARGE_COMMAND)
    assert wait_until(lambda: "Ticket #2" in str(receiver.messages))
    assert str(receiver.messages).count("Rotate the key") == 1


class RenderedMessage(HTMLParser):
    """What a reader sees of a message, with the text that is outside code spans and links."""

    def __init__(self, body, body_format):
        super().__init__()
        self.text, self.active_text, self.tags, self.is_literal = "", "", set(), False
        self.feed(body if body_format == "html" else markdown.markdown(body))

    def handle_starttag(self, tag, _):
        self.tags.add(tag)
        self.is_literal = tag in ("code", "a")

    def handle_endtag(self, _):
        self.is_literal = False

    def handle_data(self, data):
        self.text += data
        self.active_text += "" if self.is_literal else data


EXACT_WORDS = (
    "scripts/pay_vendor.py pkg/__init__.py @scope/package git@example.com:a/b.git ~/keys/*.pem"
    r" C:\Users\a_b _build flask[async] && || > DATA_DIR=/srv/_x"
).split()
HOSTILE_TEXT = (
    "@everyone a/@here <!channel> <@U1> @alice #general [a](https://evil.example) www.evil.example"
    " **b** _c_ ~~d~~ ||e|| `f` a/`<b>g</b> <img src=x> &lt; ![h](x.png) a/b`*i*"
)


@pytest.mark.parametrize("body_format", ["text", "markdown", "html"])
def test_paths_arrive_exactly_and_agent_text_is_inert_in_each_format(
    workspace, tmp_path, monkeypatch, body_format
):
    project, receiver = Workspace(tmp_path.resolve(), "my_app [R&D] __v2__"), Receiver()
    authentication.set_address("https://gate_1.example.com")
    monkeypatch.setattr(outbox, "start_sender_if_pending", lambda: None)
    monkeypatch.setattr(sender, "BATCH_DELAY_SECONDS", 0)
    monkeypatch.setattr(sender, "SEND_INTERVAL_SECONDS", 0)
    with serve_loopback(receiver.handle_request) as address:
        urls.add_url(f"json://{address}/?format={body_format}")
        for text in (" ".join(EXACT_WORDS), HOSTILE_TEXT):
            agent_requests.file_request(Project(str(project.root)), "OTHER", ask=text, why="b")
        sender.drain_outbox()
    (body,) = receiver.messages
    # Several chat services render plain text as Markdown, so it must hold up both ways.
    message = RenderedMessage(body, body_format)
    link = f"https://gate_1.example.com{authentication.URL_PREFIX}/ticket/{compute_project_key(str(project.root))}/1"
    for expected in (*EXACT_WORDS, f"'{project.root}'", "approval-gate decide 1 approve", link):
        assert expected in message.text
        assert body_format == "html" or expected in body
    assert message.tags <= {"p", "br", "code", "a"}
    assert not any(text in message.active_text for text in ("@", "#general", "<", "*", "||e"))
    assert not any(text in body for text in ("@everyone", "@here", "<!", "://evil", "www.evil"))


def test_owner_hears_once_of_each_model_without_a_price(installed_workspace, receiver):
    for index, model in enumerate(("brand-new", "brand-new", "deepseek-chat", "newer-still")):
        path = installed_workspace.write_file(f"{index}.jsonl", format_usage_row(0.01, model=model))
        assert installed_workspace.run_hook("ls", transcript_path=str(path)).returncode == 0
    assert wait_until(lambda: "newer-still" in "".join(receiver.messages))
    text = "".join(receiver.messages)
    assert text.count("brand-new") == 1 and "deepseek" not in text
    assert "pricing_usd_per_mtok" in text and "budget-guard.config.json" in text
