"""Finds the transcripts of a project's runs, whether or not the hook saw them."""

from __future__ import annotations

import os

from approval_gate._util import clock, files
from approval_gate._util.digest import compute_digest
from approval_gate._util.git_directories import list_worktree_roots
from approval_gate._util.scoped_cache import open_cache_scope
from approval_gate.budget.known_local_models import assign_local_endpoints, read_local_models
from approval_gate.budget.transcript_errors import describe_read_error
from approval_gate.config.project_root import find_root
from approval_gate.harnesses import HARNESS_NAMES, get_harness
from approval_gate.harnesses.endpoints import read_endpoint_periods
from approval_gate.harnesses.history import Transcript
from approval_gate.harnesses.records import is_database_path, read_records
from approval_gate.harnesses.transcript_files import TranscriptCursor
from approval_gate.storage.local import project_registry, scan_record, usage_log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate._util import JsonObject
    from approval_gate.model.transcript_problem import TranscriptProblem
    from approval_gate.model.usage import Usage
    from approval_gate.storage.project import Project


class UsageLogTranscript(Transcript):
    """The responses of one session of the Python API."""

    __slots__ = ()

    def read_usage(self, cursor: TranscriptCursor | None = None) -> Iterator[Usage]:
        return filter(None, map(usage_log.parse_usage_row, read_records(self.path, b"{", cursor)))


class _DiscoveredTranscript(Transcript):
    """If no hook saw its environment, the models known to be local are local in it."""

    __slots__ = ("_project",)

    def __init__(self, source: Transcript, project: Project) -> None:
        super().__init__(source.harness, source.path, source.session_id, source.subagent_name)
        self._project = project

    @property
    def endpoint_digest(self) -> str:
        models = self._select_local_models()
        return compute_digest(str(models), 8) if models else super().endpoint_digest

    def read_usage(self, cursor: TranscriptCursor | None = None) -> Iterator[Usage]:
        return assign_local_endpoints(super().read_usage(cursor), self._select_local_models())

    def _select_local_models(self) -> JsonObject:
        if (models := read_local_models()) and (
            scan_record.is_hooked_session(self._project, self.session_id)
            or read_endpoint_periods(self.session_id, self.path)
        ):
            return {}
        return models


class ProjectRuns:
    """The runs with a transcript that was modified at or after the Unix time `since`."""

    def __init__(self, project: Project, since: float = 0.0) -> None:
        self.problems: list[TranscriptProblem] = []  # Of the harnesses that cannot be listed.
        self.modified_times: dict[str, float] = {}  # By path.
        with open_cache_scope():
            candidates = [
                *self._discover_transcripts(project, since),
                # A run can write to its transcript long after its last hook call.
                *_list_named_transcripts(project, since - clock.SECONDS_PER_DAY),
                *_list_usage_logs(project, since),
            ]
        self.transcripts_by_session = self._group_transcripts(candidates, since)

    def select_recent_runs(self, since: float) -> ProjectRuns:
        """Return a copy without the transcripts last modified before the Unix time `since`."""
        runs = object.__new__(ProjectRuns)
        runs.problems, runs.modified_times = self.problems, self.modified_times
        runs.transcripts_by_session = self._group_transcripts(self.list_transcripts(), since)
        return runs

    def list_transcripts(self) -> list[Transcript]:
        return [transcript for run in self.transcripts_by_session.values() for transcript in run]

    def _group_transcripts(
        self, transcripts: list[Transcript], since: float
    ) -> dict[str, list[Transcript]]:
        runs: dict[str, dict[str, Transcript]] = {}
        for transcript in transcripts:
            if transcript.path not in self.modified_times:
                self.modified_times[transcript.path] = read_modified_time(transcript.path)
            if self.modified_times[transcript.path] >= max(since, 0):
                runs.setdefault(transcript.session_id, {}).setdefault(transcript.path, transcript)
        # Oldest first, so that a fork's history is charged to its parent.
        return {
            session_id: list(runs[session_id].values())
            for session_id in sorted(runs, key=lambda name: self._get_sort_key(runs[name]))
        }

    def _get_sort_key(self, transcripts: dict[str, Transcript]) -> tuple[float, str]:
        return min((self.modified_times[path], path) for path in transcripts)

    def _discover_transcripts(self, project: Project, since: float) -> Iterator[Transcript]:
        own_roots = list_project_directories(project)
        nested_roots = [
            root
            for root in project_registry.list_existing_roots()
            if root != project.root
            and files.is_within_directory(root, project.root)
            and find_root(root) != project.root
        ]
        for harness in map(get_harness, HARNESS_NAMES):
            list_transcripts = harness.history.list_project_transcripts
            try:
                nested_session_ids = {
                    transcript.session_id
                    for root in nested_roots
                    for transcript in list_transcripts(root, since)
                }
                for root in own_roots:
                    for transcript in list_transcripts(root, since):
                        if transcript.session_id not in nested_session_ids:
                            yield _DiscoveredTranscript(_select_usage_source(transcript), project)
            except OSError as error:
                location = str(error.filename or f"store of {harness.title}")
                self.problems.append(describe_read_error(harness.name, location, error))


def list_project_directories(project: Project) -> list[str]:
    """Return the project's root, and its equivalent in each worktree outside it."""
    worktree_roots = list_worktree_roots(project.root)
    return [
        project.root,
        *(root for root in worktree_roots if not files.is_within_directory(root, project.root)),
    ]


def read_modified_time(path: str) -> float:
    """Return -1 if `path` does not exist. SQLite writes to its write-ahead log first."""
    try:
        modified_time = os.stat(path).st_mtime
    except (OSError, ValueError):
        return -1
    if is_database_path(path):
        return max(modified_time, read_modified_time(f"{path}-wal"))
    return modified_time


def _select_usage_source(transcript: Transcript) -> Transcript:
    """Copilot's hook reads a database, in which responses have other ids than in its transcript."""
    harness, session_id = transcript.harness, transcript.session_id
    for path in harness.list_usage_paths(session_id, "", TranscriptCursor()):
        if path != transcript.path and os.path.exists(path):
            database = Transcript(harness, path, session_id)
            # A session can be older than the database.
            try:
                return database if any(database.read_usage()) else transcript
            except OSError:  # Reading it again reports the error.
                return database
    return transcript


def _list_named_transcripts(project: Project, since: float) -> Iterator[Transcript]:
    for session_id, main_path, harness_name in scan_record.list_named_transcripts(project, since):
        yield from list_session_transcripts(session_id, main_path, harness_name)


def list_session_transcripts(
    session_id: str, main_path: str, harness_name: str
) -> Iterator[Transcript]:
    """Yield the transcripts with the usage of a session whose hook was given `main_path`."""
    if harness_name not in (*HARNESS_NAMES, "python"):
        return
    harness = get_harness(harness_name)
    paths = harness.list_usage_paths(session_id, main_path, TranscriptCursor())
    yield from (Transcript(harness, path, session_id) for path in paths[:1])
    for path in paths[1:]:
        yield harness.history.create_subagent_transcript(path, session_id)


def _list_usage_logs(project: Project, since: float) -> Iterator[Transcript]:
    for path in usage_log.list_usage_logs(project):
        try:
            is_recent = read_modified_time(path) >= since
            first_row = next(read_records(path, b"{"), None) if is_recent else None
        except OSError:
            continue
        if first_row:
            yield UsageLogTranscript(get_harness("python"), path, str(first_row.get("session")))
