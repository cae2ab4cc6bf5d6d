"""`record_usage` for the file store, which counts each model response once.

The *message index* records which session has counted what, so that streaming, resuming and forking
count nothing twice. It is sharded by message key, and each line is:

    MESSAGE_KEY SESSION_KEY BATCH DAY COST SHARE .

`SHARE` is the part of `COST` that no other session has counted. A session's own file is the only
commit point: the lines of a batch that it has not committed are ignored, so a process that is
killed neither loses nor doubles anything. A *daily file* caches each session's share of one day.
Each line is also appended to the spend log of all projects, which `spend_log` describes.
"""

from __future__ import annotations

import time

from approval_gate._startup import os
from approval_gate._util import clock, files
from approval_gate._util.digest import compute_digest
from approval_gate.config import user_paths
from approval_gate.model.usage import NANODOLLARS_PER_USD, SpendTotals
from approval_gate.storage import journal, layout
from approval_gate.storage.local.best_effort import has_markers
from approval_gate.storage.local.session import is_valid_totals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Sequence
    from typing import TypeAlias

    from approval_gate._util import JsonObject
    from approval_gate.model.session_state import StoredTotals
    from approval_gate.model.spend import DeferredUsage
    from approval_gate.model.usage import Charge
    from approval_gate.storage.local.session import Session
    from approval_gate.storage.project import Project

    # By shard name, lines of `MESSAGE_KEY DAY COST`. A first read can have a million charges,
    # which as objects would need several times the memory.
    Shards: TypeAlias = dict[str, bytearray]

KEY_LENGTH = 16
SHARD_NAME_LENGTH = 2
UNLOGGED_MARKER = "unlogged"  # Exists in the message index while the spend log lacks a line.
_MAX_ABANDONED_BATCHES = 256
_MAX_UNKNOWN_MODELS = 8
# By project root, the deferred usage that could not be written anywhere.
unwritten_usage: dict[str, list[DeferredUsage]] = {}


def record_usage(session: Session, charges: Iterable[Charge]) -> SpendTotals:
    """Add `charges` to the totals of `session`, which must be open."""
    totals = _load_totals(session)
    shards = _group_charges(charges, totals)
    today, daily_spend = clock.format_local_date(), {}
    is_committed = not shards
    if shards and session.is_saved:
        with session.suppress_errors("save spend"):
            daily_spend = _commit_batch(session, totals, shards).get(today, {})
            is_committed = session.is_saved
    if not is_committed:
        totals = _apply_charges(session, totals, shards, should_write_index=False)
    daily_spend = daily_spend or read_daily_spend(session.directory, today)
    if today in totals["days"]:
        daily_spend[session.id[:200]] = totals["days"][today] / NANODOLLARS_PER_USD
    today_usd = sum(daily_spend.values())
    if session.is_probe:  # A probe is also subject to the real spend.
        today_usd += sum(read_daily_spend(session.project.get_budget_path(), today).values())
    return SpendTotals(
        session_id=session.id,
        session=totals["nano"],
        today=round(today_usd * NANODOLLARS_PER_USD),
        day_shares=totals["days"],
        unknown_models=totals.get("unknown_models", ()),
        is_saved=session.save_state() and is_committed,
    )


def read_daily_spend(directory: str, day: str) -> dict[str, float]:
    """Return each session's share of the local date `day`, in dollars."""
    return _parse_daily_spend(journal.read_document(get_daily_path(directory, day)), directory, day)


def get_daily_path(directory: str, day: str) -> str:
    return f"{directory}/daily-{day}.json"


def compute_retention_cutoff(project: Project) -> float:
    """Return the Unix time before which budget state has expired."""
    return time.time() - max(project.budget.state_ttl_days, 1) * clock.SECONDS_PER_DAY


def compute_oldest_day(project: Project) -> str:
    """Return the first local date whose totals are kept. A monthly ceiling needs the month's."""
    first_of_month = clock.format_local_date()[:-2] + "01"
    return min(clock.format_local_date(compute_retention_cutoff(project)), first_of_month)


