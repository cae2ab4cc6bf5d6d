"""The owner's answers to tickets: approving, denying and revoking."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from approval_gate._util import UserError, clock
from approval_gate._util.display import escape_for_display
from approval_gate.approvals.ticket_builder import is_money_ticket
from approval_gate.config.agent_detection import require_human
from approval_gate.model.decision import (
    AllowlistRevocation,
    DecisionRequest,
    LimitIncrease,
    flatten_allowlist_entries,
)
from approval_gate.model.history import TicketDetails
from approval_gate.model.money import Money
from approval_gate.model.spend import describe_scope, format_usd, round_increase
from approval_gate.model.ticket import Ticket
from approval_gate.secrets.redaction import redact_text
from approval_gate.storage import open_store
from approval_gate.storage.errors import ConflictError, DamagedRecordError, StoreUnavailableError
from approval_gate.storage.files.allowlist_grants import get_allowlist_path
from approval_gate.storage.project import Project

GRANT_TTL_SECONDS = clock.SECONDS_PER_DAY
DENIAL_TTL_SECONDS = 30 * clock.SECONDS_PER_DAY
_MAX_DURATION_SECONDS = 366 * clock.SECONDS_PER_DAY
_SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3600, "d": clock.SECONDS_PER_DAY}


@dataclass(frozen=True, kw_only=True)
class Answer:
    """An approval or a denial, with the values of `--times`, `--for` and `--always`."""

    is_approval: bool
    note: str = ""
    times: int | None = None
    duration_seconds: int | None = None
    is_always: bool = False

    def __post_init__(self) -> None:
        has_limit = self.times or self.duration_seconds
        if not self.is_approval and (has_limit or self.is_always):
            raise UserError("--times, --for and --always go with approve")
        if self.is_always and has_limit:
            raise UserError("--always has no limit, so it does not go with --times or --for")
        if self.times is not None and self.times < 1:
            raise UserError(f"--times must be 1 or more, got {self.times}")

    @property
    def max_uses(self) -> int | None:
        """None means unlimited."""
        return self.times or (1 if self.is_approval and not self.duration_seconds else None)

    @property
    def ttl_seconds(self) -> int:
        default_seconds = GRANT_TTL_SECONDS if self.is_approval else DENIAL_TTL_SECONDS
        return self.duration_seconds or default_seconds


def parse_duration(duration: str) -> int:
    """Return the seconds in a duration such as `30m`, `2h` or `7d`."""
    text = duration.strip().lower()
    digits, unit_seconds = text[:-1], _SECONDS_PER_UNIT.get(text[-1:], 0)
    seconds = int(digits) * unit_seconds if digits.isdecimal() and len(digits) < 20 else 0
    if 0 < seconds <= _MAX_DURATION_SECONDS:
        return seconds
    raise UserError(
        f'"{escape_for_display(duration, 40)}" is not a time of up to a year, such as 30m, 2h or 7d'
    )


@contextmanager
def report_write_errors() -> Iterator[None]:
    try:
        yield
    except DamagedRecordError as error:
        raise UserError(f"nothing was changed, because {error}") from error
    except StoreUnavailableError as error:
        raise UserError(f"nothing was changed, because a write failed: {error}") from error


def read_answered_ticket(
    project: Project, ticket_id: int, answer: Answer, shown_revision: str | None
) -> TicketDetails:
    """Return the ticket, or raise `UserError` if this process may not give it `answer`."""
    require_human("decide a ticket")
    details = open_store(project).get_ticket_details(ticket_id)
    if shown_revision not in (None, details.ticket.revision):
        raise UserError(f"ticket #{ticket_id} has changed since it was shown; look at it again")
    _validate_answer(details.ticket, answer)
    return details


def record_answer(project: Project, ticket: Ticket, answer: Answer) -> str:
    """Record any answer but the approval of a ceiling, and return the owner's message."""
    with report_write_errors():
        consequence = _format_consequence(project, ticket, answer)
        request, message = prepare_decision(project, ticket, answer, consequence)
        open_store(project).record_decision(request)
    return message


def _validate_answer(ticket: Ticket, answer: Answer) -> None:
    if answer.is_always and not (ticket.call and ticket.call.supports_always):
        raise UserError(
            "--always is for installs and pushes whose names are known, and for one run of a saved"
            " script that calls a pay-per-use API; use --times"
        )
    if answer.duration_seconds and not answer.times and is_money_ticket(ticket):
        raise UserError(
            f"ticket #{ticket.id} can move money, so --for needs --times to limit how often,"
            " as in: --for 2h --times 3"
        )


