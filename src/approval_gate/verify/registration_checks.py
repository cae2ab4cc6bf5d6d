"""Whether each harness would run the hook, wherever in the project it is launched."""

from __future__ import annotations

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator

from approval_gate import __version__
from approval_gate._util import files
from approval_gate._util.deadline import DEADLINE_SECONDS
from approval_gate._util.digest import compute_digest
from approval_gate._util.git_directories import find_checkout_root, list_worktree_roots
from approval_gate.config.project_root import ARCHIVE_NAME
from approval_gate.harnesses.adapter import Harness
from approval_gate.harnesses.claude.settings import find_handler_problem
from approval_gate.harnesses.installation import SettingsProblem
from approval_gate.install import archive, runtime
from approval_gate.install.registration import (
    Registration,
    is_client_present,
    list_missing_events,
    needs_user_registration,
)
from approval_gate.storage.local import project_registry
from approval_gate.verify.check_results import (
    FAIL,
    PASS,
    SKIP,
    WARN,
    CheckResult,
    CheckStatus,
    Finding,
    build_check_result,
    format_reinstall_fix,
)
from approval_gate.verify.hook_runner import HookRunner

REGISTERED_CHECK = "registered"


def check_registration_count(root: str, registrations: list[Registration]) -> CheckResult:
    """Fail if there is no registration, or more than one in a file."""
    counts = Counter(entry.path for entry in registrations)
    problem = "" if registrations else f"no harness has the hook registered for {root}"
    if duplicate_paths := [path for path, count in counts.items() if count > 1]:
        problem = f"the hook is registered more than once in {duplicate_paths[0]}"
    labels = "; ".join(entry.label for entry in registrations)
    return build_check_result(
        REGISTERED_CHECK, problem, format_reinstall_fix(root), pass_detail=labels
    )


def check_registrations(
    root: str,
    registrations: list[Registration],
    settings_errors: list[str],
    launch_directory: str = "",
) -> Iterator[Finding]:
    fix = "Correct that file: the harness ignores all of it."
    result = build_check_result("settings are well formed", "; ".join(settings_errors), fix)
    yield Finding("switched-off", result)
    for harness in dict.fromkeys(entry.harness for entry in registrations):
        entries = [entry for entry in registrations if entry.harness is harness]
        yield from _check_harness(harness, entries, root, launch_directory or root)
    for entry in registrations:
        yield from _check_command(entry, HookRunner(entry, root))


def _check_harness(
    harness: Harness, entries: list[Registration], root: str, launch_directory: str
) -> Iterator[Finding]:
    check_name = f"hooks are on ({harness.title})"
    launch_checkout = find_checkout_root(launch_directory) or root
    directories = dict.fromkeys(
        [root, *list_worktree_roots(root), launch_directory, launch_checkout]
    )
    problems = [
        problem
        for directory in directories
        for problem in harness.installation.find_settings_problems(directory)
    ]
    skip_reasons = {
        entry.scope: harness.installation.find_skip_reason(entry.path, root) for entry in entries
    }
    if all(skip_reasons.values()) and _is_harness_unused(entries, root):
        detail = f"the shared hook is not trusted, but this user does not use {harness.title} here"
        yield Finding("switched-off", CheckResult(SKIP, check_name, detail))
        return
    reasons = list(filter(None, skip_reasons.values()))
    if all(skip_reasons.values()):
        problems.append(reasons[-1])  # Fixing the widest scope is enough.
    causes = "; ".join(dict.fromkeys(problem.cause for problem in problems))
    fixes = " ".join(dict.fromkeys(problem.fix for problem in problems))
    yield Finding("switched-off", build_check_result(check_name, causes, fixes))
    if active_entries := [entry for entry in entries if not skip_reasons[entry.scope]]:
        skip_reason = " ".join(map(str, reasons))
        result = _check_launch_directories(active_entries, root, launch_directory, skip_reason)
        yield Finding("broken", result)


def _is_harness_unused(entries: list[Registration], root: str) -> bool:
    """Whether only teammates use this harness. A run without the hook is still reported."""
    harness = entries[0].harness
    is_selected = project_registry.read_harnesses(root).get(harness.name)
    return any(entry.is_shared for entry in entries) and not (
        is_client_present(harness) if is_selected is None else is_selected
    )


def _check_launch_directories(
    entries: list[Registration], root: str, launch_directory: str, skip_reason: str
) -> CheckResult:
    """Fail if a launch directory is ungated now, and warn if a new one would be."""
    harness, worktrees = entries[0].harness, list_worktree_roots(root)
    check_name = f"subdirectories and worktrees ({harness.title})"
    checkout_roots = (root, *worktrees)
    if not all(entry.is_in_project for entry in entries):
        return CheckResult(PASS, check_name, "the user's settings register the hook")
    detail = f"{harness.title} may run without the gate when launched in a subdirectory or worktree"
    if find_checkout_root(root) == root and any(entry.scope == "local" for entry in entries):
        # An agent may clone into the project at any time, and that alone is no failure.
        is_ungated = find_checkout_root(launch_directory) not in checkout_roots
        if not (is_ungated or needs_user_registration(harness, root)):
            return CheckResult(PASS, check_name, "the hook loads there")
        if os.path.isdir(os.path.join(root, ".git")):
            detail = f"{harness.title} runs without the gate when launched in a nested repository"
            return CheckResult(
                FAIL if is_ungated else WARN, check_name, detail, format_reinstall_fix(root)
            )
    # A teammate's clone or a container has had no `install`, and is gated all the same at its root.
    was_removed = not (
        skip_reason or any(HookRunner(entry, root).uses_archive for entry in entries)
    )
    misses_worktrees = worktrees and not any(entry.is_shared for entry in entries)
    searches_checkout = harness.installation.settings_location == "checkout"
    misses_launch = not searches_checkout and launch_directory not in checkout_roots
    status: CheckStatus = FAIL if was_removed or misses_worktrees or misses_launch else WARN
    return CheckResult(status, check_name, detail, skip_reason or format_reinstall_fix(root))


