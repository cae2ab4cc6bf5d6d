"""Records an agent's calls in a `LoopHistory`, for `detector.detect_loop`. Does no I/O.

In the history, the digest of a call that was new has a marker as its suffix if the call made
progress, or may have. `results.record_result` corrects the marker once the result is known.
"""

from __future__ import annotations

from approval_gate._util.digest import compute_digest
from approval_gate._util.text import parse_word_set
from approval_gate.analyzers.tool_calls import EDIT_TOOLS, SHELL_TOOLS
from approval_gate.model.effects import FileWrite, ProcessExecution, ToolInvocation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.config import LoopSettings
    from approval_gate.model.effects import Effect
    from approval_gate.model.session_state import LoopHistory
    from approval_gate.model.tool_call import ToolCall

MAX_CYCLE_LENGTH = 8
MAX_WAITS = 100
ROUNDS_PER_NOTE = 24
MIN_CHAIN_LENGTH = 5
SAFE_CALL_COUNT = 6  # No result rule warns of fewer results.
DELEGATION_TOOLS = parse_word_set("Task Agent task spawn_agent invoke_agent")
PROGRESS_MARKER, POSSIBLE_PROGRESS_MARKER = "!", "?"
EDIT_FLAG, WAITING_FLAG, AFTER_PAUSE_FLAG = "e", "w", "p"
DIGEST_LENGTH = 8
_MAX_PENDING_CALLS = 48
_MIN_HISTORY_LENGTH, _MAX_HISTORY_LENGTH = 64, 400
_MAX_COUNTED_CHECKS = 4
_PROGRESS_TOOLS = EDIT_TOOLS | DELEGATION_TOOLS | parse_word_set("TodoWrite TaskUpdate update_plan")
_WAITING_TOOLS = parse_word_set(
    "BashOutput TaskOutput wait_agent Monitor read_bash ListAgents TaskList"
)
_WAITING_PROGRAMS = ("sleep", "wait", "start-sleep")
_WAITING_SUBCOMMANDS = (("pr", "checks"), ("run", "view"), ("run", "watch"), ("run", "list"))
_WAITING_VERBS = parse_word_set("wait poll")
_MUTATING_GIT_COMMANDS = parse_word_set(
    "add commit checkout switch merge rebase cherry-pick reset restore stash pull apply"
)
_MUTATING_VERBS = parse_word_set(
    "create update edit write delete click type fill press navigate set add design claim complete"
    " replace insert append patch remove rename move save"
)


def record_call(
    history: LoopHistory,
    settings: LoopSettings,
    call: ToolCall,
    call_digest: str,
    effects: Sequence[Effect],
) -> int:
    """Append `call`. If it is repeated after an edit, return how often it has been, or else 0."""
    calls_text, digest = history.get("calls", ""), call_digest[:DIGEST_LENGTH]
    is_new, marker = digest not in calls_text, _get_progress_marker(call.name, effects)
    is_check = marker != PROGRESS_MARKER
    is_new_round = is_check and not is_new and history.get("edited", False)
    history["edited"] = is_new and not is_check
    is_pause = _is_pause(call, effects)
    # A check that directly follows a pause is part of the same polling.
    is_after_pause = history.get("paused", False)
    history["waiting"] = is_pause or (is_check and is_after_pause)
    history["paused"] = is_pause
    history["count"] = number = history.get("count", 0) + 1
    flags = (
        marker
        + EDIT_FLAG * (call.name in EDIT_TOOLS)
        + WAITING_FLAG * history["waiting"]
        + AFTER_PAUSE_FLAG * is_after_pause
    )
    pending = history.get("pending", "").split()[-_MAX_PENDING_CALLS:]
    pending.append(f"{number}:{digest}:{compute_id_digest(call.call_id)}:{flags}")
    history["pending"] = " ".join(pending)
    history["waits"] = 0 if is_new else history.get("waits", 0) + history["waiting"]
    if call.name in DELEGATION_TOOLS:
        history["delegations"] = history.get("delegations", 0) + 1
    required_length = max(
        MAX_CYCLE_LENGTH * settings.max_repeats, settings.consecutive_repeats, settings.window
    )
    length = min(max(required_length, _MIN_HISTORY_LENGTH), _MAX_HISTORY_LENGTH)
    entries = [*calls_text.split(), digest + marker if is_new else digest]
    history["calls"] = " ".join(entries[-length:])
    if not is_new_round:
        return 0
    rounds = history.setdefault("rounds", {})
    rounds[digest] = rounds.pop(digest, 0) + 1
    history["rounds"] = dict([*rounds.items()][-_MAX_COUNTED_CHECKS:])
    return rounds[digest]


