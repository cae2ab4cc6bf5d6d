"""Checks the configs, allowlists and record files that the hook depends on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from approval_gate._util.display import format_suggestion
from approval_gate._util.file_writes import is_writable
from approval_gate.config import Config, GateConfig
from approval_gate.config.allowlist import Allowlist
from approval_gate.config.prices import read_snapshot_date
from approval_gate.config.sources import find_source_path
from approval_gate.policy import rules
from approval_gate.storage import layout, open_store
from approval_gate.storage.local.outbox import read_outbox_status
from approval_gate.storage.project import Project
from approval_gate.storage.trust_tier import read_trust_tier
from approval_gate.verify.check_results import (
    FAIL,
    PASS,
    WARN,
    WRITE_ACCESS_FIX,
    CheckResult,
    CheckStatus,
    build_check_result,
)

_MAX_PRICE_AGE_DAYS = 120
_HASH_CHAIN_CHECK = "log chain"


def check_project_files(
    project: Project, *, is_health_check: bool = False
) -> Iterator[CheckResult]:
    """The health check examines the heartbeat itself, and omits the slow hash chain check."""
    yield _check_config_file("gate config", project.config)
    yield _check_config_file("budget config", project.budget)
    yield from _check_rule_ids(project.config)
    yield _check_trust_tier(project)
    yield _check_allowlist(Allowlist(project.approved_remotes_path))
    if not is_health_check:
        yield _check_heartbeat_path(project.heartbeat_path)
    yield _check_write_access("block log", project.block_log_path, WARN)
    yield _check_write_access("ticket queue", project.queue_path, WARN)
    if not is_health_check:
        problems = list(_list_hash_chain_problems(project))
        yield from problems or [CheckResult(PASS, _HASH_CHAIN_CHECK, "intact")]
    outbox = read_outbox_status()
    if outbox.error and outbox.waiting_count:
        detail = f"{outbox.error}; {outbox.waiting_count} waiting"
        yield CheckResult(WARN, "notifications", detail, "Run: approval-gate notify test")


def check_budget_config(project: Project) -> Iterator[CheckResult]:
    config, loop_settings = project.budget, project.budget.loop_detector
    session_usd, daily_usd = config.session_cost_ceiling_usd, config.daily_cost_ceiling_usd
    other_ceilings = {
        "month": config.monthly_cost_ceiling_usd,
        "day in all projects": config.total_daily_cost_ceiling_usd,
        "month in all projects": config.total_monthly_cost_ceiling_usd,
    }
    other_text = "".join(
        f", {name} {usd}" for name, usd in other_ceilings.items() if usd is not None
    )
    problem = session_usd is None and daily_usd is None and not other_text and "no ceiling is set"
    detail = f"session {session_usd}, day {daily_usd}{other_text} (USD)"
    yield _build_advisory("ceilings", problem, f"Set one in {config.path}.", detail)
    yield _check_price_snapshot()
    has_loop_limit = loop_settings.consecutive_repeats or loop_settings.max_repeats
    problem = not (config.is_loop_detection_enabled and has_loop_limit) and "off"
    fix = f"Turn it on in {_get_source_path(config, 'loop_detector')}."
    yield _build_advisory("loop detector", problem, fix, "on")
    session_path = project.get_budget_path(layout.SESSION_DIRECTORY, "any")
    yield _check_write_access("budget state", session_path, FAIL)


def _build_advisory(check_name: str, problem: object, fix: str, pass_detail: str) -> CheckResult:
    result = build_check_result(check_name, problem, fix, pass_detail=pass_detail, severity=WARN)
    return replace(result, is_advisory=bool(problem))


def _check_config_file(check_name: str, config: Config) -> CheckResult:
    if config.error:
        return CheckResult(FAIL, check_name, config.error, "Correct that file.")
    if problem := config.format_unknown_keys():
        return CheckResult(WARN, check_name, problem, "Correct or remove those keys.")
    detail = f"{config.path}: {'absent' if config.source == 'none' else 'read'}"
    if config.user_config:
        detail += f"; {config.user_config.path}: read"
    elif config.source == "none":
        detail += ", so defaults apply"
    return CheckResult(PASS, check_name, detail)


def _get_source_path(config: Config, key: str) -> str:
    return find_source_path(config, key) or config.path


def _check_rule_ids(config: GateConfig) -> Iterator[CheckResult]:
    known_ids = [*rules.RULES, *(rule.id.upper() for rule in config.custom_rules)]
    disabled_summary = ", ".join(
        rule_id
        if rule_id in known_ids
        else f"{rule_id}, which is not a rule{format_suggestion(rule_id, known_ids)}"
        for rule_id in config.disabled_rules
    )
    fix = f'Remove them from "disabled_rules" in {_get_source_path(config, "disabled_rules")}.'
    yield _build_advisory("disabled rules", disabled_summary, fix, "none")
    rule_ids_by_check = {"allowances": [*config.allowances], "enabled rules": config.enabled_rules}
    for check_name, rule_ids in rule_ids_by_check.items():
        for rule_id in sorted(set(rule_ids).difference(known_ids)):
            problem = f"{rule_id} is not a rule{format_suggestion(rule_id, known_ids)}"
            path = _get_source_path(config, check_name.replace(" ", "_"))
            yield CheckResult(WARN, check_name, problem, f"Correct it in {path}.")
    if rules.METERED_API in config.allowances:
        problem = f"the one for {rules.METERED_API} has no effect, because its cost is an estimate"
        yield CheckResult(WARN, "allowances", problem, "Approve a script with --always instead.")


def _check_trust_tier(project: Project) -> CheckResult:
    tier, fix = read_trust_tier(project), f"Edit {project.state_path}."
    problem = f"{tier.source}: {tier.message}"
    if tier.source == "unreadable":
        return CheckResult(FAIL, "trust tier", problem, fix)
    return _build_advisory("trust tier", tier.source != "read" and problem, fix, tier.message)


def _check_allowlist(allowlist: Allowlist) -> CheckResult:
    problem = f"{allowlist.path} is {allowlist.state}, so every push is blocked"
    fix = allowlist.format_rejection_reason("HOST/OWNER/")
    if allowlist.state == "unreadable":
        return CheckResult(FAIL, "allowlist", problem, fix)
    pass_detail = f"{len(allowlist.entries)} entries"
    return _build_advisory("allowlist", allowlist.state != "read" and problem, fix, pass_detail)


def _check_heartbeat_path(path: str) -> CheckResult:
    if path:
        return _check_write_access("heartbeat", path, FAIL)
    detail = "disabled, so nothing can show that the hook runs"
    return CheckResult(WARN, "heartbeat", detail, 'Remove "heartbeat_path" from the config.')


def _check_write_access(name: str, path: str, severity: CheckStatus) -> CheckResult:
    problem = "" if is_writable(path) else f"{path} cannot be written"
    return build_check_result(
        f"{name} writable", problem, WRITE_ACCESS_FIX, pass_detail=path, severity=severity
    )


def _list_hash_chain_problems(project: Project) -> Iterator[CheckResult]:
    for log in open_store(project).check_integrity():
        if log.read_error:
            detail = f"{log.location} cannot be read ({log.read_error})"
            yield CheckResult(WARN, _HASH_CHAIN_CHECK, detail, "Make it readable.")
        elif log.chain_error:
            fix = f"Find out who changed it. To start afresh, move it and {log.head_location} away."
            yield CheckResult(FAIL, _HASH_CHAIN_CHECK, f"{log.location}: {log.chain_error}", fix)
        elif log.torn_line_count:
            detail = f"{log.location} has {log.torn_line_count} torn lines"
            fix = "Look for a crash or a full disk. The other records are intact."
            yield CheckResult(WARN, _HASH_CHAIN_CHECK, detail, fix)


def _check_price_snapshot() -> CheckResult:
    try:
        snapshot_date = date.fromisoformat(read_snapshot_date())
    except (OSError, ValueError):
        detail = "the price snapshot is missing"
        return CheckResult(FAIL, "prices", detail, "Install the package again.")
    age_days = (date.today() - snapshot_date).days
    detail = f"from {snapshot_date}, {age_days} days old"
    problem = age_days > _MAX_PRICE_AGE_DAYS and detail
    return _build_advisory("prices", problem, "Upgrade approval-gate.", detail)
