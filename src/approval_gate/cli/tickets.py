"""`request`, `pending`, `show` and `log`."""

from __future__ import annotations

import argparse

from approval_gate._util import UserError
from approval_gate._util.display import escape_for_display
from approval_gate.approvals import agent_requests, history
from approval_gate.budget.approval_plan import TicketOutlook, assess_ticket, partition_tickets
from approval_gate.budget.run_spend import RunSpend
from approval_gate.cli.common import (
    add_target_option,
    load_target_project,
    parse_ticket_id,
    print_json,
    print_table,
)
from approval_gate.cli.ticket_display import (
    print_obsolete_tickets,
    print_ticket,
    print_ticket_summary,
)
from approval_gate.model.history import HISTORY_KINDS
from approval_gate.storage import open_store
from approval_gate.storage.files.history_serialization import encode_ticket_details


def define_request(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser)
    parser.add_argument(
        "--ticket", type=parse_ticket_id, metavar="ID", help="the ticket that a block filed"
    )
    parser.add_argument("--tier", help="for a new ticket: one of the config's approval_tiers")
    parser.add_argument("--ask", help="for a new ticket: what you want")
    parser.add_argument("--why", required=True, help="why it is needed")
    parser.add_argument("--cost", default="unknown")
    parser.add_argument("--reversible", default="unknown")
    parser.add_argument("--blocked-if-denied", default="unspecified")


def run_request(args: argparse.Namespace) -> None:
    if args.ticket is not None:
        agent_requests.add_reason(load_target_project(args), args.ticket, args.why)
        print(
            f"Your reason is on ticket #{args.ticket}. Go on with other work;"
            " you will be told the answer."
        )
    elif args.tier and args.ask:
        ticket_id = agent_requests.file_request(
            load_target_project(args),
            args.tier,
            ask=args.ask,
            why=args.why,
            cost=args.cost,
            reversible=args.reversible,
            blocked_if_denied=args.blocked_if_denied,
        )
        print(f"Ticket #{ticket_id} is filed. Go on with other work; you will be told the answer.")
    else:
        raise UserError("give --ticket ID, or --tier and --ask for a new ticket")


def define_pending(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser, include_json=True)


def run_pending(args: argparse.Namespace) -> None:
    project = load_target_project(args)
    tickets = open_store(project).list_open_tickets()
    if args.json:
        run_spend = RunSpend(project)
        print_json(
            [
                history.redact_ticket(project, ticket).stored_fields
                | assess_ticket(run_spend, ticket).serialize_fields()
                for ticket in tickets
            ]
        )
        return
    waiting_tickets, obsolete_tickets = partition_tickets(project, tickets)
    for stored_ticket, outlook in waiting_tickets:
        ticket = history.redact_ticket_summary(project, stored_ticket)
        print_ticket_summary(ticket)
        for line in outlook.raise_lines:
            print(f"    {line}")
        block = history.find_latest_block(project, stored_ticket)
        if call_text := ticket.call.text if ticket.call else block and block.call_text:
            print(f"    call: {escape_for_display(call_text, 160)}")
        if block and block.is_run_ended:
            print("    The run was ended.")
        if ticket.why:
            print(f"    why: {escape_for_display(ticket.why, 160)}")
    if waiting_tickets:
        print("\nSee one in full: approval-gate show ID. Answer them: approval-gate review")
    else:
        print("No ticket is waiting.")
    print_obsolete_tickets(obsolete_tickets)


def define_show(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser, include_json=True)
    parser.add_argument("id", type=parse_ticket_id)


def run_show(args: argparse.Namespace) -> None:
    project = load_target_project(args)
    details = history.read_ticket_details(project, args.id)
    outlook = TicketOutlook()
    if details.status == "pending":
        outlook = assess_ticket(RunSpend(project), details.ticket)
    if args.json:
        print_json(encode_ticket_details(details) | outlook.serialize_fields())
    else:
        block = history.find_latest_block(project, details.ticket)
        print_ticket(details.ticket, details, block, outlook)


def define_log(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser, include_json=True)
    parser.add_argument("--limit", type=int, default=50, help="how many of the newest events (50)")
    parser.add_argument("--kind", choices=HISTORY_KINDS)
    parser.add_argument("--search", default="", metavar="TEXT")


def run_log(args: argparse.Namespace) -> None:
    entries = history.search_history(load_target_project(args), args.limit, args.kind, args.search)
    if args.json:
        print_json([_encode_history_entry(entry) for entry in reversed(entries)])
    elif entries:
        print_table(map(_format_history_row, reversed(entries)), "")
    else:
        print("Nothing is on record.")


def _encode_history_entry(entry: history.HistoryEntry) -> dict[str, object]:
    fields: dict[str, object] = {
        "ts": entry.timestamp,
        "kind": entry.kind,
        "id": entry.ticket_id,
        "summary": entry.summary,
    }
    return fields | {"run_ended": True} if entry.is_run_ended else fields


def _format_history_row(entry: history.HistoryEntry) -> tuple[str, ...]:
    return (
        entry.timestamp[:19].replace("T", " "),
        entry.kind,
        f"#{entry.ticket_id}" if entry.ticket_id else "",
        escape_for_display(entry.summary, 200),
    )
