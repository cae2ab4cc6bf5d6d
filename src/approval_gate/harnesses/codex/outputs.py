"""Separates a tool's output from the status that Codex adds to it."""

from __future__ import annotations

from approval_gate._startup import fastjson
from approval_gate._util.document_access import get_string, get_table
from approval_gate.harnesses.result_content import (
    find_between,
    format_command_output,
    format_content,
    remove_spans,
)

SESSION_ID_PREFIX = "Process running with session ID "
_HEADER_PREFIXES = ("Chunk ID: ", "Wall time", "Exit code: ", "Command: ", "Script ")
_TOOLS_WITH_HEADER = ("Bash", "PowerShell", "write_stdin", "apply_patch")
_ERROR_PHRASES = (
    "blocked by PreToolUse hook",
    "aborted",
    "rejected by user",
    "unsupported call",
    "failed to parse function arguments",
    "tool call error",
    "unable to ",
)


def parse_output(content: object, tool_name: str) -> tuple[str, bool]:
    """Return the tool's own text, and whether the call failed."""
    if isinstance(content, dict) and "content" in content:
        return format_content(content["content"]), content.get("success") is False
    text = format_content(content)
    header, separator, output = text.partition("\nOutput:")
    if separator and header.startswith(_HEADER_PREFIXES):
        header, output = f"{header}\n", output.removeprefix("\n")
        output = remove_spans(output, " (original token count: ", ")")
        if header.startswith("Script "):
            parsed_lines = [_parse_script_line(line) for line in output.strip("\n").split("\n")]
            is_error = header.startswith("Script failed") or any(row[1] for row in parsed_lines)
            return "\n".join(row[0] for row in parsed_lines), is_error
        exit_code = find_between(header, "Process exited with code ", "\n")
        return format_command_output(output, exit_code or find_between(header, "Exit code: ", "\n"))
    if tool_name in ("", *_TOOLS_WITH_HEADER):
        fields = fastjson.parse_leading_object(text)  # The format of older rollouts.
        if metadata := get_table(fields, "metadata"):
            return format_command_output(get_string(fields, "output"), metadata.get("exit_code"))
    if tool_name in _TOOLS_WITH_HEADER:  # A command that started has a header.
        return text, not text.startswith("Success.")
    return text, any(phrase in text[:50] for phrase in _ERROR_PHRASES)


def find_running_session_id(content: object) -> str:
    """Return the session id of a process that outlived its call, or else ""."""
    header = format_content(content).partition("Output:")[0]
    return find_between(header, SESSION_ID_PREFIX, "\n")


def _parse_script_line(line: str) -> tuple[str, bool]:
    """A script may print the object that `exec_command` or `write_stdin` returned."""
    fields = fastjson.parse_leading_object(line) if '"wall_time_seconds"' in line else None
    if fields is None:
        return line, False
    return format_command_output(get_string(fields, "output"), fields.get("exit_code"))
