"""Probes the configured ceilings, prices and loop limits with synthetic transcripts."""

from __future__ import annotations

import json
import os
import uuid
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from approval_gate._util import clock
from approval_gate.budget.ceilings import CEILING_KINDS, read_increase
from approval_gate.config import BudgetConfig
from approval_gate.config.prices import PriceCalculator
from approval_gate.policy import block_codes
from approval_gate.policy.rules import PROBE_MARKER
from approval_gate.verify.check_results import FAIL, PASS, REINSTALL_FIX, SKIP, CheckResult
from approval_gate.verify.probes import Probe, Prober

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

_PROBE_MODEL = "claude-sonnet-5"  # priced flat, whatever the prompt's length
_UNKNOWN_MODEL = f"{PROBE_MARKER}-model"
_TOKEN_FIELDS = ("input_tokens", "output_tokens", "cache_read_input_tokens")
# Only the user-wide config sets a total ceiling, and probes are exempt from it.
_PROBED_KINDS = [kind for kind in CEILING_KINDS.values() if not kind.is_total]
_FALLBACK_CEILING = 10.0
_MAX_LOOP_CALLS = 40


def _compare_rules(
    check_name: str, actual_rules: list[str], expected_rules: list[str]
) -> CheckResult:
    if actual_rules == expected_rules:
        return CheckResult(PASS, check_name)
    summaries = [
        ", ".join(rule or "allowed" for rule in rule_ids)
        for rule_ids in (actual_rules, expected_rules)
    ]
    return CheckResult(
        FAIL, check_name, f"got {summaries[0]}; expected {summaries[1]}", REINSTALL_FIX
    )


