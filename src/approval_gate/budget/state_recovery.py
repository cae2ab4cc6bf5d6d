"""Rebuilds loop history and refusal counts from the transcript, when they cannot be saved."""

from __future__ import annotations

import os
import time

from approval_gate import loops
from approval_gate._util import LimitError, clock
from approval_gate.analyzers.tool_calls import analyze_call
from approval_gate.harnesses import get_harness
from approval_gate.harnesses.history import Transcript, get_file_stem
from approval_gate.harnesses.records import read_records
from approval_gate.harnesses.results import read_results
from approval_gate.harnesses.transcript_files import TranscriptCursor
from approval_gate.loops.call_digest import compute_call_digest
from approval_gate.loops.detector import detect_loop
from approval_gate.loops.results import is_loop_refusal, record_result, take_pending_call
from approval_gate.model.call_result import CallResult

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.budget.ceilings import Ceiling
    from approval_gate.budget.enforcer import BudgetEnforcer
    from approval_gate.config import LoopSettings
    from approval_gate.evaluation import PolicyEvaluation
    from approval_gate.model.effects import Effect
    from approval_gate.model.session_state import LoopHistory
    from approval_gate.model.tool_call import ToolCall

_MAX_REPLAYED_CALLS = 128  # More than `loops.MAX_WAITS`.


def restore_loop_history(enforcer: BudgetEnforcer) -> None:
    """Replace the history of the call's agent, unless the transcript has no earlier call."""
    evaluation = enforcer.evaluation
    call, settings = evaluation.call, evaluation.project.budget.loop_detector
    earlier_calls = _list_earlier_calls(evaluation)[-_MAX_REPLAYED_CALLS:]
    if not earlier_calls:
        return
    history: LoopHistory = {}
    results, cursor = _read_recent_results(call)
    effects_by_digest: dict[str, Sequence[Effect]] = {}
    for earlier_call in earlier_calls:
        earlier_call.cwd = earlier_call.cwd or call.cwd
        digest = compute_call_digest(earlier_call)
        if digest not in effects_by_digest:
            effects_by_digest[digest] = _list_effects(earlier_call)
        loops.record_call(history, settings, earlier_call, digest, effects_by_digest[digest])
        _replay_result(history, results.get(earlier_call.call_id or digest, []), settings)
    effects = evaluation.analysis.effects
    loops.record_call(history, settings, call, compute_call_digest(call), effects)
    # A warning cannot be recorded, so it is taken as given.
    history["cursor"], history["warned_at"] = cursor.serialize_fields(), history["count"]
    enforcer.loop_history = enforcer.session.state["loops"][call.agent_id[:80]] = history


def _read_recent_results(call: ToolCall) -> tuple[dict[str, list[CallResult]], TranscriptCursor]:
    """Return the results by call id and by call digest, each newest first."""
    results: dict[str, list[CallResult]] = {}
    cursor = TranscriptCursor()
    for result in read_results(call, cursor):
        if isinstance(result, CallResult):
            for key in {result.call_id, compute_call_digest(result.call) if result.call else ""}:
                results.setdefault(key, []).insert(0, result)
    return results, cursor


def _replay_result(history: LoopHistory, results: list[CallResult], settings: LoopSettings) -> None:
    """Record the oldest of `results` for the last call, and count the call if it was refused."""
    result, loop = results.pop() if results else None, detect_loop(history, settings)
    if is_loop_refusal(result) if result else (loop and not loop.is_warning):
        history["refusals"] = history.get("refusals", 0) + 1
    elif loops.ends_with_progress(history):
        history.pop("refusals", None)
    if result and (pending := take_pending_call(history, result, history["count"])):
        record_result(history, pending, result)


def count_refusals(evaluation: PolicyEvaluation, ceiling: Ceiling) -> int:
    """Return how many tool results in the transcript hold the block message of `ceiling`."""
    # A harness may repeat a result in records of several types, so only one type is counted.
    counts_by_type: dict[str, int] = {}
    for transcript in _list_agent_transcripts(evaluation):
        if transcript.is_database:
            continue
        for record in read_records(transcript.path, f"BLOCKED [{ceiling.rule}]".encode()):
            if ceiling.limit_text in str(record):
                record_type = str(record.get("type"))
                counts_by_type[record_type] = counts_by_type.get(record_type, 0) + 1
    return max(counts_by_type.values(), default=0)


def _list_effects(call: ToolCall) -> Sequence[Effect]:
    try:
        return analyze_call(call).effects
    except (LimitError, RecursionError):
        return ()


def _list_earlier_calls(evaluation: PolicyEvaluation) -> list[ToolCall]:
    call, settings = evaluation.call, evaluation.project.budget.loop_detector
    ignored_tools = set(map(str.lower, settings.ignore_tools))
    calls = [
        recorded_call
        for transcript in _list_agent_transcripts(evaluation)
        for _, recorded_call in transcript.read_tool_calls()
        if recorded_call.name.lower() not in ignored_tools
    ]
    # The harness may already have written this call, and later ones of the same response.
    call_ids = [recorded_call.call_id for recorded_call in calls]
    if call.call_id:
        return calls[: call_ids.index(call.call_id)] if call.call_id in call_ids else calls
    # A harness that identifies calls by timestamp writes each call before its hook runs.
    has_timestamp = call.timestamp is not None
    if has_timestamp and calls and compute_call_digest(calls[-1]) == compute_call_digest(call):
        calls.pop()
    return calls


def _list_agent_transcripts(evaluation: PolicyEvaluation) -> list[Transcript]:
    """Return the existing transcripts of the agent or subagent that made the evaluated call."""
    call, transcripts = evaluation.call, _list_session_transcripts(evaluation)
    own_transcripts = (
        [
            transcript
            for transcript in transcripts
            if call.agent_id and get_file_stem(transcript.path).endswith(call.agent_id)
        ]
        or [transcript for transcript in transcripts if transcript.path == call.transcript_path]
        or transcripts[:1]
    )
    return [transcript for transcript in own_transcripts if os.path.exists(transcript.path)]


def _list_session_transcripts(evaluation: PolicyEvaluation) -> list[Transcript]:
    call = evaluation.call
    harness = get_harness(call.harness)
    paths = harness.list_usage_paths(call.session_id, call.transcript_path, TranscriptCursor())
    if paths and not call.transcript_path:  # The calls may be in another file than the usage.
        since = time.time() - clock.SECONDS_PER_DAY
        recent = harness.history.list_project_transcripts(evaluation.project.root, since)
        if transcripts := [other for other in recent if other.session_id == call.session_id]:
            return transcripts
    return [Transcript(harness, path, call.session_id) for path in paths]
