"""Reads a session's new usage, prices it, and records it in the store."""

from __future__ import annotations

from approval_gate.config.prices import PriceCalculator
from approval_gate.harnesses import get_harness
from approval_gate.harnesses.transcript_files import TranscriptCursor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from approval_gate.model.usage import Charge, SpendTotals, Usage
    from approval_gate.storage.local.session import Session
    from approval_gate.storage.protocol import SpendStore


def has_transcript(harness_name: str, transcript_path: str) -> bool:
    """Whether a session should have a transcript. Only the Python API may work without one."""
    return harness_name != "python" or bool(transcript_path)


def count_usage(
    store: SpendStore,
    session: Session,
    harness_by_transcript: Mapping[str, str],
    usages: Iterable[Usage],
) -> SpendTotals:
    """Record `usages` and the unread usage of each transcript path in `harness_by_transcript`."""
    prices = PriceCalculator(session.project.budget)
    cursor = TranscriptCursor(session.state.get("cursors"))
    sources = [
        (path, name) for path, name in harness_by_transcript.items() if has_transcript(name, path)
    ]
    errors: dict[tuple[str, str], OSError | None] = {}  # By harness name and path.

    def generate_charges() -> Iterator[Charge]:
        yield from map(prices.price_usage, usages)
        for transcript_path, name in sources:
            harness = get_harness(name)
            paths = harness.list_usage_paths(session.id, transcript_path, cursor)
            if not paths:
                errors[name, ""] = None
            for path in paths:
                try:
                    if "has_endpoints" in cursor.reader_state or any(
                        harness.read_environment_endpoints().values()
                    ):
                        from approval_gate.budget.session_endpoints import read_usage

                        new_usages = read_usage(session, harness, path, cursor)
                    else:
                        new_usages = harness.read_usage(path, session.id, cursor)
                    yield from map(prices.price_usage, new_usages)
                except OSError as error:
                    errors[name, path] = error

    totals = store.record_usage(session.id, generate_charges())
    if sources and totals.is_saved:  # The cursor must never be ahead of the saved totals.
        session.state["cursors"] = cursor.serialize_fields()
        session.state.setdefault("transcripts", {}).update(sources)
    if sources and (errors or session.state.get("problem") or "unreadable" in cursor.reader_state):
        from approval_gate.budget.transcript_errors import report_transcript_problem

        report_transcript_problem(session, errors, cursor)
    return totals