def compute_id_digest(call_id: str) -> str:
    return compute_digest(call_id, 6)


def may_have_loop(history: LoopHistory) -> bool:
    """Whether the last call is a repeat. If it is not, `detect_loop` finds nothing."""
    calls_text = history.get("calls", "")
    return history.get("waits", 0) > 0 or calls_text.count(calls_text.rpartition(" ")[2]) > 1


def are_results_due(history: LoopHistory, delay: int = 0) -> bool:
    """Whether the unread results could have been enough for a warning `delay` calls ago."""
    return history.get("count", 0) >= history.get("due_at", SAFE_CALL_COUNT + 1) + delay


def may_have_chain(agent_count: int, history: LoopHistory, call: ToolCall) -> bool:
    is_new_subagent = bool(call.agent_id) and history.get("count", 0) <= SAFE_CALL_COUNT
    return agent_count > MIN_CHAIN_LENGTH and (is_new_subagent or call.name in DELEGATION_TOOLS)


def ends_with_progress(history: LoopHistory) -> bool:
    return history.get("calls", "").endswith(PROGRESS_MARKER)


def reset_repeat_count(history: LoopHistory) -> None:
    """Mark the last call as progress, so that only later calls count as repeats."""
    if not ends_with_progress(history):
        calls_text = history.get("calls", "").removesuffix(POSSIBLE_PROGRESS_MARKER)
        history["calls"] = calls_text + PROGRESS_MARKER


def _has_verb(invocation: ToolInvocation, verbs: frozenset[str]) -> bool:
    from approval_gate._util.identifiers import split_identifier

    return not verbs.isdisjoint(split_identifier(invocation.tool))


def _is_pause(call: ToolCall, effects: Sequence[Effect]) -> bool:
    """Whether `call` sleeps or polls."""
    for effect in effects:
        if isinstance(effect, ProcessExecution):
            subcommand = tuple(effect.args[:2])
            if effect.program in _WAITING_PROGRAMS or subcommand in _WAITING_SUBCOMMANDS:
                return True
        elif isinstance(effect, ToolInvocation) and _has_verb(effect, _WAITING_VERBS):
            return True
    is_empty_input = call.name == "write_stdin" and not call.arguments.get("chars")
    return is_empty_input or call.name in _WAITING_TOOLS


def _is_mutation(effect: Effect) -> bool:
    if isinstance(effect, ProcessExecution):
        return effect.program == "git" and not _MUTATING_GIT_COMMANDS.isdisjoint(effect.args[:1])
    if isinstance(effect, ToolInvocation):
        return _has_verb(effect, _MUTATING_VERBS)
    return isinstance(effect, FileWrite)


def _get_progress_marker(tool_name: str, effects: Sequence[Effect]) -> str:
    if tool_name in _PROGRESS_TOOLS or any(map(_is_mutation, effects)):
        return PROGRESS_MARKER
    if tool_name not in SHELL_TOOLS:
        return ""
    programs = [effect.program for effect in effects if isinstance(effect, ProcessExecution)]
    if not programs:
        return POSSIBLE_PROGRESS_MARKER
    from approval_gate.analyzers.program_kinds import has_only_reported_writes

    return "" if all(map(has_only_reported_writes, programs)) else POSSIBLE_PROGRESS_MARKER
