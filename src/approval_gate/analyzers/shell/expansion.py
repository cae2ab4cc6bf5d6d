"""Expands words to arguments: tildes, parameters, substitutions, field splitting and patterns."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import LimitError
from approval_gate.analyzers.analysis_state import MAX_TEXT_LENGTH
from approval_gate.analyzers.shell.syntax import PATTERN_CHARS, QuotedText
from approval_gate.model.effects import UNKNOWN_MARKER, create_unknown
from approval_gate.model.unknown_words import UnknownWords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.analyzers.shell.expansion_parser import Expansion, Substitution
    from approval_gate.analyzers.shell.interpreter import ShellInterpreter
    from approval_gate.analyzers.shell.syntax import SimpleCommand, Word

_MAX_EXPRESSION_LENGTH = 114
_MAX_FIELD_SEPARATORS = 4
_FIRST_SUBSTITUTION_DESCRIPTOR = 63


def run_expanded_command(shell: ShellInterpreter, node: SimpleCommand, stdin: str) -> str:
    """Analyze `node` once for each combination of values that its variables may have."""
    analysis, saved_shell = shell.analysis, shell.create_subshell()
    region, effect_count = analysis.region, len(analysis.effects)
    saved_files = analysis.written_files.copy() if node.redirects and shell.alternatives else None
    shell.used_names, shell.defaulted_names = set(), set()
    output = shell.run_simple_command(node, stdin)
    ambiguous_names = sorted(shell.used_names & saved_shell.alternatives.keys())
    if not (ambiguous_names or shell.defaulted_names):
        return output
    from approval_gate.analyzers.shell.branches import run_alternatives

    # The first run only served to find the variables that matter.
    analysis.discard_effects(effect_count)
    analysis.region = region
    if saved_files is not None:
        analysis.written_files = saved_files
    return run_alternatives(shell, saved_shell, node, stdin, ambiguous_names)


def expand_word(shell: ShellInterpreter, word: Word) -> str:
    """Expand `word` to one string, with no field splitting and no pattern expansion."""
    fragments: list[str] = []
    for part in [word] if isinstance(word, str) else word:
        if isinstance(part, str):
            fragments.append(part if fragments else _expand_tilde(part))
        elif isinstance(part, QuotedText):
            fragments.append(part.text)
        else:
            fragments.append(" ".join(_expand_part(shell, part)))
    length = sum(map(len, fragments))
    shell.analysis.count_steps(length >> 12)
    if length > MAX_TEXT_LENGTH:
        raise LimitError(f"it builds a value of more than {MAX_TEXT_LENGTH >> 20} MB")
    return "".join(fragments)


def expand_to_fields(shell: ShellInterpreter, word: Word) -> list[str]:
    """Expand `word` to any number of arguments."""
    fields: list[str] = []
    fragments: list[str] = []
    is_pattern = has_unquoted_unknown = False
    for index, part in enumerate([word] if isinstance(word, str) else word):
        if isinstance(part, str):
            fragments.append(part if index else _expand_tilde(part))
            is_pattern |= not PATTERN_CHARS.isdisjoint(part)
            continue
        if isinstance(part, QuotedText):
            fragments.append(part.text)
            continue
        values = _expand_part(shell, part)
        shell.analysis.count_steps(sum(map(len, values)) >> 12)
        if not part.is_quoted:
            text = " ".join(values)
            is_pattern |= "*" in text
            has_unquoted_unknown |= UNKNOWN_MARKER in text
            values = _split_fields(text, shell.variables.get("IFS", ""))
        for value_index, value in enumerate(values):
            if value_index and fragments:
                fields.append("".join(fragments))
                fragments = []
            if value or part.is_quoted:
                fragments.append(value)
    if fragments:
        fields.append("".join(fragments))
    if has_unquoted_unknown:
        fields = [UnknownWords(field) if UNKNOWN_MARKER in field else field for field in fields]
    if is_pattern:
        fields = [path for field in fields for path in _expand_patterns(shell, field)]
    return fields


def _split_fields(text: str, separators: str) -> list[str]:
    """Split `text`. An empty first or last field separates it from the adjacent text."""
    for separator in separators.strip()[:_MAX_FIELD_SEPARATORS]:
        text = text.replace(separator, " ")
    return [""] * text[:1].isspace() + text.split() + [""] * text[-1:].isspace()


def _expand_tilde(text: str) -> str:
    return os.path.expanduser(text) if text == "~" or text.startswith("~/") else text


def _expand_patterns(shell: ShellInterpreter, field: str) -> list[str]:
    if field in ("[", "[[", "{}"):
        return [field]
    from approval_gate.analyzers.shell.patterns import expand_patterns

    shell.has_globbed |= "*" in field or "?" in field
    return expand_patterns(field, shell.create_context(), shell.analysis)


def _expand_part(shell: ShellInterpreter, part: Expansion) -> list[str]:
    from approval_gate.analyzers.shell.expansion_parser import Substitution

    if isinstance(part, Substitution):
        return [_expand_substitution(shell, part)]
    from approval_gate.analyzers.shell.parameters import expand_parameter

    return expand_parameter(shell, part, lambda: expand_word(shell, part.operand))


def _expand_substitution(shell: ShellInterpreter, part: Substitution) -> str:
    output = shell.create_subshell().run_commands(part.body, "")
    if part.opener == "$((":
        from approval_gate.analyzers.shell.arithmetic import evaluate_arithmetic

        is_evaluated = len(part.expression) <= _MAX_EXPRESSION_LENGTH
        result = evaluate_arithmetic(shell, part.expression) if is_evaluated else None
        return create_unknown(part.source) if result is None else str(result)
    if part.opener == "<(":
        written_files = shell.analysis.written_files
        path = f"/dev/fd/{_FIRST_SUBSTITUTION_DESCRIPTOR + len(written_files)}"
        written_files[path] = output
        return path
    if part.opener == ">(" or (output.startswith(UNKNOWN_MARKER) and output.isprintable()):
        return create_unknown(part.source)
    return output.rstrip("\n")
