"""Prints tickets, which must already be redacted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from approval_gate._util import clock
from approval_gate._util.display import escape_for_display, format_age
from approval_gate.approvals.history import format_raise_event
from approval_gate.budget.approval_plan import TicketOutlook
from approval_gate.cli.common import colour_text, print_table
from approval_gate.model.block import Block
from approval_gate.model.history import TicketDetails
from approval_gate.model.ticket import BlockedCall, Ticket

_OMITTED_VALUES = ("", "n/a", "unspecified")
_MAX_OBSOLETE_TICKETS = 5


def print_ticket_summary(ticket: Ticket) -> None:
    """Print `ticket` on one line."""
    details = f"{ticket.rule or ticket.approval_tier}, {format_age(ticket.timestamp)}"
    if ticket.retry_count:
        details += f", retried {ticket.retry_count}x"
    print(
        colour_text(f"#{ticket.id}", "bold"),
        colour_text(escape_for_display(ticket.cost_text, 30), "yellow"),
        escape_for_display(ticket.ask, 160),
        colour_text(f"({escape_for_display(details, 80)})", "dim"),
    )


def print_obsolete_tickets(tickets: Sequence[tuple[Ticket, str]]) -> None:
    """Print the latest of `tickets`, each with its reason."""
    if tickets:
        print(f"\nObsolete tickets, which block nothing and need no answer: {len(tickets)}")
    for ticket, reason in tickets[-_MAX_OBSOLETE_TICKETS:]:
        print(colour_text(f"    #{ticket.id} {escape_for_display(reason)}", "dim"))


def print_ticket(
    ticket: Ticket,
    details: TicketDetails | None = None,
    block: Block | None = None,
    outlook: TicketOutlook | None = None,
) -> None:
    """Print `ticket` in full. Without `details` it is shown as open.

    `block` is the latest block of a ceiling's ticket.
    """
    obsolete_reason = outlook.obsolete_reason if outlook else ""
    title = escape_for_display(obsolete_reason or ticket.ask)
    print(colour_text(f"Ticket #{ticket.id}: {title}", "bold"))
    status = "obsolete" if obsolete_reason else details.status if details else "pending"
    rows = [("Status", status), *_list_ticket_rows(ticket)]
    if outlook:
        rows += [("Effect", line) for line in outlook.raise_lines]
    if ticket.call:
        rows += _list_call_rows(ticket.call)
    if details:
        rows += _list_history_rows(details)
    if block and block.is_run_ended:
        rows.append(("Run ended", block.timestamp))
    print_table(rows)
    if block and block.call_text:
        _print_quoted_text(f"Last blocked call ({block.tool_name})", block.call_text)
    if ticket.call:
        _print_quoted_text(f"Call ({ticket.call.tool_name})", ticket.call.text)
        for path, text in ticket.call.scripts.items():
            _print_quoted_text(path, text.rstrip("\n"))


def _list_ticket_rows(ticket: Ticket) -> list[tuple[str, str]]:
    rows = [
        ("Rule", ticket.rule),
        ("Tier", ticket.approval_tier),
        ("Cost", ticket.cost_text),
        ("Agent's reason", ticket.why),
        ("Reversible", ticket.reversible),
        ("If denied", ticket.blocked_if_denied),
        ("Handoff", ticket.handoff),
        ("Agent", ticket.agent),
        ("Directory", ticket.directory),
        ("Filed", ticket.timestamp),
        ("Retries", str(ticket.retry_count)),
    ]
    return [(label, value) for label, value in rows if value not in _OMITTED_VALUES]


def _list_call_rows(call: BlockedCall) -> Iterator[tuple[str, str]]:
    if call.cost_basis:
        yield "Cost basis", call.cost_basis
    if script := call.script_identity:
        yield "--always", f"approves {script.path} with any arguments, until its code changes"
    if len(call.act_descriptions) > 1:
        yield from (("Act", description) for description in call.act_descriptions)
    for path, digest in call.file_digests.items():
        pinned_by = "size and time" if digest.startswith("stat:") else f"SHA-256 {digest[:12]}"
        yield "Pinned", f"{path} ({pinned_by})"
    if (unlisted_count := call.file_count - len(call.file_digests)) > 0:
        yield "Pinned", f"{unlisted_count:,} more files"
    yield from (("Not pinned", label) for label in call.unpinned_inputs)


def _list_history_rows(details: TicketDetails) -> Iterator[tuple[str, str]]:
    if decision := details.decision:
        signature_note = "" if decision.is_signed else " (unsigned, so it grants nothing)"
        yield (
            "Decision",
            f"{decision.answer} at {decision.timestamp}{signature_note} {decision.note}",
        )
    if (grant := details.grant) and grant.script_path:
        yield "Grant", f"always, until {grant.script_path} changes"
    elif grant:
        expiry = clock.format_timestamp(grant.expires_at)
        yield "Grant", f"{grant.remaining_uses or 'any number of'} uses left, until {expiry}"
    yield from (("Allowlisted", entry) for entry in details.allowlist_entries)
    for event in details.activity:
        if event.increase is not None:
            label = "Raise" if event.name == "raise" else "Raise undone"
            yield label, f"{event.timestamp} ({format_raise_event(event.increase, event.scope)})"
        elif event.name != "retry":
            yield event.name.title(), event.timestamp


def _print_quoted_text(title: str, text: str) -> None:
    print(colour_text(f"{escape_for_display(title)}:", "bold"))
    # The prefix marks the agent's lines, so that none can be mistaken for the gate's own.
    for line in text.split("\n"):
        print(f"  | {escape_for_display(line.expandtabs(4))}")
