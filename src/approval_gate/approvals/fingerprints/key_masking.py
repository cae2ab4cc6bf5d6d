"""Replaces the idempotency keys in commands, source code and structured arguments with a constant.

Only a literal, a variable or a known generator is replaced, so a mask never hides a command or
another argument.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import pairwise

from approval_gate._util.identifiers import split_identifier
from approval_gate._util.text import parse_word_set
from approval_gate.approvals.fingerprints.key_names import may_contain_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from approval_gate.approvals.fingerprints.key_names import KeyNames

MASK = "1"  # Valid as a shell word, inside a string, and as an expression.
_MAX_VARIABLE_DEPTH = 3
# The words of a variable that no program reads from the environment by itself.
_KEY_VARIABLE_WORDS = parse_word_set(
    "k ik key idem idemp idempotency uuid nonce token tok client request req rid id retry attempt"
)

_GENERATOR_COMMAND = r"""(?:uuidgen(?:\ -\w+)?|uuid|date(?:\ -u)?(?:\ ["']?\+[%\w:.-]+["']?)?
    |openssl\ rand\ -\w+\ \d+|cat\ /proc/sys/kernel/random/uuid
    |python3?\ -c\ ["']import\ uuid;\ ?print\(uuid\.uuid4\(\)(?:\.hex)?\)["'])
    (?:\ ?\|\ ?(?:tr|cut|head\ -c)(?:\ [\w"'\[\]:-]+){1,3}){0,2}"""
_EXPANSION = rf"""(?:\$\({_GENERATOR_COMMAND}\)|`{_GENERATOR_COMMAND}`
    |\$\w+\b|\$\$|[$\#]?\{{[\w.]+(?:\(\))?\}})"""
# The last two alternatives splice an expansion into a single-quoted shell word.
_PART = rf"""(?:[\w.:+/%@-]|{_EXPANSION}|'"{_EXPANSION}"'|'{_EXPANSION}')"""
_VALUE = rf"(?![.:+/%@-]){_PART}{{1,255}}={{0,2}}"
# Backticks quote only a JavaScript template. In a shell they enclose a command.
_QUOTED_VALUE = re.compile(
    rf"""(?:(?:\w+\.String|str|String)\()?f?(?P<quote>\\*(?:["']|`(?=[\w-]*\$\{{)))
    (?P<value>{_VALUE}(?:\ {_VALUE}){{0,8}})(?P=quote)""",
    re.VERBOSE,
)
_BARE_VALUE = re.compile(
    rf"""(?P<value>(?:os\.environ|ENV)\[\\*["']\w+\\*["']\]|os\.getenv\(\\*["']\w+\\*["']\)
    |str\(\w+\)|(?!f\\*["']){_VALUE})(?=[\s"'`\\&;,)}}\]<|]|$)""",
    re.VERBOSE,
)
_HEADER_VALUE = re.compile(r"""(?P<value>\w[\w.:+/ -]{0,255})(?=\\*["'])""")
_ASSIGNMENT_OPERATOR = r"(?::\ ?(?:str|string))?(?:[ \t]+:?=[ \t]*|=(?:[ \t](?=\\*[\"']))?)"
_SEPARATOR = re.compile(
    rf"""(?:\\*["'])?\]?(?:[ \t]*=>[ \t]*|:?{_ASSIGNMENT_OPERATOR}|[ \t]*:[ \t]*)
    |>(?=[\w-]+</)|\((?=\\*["'])""",
    re.VERBOSE,
)
_LIST_SEPARATOR = re.compile(r"""\\*["'],\s*""")
_OPTION_SEPARATOR = re.compile(r"(?:[ \t]|\\\r?\n)+")
_NAME = re.compile(r"(?<![\w$-])[\w-]{4,64}(?![\w-])")
_WORD = re.compile(r"\w+")
_VARIABLE = re.compile(
    r"""[${]\{?(\w+)|^(?:process\.env\.|str\(|[\w.]+[\[(]\\*["'])?([A-Za-z_]\w*)[\\"'\])]*$"""
)
_STATEMENT_START = r"""(?:\A|(?<!\\)(?<!\\\r)\n|;|&&|\ -[cer]\ ["'])[ \t]*"""
_ASSIGNMENT = re.compile(
    rf"""{_STATEMENT_START}(?:(?P<export>export\ |env\ |\$env:)|(?:const|let|var|local|readonly)\ )?
    \$?(?P<name>\w+){_ASSIGNMENT_OPERATOR}""",
    re.VERBOSE,
)
_STATEMENT_END = re.compile(r"[ \t]*(?:[;#]|//|&&|\r?\n(?!\s{0,200}\))|\Z)")
_PRINT_STATEMENT = re.compile(
    rf"""{_STATEMENT_START}(?:echo\ (?:[^\n;&|>`(]){{0,300}}(?=[\n;]|&&|\Z)
    |(?:print|console\.log)\([^\n()]{{0,300}}\))""",
    re.VERBOSE,
)
# What precedes a variable that is passed as a named value or interpolated.
_VALUE_POSITION = re.compile(r"""(?:\$\{?|[=:+] ?|[\w/"'=-]\{)\Z""")

Span = tuple[int, int]


def _match_value(text: str, index: int) -> re.Match[str] | None:
    return _QUOTED_VALUE.match(text, index) or _BARE_VALUE.match(text, index)


def _match_key_value(text: str, name: re.Match[str]) -> re.Match[str] | None:
    """Return the value that follows `name`, in the syntax of any language or command line."""
    is_hyphenated = "-" in name[0]
    separator = (
        _SEPARATOR.match(text, name.end())
        or (is_hyphenated and _LIST_SEPARATOR.match(text, name.end()))
        or (name[0].startswith("-") and _OPTION_SEPARATOR.match(text, name.end()))
    )
    if not separator:
        return None
    is_header = (
        is_hyphenated and separator[0] == ": " and text.endswith(("'", '"'), 0, name.start())
    )
    header_value = _HEADER_VALUE.match(text, separator.end()) if is_header else None
    return header_value or _match_value(text, separator.end())


def _merge_spans(spans: list[Span]) -> list[Span]:
    merged_spans: list[Span] = []
    for start, end in sorted(spans):
        if merged_spans and start < merged_spans[-1][1]:
            merged_spans[-1] = merged_spans[-1][0], max(end, merged_spans[-1][1])
        else:
            merged_spans.append((start, end))
    return merged_spans


def _list_variables(value: str) -> list[str]:
    return [match[1] or match[2] for match in _VARIABLE.finditer(value)]


class _Source:
    """A command or a file, with its keys, its assignments and the other uses of its variables."""

    def __init__(self, text: str, key_names: KeyNames) -> None:
        self.text = text
        self.masked_spans: list[Span] = []
        self.keys: list[tuple[str, Span]] = []
        # For each variable: its value if that could be a key, and whether a child process sees it.
        self.assignments: dict[str, list[tuple[Span | None, bool]]] = {}
        self._non_reference_spans = [match.span() for match in _PRINT_STATEMENT.finditer(text)]
        for name in _NAME.finditer(text):
            if name[0] in key_names and (value := _match_key_value(text, name)):
                self.keys.append((name[0], value.span("value")))
                self._non_reference_spans.append((name.start(), value.end()))
        for assignment in _ASSIGNMENT.finditer(text):
            self._add_assignment(assignment)

    def _add_assignment(self, assignment: re.Match[str]) -> None:
        value, span, is_exported = _match_value(self.text, assignment.end()), None, True
        if value and (" " not in value["value"] or "$(" in value["value"]):
            is_statement = _STATEMENT_END.match(self.text, value.end())
            is_exported = bool(assignment["export"] or not is_statement)
            if is_statement or self.text.startswith((" ", "\t"), value.end()):
                span = value.span("value")
        self.assignments.setdefault(assignment["name"], []).append((span, is_exported))
        self._non_reference_spans.append(assignment.span("name"))

    def find_references(self, names: set[str]) -> list[re.Match[str]]:
        """Return the uses of `names` outside keys, masked values and print statements."""
        spans = _merge_spans(self._non_reference_spans + self.masked_spans)
        starts = [start for start, _ in spans]
        return [
            word
            for word in _WORD.finditer(self.text)
            if word[0] in names
            and not (
                (index := bisect_right(starts, word.start())) and word.start() < spans[index - 1][1]
            )
        ]

    def apply_masks(self) -> str:
        segments, index = [], 0
        for start, end in _merge_spans(self.masked_spans):
            segments += [self.text[index:start], MASK]
            index = end
        return "".join(segments) + self.text[index:]


def mask_texts(texts: Sequence[str], key_names: KeyNames) -> list[str]:
    """Mask a command and the files that it reads, which may share variables."""
    sources = [_Source(text, key_names) for text in texts]
    variables = _mask_named_keys(sources)
    for _ in range(_MAX_VARIABLE_DEPTH):
        if variables:
            variables = _mask_assignments(sources, variables)
    return [source.apply_masks() for source in sources]


def _mask_named_keys(sources: list[_Source]) -> dict[str, set[_Source]]:
    """Mask each value of a key's name. Return the variables in those values, with their sources."""
    names = {name for source in sources for name, _ in source.keys}
    # A variable that is named as a key, and is also passed as something else.
    reused_names = {
        word[0]
        for source in sources
        for word in source.find_references(names)
        if _VALUE_POSITION.search(source.text, max(word.start() - 2, 0), word.start())
    }
    # The expansion of one of these may add arguments or fields.
    compound_variables = {
        name
        for source in sources
        for name, assignments in source.assignments.items()
        if not all(span for span, _ in assignments)
    }
    variables: dict[str, set[_Source]] = {}
    for source in sources:
        for name, (start, end) in source.keys:
            value = source.text[start:end]
            value_variables = _list_variables(value)
            is_compound = "$" in value and not compound_variables.isdisjoint(value_variables)
            if not (is_compound or (name in reused_names and name in source.assignments)):
                source.masked_spans.append((start, end))
                for variable in value_variables:
                    variables.setdefault(variable, set()).add(source)
    return variables


def _mask_assignments(
    sources: list[_Source], variables: dict[str, set[_Source]]
) -> dict[str, set[_Source]]:
    """Mask the values of those `variables` that only keys use. Return the variables in them."""
    names = set(variables)
    names -= {word[0] for source in sources for word in source.find_references(names)}
    next_variables: dict[str, set[_Source]] = {}
    for source in sources:
        for name in names & source.assignments.keys():
            has_key_name = _KEY_VARIABLE_WORDS.issuperset(split_identifier(name))
            for span, is_exported in source.assignments[name]:
                is_local = not is_exported and variables[name] == {source}
                if span and (has_key_name or is_local):
                    source.masked_spans.append(span)
                    for variable in _list_variables(source.text[span[0] : span[1]]):
                        next_variables.setdefault(variable, set()).add(source)
    return next_variables


def _is_key_value(value: object) -> bool:
    return value is None or type(value).__name__ in ("str", "int", "UUID")


def mask_members(value: Any, key_names: KeyNames) -> Any:
    """Mask the keys in a string, or directly in a dict, list or tuple.

    Return `value` itself if it has no key.
    """
    if type(value) is str and may_contain_key(value):
        masked_text = mask_texts([value], key_names)[0]
        return value if masked_text == value else masked_text
    if type(value) is dict:
        names = [name for name in value if name in key_names]
        # Some tools take each header as an object with a name and a value.
        if "value" in value and value.get("name", value.get("key")) in key_names:
            names.append("value")
        if masks := {name: MASK for name in names if _is_key_value(value[name])}:
            return value | masks
    elif type(value) in (list, tuple):
        # An option or a header, followed by its value.
        indexes = {
            index
            for index, (name, item) in enumerate(pairwise(value), 1)
            if name in key_names and "-" in name and type(item) is str and item[:1] != "-"
        }
        if indexes:
            return type(value)(
                MASK if index in indexes else item for index, item in enumerate(value)
            )
    return value


def mask_arguments(value: Any, key_names: KeyNames) -> Any:
    """Mask the keys at any depth of the JSON-like `value`."""
    value = mask_members(value, key_names)
    if type(value) is dict:
        return {name: mask_arguments(item, key_names) for name, item in value.items()}
    if type(value) in (list, tuple):
        return [mask_arguments(item, key_names) for item in value]
    return value
