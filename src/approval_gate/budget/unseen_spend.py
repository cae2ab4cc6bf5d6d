"""Counts the spend that no hook call has counted, and reprices spend when prices change.

The scan reads transcripts with its own cursors and holds no lock while it reads. It writes neither
the call log nor the heartbeat, so `verify` still reports the runs that bypassed the hook.
"""

from __future__ import annotations

import os
import time

from approval_gate._startup import fastjson
from approval_gate._util import clock
from approval_gate._util.digest import compute_digest
from approval_gate._util.document_access import get_table
from approval_gate._util.scoped_cache import cache_scoped_results
from approval_gate.budget.cost_notes import CostNotes
from approval_gate.budget.known_local_models import read_local_models, record_local_models
from approval_gate.budget.meter import count_usage
from approval_gate.budget.project_runs import ProjectRuns, UsageLogTranscript
from approval_gate.budget.transcript_errors import describe_read_error
from approval_gate.config import user_paths
from approval_gate.config.prices import PriceCalculator, read_snapshot_date
from approval_gate.harnesses.transcript_files import TranscriptCursor
from approval_gate.model.spend import DeferredUsage
from approval_gate.storage import open_store
from approval_gate.storage.files.spend import compute_retention_cutoff
from approval_gate.storage.local import project_registry, usage_log
from approval_gate.storage.local.best_effort import BestEffort
from approval_gate.storage.local.scan_record import (
    ScanRecord,
    is_hooked_session,
    read_session_state,
)
from approval_gate.storage.local.session import Session
from approval_gate.storage.project import Project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.history import Transcript
    from approval_gate.model.transcript_problem import TranscriptProblem
    from approval_gate.model.usage import SpendTotals, Usage

# File times are coarse, and a response's timestamp can precede its record.
_CLOCK_MARGIN_SECONDS = 60
# What one turn reads for the first time. The rest is left to the next turn or to `status`.
_MAX_TURN_RUNS = 100
_MAX_TURN_BYTES = 128 << 20


class _ReadLimit:
    """Bounds the runs that one turn reads for the first time."""

    def __init__(self) -> None:
        self._run_count = self._byte_count = 0

    def admit_run(self, transcripts: list[Transcript]) -> bool:
        """The first run is admitted whatever its size, so that each scan makes progress."""
        self._run_count += 1
        self._byte_count += sum(map(_read_file_size, transcripts))
        is_within_limits = self._run_count <= _MAX_TURN_RUNS and self._byte_count <= _MAX_TURN_BYTES
        return is_within_limits or self._run_count == 1


def count_unseen_spend(project: Project) -> None:
    """Count the runs that changed since the last scan. Call it with no session open.

    It waits for no lock and raises nothing. Spend that cannot be saved is deferred, so that the
    ceilings still include it.
    """
    read_limit = _ReadLimit()
    _count_project(project, read_limit)
    count_other_projects(project, read_limit)


def count_other_projects(project: Project, read_limit: _ReadLimit | None = None) -> None:
    """Count the unseen spend of the user's other projects, if a ceiling covers them."""
    if not project.budget.has_total_ceiling:
        return
    read_limit = read_limit or _ReadLimit()
    roots = _list_unscanned_roots(user_paths.get_project_list_path())
    while roots:
        with BestEffort(project, "count unseen spend"):
            other = Project(roots.pop())
            if other.get_budget_path() != project.get_budget_path():
                _count_project(other, read_limit)


@cache_scoped_results
def _list_unscanned_roots(_project_list_path: str) -> list[str]:
    """The caller empties the list, so that each project is scanned once in a cache scope."""
    return project_registry.list_existing_roots()


def _count_project(project: Project, read_limit: _ReadLimit) -> None:
    with BestEffort(project, "count unseen spend"):
        scan = SpendScan(project)
        scan.count_changed_runs(read_limit)
        for entry in scan.unsaved_entries:
            open_store(project).defer_usage(entry)


def compute_price_digest(project: Project) -> str:
    config = project.budget
    settings = config.pricing_usd_per_mtok, config.cache_multipliers, config.unknown_model_policy
    return compute_digest(
        fastjson.dumps([read_snapshot_date(), read_local_models(), *settings]), 16
    )


def compute_window_start(project: Project) -> float:
    """Return the Unix time from which spend can affect a ceiling or appear in `status`."""
    month_start = time.mktime((*time.localtime()[:2], 1, 0, 0, 0, 0, 0, -1))
    return min(month_start, compute_retention_cutoff(project))