def get_spend_log_path(name: str) -> str:
    return f"{user_paths.get_data_directory()}/spend/{name}"


def append_to_spend_log(lines: Iterable[bytes], oldest_day: str, terminator: bytes) -> None:
    """Append the index `lines` of `oldest_day` and later, with `terminator` as the last field."""
    content_by_day: dict[str, bytearray] = {}
    for line in lines:
        if (day := line.split()[3].decode()) >= oldest_day:
            content_by_day.setdefault(day, bytearray()).extend(b"\n" + line[:-1] + terminator)
    for day, content in content_by_day.items():
        with journal.FileLock(get_spend_log_path(day)) as descriptor:
            os.lseek(descriptor, 0, os.SEEK_END)
            journal.write_all_bytes(descriptor, bytes(content))


def list_deferred_directories(project: Project) -> tuple[str, str]:
    """The second is outside the project, which may be on a full or read-only disk."""
    return (
        project.get_budget_path(layout.SESSION_DIRECTORY, "deferred"),
        user_paths.get_project_record_path(project.root, "deferred"),
    )


def may_have_deferred_usage(session: Session) -> bool:
    """A fast test for each call. Markers are slow to list, so only a new session checks them."""
    project = session.project
    for directory in list_deferred_directories(project):
        if os.access(directory, os.F_OK) and files.list_directory(directory):
            return True
    has_unwritten_usage = bool(unwritten_usage.get(project.root))
    return has_unwritten_usage or not session.is_saved or (session.is_new and has_markers(project))


def _parse_daily_spend(document: JsonObject, directory: str, day: str) -> dict[str, float]:
    spend = {key: usd for key, usd in document.items() if isinstance(usd, (int, float))}
    if spend or not os.path.exists(get_daily_path(directory, day)):
        return spend
    from approval_gate.storage.files.session_totals import rebuild_daily_spend

    return rebuild_daily_spend(directory, day)  # The file is new or damaged.


def _load_totals(session: Session) -> StoredTotals:
    """Raises ValueError if the totals are damaged. They are then reset, for a second attempt."""
    empty_totals: StoredTotals = {"batch": 0, "nano": 0, "days": {}}
    totals = session.state.setdefault("spend", empty_totals)
    if not is_valid_totals(totals):
        session.state["spend"] = empty_totals
        raise ValueError("the spend totals in the session's file are damaged")
    return totals


def _group_charges(charges: Iterable[Charge], totals: StoredTotals) -> Shards:
    """Return `charges` by shard, and add their unknown models to `totals`."""
    shards: Shards = {}
    unknown_models = set(totals.get("unknown_models", ()))
    for charge in charges:
        key = compute_digest(charge.usage_id, KEY_LENGTH)
        line = f"{key} {charge.day} {charge.nanodollars}\n".encode()
        shards.setdefault(key[:SHARD_NAME_LENGTH], bytearray()).extend(line)
        if charge.unknown_model:
            unknown_models.add(charge.unknown_model)
    if unknown_models:
        totals["unknown_models"] = sorted(unknown_models)[:_MAX_UNKNOWN_MODELS]
    return shards


