"""Builds the dated evidence report of the gate's operation, as a JSON document."""

from __future__ import annotations

import json
import os
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING

from approval_gate import __version__
from approval_gate._util import clock
from approval_gate._util.digest import compute_digest
from approval_gate._util.file_digest import compute_file_digest
from approval_gate._util.file_writes import is_writable
from approval_gate.install import registration, runtime
from approval_gate.secrets.redaction import redact_text
from approval_gate.storage import layout, open_store
from approval_gate.storage.local.heartbeat_record import Heartbeat, read_heartbeat
from approval_gate.storage.project import Project
from approval_gate.verify import installation_checks, transcript_coverage
from approval_gate.verify.health import check_health
from approval_gate.verify.hook_runner import HookRunner
from approval_gate.verify.liveness import check_liveness

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

ESTABLISHED, NOT_ESTABLISHED = "ESTABLISHED", "NOT ESTABLISHED"
LIMITATIONS = (
    "This is the operator's own record. Whoever controls the machine could have altered it.",
    "A call with no subagent marker proves nothing about which agent made it.",
    "No recorded gap is not no gap: a run that left no transcript leaves no trace here.",
    "The digest is not a seal. It shows that this report is unchanged only to someone who got the"
    " digest by another route.",
    "The gate judges tool calls. It does not see what a program does once it is allowed to run.",
)


def build_evidence_report(
    project: Project, include_attempts: bool = False, launch_directory: str = ""
) -> JsonObject:
    heartbeat = read_heartbeat(project)
    health = check_health(project, launch_directory=launch_directory)
    has_calls = heartbeat.call_count > 0
    call_coverage = transcript_coverage.measure_coverage(project)
    results = [*health.passed_results, *check_liveness(project, health, call_coverage)]
    results += [
        entry for entry in installation_checks.check_project_files(project) if entry not in results
    ]
    report = {
        "report": "approval-gate evidence of operation",
        "schema": 1,
        "generated_at": clock.format_timestamp(),
        "generated_by": f"approval-gate {__version__}",
        "project": project.root,
        "status": NOT_ESTABLISHED if health.is_failing else ESTABLISHED,
        "reason": f"{health.state}: {health.detail}",
        "hook": health.build_json(),
        "control": _build_control_section(project, health.registrations),
        "window": {
            "first_call": (has_calls and heartbeat.first_call_at) or None,
            "last_call": (has_calls and heartbeat.last_call_at) or None,
        },
        "activity": {
            "calls": heartbeat.call_count,
            "probes": heartbeat.probe_count,
            "subagent_coverage": heartbeat.subagent_coverage,
            "by_day": {
                day: {
                    "routed": call_coverage.routed_by_day[day],
                    "in_transcripts": call_coverage.recorded_by_day[day],
                    "without_the_gate": call_coverage.unseen_by_day[day],
                }
                for day in sorted({*call_coverage.routed_by_day, *call_coverage.recorded_by_day})
            },
            "gaps": [asdict(gap) for gap in call_coverage.gaps],
        },
        "enforcement": _build_enforcement_section(project, heartbeat, include_attempts),
        "checks": [result.build_json() for result in results],
        "artifacts": _compute_artifact_digests(project, health.registrations),
        "limits": list(LIMITATIONS),
    }
    return {
        **report,
        "report_digest": compute_digest(json.dumps(report, sort_keys=True, separators=(",", ":"))),
    }


def _build_control_section(
    project: Project, registrations: list[registration.Registration]
) -> JsonObject:
    config, budget = project.config, project.budget
    record_paths = {"heartbeat": project.heartbeat_path, "block_log": project.block_log_path}
    return {
        "registered": [
            {"harness": entry.harness.title, "scope": entry.scope, "file": entry.path}
            for entry in registrations
        ],
        "rules": {rule.id: rule.summary for rule in config.active_rules},
        "own_rules": [rule.id for rule in config.custom_rules],
        "disabled_rules": config.disabled_rules,
        "ceilings_usd": {
            "session": budget.session_cost_ceiling_usd if budget.enabled else None,
            "daily": budget.daily_cost_ceiling_usd if budget.enabled else None,
            "monthly": budget.monthly_cost_ceiling_usd if budget.enabled else None,
            "total_daily": budget.total_daily_cost_ceiling_usd,
            "total_monthly": budget.total_monthly_cost_ceiling_usd,
        },
        "ceilings_apply_to": budget.ceilings_apply_to,
        "loop_detection": budget.is_loop_detection_enabled,
        "records": {
            name: {"path": path or "disabled", "writable": bool(path) and is_writable(path)}
            for name, path in record_paths.items()
        },
    }


def _build_enforcement_section(
    project: Project, heartbeat: Heartbeat, include_attempts: bool
) -> JsonObject:
    store = open_store(project)
    blocks, heartbeat_count = store.list_blocks(), heartbeat.block_count
    answers = (
        decision.answer if decision.is_signed else f"{decision.answer} (unsigned)"
        for decision in store.list_decisions()
    )
    section: JsonObject = {
        "attribution": "attributed" if heartbeat.call_count else "UNATTRIBUTED",
        "blocks_in_logs": len(blocks),
        "blocks_in_heartbeat": heartbeat_count,
        "by_rule": dict(Counter(block.rule for block in blocks).most_common()),
        "runs_ended": len({block.session_id for block in blocks if block.is_run_ended}),
        "decisions": dict(Counter(answers)),
        "activity": dict(Counter(event.name for event in store.list_activity())),
    }
    if heartbeat_count != len(blocks):
        section["discrepancy"] = (
            f"The heartbeat counts {heartbeat_count} blocks and the logs hold {len(blocks)}."
            " A log may have been unwritable, moved or cut; the heartbeat may have been deleted or"
            " disabled for a time; or either may date from agent-approval-gate, which counted its"
            " probes, or from release 0.1.0, which counted each prompt as a block. A refused"
            " settings change is logged and not counted."
        )
    if include_attempts:
        section["attempts"] = [
            {
                "ts": block.timestamp,
                "rule": block.rule,
                "attempted": redact_text(block.call_text, project),
            }
            for block in blocks
        ]
    return section


def _compute_artifact_digests(
    project: Project, registrations: list[registration.Registration]
) -> JsonObject:
    paths = [project.config.path, project.budget.path, *layout.list_configurable_files(project)]
    paths.remove(project.ledger_path)  # It records the agent's revenue, not the gate's operation.
    configs = project.config, project.budget
    paths += [config.user_config.path for config in configs if config.user_config]
    paths += [entry.path for entry in registrations]
    launchers = {
        path for entry in registrations if (path := HookRunner(entry, project.root).find_launcher())
    }
    artifacts = {
        path: compute_file_digest(path)
        for path in [*paths, *sorted(launchers)]
        if os.path.isfile(path)
    }
    for package_directory in sorted(map(os.path.dirname, launchers)):
        listing = "".join(
            f"{compute_digest(content)}  {name}\n"
            for name, content in sorted(runtime.read_package(package_directory).items())
        )
        artifacts[f"{package_directory} (the sorted sha256sum listing of its files)"] = (
            compute_digest(listing)
        )
    return artifacts
