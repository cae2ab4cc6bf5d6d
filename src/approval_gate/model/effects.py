"""Effects: what a call would do, independent of the syntax that it was written in."""

from __future__ import annotations

import sys

from approval_gate._startup import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeAlias

    from approval_gate._util import JsonObject
    from approval_gate.model.bind_mount import BindMount
    from approval_gate.model.possible_values import Region

    # A name and a value. The name is dotted for a nested value and empty for a positional one.
    Field: TypeAlias = tuple[str, str]

# A value that is known only at run time is embedded in a string as UNKNOWN_MARKER and a label,
# such as `$TOKEN`. The label is shifted into private-use code points, so that no later splitting
# or matching can mistake it for real text.
UNKNOWN_MARKER = "\ufdd0"
DOWNLOADED_MARKER = "\ufdd1"  # precedes an unknown value that comes from the network
_MAX_LABEL_LENGTH = 120
_LABEL_OFFSET = 0xF0000
_ENCODE_LABEL = range(_LABEL_OFFSET, _LABEL_OFFSET + 128)
_DECODE_LABEL: dict[int, int | None] = dict(zip(_ENCODE_LABEL, range(128), strict=True))
_DECODE_LABEL[ord(UNKNOWN_MARKER)] = _DECODE_LABEL[ord(DOWNLOADED_MARKER)] = None

CONTAINER_HOST = "a container"  # the `ExecutionContext.host` of every container
_PROGRAM_SUFFIXES = (".exe", ".cmd", ".bat", ".phar")


def create_unknown(label: str) -> str:
    return UNKNOWN_MARKER + format_unknowns(label[:_MAX_LABEL_LENGTH]).translate(_ENCODE_LABEL)


def create_downloaded(url: str) -> str:
    """Return the unknown value that stands for the response from `url`."""
    return DOWNLOADED_MARKER + create_unknown(url)


def format_unknowns(text: str) -> str:
    """Return `text` with each unknown value replaced by its label."""
    return text.translate(_DECODE_LABEL) if UNKNOWN_MARKER in text else text


def list_unknown_labels(text: str) -> list[str]:
    labels = []
    for segment in text.split(UNKNOWN_MARKER)[1:]:
        is_whole_label = (
            0 < len(segment) <= _MAX_LABEL_LENGTH and ord(min(segment)) >= _LABEL_OFFSET
        )
        end = len(segment) if is_whole_label else 0  # The usual case skips the slow loop.
        while end < len(segment) and ord(segment[end]) >= _LABEL_OFFSET:
            end += 1
        labels.append(segment[:end].translate(_DECODE_LABEL))
    return labels


UNKNOWN_VALUE = create_unknown("a computed value")
UNKNOWN_EDIT = create_unknown("an edit")  # follows file content that the call may have changed


class ExecutionContext:
    """The directory, environment and machine of an effect. Instances are never modified.

    `env` has only the variables that the call sets. `host` is the display name of another machine,
    and is empty on this one. `mounts` are a container's bind mounts, innermost first.
    """

    __slots__ = ("cwd", "env", "host", "mounts")

    def __init__(
        self, cwd: str, env: dict[str, str], host: str = "", mounts: Sequence[BindMount] = ()
    ) -> None:
        self.cwd = cwd
        self.env = env
        self.host = host
        self.mounts = mounts

    def get_local_path(self, path: str) -> str | None:
        """Return the normalized path on this machine, or None if `path` is remote or unknown."""
        absolute_path = self.normalize_path(path)
        if UNKNOWN_MARKER in absolute_path:
            return None
        for mount in self.mounts:
            target = self.normalize_path(mount.target)
            if (absolute_path + os.sep).startswith(target.rstrip(os.sep) + os.sep):
                return os.path.normpath(f"{mount.source}/{absolute_path[len(target) :]}")
        return None if self.host else absolute_path

    def get_storage_path(self, path: str) -> str:
        """Return the key of `path` in a call's pending changes: its local path, if it has one."""
        return self.get_local_path(path) or self.normalize_path(path)

    def normalize_path(self, path: str) -> str:
        """Return the absolute form of `path`, with `.` and `..` segments collapsed."""
        return os.path.normpath(self.resolve_path(path))

    def resolve_path(self, path: str) -> str:
        """Return the absolute form of `path`. A path that starts with an unknown value is kept."""
        path = path.replace("\0", "")
        if path.startswith("~"):
            path = os.path.expanduser(path)
        if path.startswith(UNKNOWN_MARKER):
            return path
        if sys.platform == "win32":
            from approval_gate._util.windows_paths import convert_to_native_path, restore_case

            if self.host:  # paths on another machine are POSIX paths, with no drive
                return path if path.startswith(("/", "\\")) else os.path.join(self.cwd, path)
            cwd = convert_to_native_path(self.cwd)
            return restore_case(os.path.join(cwd, convert_to_native_path(path)))
        return os.path.join(self.cwd, path)

    def change_directory(self, directory: str | None) -> ExecutionContext:
        if not directory:
            return self
        return ExecutionContext(self.normalize_path(directory), self.env, self.host, self.mounts)

    def extend_env(self, variables: dict[str, str]) -> ExecutionContext:
        return self.replace_env({**self.env, **variables})

    def replace_env(self, env: dict[str, str]) -> ExecutionContext:
        return ExecutionContext(self.cwd, env, self.host, self.mounts)


