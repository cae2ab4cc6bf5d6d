"""The table of commands. A command's module is imported only when the command is used."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import NamedTuple

# The function that defines the arguments, and the one that runs and returns the exit status.
Handlers = tuple[Callable[[ArgumentParser], object], Callable[[Namespace], int | None]]


class Command(NamedTuple):
    load_handlers: Callable[[], Handlers]
    summary: str
    example: str
    accepts_intermixed_options: bool = True  # False if its arguments end with another command.


def _load_demo() -> Handlers:
    from approval_gate.cli.demo import define_demo, run_demo

    return define_demo, run_demo


def _load_install() -> Handlers:
    from approval_gate.cli.install import define_install, run_install

    return define_install, run_install


def _load_uninstall() -> Handlers:
    from approval_gate.cli.install import define_uninstall, run_uninstall

    return define_uninstall, run_uninstall


def _load_status() -> Handlers:
    from approval_gate.cli.status import define_status, run_status

    return define_status, run_status


def _load_verify() -> Handlers:
    from approval_gate.cli.verify import define_verify, run_verify

    return define_verify, run_verify


def _load_pending() -> Handlers:
    from approval_gate.cli.tickets import define_pending, run_pending

    return define_pending, run_pending


def _load_show() -> Handlers:
    from approval_gate.cli.tickets import define_show, run_show

    return define_show, run_show


def _load_review() -> Handlers:
    from approval_gate.cli.decisions import define_review, run_review

    return define_review, run_review


def _load_decide() -> Handlers:
    from approval_gate.cli.decisions import define_decide, run_decide

    return define_decide, run_decide


def _load_revoke() -> Handlers:
    from approval_gate.cli.decisions import define_revoke, run_revoke

    return define_revoke, run_revoke


def _load_budget() -> Handlers:
    from approval_gate.cli.decisions import define_budget, run_budget

    return define_budget, run_budget


def _load_log() -> Handlers:
    from approval_gate.cli.tickets import define_log, run_log

    return define_log, run_log


def _load_request() -> Handlers:
    from approval_gate.cli.tickets import define_request, run_request

    return define_request, run_request


def _load_state() -> Handlers:
    from approval_gate.cli.state import define_state, run_state

    return define_state, run_state


def _load_explain() -> Handlers:
    from approval_gate.cli.explain import define_explain, run_explain

    return define_explain, run_explain


def _load_rules() -> Handlers:
    from approval_gate.cli.rules import define_rules, run_rules

    return define_rules, run_rules


def _load_replay() -> Handlers:
    from approval_gate.cli.replay import define_replay, run_replay

    return define_replay, run_replay


def _load_report() -> Handlers:
    from approval_gate.cli.report import define_report, run_report

    return define_report, run_report


def _load_notify() -> Handlers:
    from approval_gate.cli.notify import define_notify, run_notify

    return define_notify, run_notify


def _load_serve() -> Handlers:
    from approval_gate.cli.inbox import define_serve, run_serve

    return define_serve, run_serve


def _load_pair() -> Handlers:
    from approval_gate.cli.inbox import define_pair, run_pair

    return define_pair, run_pair


def _load_sign_out() -> Handlers:
    from approval_gate.cli.inbox import define_sign_out, run_sign_out

    return define_sign_out, run_sign_out


def _load_mcp_proxy() -> Handlers:
    from approval_gate.cli.integration_commands import define_mcp_proxy, run_mcp_proxy

    return define_mcp_proxy, run_mcp_proxy


def _load_hook() -> Handlers:
    from approval_gate.cli.integration_commands import define_hook, run_hook

    return define_hook, run_hook


def _load_completion() -> Handlers:
    from approval_gate.cli.integration_commands import define_completion, run_completion

    return define_completion, run_completion


COMMANDS = {
    "demo": Command(_load_demo, "see the gate work, in a temporary project", "demo"),
    "install": Command(
        _load_install,
        "gate a project, or upgrade its gate",
        "install --session-ceiling 25 --harness codex",
    ),
    "uninstall": Command(
        _load_uninstall, "remove the hook, and keep the records", "uninstall --dry-run"
    ),
    "status": Command(
        _load_status, "whether the hook is firing, tier, spend, tickets and grants", "status"
    ),
    "verify": Command(
        _load_verify, "check the gate's registration, verdicts and liveness", "verify --live"
    ),
    "pending": Command(_load_pending, "list the open tickets", "pending --json"),
    "show": Command(_load_show, "everything about one ticket", "show 7"),
    "review": Command(_load_review, "answer the open tickets, one key each (human only)", "review"),
    "decide": Command(
        _load_decide, "approve or deny a ticket (human only)", 'decide 7 approve "just this once"'
    ),
    "revoke": Command(_load_revoke, "revoke a grant, a denial or a raise (human only)", "revoke 7"),
    "budget": Command(
        _load_budget,
        "raise a spend ceiling, or undo a raise (human only)",
        "budget raise 20 --today",
    ),
    "log": Command(_load_log, "the history of blocks, tickets and decisions", "log --limit 100"),
    "request": Command(
        _load_request,
        "file a ticket, or add a reason to one",
        'request --ticket 7 --why "the build needs it"',
    ),
    "state": Command(_load_state, "read and write the agent's state file", "state set phase beta"),
    "explain": Command(
        _load_explain, "what a command would do, and the verdict", 'explain "git push mirror main"'
    ),
    "rules": Command(
        _load_rules, "the rules, and the vendors and programs that the gate knows", "rules stripe"
    ),
    "replay": Command(
        _load_replay, "what the gate would have stopped in past runs", "replay ~/.claude/projects"
    ),
    "report": Command(
        _load_report, "token spend by model, subagent, session and day", "report --json"
    ),
    "notify": Command(
        _load_notify,
        "send tickets to a chat, mail or phone (human only)",
        "notify add ntfy://my-topic",
    ),
    "serve": Command(_load_serve, "run the web inbox (human only)", "serve --port 8377"),
    "pair": Command(_load_pair, "make another sign-in link for the inbox (human only)", "pair"),
    "sign-out": Command(
        _load_sign_out, "sign every browser out of the inbox (human only)", "sign-out"
    ),
    "mcp-proxy": Command(
        _load_mcp_proxy,
        "gate an MCP server, for a client with no hooks",
        "mcp-proxy --target ~/app -- npx @stripe/mcp",
        accepts_intermixed_options=False,
    ),
    "hook": Command(
        _load_hook,
        "judge a JSON call on standard input: exit 0 allows, 2 blocks",
        "hook < payload.json",
    ),
    "completion": Command(
        _load_completion, "print a shell completion script", "completion bash >> ~/.bashrc"
    ),
}
