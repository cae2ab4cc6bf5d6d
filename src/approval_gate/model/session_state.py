"""The shape of a session's stored state. The hook imports this only under `TYPE_CHECKING`."""

from __future__ import annotations

from typing import Any, TypedDict


class LoopHistory(TypedDict, total=False):
    """The recent calls of one agent."""

    calls: str  # Space-separated call digests, oldest first. `loops` defines their suffixes.
    waits: int  # The number of waiting calls since the last new call.
    waiting: bool  # Whether the last call is a sleep or a poll, or directly follows one.
    paused: bool  # Whether the last call is a sleep or a poll.
    edited: bool  # Whether the last call was a new edit.
    rounds: dict[str, int]  # By call digest, how often the call was repeated after an edit.
    refusals: int  # The number of calls refused as a loop since the last progress.
    count: int  # The number of calls so far, which is also the number of the last one.
    pending: str  # Space-separated calls with no result yet. `PendingCall` reads one.
    results: str  # Space-separated results, oldest first. `loops.result_records` reads them.
    cursor: dict[str, Any]  # A serialized `TranscriptCursor`: how far results have been read.
    due_at: int  # The number of the first call at which unread results could give a warning.
    read_delay: int  # How many new calls past `due_at` may leave the results unread.
    warned_at: int  # The number of the call that received the last warning.
    is_productive: bool  # Whether the agent has had a result that no other agent had.
    delegations: int  # The number of subagents that the agent has started.
    retries: tuple[int, int]  # The id of the last ticket, and how often its call was retried.
    asked: str  # The id of the call at which a person was asked whether the loop may go on.


class CeilingCounters(TypedDict, total=False):
    """The calls that a session has made since it reached one ceiling."""

    refusals: int
    handovers: int  # The gate's own commands, which pass.


class _RequiredTotals(TypedDict):
    batch: int  # The number of the next batch of lines in the message index.
    nano: int  # The session's spend in nanodollars.
    days: dict[str, int]  # By local date, its share of the project's spend in nanodollars.


class StoredTotals(_RequiredTotals, total=False):
    """A session's spend, as the file store saves it."""

    is_open: bool  # Whether the batch `batch` was begun and not committed.
    abandoned: list[int]  # The numbers of earlier batches that were never committed.
    unknown_models: list[str]


class SessionState(TypedDict, total=False):
    """The content of a session's file."""

    session: str  # The session id.
    spend: StoredTotals
    cursors: dict[str, Any]  # A serialized `TranscriptCursor`.
    problem: str | None  # The reason of the last `TranscriptProblem`.
    loops: dict[str, LoopHistory]  # By agent id, least recently active first.
    stops: dict[str, CeilingCounters]  # By ceiling fingerprint.
    deliveries: list[str]  # The entries of `Delivery`.
    warned: list[str]  # The fingerprints of the ceilings whose warning was shown.
    mentioned: list[str]  # The other notes that were shown to the user.
    transcripts: dict[str, str]  # By path, the harness of each transcript that was counted.
    attended: bool  # Whether a person was at the keyboard when spend was last counted.
    recent: object  # The deliveries of release 0.1.0, which are discarded.