def _commit_batch(
    session: Session, totals: StoredTotals, shards: Shards
) -> dict[str, dict[str, float]]:
    """Write the index and the daily files, and then update `totals`. Return the days written.

    If the session's file cannot be saved, nothing is written and `session.is_saved` is False.
    """
    should_wait = not session.is_background
    with journal.FileLock(f"{session.directory}/{layout.MESSAGE_DIRECTORY}/lock", should_wait):
        # A batch number is used once, or the lines of a failed batch would become valid.
        if totals.get("is_open"):
            abandoned_batches = [*totals.get("abandoned", ()), totals["batch"]]
            totals["abandoned"] = abandoned_batches[-_MAX_ABANDONED_BATCHES:]
            totals["batch"] += 1
        totals["is_open"] = True
        if not session.save_state():
            return {}
        new_totals = _apply_charges(session, totals, shards, should_write_index=True)
    spend_by_day = {}
    oldest_day = compute_oldest_day(session.project)
    for day, share in new_totals["days"].items():
        if share != totals["days"].get(day, 0) and day >= oldest_day:
            path = get_daily_path(session.directory, day)
            with journal.LockedDocument(path, should_wait) as document:
                spend = spend_by_day[day] = _parse_daily_spend(document, session.directory, day)
                spend[session.id[:200]] = share / NANODOLLARS_PER_USD
                document.update(spend)
    totals["nano"], totals["days"] = new_totals["nano"], new_totals["days"]
    totals["batch"] += 1
    totals["is_open"] = False
    return spend_by_day


def _apply_charges(
    session: Session, totals: StoredTotals, shards: Shards, should_write_index: bool
) -> StoredTotals:
    """Return a copy of `totals` that includes `shards`."""
    new_totals = totals.copy()
    new_totals["days"] = totals["days"].copy()
    should_log = not session.is_probe
    for name, charge_lines in shards.items():
        path = f"{session.directory}/{layout.MESSAGE_DIRECTORY}/{name}"
        lines = _apply_shard(path, session.key.encode(), bytes(charge_lines), new_totals)
        if lines and should_write_index:
            journal.append_lines(path, b"\n".join(lines))
            should_log = should_log and _log_spend(session, lines)
    return new_totals


def _log_spend(session: Session, lines: list[bytes]) -> bool:
    """Return False if HOME is unwritable. A total ceiling then imports the lines later."""
    terminator = b"a" if session.state.get("attended") else b"."
    try:
        append_to_spend_log(lines, compute_oldest_day(session.project), terminator)
    except OSError:
        marker_path = f"{session.directory}/{layout.MESSAGE_DIRECTORY}/{UNLOGGED_MARKER}"
        journal.append_lines(marker_path, b"")
        return False
    return True


def _apply_shard(
    path: str, session_key: bytes, charge_lines: bytes, totals: StoredTotals
) -> list[bytes]:
    """Add the charges of one shard to `totals`, and return the lines to append to `path`."""
    latest_charges = {line[:KEY_LENGTH]: line.split() for line in charge_lines.splitlines()}
    entries = _read_index_entries(path, latest_charges, session_key, totals)
    lines = []
    for key, day, cost in latest_charges.values():
        entries_by_session = entries.get(key, {})
        day, old_cost, old_share = entries_by_session.pop(session_key, (day, b"0", b"0"))
        if cost != old_cost:
            other_shares = sum(int(share) for _, _, share in entries_by_session.values())
            share, day_text = max(int(cost) - other_shares, 0), day.decode()
            totals["nano"] += int(cost) - int(old_cost)
            totals["days"][day_text] = totals["days"].get(day_text, 0) + share - int(old_share)
            lines.append(
                b"%s %s %d %s %s %d ." % (key, session_key, totals["batch"], day, cost, share)
            )
    return lines


def _read_index_entries(
    path: str, keys: Container[bytes], session_key: bytes, totals: StoredTotals
) -> dict[bytes, dict[bytes, Sequence[bytes]]]:
    """Return the day, cost and share of each of `keys`, by key and then by session key."""
    try:
        lines = files.read_bytes(path).split(b"\n")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    entries: dict[bytes, dict[bytes, Sequence[bytes]]] = {}
    for line in lines:
        # A line without the final period was cut short.
        if line[:KEY_LENGTH] in keys and (fields := line.split())[6:] == [b"."]:
            key, owner_key, batch = fields[0], fields[1], int(fields[2])
            is_committed = batch < totals["batch"] and batch not in totals.get("abandoned", ())
            if is_committed or owner_key != session_key:
                entries.setdefault(key, {})[owner_key] = fields[3:6]
    return entries
