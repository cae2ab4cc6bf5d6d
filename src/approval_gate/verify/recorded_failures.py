"""Errors that the hook recorded without changing a verdict, as health findings."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from typing import TYPE_CHECKING

from approval_gate._util import clock
from approval_gate._util.deadline import DEADLINE_SECONDS
from approval_gate._util.display import format_age
from approval_gate.budget.summary import load_spend_summary
from approval_gate.config import user_paths
from approval_gate.storage.local.call_log import read_last_calls
from approval_gate.storage.local.failures import list_failures
from approval_gate.verify.check_results import FAIL, WARN, CheckResult, CheckStatus, Finding

if TYPE_CHECKING:
    from approval_gate.model.transcript_problem import TranscriptProblem
    from approval_gate.storage.project import Project

_MAX_SPEND_PROBLEMS = 3
_MIN_FREE_BYTES = 1 << 13
_FREE_SPACE_FIX = "Free some disk space."
_FIX_BY_ERROR = {
    "ENOSPC": _FREE_SPACE_FIX,
    "EDQUOT": _FREE_SPACE_FIX,
    "EFBIG": "Raise the agent's file size limit.",
    **dict.fromkeys(("EACCES", "EPERM", "EROFS"), "Let the agent's user write the gate's records."),
    "TimeoutError": "Look for a hung hook process that holds a lock.",
}
# A stored problem has only its reason, so the key is a phrase of that reason.
_FIX_BY_REASON = {
    "reported no token usage": (
        "Have the model's client return usage (for a stream, set include_usage), or pass the counts"
        " to Gate.record_usage."
    ),
    "no readable usage": (
        "Check that the provider or proxy returns token usage. If it does, the harness's transcript"
        " format may have changed: upgrade approval-gate."
    ),
    "gave no transcript": (
        "Enable the harness's session transcripts if it has them, or else set a spend limit with"
        " the provider."
    ),
}


def _select_fix(problem: TranscriptProblem) -> str:
    for phrase, fix in _FIX_BY_REASON.items():
        if phrase in problem.reason:
            return fix
    if problem.is_absent:
        return "The ceilings need a transcript: run the harness with session persistence enabled."
    return "The ceilings need a transcript that the agent's user can read."


def check_failures(project: Project) -> Iterator[Finding]:
    """Report each failure of the last day. It fails until a later call completes without it."""
    failures = list_failures(project)
    if full_directories := _list_full_directories(project):
        detail = f"no disk space is left for {' and '.join(full_directories)}"
        yield Finding("degraded", CheckResult(FAIL, "disk space", detail, _FREE_SPACE_FIX))
        failures = [failure for failure in failures if failure.error_code != "ENOSPC"]
    last_calls = read_last_calls(project, 2) if failures else []
    call_times = [clock.parse_timestamp(call.timestamp) or 0 for call in last_calls]
    # One full or read-only disk fails many operations, and only the newest is reported.
    failure_by_cause = {failure.error_code or failure: failure for failure in reversed(failures)}
    for failure in reversed(failure_by_cause.values()):
        failure_time = clock.parse_timestamp(failure.timestamp) or 0
        # The first call logged after a failure may be the call that had it.
        is_resolved = sum(call_time > failure_time for call_time in call_times) == 2 or any(
            call_time > failure_time + DEADLINE_SECONDS for call_time in call_times
        )
        fix = _FIX_BY_ERROR.get(
            failure.error_code or failure.error_type, "Run: approval-gate verify"
        )
        detail = f"the gate {failure.format_summary()}, {format_age(failure.timestamp)}"
        if is_resolved:
            detail, fix = f"{detail}; later calls have not repeated it", "This clears within a day."
        yield Finding(
            "degraded", CheckResult(WARN if is_resolved else FAIL, "recorded error", detail, fix)
        )


def _list_full_directories(project: Project) -> list[str]:
    directories = filter(
        os.path.isdir, (project.get_record_path(), user_paths.get_data_directory())
    )
    # A file system that reports no size, as some network ones do, is not full.
    return [
        directory
        for directory in directories
        if (usage := shutil.disk_usage(directory)).total
        and usage.total - usage.used < _MIN_FREE_BYTES
    ]


def check_spend(project: Project) -> Iterator[Finding]:
    """Report spend that is not counted. It fails while it affects the latest call's session."""
    if not (project.budget.enabled or project.budget.has_total_ceiling):
        return
    summary = load_spend_summary(project.root)
    problems = summary.problems[-_MAX_SPEND_PROBLEMS:]
    last_calls = read_last_calls(project, 1) if problems else []
    for problem in problems:
        is_current = any(call.session_id[:60] == problem.session_id for call in last_calls)
        # Some harnesses keep no transcript, and every run's first call precedes its transcript.
        status: CheckStatus = FAIL if is_current and not problem.is_absent else WARN
        detail = f"run {problem.session_id}: {problem.reason}"
        yield Finding("degraded", CheckResult(status, "spend", detail, _select_fix(problem)))
    for model in summary.models_by_basis["unknown"]:
        fix = f'Add it to "pricing_usd_per_mtok" in {project.budget.path}.'
        yield Finding(
            "degraded", CheckResult(WARN, "spend", f"No price is known for {model}.", fix)
        )
