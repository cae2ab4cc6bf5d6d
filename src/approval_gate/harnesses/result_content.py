"""Conversions of a recorded call and its output that all harnesses share."""

from __future__ import annotations

from approval_gate._startup import fastjson, os
from approval_gate._util import UserError
from approval_gate._util.digest import compute_digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.adapter import Harness
    from approval_gate.model.tool_call import ToolCall

# Loop detection may ignore numbers and hexadecimal ids, so a digest has only letters.
_DIGEST_LETTERS = str.maketrans("0123456789abcdef", "ghijklmnopqrstuv")
_LAST_LINE_COUNT, _MAX_LAST_LINES_BYTES = 40, 1 << 14


def translate_recorded_call(
    harness: Harness, payload: JsonObject, call_id: str, current_call: ToolCall
) -> ToolCall | None:
    """Return the call that the hook makes of the tool fields in `payload`, or None if malformed."""
    try:
        call = harness.create_tool_call(*harness.extract_tool_fields(payload), current_call.cwd)
    except UserError:
        return None
    call.call_id, call.harness = call_id, current_call.harness
    call.session_id, call.agent_id = current_call.session_id, current_call.agent_id
    return call


def format_content(content: object) -> str:
    """Return the text of a string or of content blocks. Any other block becomes a digest."""
    blocks = content if isinstance(content, list) else [] if content is None else [content]
    return "\n".join(map(_format_block, blocks))


def _format_block(block: object) -> str:
    text = block.get("text") if isinstance(block, dict) else block
    if isinstance(text, str):
        return text
    digest = compute_digest(fastjson.dumps(block, sort_keys=True), 16)
    return f"[block {digest.translate(_DIGEST_LETTERS)}]"


def format_command_output(output: str, exit_code: object) -> tuple[str, bool]:
    """Return a command's output, in Claude Code's format, and whether the command failed."""
    if exit_code in (None, "", 0, "0"):
        return output.strip("\n"), False
    return f"Exit code {exit_code}\n{output}".strip("\n"), True


def read_last_lines(path: str) -> str:
    """Return the end of an output that was saved to `path`, or "" if it cannot be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _MAX_LAST_LINES_BYTES, 0))
            lines = file.read(_MAX_LAST_LINES_BYTES).splitlines()
    except OSError:
        return ""
    return b"\n".join(lines[-_LAST_LINE_COUNT:]).decode("utf-8", "replace")


def remove_hook_context(text: str) -> str:
    """Remove the notes that hooks appended, so that a warning does not make a result new."""
    return remove_spans(text, "<hook_context>", "</hook_context>").rstrip("\n")


def find_between(text: str, opening: str, closing: str) -> str:
    """Return the text between the first `opening` and the next `closing`, or else ""."""
    return text.partition(opening)[2].partition(closing)[0]


def remove_spans(text: str, opening: str, closing: str) -> str:
    """Remove each span from `opening` through the next `closing`."""
    parts, index = [], 0
    while (start := text.find(opening, index)) >= 0:
        end = text.find(closing, start + len(opening))
        if end < 0:
            break
        parts.append(text[index:start])
        index = end + len(closing)
    return "".join(parts) + text[index:]
