"""Summarizes a call, so that loop detection can compare it with other spellings."""

from __future__ import annotations

from approval_gate._util.digest import compute_digest
from approval_gate._util.identifiers import split_identifier
from approval_gate._util.text import parse_word_set
from approval_gate.analyzers.tool_calls import EDIT_TOOLS, SHELL_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.tool_call import ToolCall

_DIGEST_LENGTH = 5
_MAX_COMMAND_LENGTH = 2000
_OUTPUT_FILTERS = parse_word_set("head tail grep egrep rg tee cat sort uniq wc cut tr less")
_NO_OP_PROGRAMS = parse_word_set("cd echo printf true false : sleep date export set start-sleep")
_WRAPPERS = parse_word_set("sudo env time timeout nice")
_VIEWERS = parse_word_set("cat head tail sed nl less awk diff")
_SEARCH_PROGRAMS = parse_word_set("grep egrep zgrep rg ag find fd ls which locate")
_SEARCH_VERBS = parse_word_set("grep glob search find list query")
_READ_VERBS = parse_word_set("read fetch snapshot screenshot")
_GESTURE_VERBS = parse_word_set("click tap type fill press navigate")
_STEP_VERBS = parse_word_set("press key scroll swipe next step")
_SETTING_NAMES = parse_word_set("seed port attempt retry retries jobs workers version nonce")
_TIMEOUT_ARGUMENTS = {"timeout": 0.001, "timeout_ms": 0.001, "yield_time_ms": 0.001, "delay": 1}
_SECONDS_PER_UNIT = {"m": 60, "h": 3600}


class CallSummary:
    """`intent` is equal for respellings of one call, and `family` for calls of one program or tool.

    A respelling has other flags, filters or redirections, or is another edit or read of a file.
    """

    is_no_op = False  # Whether the call only prints its own arguments or sleeps.
    is_search = False
    is_read = False  # Whether the output is the content of a file, which may mention errors.
    is_gesture = False  # Whether the call acts on a page, where success proves no change.
    is_step = False  # Whether the same call with the same reply still advances, like a key press.
    has_setting = False  # Whether it has an argument that agents vary in a retry, such as a seed.
    has_number = False  # Whether an argument is a number, which may be a setting or an id.
    wait_seconds = 0.0

    def __init__(self, call: ToolCall | None, call_digest: str) -> None:
        """With no `call`, only identical calls have the same intent, and `family` is empty."""
        intent, family = call_digest, call.name if call else ""
        if call and call.name in SHELL_TOOLS:
            command = call.arguments.get("command")
            text = " ".join(map(str, command)) if isinstance(command, list) else str(command)
            commands = self._parse_commands(text[:_MAX_COMMAND_LENGTH])
            # A script or the content of a file is more than the words that were kept.
            if "\n" not in text.strip() and len(text) <= _MAX_COMMAND_LENGTH:
                intent = str(commands)
            options = {word.strip("-").partition("=")[0] for word in text[:500].lower().split()}
            self.has_setting = not _SETTING_NAMES.isdisjoint(options)
            self.has_number = any(word.isdigit() for words in commands for word in words)
            family = commands[-1][0] if commands else call.name
        elif call and call.name in EDIT_TOOLS:
            intent = family = f"edit {call.arguments.get('file_path')}"
        elif call:
            self._set_tool_flags(call)
            if call.name == "Read":
                intent = f"read {call.arguments.get('file_path')}"
        self.intent = compute_digest(intent, _DIGEST_LENGTH)
        self.family = family and compute_digest(family, _DIGEST_LENGTH)

    def _set_tool_flags(self, call: ToolCall) -> None:
        action = call.arguments.get("action")
        words = split_identifier(f"{call.name} {action if isinstance(action, str) else ''}"[:200])
        self.is_search = not _SEARCH_VERBS.isdisjoint(words)
        self.is_read = self.is_search or not _READ_VERBS.isdisjoint(words)
        self.is_gesture = not _GESTURE_VERBS.isdisjoint(words)
        self.is_step = not _STEP_VERBS.isdisjoint(words)
        self.has_setting = not _SETTING_NAMES.isdisjoint(call.arguments)
        self.has_number = int in map(type, call.arguments.values())
        for name, factor in _TIMEOUT_ARGUMENTS.items():
            if isinstance(value := call.arguments.get(name), (int, float)):
                self.wait_seconds = min(value, 1e9) * factor

    def _parse_commands(self, text: str) -> list[list[str]]:
        """Return the words of each command that determines the result, and set the flags."""
        commands = []
        for separator in ("&&", "||", "\n"):
            text = text.replace(separator, ";")
        for pipeline in text.split(";"):
            for index, stage in enumerate(pipeline.split(" | ")):
                words = stage.partition(" # ")[0].split()
                while words and (words[0] in _WRAPPERS or words[0][0].isdigit() or "=" in words[0]):
                    del words[0]
                if not words or (index and words[0] in _OUTPUT_FILTERS):
                    continue
                if words[0].lower() not in _NO_OP_PROGRAMS:
                    commands.append(_remove_options(words))
                elif words[0].lower().endswith("sleep"):
                    self.wait_seconds += _parse_seconds(words[-1])
                elif ">" in stage or "$" in stage.replace("$?", "") or " | " in pipeline:
                    commands.append(words)
        programs = {words[0] for words in commands}
        self.is_no_op = not commands
        self.is_search = bool(programs) and programs <= _SEARCH_PROGRAMS
        self.is_read = programs <= _SEARCH_PROGRAMS | _VIEWERS
        return commands


def _remove_options(words: list[str]) -> list[str]:
    """Return `words` without flags and redirections. An option with `=` may select an object."""
    arguments = words[1:]
    return words[:1] + [
        word
        for previous_word, word in zip(words[:-1], arguments, strict=True)
        if not (
            (word[0] == "-" and "=" not in word)
            or word.lstrip("12&")[:1] == ">"
            or previous_word.lstrip("12&") in (">", ">>")
        )
    ]


def _parse_seconds(word: str) -> float:
    number = word.rstrip("smh").partition(".")[0][:9]
    return int(number) * _SECONDS_PER_UNIT.get(word[-1], 1) if number.isdecimal() else 0
