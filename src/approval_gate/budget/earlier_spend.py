"""The spend from before the gate was installed, which is shown but counts toward no ceiling."""

from __future__ import annotations

import contextlib
import json
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, NamedTuple

from approval_gate import __version__
from approval_gate._util.digest import compute_digest
from approval_gate._util.document_access import get_table
from approval_gate._util.file_writes import replace_file
from approval_gate.budget.cost_notes import CostNotes
from approval_gate.budget.project_runs import (
    ProjectRuns,
    UsageLogTranscript,
    list_session_transcripts,
    read_modified_time,
)
from approval_gate.budget.unseen_spend import compute_price_digest, is_before_installation
from approval_gate.budget.usage_cache import deduplicate_usage, get_cache_path
from approval_gate.config.prices import PriceCalculator
from approval_gate.harnesses.history import Transcript
from approval_gate.model.money import Money
from approval_gate.model.spend import convert_nanodollars
from approval_gate.storage import journal
from approval_gate.storage.local.scan_record import is_hooked_session
from approval_gate.storage.project import Project

if TYPE_CHECKING:
    from approval_gate._util import JsonObject


class EarlierSpend(NamedTuple):
    spend_by_day: dict[str, Money]  # By local date.
    notes: dict[str, JsonObject]  # By session id, its serialized `CostNotes`.


def compute_earlier_spend(project: Project, runs: ProjectRuns, started_at: float) -> EarlierSpend:
    """Return the spend in `runs` before the Unix time `started_at` that no hook has counted."""
    cache_path = get_cache_path(
        f"earlier-{compute_digest(f'{project.root} {started_at}', 16)}.json"
    )
    stored_fields = journal.read_document(cache_path)
    stored_kinds, kinds = get_table(stored_fields, "transcripts"), {}
    # A hook counts all of its session's responses, including those from before the installation.
    hooked_transcripts: list[Transcript] = []
    other_transcripts: list[Transcript] = []
    versions = [__version__, compute_price_digest(project)]
    for session_id, transcripts in runs.transcripts_by_session.items():
        for transcript in transcripts:
            modified_time = runs.modified_times[transcript.path]
            # A database changes with every session, but its earlier rows do not.
            version = f"{session_id} {transcript.path} {transcript.is_database or modified_time}"
            # The stored kind outlasts the session's state, which may be pruned.
            if (kind := stored_kinds.get(version)) is None:
                has_usage = _has_earlier_usage(transcript, modified_time, started_at)
                kind = "uncounted" if has_usage else "later"
            if kind == "uncounted" and is_hooked_session(project, session_id):
                kind = "hooked"
            kinds[version] = kind
            if kind != "later":
                (hooked_transcripts if kind == "hooked" else other_transcripts).append(transcript)
                versions.append(f"{version} {kind}")
    digest, totals = compute_digest("\n".join(versions), 16), get_table(stored_fields, "totals")
    if digest != stored_fields.get("digest"):
        totals = _sum_usage(project, runs, started_at, hooked_transcripts, other_transcripts)
    fields = {"transcripts": kinds, "digest": digest, "totals": totals}
    if kinds and fields != stored_fields:
        with contextlib.suppress(OSError):
            replace_file(cache_path, json.dumps(fields), 0o600)
    return EarlierSpend(
        {day: convert_nanodollars(cost) for day, cost in get_table(totals, "days").items()},
        get_table(totals, "notes"),
    )


def compute_resumed_spend(
    project: Project, states: dict[str, JsonObject], started_at: float, period: str
) -> int:
    """Return the nanodollars that hooked sessions spent before the Unix time `started_at`.

    `states` is by session id. Only the local dates that start with `period` are included.
    """
    modified_times = {
        transcript: read_modified_time(transcript.path)
        for session_id, state in states.items()
        for path, harness_name in get_table(state, "transcripts").items()
        for transcript in list_session_transcripts(session_id, path, harness_name)
    }
    transcripts = [
        transcript
        for transcript, modified_time in modified_times.items()
        if _has_earlier_usage(transcript, modified_time, started_at)
    ]
    prices = PriceCalculator(project.budget)
    charges = (
        prices.price_usage(usage)
        for usage, transcript in deduplicate_usage(transcripts, [])
        if is_before_installation(usage, modified_times[transcript], started_at)
    )
    return sum(charge.nanodollars for charge in charges if charge.day.startswith(period))


def _has_earlier_usage(transcript: Transcript, modified_time: float, started_at: float) -> bool:
    if isinstance(transcript, UsageLogTranscript):
        return False
    if modified_time < started_at:
        return True
    with contextlib.suppress(OSError):
        for usage in transcript.read_usage():
            if is_before_installation(usage, modified_time, started_at):
                return True
            if not transcript.is_database:  # A file is in chronological order.
                break
    return False


def _sum_usage(
    project: Project,
    runs: ProjectRuns,
    started_at: float,
    hooked_transcripts: list[Transcript],
    other_transcripts: list[Transcript],
) -> JsonObject:
    if not other_transcripts:
        return {}
    prices, days = PriceCalculator(project.budget), Counter[str]()
    notes = defaultdict[str, CostNotes](CostNotes)
    uncounted_transcripts = set(other_transcripts)
    # The newest is first, since the scan counts a response if any transcript makes it countable.
    ordered_transcripts = [*hooked_transcripts, *reversed(other_transcripts)]
    for usage, transcript in deduplicate_usage(ordered_transcripts, []):
        if transcript in uncounted_transcripts and is_before_installation(
            usage, runs.modified_times[transcript.path], started_at
        ):
            charge = prices.price_usage(usage)
            days[charge.day] += charge.nanodollars
            notes[transcript.session_id].add_response(usage, charge, transcript.path)
    return {
        "days": dict(days),
        "notes": {session_id: entry.serialize_fields() for session_id, entry in notes.items()},
    }