def add_approvals(
    project: Project,
    increase: LimitIncrease,
    tickets: Iterable[Ticket],
    note: str = "",
    new_limit: Money | None = None,
) -> LimitIncrease:
    """Return `increase` with an approval of each of `tickets` that asks for its scope."""
    answer, consequence = Answer(is_approval=True, note=note), format_increase(increase, new_limit)
    approvals = [
        prepare_decision(project, ticket, answer, consequence)[0]
        for ticket in tickets
        if ticket.ceiling and ticket.ceiling.scope == increase.scope
    ]
    return replace(increase, approvals=approvals)


def apply_prompt_increases(project: Project, increases: Iterable[LimitIncrease]) -> None:
    """Apply the increases of an approved prompt, except to a ceiling that has changed since.

    Parallel calls each ask about the same ceiling, which is raised once.
    """
    store = open_store(project)
    tickets = store.list_open_tickets()
    if current_increases := [
        add_approvals(project, increase, tickets, "Approved at the prompt.")
        for increase in increases
        if increase.expected_total == store.get_limit_increase(increase.scope)
    ]:
        with suppress(ConflictError):  # Another hook process has applied them.
            store.increase_limit(current_increases)


def format_increase(increase: LimitIncrease, new_limit: Money | None) -> str:
    result = "" if new_limit is None else f" to {format_usd(new_limit)}"
    amount = round_increase(increase.amount)
    return f"The {describe_scope(increase.scope)} is raised by {amount}{result}."


def prepare_decision(
    project: Project, ticket: Ticket, answer: Answer, consequence: str
) -> tuple[DecisionRequest, str]:
    """Return the request that records `answer`, and the owner's message."""
    outcome = f"Ticket #{ticket.id} was {'approved' if answer.is_approval else 'denied'}"
    note = redact_text(answer.note, project)
    note_suffix = f' Note: "{escape_for_display(note, 500)}"' if note else ""
    ask = escape_for_display(redact_text(ticket.ask, project), 200)
    notice = f"approval-gate: {outcome} by a human ({ask}). {consequence}{note_suffix}"
    now = time.time()
    request = DecisionRequest(
        ticket_id=ticket.id,
        ticket_revision=ticket.revision,
        is_approval=answer.is_approval,
        decided_at=now,
        expires_at=now + answer.ttl_seconds,
        notice=redact_text(notice.strip(), project),
        note=note,
        max_uses=answer.max_uses,
        is_always=answer.is_always,
    )
    return request, f"{outcome}. {consequence}".strip()


def _format_consequence(project: Project, ticket: Ticket, answer: Answer) -> str:
    if not ticket.fingerprint:
        return ""
    if not answer.is_approval:
        return "Retries stay blocked."
    if answer.is_always and ticket.call and (script := ticket.call.script_identity):
        sentences = [
            f"{escape_for_display(script.path)} may call pay-per-use APIs with any arguments and"
            " data, until it or a project module that it imports changes."
        ]
    elif answer.is_always and ticket.call:
        sentences = [
            f"{entry} is now in {get_allowlist_path(project, config_key)}."
            for config_key, entry in flatten_allowlist_entries(ticket.call.allowlist_entries)
        ]
    else:
        use_counts = {None: "any number of times", 1: "once"}
        frequency = use_counts.get(answer.max_uses, f"{answer.max_uses} times")
        expiry = time.strftime("%Y-%m-%d %H:%M", time.localtime(time.time() + answer.ttl_seconds))
        sentences = [f"The same call may run {frequency}, until {expiry}."]
    if not os.path.isdir(ticket.directory or "."):
        sentences.append(
            "Its directory is gone: unless the project has moved, it needs a new ticket."
        )
    return " ".join(sentences)


def revoke_decision(project: Project, ticket_id: int) -> str:
    """End a grant, a denial or a raise, so that a retry files a new ticket. Return the message."""
    require_human("revoke a grant")
    with report_write_errors():
        revocations = open_store(project).revoke_decision(ticket_id)
    sentences = [_format_revocation(project, revocation) for revocation in revocations]
    return " ".join([f"The answer to ticket #{ticket_id} is withdrawn.", *sentences])


def _format_revocation(project: Project, revocation: AllowlistRevocation) -> str:
    entry = revocation.grant.entry
    path = get_allowlist_path(project, revocation.grant.config_key)
    if revocation.is_removed:
        return f"{entry} is no longer in {path}."
    if revocation.other_ticket_id is None:
        return f"{entry} stays in {path}, on a line that was written by hand."
    return f"{entry} stays in {path}: ticket #{revocation.other_ticket_id} also approved it."
