"""Finds the hook's entries in each harness's settings."""

from __future__ import annotations

import json
import os
import shlex
import shutil
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from approval_gate import harnesses
from approval_gate._util import UserError, files
from approval_gate._util.json_comments import mask_comments
from approval_gate.config import user_paths
from approval_gate.config.gate_command import GATED_SCOPE, has_gated_scope, is_gate_command
from approval_gate.config.project_root import ARCHIVE_NAME
from approval_gate.harnesses.adapter import Harness
from approval_gate.harnesses.claude.settings import find_handler_problem, matches_all_tools

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

PLUGIN_COMMAND_PREFIX = "const COMMAND = "
LEGACY_SHARED_DIRECTORY = ".claude/approval-gate"
# Gemini CLI tolerates these under "hooks", beside the events.
_NON_EVENT_KEYS = ("enabled", "disabled", "notifications")
_MAX_SCANNED_ENTRIES = 200


@dataclass
class Registration:
    """`scope` is local, project, user, managed, plugin, or gated.

    A gated registration is in the user's settings, and acts only in installed projects.
    """

    harness: Harness
    scope: str
    path: str
    command: str
    matcher: str | None = None
    plugin_root: str = ""
    handler: JsonObject = field(default_factory=dict)

    @property
    def label(self) -> str:
        return (
            f"{self.harness.title}, {'gated projects' if self.scope == GATED_SCOPE else self.scope}"
        )

    @property
    def matches_all_tools(self) -> bool:
        return matches_all_tools(self.matcher)

    @property
    def is_in_project(self) -> bool:
        return self.scope in ("local", "project")

    @property
    def uses_archive(self) -> bool:
        """Whether the project's archive is its only runtime."""
        return (
            self.is_in_project
            and ARCHIVE_NAME in self.command
            and "launcher.py" not in self.command
        )

    @property
    def is_shared(self) -> bool:
        """Whether it runs a runtime that is committed to the repository."""
        return self.scope == "project" and (
            self.uses_archive or f"{LEGACY_SHARED_DIRECTORY}/" in self.command
        )


def list_settings_files(harness: Harness, root: str) -> dict[str, str]:
    """Map each of the scopes user, project and local that applies to `root` to its file."""
    return {scope: path for scope, path in _list_scoped_files(harness, root) if scope != "managed"}


def _list_scoped_files(harness: Harness, root: str) -> list[tuple[str, str]]:
    """In the home directory the project's file is the user's, so only the latter is listed."""
    scoped_paths = harness.installation.list_settings_files(root)
    user_path = os.path.realpath(dict(scoped_paths)["user"])
    return [
        (scope, os.path.normpath(path))
        for scope, path in scoped_paths
        if scope != "project" or os.path.realpath(path) != user_path
    ]


def get_command(handler: JsonObject) -> str:
    shell_key = "powershell" if os.name == "nt" else "bash"
    command = str(handler.get("command") or handler.get(shell_key) or handler.get("bash"))
    if not isinstance(handler.get("args"), list):
        return command
    return " ".join(
        shlex.quote(str(word)).replace("${CLAUDE_PROJECT_DIR}", "'\"$CLAUDE_PROJECT_DIR\"'")
        for word in (command, *handler["args"])
    )


def read_settings(harness: Harness, path: str) -> JsonObject:
    """Parse a settings file as the harness does. An absent or blank file has no settings."""
    try:
        text = files.read_text(path)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise UserError(f"{path} is unreadable ({error.strerror})") from None
    if harness.installation.accepts_comments:
        text = mask_comments(text)
    return files.parse_json_object(text, path) if text.strip() else {}


def get_event_entries(settings: JsonObject, path: str) -> dict[str, list[JsonObject]]:
    hooks = settings.get("hooks", {})
    if isinstance(hooks, dict):
        events = {key: value for key, value in hooks.items() if key not in _NON_EVENT_KEYS}
        if all(
            isinstance(entries, list) and all(map(_is_valid_entry, entries))
            for entries in events.values()
        ):
            return events
    raise UserError(f'{path}: "hooks" is not an object of lists of hook entries')


