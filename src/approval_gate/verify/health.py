"""The one health check behind `status`, `verify --live`, the inbox and the evidence report."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, get_args

from approval_gate._util import UserError
from approval_gate._util.scoped_cache import open_cache_scope
from approval_gate._util.shell_quoting import quote_shell_word
from approval_gate.model.spend import format_day_scope
from approval_gate.secrets.redaction import redact_text
from approval_gate.storage import open_store
from approval_gate.storage.errors import DamagedRecordError
from approval_gate.storage.local.heartbeat_record import Heartbeat, read_heartbeat
from approval_gate.storage.project import Project
from approval_gate.verify import heartbeat_status, installation_checks
from approval_gate.verify.check_results import (
    FAIL,
    PASS,
    WARN,
    CheckResult,
    CheckStatus,
    Finding,
    HealthState,
)
from approval_gate.verify.missed_runs import check_missed_runs
from approval_gate.verify.recorded_failures import check_failures, check_spend
from approval_gate.verify.registration_status import RegistrationStatus

if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.install.registration import Registration

DEFAULT_MAX_AGE_HOURS = 24
HEALTH_STATES: tuple[HealthState, ...] = get_args(HealthState)


@dataclass
class Health:
    primary_finding: Finding
    other_problems: list[CheckResult] = field(default_factory=list)  # Failures, then warnings.
    passed_results: list[CheckResult] = field(default_factory=list)
    registrations: list[Registration] = field(default_factory=list)
    missed_runs: set[tuple[str, str]] = field(default_factory=set)  # See `Finding.missed_run`.

    @property
    def state(self) -> str:
        return self.primary_finding.state

    @property
    def status(self) -> CheckStatus:
        return self.primary_finding.result.status

    @property
    def detail(self) -> str:
        return self.primary_finding.result.detail

    @property
    def fix(self) -> str:
        return self.primary_finding.result.fix

    @property
    def is_failing(self) -> bool:
        return self.status == FAIL

    @property
    def is_alarm(self) -> bool:
        """Whether it fails for a reason other than not having had its first call."""
        return self.is_failing and self.state != "never-ran"

    @property
    def problems(self) -> list[CheckResult]:
        return (
            [self.primary_finding.result, *self.other_problems]
            if self.is_alarm
            else self.other_problems
        )

    def build_json(self) -> JsonObject:
        return {
            "state": self.state,
            "ok": not self.is_failing,
            "detail": self.detail,
            "fix": self.fix,
        }


@open_cache_scope()
def check_health(
    project: Project, max_age_hours: float = DEFAULT_MAX_AGE_HOURS, launch_directory: str = ""
) -> Health:
    """Check whether the gate is on for an agent launched in `launch_directory`, or in the root."""
    if not os.path.isdir(project.root):
        fix = (
            "If it was moved, run approval-gate install at its new path. If it was deleted, run:"
            f" approval-gate uninstall --target {quote_shell_word(project.root)}"
        )
        detail = f"{project.root} was moved or deleted"
        return Health(Finding("missing", CheckResult(FAIL, "project directory", detail, fix)))
    heartbeat = read_heartbeat(project)
    registrations: list[Registration] = []

    def check_hook() -> Iterator[Finding]:
        status = RegistrationStatus(project, heartbeat)
        registrations.extend(status.registrations)
        yield from status.check_registrations(launch_directory)
        if heartbeat.call_count and registrations and not status.is_last_call_direct:
            yield from heartbeat_status.check_launcher(project, heartbeat, registrations)
        yield from check_missed_runs(
            project, max_age_hours, status.registered_names, status.exempt_names
        )

    findings = [
        *_run_check("registrations and transcripts", check_hook),
        *_run_check("configs", lambda: _check_configs(project, heartbeat)),
        *_run_check("stored records", lambda: _check_records(project)),
        *_run_check("recorded failures", lambda: check_failures(project)),
        *_run_check("spend", lambda: check_spend(project)),
    ]
    heartbeat_finding = heartbeat_status.check_heartbeat(project, heartbeat, max_age_hours)
    if heartbeat_finding.result.status != FAIL and not registrations:
        heartbeat_finding.result.detail += ", through the Python API, the MCP proxy or a pipe"
    failures = sorted(
        (finding for finding in (*findings, heartbeat_finding) if finding.result.status == FAIL),
        key=lambda finding: HEALTH_STATES.index(finding.state),
    )
    warnings = [finding for finding in findings if finding.result.status == WARN]
    primary_finding, *other_findings = (
        _redact_finding(finding, project)
        for finding in (*(failures or [heartbeat_finding]), *warnings)
    )
    return Health(
        primary_finding,
        # Any other failure already explains why the hook has not run.
        [finding.result for finding in other_findings if finding.state != "never-ran"],
        [finding.result for finding in findings if finding.result.status == PASS],
        registrations,
        {finding.missed_run for finding in findings if finding.missed_run},
    )


def _redact_finding(finding: Finding, project: Project) -> Finding:
    detail = redact_text(finding.result.detail, project)
    return replace(finding, result=replace(finding.result, detail=detail))


def _run_check(subject: str, check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """Yield the findings of `check`. An error becomes a failure, because unknown is not healthy."""
    try:
        yield from check()
    except Exception as error:
        cause = error if isinstance(error, (UserError, OSError)) else type(error).__name__
        detail = f"the {subject} cannot be checked: {cause}"
        fix = "Correct or remove the file that cannot be read, then run: approval-gate verify"
        yield Finding("cannot-check", CheckResult(FAIL, "health check", detail, fix))


def _check_records(project: Project) -> Iterator[Finding]:
    store = open_store(project)
    for read_records in (store.list_grants, lambda: store.get_limit_increase(format_day_scope())):
        try:
            read_records()
        except DamagedRecordError as error:
            yield Finding("degraded", CheckResult(FAIL, "stored records", error.problem, error.fix))


def _check_configs(project: Project, heartbeat: Heartbeat) -> Iterator[Finding]:
    for result in installation_checks.check_project_files(project, is_health_check=True):
        if not result.is_advisory:
            yield Finding("config-invalid", result)
    if project.budget.enabled or project.budget.has_total_ceiling:
        for result in installation_checks.check_budget_config(project):
            if not result.is_advisory:
                yield Finding("degraded", result)
    if heartbeat.call_count:
        yield from heartbeat_status.check_config_path(project, heartbeat)
