"""Brace expansion and globs."""

from __future__ import annotations

from approval_gate.analyzers.analysis_state import AnalysisState
from approval_gate.analyzers.globs import expand_glob
from approval_gate.model.effects import ExecutionContext, create_unknown
from approval_gate.model.unknown_words import TruncatedExpansion

_MAX_PATTERN_LENGTH = 4096


def expand_patterns(field: str, context: ExecutionContext, analysis: AnalysisState) -> list[str]:
    """Apply brace expansion and then pathname expansion to `field`."""
    may_have_braces = "{" in field and ("," in field or ".." in field)
    if len(field) > _MAX_PATTERN_LENGTH:
        return [field, TruncatedExpansion(create_unknown(field))] if may_have_braces else [field]
    words = [field]
    if may_have_braces:
        from approval_gate.analyzers.shell.brace_expansion import expand_braces

        words = expand_braces(field, analysis)
    return [path for word in words for path in expand_glob(word, context, analysis)]
