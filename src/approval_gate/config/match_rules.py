"""Evaluates the snapshot's rules that match a model id or a provider id."""

from __future__ import annotations

from approval_gate.config.model_ids import is_same_model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    # ["or" or "and", *rules], ["regex", its literal prefix, pattern], or [kind, text].
    MatchRule = Sequence[Any]


def is_match(rule: MatchRule, name: str, is_exact_model: bool = False) -> bool:
    """With `is_exact_model`, only a release suffix may follow the text that `rule` matches."""
    kind, text = rule[:2]
    if kind in ("or", "and"):
        results = (is_match(operand, name, is_exact_model) for operand in rule[1:])
        return any(results) if kind == "or" else all(results)
    if kind == "equals":
        return bool(name == text)
    if kind == "ends_with":
        return name.endswith(text)
    index = name.find(text)
    if index < 0 or (index > 0 and kind != "contains"):
        return False
    if kind == "regex":
        import re

        if not re.search(rule[2], name):
            return False
        if not text or rule[2].endswith("$"):
            return True
    return not is_exact_model or is_same_model(name, index + len(text))
