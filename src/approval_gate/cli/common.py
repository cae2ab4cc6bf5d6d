"""Option parsing and output formatting shared by the commands."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterable

from approval_gate._util import UserError
from approval_gate._util.display import escape_for_display
from approval_gate.config.project_root import find_root
from approval_gate.storage.local.time_zone import adopt_time_zone
from approval_gate.storage.project import Project

_ANSI_CODES = {"red": 31, "green": 32, "yellow": 33, "dim": 2, "bold": 1}


def add_target_option(parser: argparse.ArgumentParser, include_json: bool = False) -> None:
    parser.add_argument("--target", metavar="DIR", help="the project (default: the current one)")
    if include_json:
        parser.add_argument("--json", action="store_true", help="print JSON")


def resolve_target_path(args: argparse.Namespace) -> str:
    return os.path.realpath(os.path.expanduser(args.target or "."))


def get_target_directory(args: argparse.Namespace) -> str:
    directory = resolve_target_path(args)
    if not os.path.isdir(directory):
        raise UserError(f"{directory} is not a directory")
    return directory


def load_target_project(args: argparse.Namespace) -> Project:
    project = Project(find_root(get_target_directory(args)))
    if zone_name := adopt_time_zone(project):
        print(f"approval-gate: dates are in the agent's time zone, {zone_name}.", file=sys.stderr)
    return project


def parse_ticket_id(text: str) -> int:
    if not text.lstrip("#").isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a ticket number")
    return int(text.lstrip("#"))


def colour_text(text: str, colour: str) -> str:
    should_colour = (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    return f"\x1b[{_ANSI_CODES[colour]}m{text}\x1b[0m" if should_colour else text


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(rows: Iterable[Iterable[object]], indent: str = "  ") -> None:
    cells = [[escape_for_display(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print(indent + "  ".join(map(str.ljust, row, widths)).rstrip())


def format_bar(value: float, maximum: float, width: int = 24) -> str:
    filled_width = min(round(width * value / maximum), width) if maximum else 0
    return "█" * filled_width + "·" * (width - filled_width)
