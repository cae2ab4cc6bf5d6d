"""Describes why a session's transcript cannot be metered."""

from __future__ import annotations

from approval_gate._util import clock
from approval_gate.harnesses import get_harness
from approval_gate.model.transcript_problem import TranscriptProblem
from approval_gate.storage.local.transcript_problems import record_transcript_problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.storage.local.session import Session


def report_transcript_problem(
    session: Session, errors: Mapping[tuple[str, str], OSError | None], cursor: TranscriptCursor
) -> None:
    """Record the session's most severe problem, or that it has none.

    `errors` is by harness name and path. None means that the harness gave no transcript.
    """
    with session.suppress_errors("record transcript problem"):
        problems = [
            describe_read_error(session.id, path, error)
            if error
            else describe_no_transcript(session.id, get_harness(name).title)
            for (name, path), error in errors.items()
        ]
        for path, response_count in cursor.reader_state.get("unreadable", {}).items():
            problems.append(describe_unreadable_usage(session.id, path, response_count))
        problem = min(problems, key=lambda problem: problem.is_absent, default=None)
        if problem and not problem.is_absent:
            from approval_gate.budget.problem_notices import notify_of_problem

            notify_of_problem(session, problem)
        record_transcript_problem(session, problem)


def describe_no_transcript(session_id: str, harness_title: str) -> TranscriptProblem:
    reason = f"{harness_title} gave no transcript, so spend is not counted"
    return _create_problem(session_id, reason, is_absent=True)


def describe_read_error(session_id: str, path: str, error: OSError) -> TranscriptProblem:
    is_absent = isinstance(error, FileNotFoundError)
    status = "missing" if is_absent else f"unreadable ({error.strerror or error})"
    return _create_problem(session_id, f"the transcript {path} is {status}", is_absent)


def describe_unreadable_usage(session_id: str, path: str, response_count: int) -> TranscriptProblem:
    responses = "1 response" if response_count == 1 else f"{response_count} responses"
    reason = f"no readable usage for {responses}, so spend is estimated, in the transcript {path}"
    return _create_problem(session_id, reason, is_absent=False)


def _create_problem(session_id: str, reason: str, is_absent: bool) -> TranscriptProblem:
    timestamp = clock.format_timestamp()
    return TranscriptProblem(
        session_id=session_id, reason=reason, is_absent=is_absent, timestamp=timestamp
    )