def _is_valid_entry(entry: object) -> bool:
    handlers = entry.get("hooks", []) if isinstance(entry, dict) else None
    return isinstance(handlers, list) and all(isinstance(handler, dict) for handler in handlers)


def read_registrations(
    harness: Harness, scope: str, path: str, event: str = ""
) -> list[Registration]:
    commands: list[tuple[str, str | None, JsonObject]]
    if harness.installation.registers_with_script:
        literal = (
            files.read_text_or_empty(path).partition(PLUGIN_COMMAND_PREFIX)[2].partition(";\n")[0]
        )
        try:
            commands = [(str(json.loads(literal)), None, {})] if literal else []
        except ValueError:
            raise UserError(f"{path}: COMMAND is not a JSON string") from None
    else:
        events = get_event_entries(read_settings(harness, path), path)
        commands = [
            (get_command(handler), entry.get("matcher"), handler)
            for entry in events.get(event or harness.installation.tool_call_event, [])
            for handler in entry.get("hooks", [entry])
        ]
    return [
        Registration(
            harness,
            GATED_SCOPE if scope == "user" and has_gated_scope(command) else scope,
            path,
            command,
            matcher,
            handler=handler,
        )
        for command, matcher, handler in commands
        if is_gate_command(command)
    ]


def list_missing_events(registration: Registration) -> list[str]:
    """Return the harness's other events, for which this registration's file has no working hook."""
    harness = registration.harness
    return [
        event
        for event in harness.installation.other_events
        if all(
            find_handler_problem(entry.handler)
            for entry in read_registrations(harness, registration.scope, registration.path, event)
        )
    ]


def find_registrations(root: str) -> tuple[list[Registration], list[str]]:
    """Return the registrations that apply to the project, and an error for each malformed file."""
    registrations, settings_errors = [], []
    for harness in map(harnesses.get_harness, harnesses.HARNESS_NAMES):
        is_installed = harness.installation.is_installed_in_project(root)
        for scope, path in _list_scoped_files(harness, root):
            try:
                matches = read_registrations(harness, scope, path)
            except UserError as error:
                text = files.read_text_or_empty(path)
                is_relevant = is_installed or (is_gate_command(text) and not has_gated_scope(text))
                if harness.name == harnesses.DEFAULT_HARNESS_NAME or is_relevant:
                    settings_errors.append(str(error))
            else:
                registrations += [
                    match for match in matches if is_installed or match.scope != GATED_SCOPE
                ]
    default_harness = harnesses.get_harness(harnesses.DEFAULT_HARNESS_NAME)
    if plugin_directory := default_harness.installation.find_plugin_directory(root):
        path = os.path.join(plugin_directory, "plugin", "hooks.json")
        try:
            matches = read_registrations(default_harness, "plugin", path)
            registrations += [replace(match, plugin_root=plugin_directory) for match in matches]
        except UserError as error:
            settings_errors.append(str(error))
    return registrations, settings_errors


def is_client_present(harness: Harness) -> bool:
    """Whether this user has the harness's program or its settings directory."""
    directories = map(
        user_paths.resolve_harness_path, (f".{harness.name}", f".config/{harness.name}")
    )
    return bool(shutil.which(harness.installation.executable)) or any(
        map(os.path.isdir, directories)
    )


def needs_user_registration(harness: Harness, root: str) -> bool:
    """Whether the project's own registration misses a subdirectory or a worktree.

    A harness that reads the main checkout's settings misses none, unless repositories are nested.
    """
    reads_main_checkout = harness.installation.settings_location == "main_checkout"
    return not (reads_main_checkout and _is_repository_root(root)) or has_nested_repository(root)


def _is_repository_root(root: str) -> bool:
    return os.path.isdir(os.path.join(root, ".git"))


def has_nested_repository(root: str) -> bool:
    """Whether `root` has a submodule, or a clone at most two levels below it."""
    children = [
        name for name in files.list_directory(root) if name[0] != "." and name != "node_modules"
    ]
    directories = (
        os.path.join(root, child, name)
        for child in children
        for name in ("", *files.list_directory(os.path.join(root, child))[:_MAX_SCANNED_ENTRIES])
    )
    return os.path.exists(f"{root}/.gitmodules") or any(map(_is_repository_root, directories))