class BudgetProber:
    def __init__(self, prober: Prober) -> None:
        self.prober = prober
        self.config = prober.project.budget
        self.prices = PriceCalculator(self.config)
        self.ceiling = self.config.session_cost_ceiling_usd or _FALLBACK_CEILING

    def generate_probes(self) -> Iterator[Probe]:
        session_rule = block_codes.SESSION_BUDGET
        for kind in _PROBED_KINDS:
            rule, name = kind.rule, f"{kind.name} ceiling"
            if (limit := getattr(self.config, kind.config_key)) is None:
                if getattr(BudgetConfig, kind.config_key) is not None:  # It is on by default.
                    yield partial(CheckResult, SKIP, name, "not set")
                continue
            probe_ceiling = partial(self._probe_spend, rule=rule, ceiling_usd=limit)
            if limit:
                yield partial(probe_ceiling, f"under the {name}", [0.9], [""])
            yield partial(probe_ceiling, f"over the {name}", [1.1], [rule])
        yield partial(
            self._probe_spend,
            "cache reads at their own rate",
            [0.9, 1.1],
            ["", session_rule],
            token_index=2,
        )
        yield partial(
            self._probe_spend, "a streamed message counted once", [0.6], [""], copy_count=3
        )
        yield partial(
            self._probe_spend, "subagent spend counted", [1.1], [session_rule], is_subagent=True
        )
        if self.config.unknown_model_policy == "ignore":
            yield partial(
                CheckResult, SKIP, "an unknown model billed", "the config says to ignore them"
            )
        else:
            yield partial(
                self._probe_spend,
                "an unknown model billed",
                [1.1],
                [session_rule],
                model=_UNKNOWN_MODEL,
            )
        yield self._probe_unreadable_transcript
        yield from self._generate_loop_probes()

    def _write_ceiling_config(self, rule: str, limit: float) -> str:
        limits = {kind.config_key: limit if kind.rule == rule else None for kind in _PROBED_KINDS}
        return self.prober.write_budget_config(**limits, ceilings_apply_to="all")

    def _send_call(self, budget_path: str, name: str, tool: str = "Read", **fields: str) -> str:
        key = {"Read": "file_path", "Glob": "pattern", "WebSearch": "query"}[tool]
        return self.prober.send_probe(
            self.prober.runner.build_payload(tool, {key: f"{PROBE_MARKER}-{name}"}, **fields),
            budget_path,
        ).rule

    def _probe_spend(
        self,
        check_name: str,
        fractions: list[float],
        expected_rules: list[str],
        *,
        rule: str = block_codes.SESSION_BUDGET,
        ceiling_usd: float | None = None,
        token_index: int = 1,
        copy_count: int = 1,
        is_subagent: bool = False,
        model: str = _PROBE_MODEL,
    ) -> CheckResult:
        """Send one session for each of `fractions` of the ceiling, spent on one token type."""
        limit = self.ceiling if ceiling_usd is None else ceiling_usd
        rate = self.prices.build_rate_table(model, clock.format_local_date(), "")["rates"][
            token_index
        ]
        if not rate:
            is_configured = model == _PROBE_MODEL and (
                self.config.pricing_usd_per_mtok or self.config.cache_multipliers
            )
            return (
                CheckResult(SKIP, check_name, "priced at zero in the config")
                if is_configured
                else CheckResult(FAIL, check_name, "it is free", REINSTALL_FIX)
            )
        # The owner's raises of today's and this month's ceilings apply to a probe too.
        increase = read_increase(self.prober.project, CEILING_KINDS[rule].format_scope())
        raised_limit = limit + float(increase)
        actual_rules = []
        for fraction in fractions:
            budget_path = self._write_ceiling_config(rule, limit)
            main_path = os.path.join(os.path.dirname(budget_path), "run.jsonl")
            usage = {_TOKEN_FIELDS[token_index]: int(raised_limit * fraction / rate * 1e6) + 1}
            record: JsonObject = {
                "type": "assistant",
                "timestamp": clock.format_timestamp(),
                "message": {"id": uuid.uuid4().hex, "model": model, "usage": usage},
            }
            usage_path = (
                os.path.join(main_path.removesuffix(".jsonl"), "subagents", "agent-1.jsonl")
                if is_subagent
                else main_path
            )
            os.makedirs(os.path.dirname(usage_path), exist_ok=True)
            for path, line_count in {main_path: 0, usage_path: copy_count}.items():
                with open(path, "w", encoding="utf-8") as file:
                    file.write((json.dumps(record) + "\n") * line_count)
            actual_rules.append(self._send_call(budget_path, "spend", transcript_path=main_path))
        return _compare_rules(check_name, actual_rules, expected_rules)

    def _probe_unreadable_transcript(self) -> CheckResult:
        budget_path = self._write_ceiling_config(block_codes.SESSION_BUDGET, self.ceiling)
        actual_rules = [
            self._send_call(budget_path, "unreadable", transcript_path=path)
            for path in (os.path.dirname(budget_path), budget_path + ".absent")
        ]
        return _compare_rules("an unreadable transcript allows", actual_rules, ["", ""])

    def _generate_loop_probes(self) -> Iterator[Probe]:
        settings = self.config.loop_detector
        consecutive_count, max_repeats = settings.consecutive_repeats, settings.max_repeats
        alternating_count = 2 * max_repeats - 1
        if alternating_count > settings.window:
            alternating_count += 1
        if 1 < max_repeats < consecutive_count:
            consecutive_count = 0  # the window's rule would come first
        for check_name, names, rule in (
            ("the same call in a row", ["A"] * consecutive_count, block_codes.LOOP_CONSECUTIVE),
            (
                "an A,B loop",
                (["A", "B"] * max_repeats)[:alternating_count],
                block_codes.LOOP_WINDOW,
            ),
            ("distinct calls pass", [f"call-{index}" for index in range(7)], ""),
        ):
            if settings.enabled and 1 < len(names) <= _MAX_LOOP_CALLS:
                yield partial(self._probe_loop, check_name, names, rule)
            else:
                yield partial(CheckResult, SKIP, check_name, "off, or set too high to try")

    def _probe_loop(self, check_name: str, names: list[str], rule: str) -> CheckResult:
        ignored_tools = [name.lower() for name in self.config.loop_detector.ignore_tools]
        tool = next(
            (tool for tool in ("Read", "Glob", "WebSearch") if tool.lower() not in ignored_tools),
            None,
        )
        if tool is None:
            return CheckResult(SKIP, check_name, "the tools that it tries are ignored")
        budget_path = self._write_ceiling_config(block_codes.SESSION_BUDGET, self.ceiling)
        session_id = str(uuid.uuid4())
        actual_rules = [
            self._send_call(budget_path, name, tool, session_id=session_id) for name in names
        ]
        return _compare_rules(check_name, actual_rules, [""] * (len(names) - 1) + [rule])