def _check_command(entry: Registration, runner: HookRunner) -> Iterator[Finding]:
    root, interpreter = runner.root, runner.find_interpreter()
    fix = format_reinstall_fix(root)
    is_present = shutil.which(interpreter, path=runner.env.get("PATH"))
    problem = "" if is_present else f"{interpreter} does not exist"
    result = build_check_result(
        f"interpreter ({entry.label})", problem, fix, pass_detail=interpreter
    )
    yield Finding("broken", result)
    result = _check_archive(entry, root) if runner.uses_archive else _check_runtime(entry, runner)
    yield Finding("broken", result)
    problem = "" if entry.matches_all_tools else f'the matcher "{entry.matcher}" leaves tools out'
    result = build_check_result(f"matcher ({entry.label})", problem, fix, pass_detail="every tool")
    yield Finding("switched-off", result)
    yield Finding("switched-off", _check_handler(entry, fix))
    if events_problem := _find_events_problem(entry, fix):
        check_name = f"events ({entry.label})"
        result = CheckResult(WARN, check_name, events_problem.cause, events_problem.fix)
        yield Finding("broken", result)


def _find_events_problem(entry: Registration, fix: str) -> SettingsProblem | None:
    """Return why the hook would miss an event other than a tool call."""
    installation = entry.harness.installation
    consequence = ", so a run that calls no tool is not stopped at a ceiling"
    if _is_earlier_script(entry):
        return SettingsProblem(f"{entry.path} has no turn events{consequence}", fix)
    if events := list_missing_events(entry):
        cause = f"no hook is registered for {', '.join(events)}"
        has_turn_event = not set(events).isdisjoint(installation.turn_events)
        return SettingsProblem(
            cause + (consequence if has_turn_event else ""), _select_update_fix(entry, fix)
        )
    return installation.find_skipped_events(entry.path)


def _select_update_fix(entry: Registration, reinstall_fix: str) -> str:
    return "Run: claude plugin update approval-gate" if entry.scope == "plugin" else reinstall_fix


def _is_earlier_script(entry: Registration) -> bool:
    """Whether `entry` is an unedited script from an earlier release, which still checks calls."""
    digests = entry.harness.installation.earlier_script_digests
    if not digests:
        return False
    template = files.read_text_or_empty(entry.path).replace(json.dumps(entry.command), '""')
    return compute_digest(" ".join(template.split()), 16) in digests


def _check_runtime(entry: Registration, runner: HookRunner) -> CheckResult:
    check_name, launcher = f"runtime ({entry.label})", runner.find_launcher()
    root = runner.root
    if launcher is None:
        return CheckResult(SKIP, check_name, "the hook runs the installed package itself")
    if not os.path.isfile(launcher):
        return CheckResult(
            FAIL, check_name, f"{launcher} does not exist", format_reinstall_fix(root)
        )
    changed_files = runtime.list_differing_files(os.path.dirname(launcher))
    problem = (
        changed_files
        and f"the runtime is stale or edited: it differs from version {__version__} in"
        f" {', '.join(changed_files[:3])}"
    )
    fix = _select_update_fix(entry, format_reinstall_fix(root))
    return build_check_result(check_name, problem, fix, pass_detail=f"version {__version__}")


def _check_archive(entry: Registration, root: str) -> CheckResult:
    check_name, path = f"runtime ({entry.label})", os.path.join(root, ARCHIVE_NAME)
    header = archive.read_header(path)
    if header is None or not archive.is_archive_intact(path):
        file_status = "is damaged or edited" if os.path.exists(path) else "does not exist"
        return CheckResult(
            FAIL,
            check_name,
            f"{path} {file_status}",
            f"Restore it from git. Or: {format_reinstall_fix(root)}",
        )
    if not archive.is_cache_intact(header):
        return CheckResult(
            FAIL,
            check_name,
            f"{header.cache_directory} is damaged or edited",
            format_reinstall_fix(root),
        )
    is_older = archive.parse_version(header.version) < archive.parse_version(__version__)
    return build_check_result(
        check_name,
        is_older and f"the shared runtime is version {header.version}, older than {__version__}",
        format_reinstall_fix(root),
        pass_detail=f"version {header.version}",
        severity=WARN,
    )


def _check_handler(entry: Registration, fix: str) -> CheckResult:
    check_name = f"handler ({entry.label})"
    if entry.harness.installation.registers_with_script:
        from approval_gate.install.settings_edits import render_plugin

        is_edited = not _is_earlier_script(entry) and (
            files.read_text_or_empty(entry.path).split() != render_plugin(entry.command).split()
        )
        problem = f"{entry.path} is stale or edited, and the harness silently skips a broken plugin"
        return build_check_result(check_name, is_edited and problem, fix)
    timeout = entry.handler.get("timeoutSec", entry.handler.get("timeout", float("inf")))
    timeout_seconds = (
        timeout / entry.harness.installation.timeout_units_per_second
        if isinstance(timeout, (int, float))
        else 0
    )
    if handler_problem := find_handler_problem({**entry.handler, "timeout": timeout_seconds}):
        return CheckResult(FAIL, check_name, handler_problem, fix)
    problem = f"the harness times out after {timeout_seconds:g} s, before the gate does"
    return build_check_result(
        check_name, timeout_seconds <= DEADLINE_SECONDS and problem, fix, severity=WARN
    )
