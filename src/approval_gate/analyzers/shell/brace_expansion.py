"""Bash's brace expansion: lists such as `{a,b}`, and ranges such as `{01..10..2}`."""

from __future__ import annotations

from itertools import pairwise

from approval_gate.analyzers.analysis_state import AnalysisState
from approval_gate.model.effects import create_unknown
from approval_gate.model.unknown_words import TruncatedExpansion

_MAX_WORDS = 256
_MAX_INTEGER_LENGTH = 18  # a longer integer may overflow in bash
_LARGE_RANGE = create_unknown("each item of a large range")


def expand_braces(field: str, analysis: AnalysisState) -> list[str]:
    """Return the words of `field` in order, with duplicates. Words past the limit are unknown."""
    words: list[str] = []
    stack = [field]
    while stack:
        word = stack.pop()
        analysis.count_steps(len(word) >> 6)
        if expansions := _expand_first_expression(word):
            stack += reversed(expansions)
        else:
            words.append(TruncatedExpansion(word) if _LARGE_RANGE in word else word)
        if len(words) + len(stack) > _MAX_WORDS:
            return [*words, TruncatedExpansion(create_unknown(field))]
    return words


def count_range_items(word: object) -> int | None:
    """Return at most how many words `word` expands to, if it is a numeric range like `{1..999}`."""
    if not (isinstance(word, str) and word.startswith("{") and word.endswith("}")):
        return None
    terms = word[1:-1].split("..")
    if (
        len(terms) not in (2, 3)
        or len(word) > _MAX_INTEGER_LENGTH
        or not all(map(_is_integer, terms))
    ):
        return None
    first, last, step = map(int, (*terms, "1")[:3])
    return abs(last - first) // (abs(step) or 1) + 1


def _expand_first_expression(word: str) -> list[str]:
    """Expand the leftmost, outermost list or range. Return no words if `word` has neither."""
    open_groups: list[list[int]] = []  # the index of each unclosed `{`, and of its commas
    closed_groups: list[list[int]] = []
    for index, char in enumerate(word):
        if char == "{":
            open_groups.append([index])
        elif char in ",}" and open_groups:
            open_groups[-1].append(index)
            if char == "}":
                closed_groups.append(open_groups.pop())
    for indexes in sorted(closed_groups):
        items = [word[start + 1 : end] for start, end in pairwise(indexes)]
        if alternatives := items if len(items) > 1 else _expand_range(items[0]):
            return [word[: indexes[0]] + item + word[indexes[-1] + 1 :] for item in alternatives]
    return []


def _expand_range(text: str) -> list[str]:
    """Return the items of `first..last` or `first..last..step`, or none for any other `text`."""
    terms = text.split("..", 2)
    if len(terms) < 2:
        return []
    first, last, step = (*terms, "1")[:3]
    is_alphabetic = _is_letter(first) and _is_letter(last)
    if not (_is_integer(step) and (is_alphabetic or (_is_integer(first) and _is_integer(last)))):
        return []
    if max(map(len, terms)) > _MAX_INTEGER_LENGTH:
        return [_LARGE_RANGE]
    start, end = (ord(term) if is_alphabetic else int(term) for term in (first, last))
    direction = 1 if start <= end else -1
    numbers = range(start, end + direction, direction * (abs(int(step)) or 1))
    if numbers[_MAX_WORDS:]:
        return [_LARGE_RANGE]
    if is_alphabetic:
        return list(map(chr, numbers))
    is_padded = _has_leading_zero(first) or _has_leading_zero(last)
    width = max(len(first), len(last)) if is_padded else 0
    return [str(number).zfill(width) for number in numbers]


def _is_letter(term: str) -> bool:
    return len(term) == 1 and term.isascii() and term.isalpha()


def _is_integer(term: str) -> bool:
    digits = term[1:] if term.startswith(("+", "-")) else term
    return digits.isascii() and digits.isdecimal()


def _has_leading_zero(term: str) -> bool:
    digits = term.removeprefix("-")
    return len(digits) > 1 and digits[0] == "0"