class Effect:
    """One thing that a call would do. `AnalysisState.add_effect` sets its position in the call."""

    context: ExecutionContext
    parent: ProcessExecution | None = None  # the process whose arguments or script produce it
    region: Region | None = None  # the innermost conditional or counted loop around it
    is_repeated = False  # it may happen any number of times, as in a `while` loop
    uncounted_loop_depth = 0  # the number of such loops around it
    is_in_test = False  # a test of the project's suite produces it
    matched_by = ""  # the catalog row or heuristic that classified it, even as harmless

    def format_description(self) -> str:
        raise NotImplementedError


class ProcessExecution(Effect):
    """Start a program. `is_guessed` means that `argv` is a guess at what a wrapper would run."""

    def __init__(
        self, argv: list[str], context: ExecutionContext, stdin: str = "", is_guessed: bool = False
    ) -> None:
        self.argv = argv
        self.args = argv[1:]
        self.context = context
        self.stdin = stdin
        self.is_guessed = is_guessed
        name = argv[0].rpartition("/")[2].rpartition("\\")[2].lower()
        self.program = name.rpartition(".")[0] if name.endswith(_PROGRAM_SUFFIXES) else name

    def format_description(self) -> str:
        return "run " + " ".join(self.argv)


class FileWrite(Effect):
    """Change or remove a path, and with `is_recursive` everything under it.

    `content` is the whole new text, if it is known. `name_patterns` limits a recursive write to the
    files that match. `replacements` has the old and the new text of each part of an edit.
    """

    def __init__(
        self,
        path: str,
        context: ExecutionContext,
        content: str | None,
        is_recursive: bool,
        name_patterns: Sequence[str] = (),
        replacements: Sequence[tuple[str, str]] = (),
    ) -> None:
        self.path = context.resolve_path(path)
        self.context = context
        self.content = content
        self.is_recursive = is_recursive
        self.name_patterns = name_patterns
        self.replacements = replacements

    def format_description(self) -> str:
        return f"change {self.path}" + (" and everything under it" if self.is_recursive else "")


class FileRead(Effect):
    """Read a path, and with `is_recursive` everything under it."""

    def __init__(self, path: str, context: ExecutionContext, is_recursive: bool = False) -> None:
        self.path = context.resolve_path(path)
        self.context = context
        self.is_recursive = is_recursive

    def format_description(self) -> str:
        return f"read {self.path}"


class ToolInvocation(Effect):
    """Call an MCP tool, or any tool that has no analyzer."""

    def __init__(
        self, server: str, tool: str, arguments: JsonObject, context: ExecutionContext
    ) -> None:
        self.server = server
        self.tool = tool
        self.arguments = arguments
        self.context = context

    def format_description(self) -> str:
        from approval_gate._startup.fastjson import dumps

        server_suffix = f" of {self.server}" if self.server else ""
        arguments = dumps(self.arguments, sort_keys=True)
        return f"use the tool {self.tool}{server_suffix} with {arguments}"