def is_before_installation(usage: Usage, modified_time: float, started_at: float) -> bool:
    """Whether `usage`, in a transcript last written at `modified_time`, precedes `started_at`."""
    unix_time = clock.parse_timestamp(usage.timestamp) or modified_time
    return modified_time < started_at or unix_time < started_at - _CLOCK_MARGIN_SECONDS


class SpendScan:
    """One pass over a project's runs."""

    def __init__(self, project: Project) -> None:
        self.unsaved_totals: list[SpendTotals] = []
        self.unsaved_entries: list[DeferredUsage] = []
        self.read_problems: list[TranscriptProblem] = []
        self.record = ScanRecord(project)
        self._project = project
        self._prices = PriceCalculator(project.budget)
        self._now = time.time()
        self.started_at = self.record.started_at or float("inf")
        self._unsaved_ids: set[str] = set()
        self._has_changes = False
        self._discard_outdated_costs()

    def _discard_outdated_costs(self) -> bool:
        """Return whether prices have changed, in which case every run is read again."""
        price_digest = compute_price_digest(self._project)
        if is_outdated := self.record.price_digest != price_digest:
            self.record.price_digest = price_digest
            self.record.discard_sessions({*self.record.cursors, *self.record.notes})
            self.record.scanned_at = 0
        return is_outdated

    def count_all_runs(self, runs: ProjectRuns) -> None:
        """Count `runs`, which must be all those since `compute_window_start`."""
        is_complete = self._count_runs(runs, list(runs.transcripts_by_session))
        # A hooked run may have shown that a model of an earlier run is local.
        if is_complete and self._discard_outdated_costs():
            self.read_problems.clear()
            is_complete = self._count_runs(runs, list(runs.transcripts_by_session))
        # Reading the spend of a project that does not use the gate creates no file in it.
        if self._has_changes:
            self._save_record(runs, is_complete, should_prune=True)

    def count_changed_runs(self, read_limit: _ReadLimit) -> None:
        window_start = compute_window_start(self._project)
        is_first_today = (
            clock.format_local_date(self.record.scanned_at) != clock.format_local_date()
        )
        since = window_start if is_first_today else self.record.scanned_at - _CLOCK_MARGIN_SECONDS
        runs = ProjectRuns(self._project, since)
        session_ids = [
            session_id
            for session_id, transcripts in reversed(runs.transcripts_by_session.items())
            if session_id in self.record.cursors
            or not self._is_countable(runs, transcripts)
            or read_limit.admit_run(transcripts)
        ][::-1]  # The newest runs are admitted first, and the oldest are counted first.
        is_complete = self._count_runs(runs, session_ids)
        is_complete &= len(session_ids) == len(runs.transcripts_by_session)
        if is_first_today or runs.transcripts_by_session:
            self._save_record(runs, is_complete, should_prune=is_first_today)

    def _is_countable(self, runs: ProjectRuns, transcripts: list[Transcript]) -> bool:
        """Whether the run was active after the installation, or the gate has counted part of it."""
        return any(
            runs.modified_times[transcript.path] >= self.started_at
            or isinstance(transcript, UsageLogTranscript)
            for transcript in transcripts
        ) or is_hooked_session(self._project, transcripts[0].session_id)

    def _count_runs(self, runs: ProjectRuns, session_ids: list[str]) -> bool:
        """Return whether the spend of all `session_ids` was saved."""
        is_complete = True
        for session_id in session_ids:
            transcripts = runs.transcripts_by_session[session_id]
            modified_times = [runs.modified_times[transcript.path] for transcript in transcripts]
            version, problem_count = str(modified_times), len(self.read_problems)
            is_unchanged = self.record.versions.get(session_id) == version
            if is_unchanged or not self._is_countable(runs, transcripts):
                continue
            with BestEffort(self._project, "count unseen spend") as attempt:
                is_saved = self._count_run(runs, session_id, transcripts)
                is_complete &= is_saved
                # A file that was just written can change again with the same modification time.
                is_stable = max(modified_times) < self._now - _CLOCK_MARGIN_SECONDS
                if is_saved and is_stable and len(self.read_problems) == problem_count:
                    self.record.versions[session_id], self._has_changes = version, True
            if attempt.has_failed:  # The cursor may be damaged.
                self.record.discard_sessions([session_id])
        return is_complete

    def _count_run(self, runs: ProjectRuns, session_id: str, transcripts: list[Transcript]) -> bool:
        stored_cursor = get_table(self.record.cursors, session_id)
        cursor_fields, responses = self._read_responses(transcripts, stored_cursor)
        if responses:
            state = read_session_state(self._project, session_id)
            if stored_cursor and "spend" not in state:  # Its totals were pruned or damaged.
                cursor_fields, responses = self._read_responses(transcripts, {})
            self._update_notes(session_id, responses)
            if "cursors" in state or isinstance(transcripts[0], UsageLogTranscript):
                record_local_models(usage for usage, _ in responses)
            usages = [
                usage
                for usage, transcript in responses
                if "cursors" in state
                or isinstance(transcript, UsageLogTranscript)
                or not is_before_installation(
                    usage, runs.modified_times[transcript.path], self.started_at
                )
            ]
            # The store deduplicates only what it has saved.
            usages = [usage for usage in usages if usage.id not in self._unsaved_ids]
            if usages and not self._save_usage(session_id, usages, not stored_cursor):
                # A deferred transcript is counted whole and without the known local models, so
                # other usage is deferred by value.
                is_whole_run = len(usages) == len(responses)
                self.unsaved_entries += (
                    _create_deferred_entries(transcripts)
                    if is_whole_run and not any(usage.endpoint for usage in usages)
                    else [
                        DeferredUsage(
                            session_id=session_id,
                            harness="python",
                            transcript_path="",
                            usages=usages,
                        )
                    ]
                )
                return False
        if cursor_fields != stored_cursor:
            self.record.cursors[session_id], self._has_changes = cursor_fields, True
        return True

    def _read_responses(
        self, transcripts: list[Transcript], stored_cursor: JsonObject
    ) -> tuple[JsonObject, list[tuple[Usage, Transcript]]]:
        """Return the advanced cursor, and the last version of each response after the old one."""
        # A copy, because readers modify the cursor's nested state in place.
        cursor = TranscriptCursor(fastjson.loads(fastjson.dumps(stored_cursor)))
        responses: list[tuple[Usage, Transcript]] = []
        for transcript in transcripts:
            try:
                usages = {usage.id: usage for usage in transcript.read_usage(cursor)}
            except OSError as error:
                problem = describe_read_error(transcript.session_id, transcript.path, error)
                self.read_problems.append(problem)
            else:
                responses += ((usage, transcript) for usage in usages.values())
        return cursor.serialize_fields(), responses

    def _update_notes(self, session_id: str, responses: list[tuple[Usage, Transcript]]) -> None:
        notes = CostNotes(self.record.notes.pop(session_id, None))
        for usage, transcript in responses:
            notes.add_response(usage, self._prices.price_usage(usage), transcript.path)
        if fields := notes.serialize_fields():
            self.record.notes[session_id] = fields

    def _save_usage(self, session_id: str, usages: list[Usage], is_whole_run: bool) -> bool:
        with Session(self._project, session_id, is_background=True) as session:
            if is_whole_run:  # A model may have been given a price.
                get_table(session.state, "spend").pop("unknown_models", None)
            totals = count_usage(open_store(self._project, session), session, {}, usages)
        if not totals.is_saved:
            self.unsaved_totals.append(totals)
            self._unsaved_ids.update(usage.id for usage in usages)
        return totals.is_saved

    def _save_record(self, runs: ProjectRuns, is_complete: bool, should_prune: bool) -> None:
        record = self.record
        record.started_at = record.started_at or self._now
        if is_complete:
            record.scanned_at = self._now
        with BestEffort(self._project, "save scan record", ignores_os_errors=True):
            if should_prune:
                record.discard_sessions(record.cursors.keys() - runs.transcripts_by_session.keys())
                usage_log.remove_expired_logs(self._project, compute_window_start(self._project))
            record.save_fields()


def _read_file_size(transcript: Transcript) -> int:
    try:
        return 0 if transcript.is_database else os.path.getsize(transcript.path)
    except OSError:
        return 0


def _create_deferred_entries(transcripts: list[Transcript]) -> list[DeferredUsage]:
    return [
        DeferredUsage(
            session_id=transcript.session_id,
            harness=transcript.harness.name,
            transcript_path=transcript.path,
            usages=(),
        )
        for transcript in transcripts
        if not (transcript.subagent_name or isinstance(transcript, UsageLogTranscript))
    ]
