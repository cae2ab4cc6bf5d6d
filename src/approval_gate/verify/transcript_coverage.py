"""Matches the tool calls in the harnesses' own transcripts against those that the hook saw."""

from __future__ import annotations

import math
import os
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from approval_gate import harnesses
from approval_gate._util import clock, files
from approval_gate.budget.project_runs import list_project_directories
from approval_gate.harnesses.adapter import Harness
from approval_gate.harnesses.history import Transcript
from approval_gate.storage.local import project_registry
from approval_gate.storage.local.call_log import read_calls
from approval_gate.storage.local.heartbeat_record import read_heartbeat
from approval_gate.storage.local.installation import read_installation_timestamp
from approval_gate.storage.local.transcript_cache import RecordedCall
from approval_gate.storage.local.user_installation import read_user_installation_timestamp
from approval_gate.storage.project import Project


@dataclass
class CoverageGap:
    """The calls of one run that did not reach the hook. The field names are JSON output keys."""

    harness: str
    session: str
    unseen: int
    calls: int
    first: str
    last: str

    @property
    def run(self) -> tuple[str, str]:
        return self.harness, self.session

    def __str__(self) -> str:
        return (
            f"{self.harness} run {self.session}: {self.unseen} of {self.calls} calls ran without"
            f" the gate, {self.first} to {self.last}"
        )


@dataclass
class TranscriptCoverage:
    since: str = ""
    routed_by_day: Counter[str] = field(default_factory=Counter)
    recorded_by_day: Counter[str] = field(default_factory=Counter)
    unseen_by_day: Counter[str] = field(default_factory=Counter)
    gaps: list[CoverageGap] = field(default_factory=list)


@dataclass
class HookCallLog:
    """The hook's own log of calls. Each session maps to its first and last timestamp."""

    call_ids: set[str] = field(default_factory=set)
    sessions: dict[str, tuple[str, str]] = field(default_factory=dict)
    by_day: Counter[str] = field(default_factory=Counter)

    def has_call(self, session_id: str, call: RecordedCall) -> bool:
        return (
            session_id in self.sessions if call.call_id is None else call.call_id in self.call_ids
        )


def read_hook_call_log(project: Project, since: float = 0) -> HookCallLog:
    """Read the calls from a day before the Unix time `since`, since a run may span midnight."""
    first_date = clock.format_timestamp(max(since - clock.SECONDS_PER_DAY, 0))[:10]
    call_log = HookCallLog()
    for call in read_calls(project, first_date):
        call_log.by_day[call.timestamp[:10]] += 1
        call_log.call_ids.add(call.call_id)
        first_timestamp, _ = call_log.sessions.get(call.session_id, (call.timestamp, ""))
        call_log.sessions[call.session_id] = first_timestamp, call.timestamp
    return call_log


def read_recorded_calls(transcript: Transcript) -> list[RecordedCall]:
    """Return the calls that should have reached a hook."""
    rejected_ids = transcript.read_rejected_call_ids()
    return [
        RecordedCall(
            clock.parse_timestamp(timestamp) or 0,
            timestamp,
            None if rejected_ids is None else call.call_id,
        )
        for timestamp, call in transcript.read_tool_calls()
        if call.call_id not in (rejected_ids or ())
    ]


def get_start_timestamp(project: Project) -> str:
    """Return when the gate was installed or first called, or "" if it has been neither."""
    timestamps = (
        read_installation_timestamp(project),
        read_user_installation_timestamp(),
        read_heartbeat(project).calls_logged_since,
    )
    return min(filter(None, timestamps), default="")


def list_runs(project: Project, since: float) -> dict[tuple[Harness, str], list[Transcript]]:
    """Group the transcripts modified at or after `since` by harness and session."""
    # A project inside this one logs its own calls.
    nested_session_ids = {
        session_id
        for root in project_registry.list_existing_roots()
        if root != project.root and files.is_within_directory(root, project.root)
        for session_id in read_hook_call_log(Project(root), since).sessions
    }
    directories = list_project_directories(project)
    runs = defaultdict(list)
    for harness in map(harnesses.get_harness, harnesses.HARNESS_NAMES):
        for root in directories:
            for transcript in harness.history.list_project_transcripts(root, since):
                if (
                    get_modified_time(transcript) >= since
                    and transcript.session_id not in nested_session_ids
                ):
                    runs[harness, transcript.session_id].append(transcript)
    return runs


def get_modified_time(transcript: Transcript) -> float:
    if transcript.is_database:
        return math.inf  # SQLite writes to its write-ahead log first.
    try:
        return os.path.getmtime(transcript.path)
    except OSError:
        return 0


def find_gap(
    harness: Harness, session_id: str, calls: list[RecordedCall], call_log: HookCallLog
) -> CoverageGap | None:
    unseen_timestamps = sorted(
        call.timestamp for call in calls if not call_log.has_call(session_id, call)
    )
    if not unseen_timestamps:
        return None
    return CoverageGap(
        harness.title,
        session_id,
        len(unseen_timestamps),
        len(calls),
        unseen_timestamps[0],
        unseen_timestamps[-1],
    )


def measure_coverage(project: Project) -> TranscriptCoverage:
    """Compare the transcripts with the call log, from the time of installation onward."""
    call_log = read_hook_call_log(project)
    coverage = TranscriptCoverage(get_start_timestamp(project), call_log.by_day)
    since = clock.parse_timestamp(coverage.since) or time.time()
    for (harness, session_id), transcripts in list_runs(project, since).items():
        calls = [
            call
            for transcript in transcripts
            for call in read_recorded_calls(transcript)
            if call.unix_time >= since
        ]
        coverage.recorded_by_day.update(call.timestamp[:10] for call in calls)
        coverage.unseen_by_day.update(
            call.timestamp[:10] for call in calls if not call_log.has_call(session_id, call)
        )
        if gap := find_gap(harness, session_id, calls, call_log):
            coverage.gaps.append(gap)
    coverage.gaps.sort(key=lambda gap: gap.last)
    return coverage
