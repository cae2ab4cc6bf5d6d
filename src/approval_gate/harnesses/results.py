"""Reads the results of one agent's calls from its harness's transcript."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate.harnesses.transcript_files import TranscriptCursor
    from approval_gate.model.call_result import CallResult, PersonTurn
    from approval_gate.model.tool_call import ToolCall


def read_results(call: ToolCall, cursor: TranscriptCursor) -> Iterator[CallResult | PersonTurn]:
    """Yield, oldest first, what the agent that makes `call` has received since `cursor`.

    `cursor` belongs to that agent, and is advanced. Each result is yielded once. May raise OSError.
    """
    match call.harness:
        case "claude" | "python":
            from approval_gate.harnesses.claude.results import read_results as read_entries
        case "codex":
            from approval_gate.harnesses.codex.results import read_results as read_entries
        case "gemini":
            from approval_gate.harnesses.gemini.results import read_results as read_entries
        case "copilot":
            from approval_gate.harnesses.copilot.results import read_results as read_entries
        case "opencode":
            from approval_gate.harnesses.opencode.results import read_results as read_entries
        case _:  # Cursor's results arrive as post-tool events.
            return
    yield from read_entries(call, cursor)
