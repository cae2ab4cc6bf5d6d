"""Adds the hook to a harness's settings file, and removes it."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from approval_gate._util import UserError, files
from approval_gate._util.json_comments import list_comments, mask_comments
from approval_gate.config import user_paths
from approval_gate.config.gate_command import is_gate_command
from approval_gate.harnesses.adapter import Harness
from approval_gate.harnesses.installation import REQUIRED_EVENTS_VARIABLE
from approval_gate.install.hook_commands import FailureMode, HookCommand
from approval_gate.install.json_edits import update_document
from approval_gate.install.plan import InstallPlan
from approval_gate.install.registration import (
    PLUGIN_COMMAND_PREFIX,
    get_command,
    get_event_entries,
    read_settings,
)

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

HOOK_TIMEOUT_SECONDS = 60


def is_legacy_command(command: str) -> bool:
    """Whether `command` runs one of agent-approval-gate's two hooks."""
    names = (word.strip("\"'").replace("\\", "/").rpartition("/")[2] for word in command.split())
    return any(name in ("gate_guard.py", "budget_guard.py") for name in names)


def render_plugin(command: str) -> str:
    template = files.read_text(
        os.path.join(user_paths.PACKAGE_DIRECTORY, "data", "opencode-plugin.js")
    )
    return template.replace(
        f'{PLUGIN_COMMAND_PREFIX}""', PLUGIN_COMMAND_PREFIX + json.dumps(command)
    )


def plan_registration(
    plan: InstallPlan, harness: Harness, path: str, command: HookCommand, description: str
) -> None:
    if harness.installation.registers_with_script:
        plan.add_file_write(
            path, render_plugin(_format_command(harness, command, "block")), description
        )
        return
    old_settings = read_settings(harness, path)
    settings = _remove_handlers(
        old_settings,
        path,
        lambda command_line: is_gate_command(command_line) or is_legacy_command(command_line),
    )
    if version := harness.installation.settings_version:
        settings.setdefault("version", version)
    for event, entry in build_entries(harness, command, should_require_turns=True).items():
        entries = settings.setdefault("hooks", {}).setdefault(event, [])
        # Codex trusts each hook by its index, so the owner's other hooks must not move.
        indexes = [
            index
            for index, old_entry in enumerate(old_settings.get("hooks", {}).get(event, []))
            if all(
                is_gate_command(get_command(handler))
                for handler in old_entry.get("hooks") or [old_entry]
            )
        ]
        entries.insert(indexes[0] if indexes else len(entries), entry)
    if settings != old_settings:
        _plan_update(plan, path, settings, description)


def plan_removal(
    plan: InstallPlan,
    harness: Harness,
    path: str,
    description: str,
    is_target: Callable[[str], bool] = is_gate_command,
) -> None:
    if harness.installation.registers_with_script:
        if os.path.exists(path):
            plan.add_step(f"{description}: {path}", partial(_remove_file, path))
        return
    old_settings = read_settings(harness, path)
    new_settings = _remove_handlers(old_settings, path, is_target)
    if new_settings == old_settings:
        return
    if (
        new_settings.keys() - {"version"}
        or list_comments(files.read_text_or_empty(path))
        or os.path.islink(path)
    ):
        _plan_update(plan, path, new_settings, description)
    else:
        description += f", and the file that held nothing else: {path}"
        plan.add_step(description, partial(_remove_file, path))


def _remove_file(path: str) -> None:
    """Remove its empty parents too, or a later `install` would take the harness to be in use."""
    files.remove_file(path)
    with contextlib.suppress(OSError):
        os.removedirs(os.path.dirname(path))


def _plan_update(plan: InstallPlan, path: str, settings: JsonObject, description: str) -> None:
    try:
        original_text = files.read_bytes(path).decode("utf-8-sig") if os.path.exists(path) else ""
    except UnicodeDecodeError:  # Rewriting it would replace the bytes that cannot be decoded.
        raise UserError(f"{path} is not saved as UTF-8; nothing was changed") from None
    text, has_crlf = original_text.replace("\r\n", "\n"), "\r\n" in original_text
    if not mask_comments(text).strip():
        text = f"{text.strip()}\n{{}}\n".lstrip()
    text = update_document(text, settings)
    plan.add_file_write(path, text.replace("\n", "\r\n") if has_crlf else text, description)


def _remove_handlers(
    settings: JsonObject, path: str, is_target: Callable[[str], bool]
) -> JsonObject:
    """Return a copy without the matching handlers, or the containers that held only those."""
    events, hooks = get_event_entries(settings, path), dict(settings.get("hooks", {}))
    for event, entries in events.items():
        hooks[event] = []
        for entry in entries:
            handlers = entry.get("hooks", [entry])
            remaining_handlers = [
                handler for handler in handlers if not is_target(get_command(handler))
            ]
            if remaining_handlers or not handlers:
                hooks[event].append(
                    {**entry, "hooks": remaining_handlers} if "hooks" in entry else entry
                )
        if entries and not hooks[event]:
            del hooks[event]
    if hooks or settings.get("hooks") == {}:
        return {**settings, "hooks": hooks}
    return {key: value for key, value in settings.items() if key != "hooks"}


def build_entries(
    harness: Harness, command: HookCommand, should_require_turns: bool = False
) -> dict[str, JsonObject]:
    """With `should_require_turns`, the hook refuses a settings change that removes a turn event."""
    installation, commands = harness.installation, {}
    if should_require_turns:
        event_names = ",".join(installation.turn_events)
        guard_command = command.add_variable(REQUIRED_EVENTS_VARIABLE, event_names)
        commands = dict.fromkeys(installation.blocking_events, guard_command)
    return {
        event: _build_entry(harness, event, commands.get(event, command))
        for event in (installation.tool_call_event, *installation.other_events)
    }


def _build_entry(harness: Harness, event: str, command: HookCommand) -> JsonObject:
    installation = harness.installation
    timeout = HOOK_TIMEOUT_SECONDS * installation.timeout_units_per_second
    # Only a tool call fails closed: a missing runtime must not lock the owner out of the harness.
    mode: FailureMode = "propagate" if event in installation.blocking_events else "ignore"
    if directory := installation.trigger_directories.get(event):
        command = command.add_trigger_directory(directory)
    if event == installation.tool_call_event:
        mode = "block"
        entry = installation.build_hook_entry(_format_command(harness, command, mode), timeout)
    else:
        text = _format_command(harness, command, mode)
        entry = installation.build_event_entry(event, text, timeout)
    if installation.has_powershell_key:
        entry["powershell"] = command.add_failure_mode(mode).powershell
    return entry


def _format_command(harness: Harness, command: HookCommand, mode: FailureMode) -> str:
    command = command.add_failure_mode(mode)
    installation = harness.installation
    is_posix_only = installation.prefers_git_bash and os.name != "nt" and not command.is_portable
    if installation.has_powershell_key or is_posix_only:
        return command.posix
    return command.format_polyglot_command()
