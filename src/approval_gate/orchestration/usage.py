"""Counts the token usage that a program reports through `Gate.record_usage`."""

from __future__ import annotations

import math
import os
from decimal import Decimal

from approval_gate._util import clock
from approval_gate.budget import update_spend
from approval_gate.budget.notes import report_unknown_models
from approval_gate.budget.problem_notices import notify_of_problem
from approval_gate.harnesses.endpoints import normalize_endpoint
from approval_gate.model.transcript_problem import TranscriptProblem
from approval_gate.model.usage import NANODOLLARS_PER_USD, Usage
from approval_gate.storage.local.session import Session
from approval_gate.storage.local.transcript_problems import record_transcript_problem
from approval_gate.storage.local.usage_log import log_usage
from approval_gate.storage.project import Project


def record_usage(
    project: Project,
    model: str,
    session_id: str,
    message_id: str | None,
    *,
    input_tokens: int,
    output_tokens: int,
    cache_read_input_tokens: int,
    cache_creation_input_tokens: int,
    provider: str | None = None,
    base_url: str | None = None,
    cost_usd: float | Decimal | None = None,
) -> float:
    """Count one model response, and return the session's spend in USD."""
    usage = Usage(
        message_id or os.urandom(12).hex(),
        clock.format_timestamp(),
        _validate_text("model", model),
        input_tokens=_validate_count("input_tokens", input_tokens),
        output_tokens=_validate_count("output_tokens", output_tokens),
        cache_read_tokens=_validate_count("cache_read_input_tokens", cache_read_input_tokens),
        cache_write_5m_tokens=_validate_count(
            "cache_creation_input_tokens", cache_creation_input_tokens
        ),
    )
    usage.provider = _validate_text("provider", provider)
    usage.endpoint = _validate_text("base_url", base_url)
    usage.recorded_usd = _validate_cost(cost_usd)
    return count_response(project, session_id, usage)


def count_response(project: Project, session_id: str, usage: Usage) -> float:
    """Count `usage`, report it if it is an estimate, and return the session's spend in USD."""
    usage.endpoint = normalize_endpoint(usage.endpoint)
    with Session(project, session_id) as session:
        log_usage(session, usage)
        totals = update_spend(session, "python", "", [usage])
        with session.suppress_errors("report usage problem"):
            if totals.unknown_models:
                report_unknown_models(session, totals)
            if usage.is_estimate:
                problem = _describe_missing_usage(session_id, usage)
                notify_of_problem(session, problem)
                record_transcript_problem(session, problem)
    return totals.session / NANODOLLARS_PER_USD


def _describe_missing_usage(session_id: str, usage: Usage) -> TranscriptProblem:
    return TranscriptProblem(
        session_id=session_id,
        reason=f"{usage.model or 'the model'} reported no token usage, so spend is estimated",
        is_absent=False,
        timestamp=usage.timestamp,
    )


def _validate_count(name: str, count: int) -> int:
    if type(count) is not int or count < 0:
        raise ValueError(f"{name} must be a non-negative integer, got {count!r}")
    return count


def _validate_text(name: str, text: str | None) -> str:
    if not isinstance(text, str | None):
        raise ValueError(f"{name} must be a string, got {type(text).__name__}")
    return text or ""


def _validate_cost(cost_usd: float | Decimal | None) -> float | None:
    if cost_usd is None:
        return None
    is_number = isinstance(cost_usd, int | float | Decimal) and not isinstance(cost_usd, bool)
    if not (is_number and math.isfinite(cost_usd) and cost_usd >= 0):
        raise ValueError(f"cost_usd must be a finite non-negative number, got {cost_usd!r}")
    return float(cost_usd)
