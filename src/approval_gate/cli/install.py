"""`install` and `uninstall`."""

from __future__ import annotations

import argparse
import os

from approval_gate import harnesses
from approval_gate.cli.common import (
    add_target_option,
    colour_text,
    get_target_directory,
    load_target_project,
    print_table,
    resolve_target_path,
)
from approval_gate.config import CONFIG_NAME, BudgetConfig, is_amount, user_paths
from approval_gate.config.last_valid_budget import save_valid_budget
from approval_gate.config.main_checkout import map_to_main_checkout
from approval_gate.install.budget_config import CEILING_PERIODS
from approval_gate.install.install import InstallOptions, plan_install
from approval_gate.install.plan import InstallPlan
from approval_gate.install.uninstall import plan_missing_project_removal, plan_uninstall
from approval_gate.storage.local import project_registry
from approval_gate.storage.project import Project


def _parse_ceiling(text: str) -> float | None:
    if text.lower() in ("none", "null", "off"):
        return None
    try:
        if is_amount(usd := float(text.lstrip("$"))):
            # An integer keeps the owner's choice distinct from `has_generated_ceilings`.
            return int(usd) if usd.is_integer() else usd
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of dollars, or none")


def _add_common_options(parser: argparse.ArgumentParser) -> None:
    add_target_option(parser)
    parser.add_argument("--dry-run", action="store_true", help="print the plan and change nothing")
    parser.add_argument("--user", action="store_true", help="for every project of this user")
    parser.add_argument(
        "--harness",
        action="append",
        default=[],
        type=str.lower,
        choices=harnesses.HARNESS_NAMES,
        help="may be repeated",
    )


def define_uninstall(parser: argparse.ArgumentParser) -> None:
    _add_common_options(parser)
    parser.add_argument(
        "--shared", action="store_true", help="also remove the files that teammates rely on"
    )


def define_install(parser: argparse.ArgumentParser) -> None:
    _add_common_options(parser)
    parser.add_argument(
        "--allow-downgrade", action="store_true", help="replace a newer shared runtime"
    )
    parser.add_argument(
        "--shared",
        action="store_true",
        help="also put the runtime in the repository, for teammates",
    )
    parser.add_argument(
        "--no-budget-guard", action="store_true", help="no spend ceilings and no loop detector"
    )
    for key, period in CEILING_PERIODS.items():
        default = getattr(BudgetConfig, key)
        parser.add_argument(
            f"--{key.removesuffix('_cost_ceiling_usd').replace('_', '-')}-ceiling",
            dest=key,
            type=_parse_ceiling,
            default=argparse.SUPPRESS,
            metavar="USD",
            help=f"dollars {period}, or none" + (f" (initially {default:g})" if default else ""),
        )


def _execute_plan(plan: InstallPlan, is_dry_run: bool) -> None:
    print(
        colour_text("Plan (a dry run, so nothing is changed):" if is_dry_run else "Plan:", "bold")
    )
    descriptions = [step.description for step in plan.steps] or ["nothing to change"]
    print_table([f"- {description}"] for description in descriptions)
    if not is_dry_run:
        plan.apply_steps()


def run_install(args: argparse.Namespace) -> None:
    root = map_to_main_checkout(get_target_directory(args))
    budget_changes = {key: value for key, value in vars(args).items() if key in CEILING_PERIODS}
    if args.no_budget_guard:
        budget_changes["enabled"] = False
    includes_project_files = not args.user or bool(args.target)
    options = InstallOptions(
        harness_names=args.harness,
        is_shared=args.shared,
        is_user_scope=args.user,
        allow_downgrade=args.allow_downgrade,
        includes_project_files=includes_project_files,
        is_dry_run=args.dry_run,
        budget_changes=budget_changes,
    )
    plan = plan_install(root, options)
    _execute_plan(plan, args.dry_run)
    project = Project(root)
    if not args.dry_run:
        save_valid_budget(project.budget)
    config = project.config
    print(colour_text("\nThe gate stops:", "bold"))
    print_table((rule.id, rule.summary) for rule in config.active_rules)
    config_location = user_paths.get_user_config_path(CONFIG_NAME) if args.user else config.path
    print(f"Change that in {config_location}.", *plan.advice, sep="\n\n")
    print("\nNext: approval-gate verify")


def run_uninstall(args: argparse.Namespace) -> None:
    target = resolve_target_path(args)
    if not os.path.isdir(target) and target in project_registry.list_roots():
        plan = plan_missing_project_removal(target)
    else:
        root = load_target_project(args).root
        plan = plan_uninstall(
            root, args.harness, is_user_scope=args.user, includes_shared=args.shared
        )
    _execute_plan(plan, args.dry_run)
    print(*plan.advice, sep="\n")
