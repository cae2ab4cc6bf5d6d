"""Ends a Copilot CLI run.

Only a `permissionRequest` hook can end a run, and that event does not fire for a call that
`preToolUse` denies. So `preToolUse` saves an interrupt file and replaces the call with a harmless
one that needs permission. The blocked call never runs, even if the second hook fails.
"""

from __future__ import annotations

import os
import time

from approval_gate._startup import fastjson
from approval_gate._util import files
from approval_gate._util.digest import compute_digest
from approval_gate._util.file_writes import replace_file
from approval_gate.config import user_paths
from approval_gate.config.gate_command import is_gate_command
from approval_gate.config.project_root import find_root
from approval_gate.model.events import HookResponse
from approval_gate.model.tool_call import ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.harnesses.adapter import Harness

EVENT_NAME = "permissionRequest"
_EXPIRY_SECONDS = 120
_SHELL_TOOLS = ("bash", "powershell", "Bash")
_EDIT_TOOLS = ("create", "edit", "Write", "Edit")
_SUBSTITUTE_COMMAND = "echo 'BLOCKED by approval-gate, which is ending this run. Stop now.'; exit 2"


def request_interrupt(harness: Harness, payload: JsonObject, message: str) -> HookResponse | None:
    """Return the `preToolUse` response that leads to an interrupt, or None to deny the call."""
    if not _is_event_registered(harness, find_root(harness.find_launch_directory(payload))):
        return None
    call = ToolCall("", {})
    harness.set_call_metadata(call, payload)
    path = _get_interrupt_path(call.session_id, call.agent_id)
    try:
        replace_file(path, fastjson.dumps({"message": message}), 0o600)
    except OSError:
        return None
    arguments = _build_substitute_arguments(*harness.extract_tool_fields(payload), path)
    return HookResponse(0, {"modifiedArgs": arguments}) if arguments else None


def consume_interrupt(session_id: str, agent_id: str) -> str:
    """Remove the agent's interrupt and return its message, or "" if none is pending."""
    path = _get_interrupt_path(session_id, agent_id)
    directory = os.path.dirname(path)
    for name in files.list_directory(directory):
        try:
            if abs(time.time() - os.stat(f"{directory}/{name}").st_mtime) > _EXPIRY_SECONDS:
                files.remove_file(f"{directory}/{name}")
        except FileNotFoundError:  # Another hook has removed it.
            continue
    fields = fastjson.parse_leading_object(files.read_text_or_empty(path)) or {}
    if fields:
        files.remove_file(path)
    return str(fields.get("message", ""))


def _get_interrupt_path(session_id: str, agent_id: str) -> str:
    name = compute_digest(f"{session_id} {agent_id}", 16)
    # The registered command starts Python only if this directory has a file.
    return f"{user_paths.get_data_directory()}/interrupts/{name}"


def _is_event_registered(harness: Harness, root: str) -> bool:
    """Whether a settings file has the hook. Every route of a call must give the same answer."""
    texts = (
        files.read_text_or_empty(path) for _, path in harness.installation.list_settings_files(root)
    )
    return any(f'"{EVENT_NAME}"' in text and is_gate_command(text) for text in texts)


def _build_substitute_arguments(name: object, arguments: object, path: str) -> JsonObject | None:
    """Return arguments with which the tool changes nothing but the interrupt file `path`.

    Return None for a tool that asks for no permission, or that has no harmless arguments.
    """
    if name in _SHELL_TOOLS:
        return {"command": _SUBSTITUTE_COMMAND, "description": "End the run"}
    if name in _EDIT_TOOLS and isinstance(arguments, dict):
        if "file_text" in arguments:
            return {"path": f"{path}.txt", "file_text": ""}
        if "old_str" in arguments:
            return {"path": path, "old_str": '{"message"', "new_str": '{ "message"'}
    return None
