"""`decide`, `review`, `revoke` and `budget`: the commands that only a human runs."""

from __future__ import annotations

import argparse
import sys

from approval_gate._util import UserError
from approval_gate.approvals import decisions
from approval_gate.approvals.decisions import Answer
from approval_gate.approvals.history import redact_ticket
from approval_gate.approvals.ticket_builder import is_money_ticket
from approval_gate.budget.approval_plan import assess_ticket, partition_tickets
from approval_gate.budget.ceilings import CEILING_KINDS
from approval_gate.budget.increases import raise_ceiling, undo_raise
from approval_gate.budget.run_spend import RunSpend
from approval_gate.cli.common import add_target_option, load_target_project, parse_ticket_id
from approval_gate.cli.ticket_display import print_ticket
from approval_gate.config.agent_detection import require_human
from approval_gate.model.ticket import Ticket
from approval_gate.orchestration.decisions import decide_ticket, revoke_ticket
from approval_gate.policy.block_codes import SESSION_BUDGET
from approval_gate.storage import open_store

_SECONDS_PER_HOUR = 3600


def define_decide(parser: argparse.ArgumentParser) -> None:
    define_revoke(parser)
    parser.add_argument("decision", type=str.lower, choices=("approve", "deny"))
    parser.add_argument("note", nargs="*", help="shown to the agent")
    parser.add_argument(
        "--times", type=int, metavar="N", help="let the call pass N times, not once"
    )
    parser.add_argument(
        "--for",
        dest="duration",
        metavar="TIME",
        help="let it pass for a time, such as 2h; needs --times if the call can move money",
    )
    parser.add_argument(
        "--always",
        action="store_true",
        help="approve that package, remote or script content until revoked",
    )


def run_decide(args: argparse.Namespace) -> None:
    answer = Answer(
        is_approval=args.decision == "approve",
        note=" ".join(args.note),
        times=args.times,
        duration_seconds=decisions.parse_duration(args.duration) if args.duration else None,
        is_always=args.always,
    )
    print(decide_ticket(load_target_project(args), args.id, answer))


def define_revoke(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser)
    parser.add_argument("id", type=parse_ticket_id)


def run_revoke(args: argparse.Namespace) -> None:
    print(revoke_ticket(load_target_project(args), args.id))


def define_budget(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser)
    parser.add_argument("action", choices=("raise",))
    parser.add_argument(
        "usd",
        nargs="?",
        type=_parse_dollars,
        help="dollars to add, by default to each ceiling that is stopping a run",
    )
    parser.add_argument("--undo", action="store_true", help="undo the latest raise")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--session", metavar="ID", help="only this session's ceiling")
    for kind in CEILING_KINDS.values():
        if kind.rule != SESSION_BUDGET:
            help_text = f"only the {kind.name} ceiling"
            scope.add_argument(
                kind.option, dest="rule", action="store_const", const=kind.rule, help=help_text
            )


def _parse_dollars(text: str) -> float:
    try:
        return float(text.lstrip("$"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be a number of dollars, got {text!r}") from None


def run_budget(args: argparse.Namespace) -> None:
    if args.undo == (args.usd is not None):
        raise UserError("give either the dollars to add or --undo")
    project = load_target_project(args)
    if args.undo:
        print(undo_raise(project, args.rule, args.session))
    else:
        print(raise_ceiling(project, args.usd, args.rule, args.session))


def define_review(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser)


def _read_key(prompt: str) -> str:
    if not sys.stdin.isatty():
        print(prompt, end="", flush=True)
        return sys.stdin.readline().strip()[:1] or "q"
    if sys.platform == "win32":
        import msvcrt

        print(prompt, end="", flush=True)
        return msvcrt.getwch()
    import termios
    import tty

    terminal_attributes = termios.tcgetattr(0)
    try:
        # This also drops keys typed ahead, which were not answers to this ticket.
        tty.setcbreak(0, termios.TCSAFLUSH)
        print(prompt, end="", flush=True)
        return sys.stdin.read(1) or "q"
    finally:
        termios.tcsetattr(0, termios.TCSAFLUSH, terminal_attributes)


def _read_line(prompt: str) -> str:
    print(prompt, end="", flush=True)
    return sys.stdin.readline().strip()


def _read_choice(ticket: Ticket) -> str:
    """Prompt until the owner presses a key that applies to `ticket`, and return it."""
    supports_always = ticket.call and ticket.call.supports_always
    valid_keys, always_label = ("ahwdsq", "al[w]ays, ") if supports_always else ("ahdsq", "")
    key = _read_key(f"[a]pprove once, for an [h]our, {always_label}[d]eny, [s]kip, [q]uit? ")
    while key.lower() not in valid_keys:
        key = _read_key("")
    print(key.lower())
    return key.lower()


def _read_answer(key: str, ticket: Ticket) -> Answer:
    """Return the answer for `key`, and prompt for any value that it needs."""
    if key == "d":
        return Answer(is_approval=False, note=_read_line("Note for the agent (Enter for none): "))
    if key != "h":
        return Answer(is_approval=True, is_always=key == "w")
    times = _read_times() if is_money_ticket(ticket) else None
    return Answer(is_approval=True, times=times, duration_seconds=_SECONDS_PER_HOUR)


def _read_times() -> int:
    text = _read_line("This can move money. At most how many times? ")
    if not text.isdecimal() or len(text) > 9:
        raise UserError("The ticket is still open: the number of times must be an integer.")
    return int(text)


def run_review(args: argparse.Namespace) -> None:
    require_human("review tickets")
    project = load_target_project(args)
    tickets, _ = partition_tickets(project, open_store(project).list_open_tickets())
    for ticket, _outlook in tickets:
        outlook = assess_ticket(RunSpend(project), ticket)  # An earlier answer may have changed it.
        if outlook.obsolete_reason:
            continue
        print_ticket(redact_ticket(project, ticket), outlook=outlook)
        if (key := _read_choice(ticket)) == "q":
            return
        if key != "s":
            try:
                answer = _read_answer(key, ticket)
                print(decide_ticket(project, ticket.id, answer, ticket.revision))
            except UserError as error:
                print(error)
        print()
    print("That was the last one." if tickets else "No ticket is waiting.")
