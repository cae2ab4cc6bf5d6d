"""The stored form of a result: digests and a classification, and never the output."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.session_state import LoopHistory

_MAX_RECORDS = 64

# The kinds of result.
NEW = "N"
ADVANCED = "A"  # A repeated call with a new result and no edit between, as in `git bisect`.
NEUTRAL = "-"  # Seen before, as is normal: the reply to a new edit, or a check that still passes.
REREAD = "R"  # A repeated call and result, with a new result between the two.
SWEEP = "W"  # A search or an error that gives the same answer for another object.
SIMILAR_ERROR = "E"  # An identical error for another number, or a failed edit with a new one.
REPEAT = "S"
POLL = "P"  # An unchanged answer to a call that waits.
REFUSAL = "B"  # A call that was blocked as a loop, and so has no result.

# The outcomes of a call.
FAILED, SUCCEEDED, CHANGED_FILES, MAY_HAVE_CHANGED_FILES = "f", "s", "c", "m"
CHANGES = (CHANGED_FILES, MAY_HAVE_CHANGED_FILES)


class PendingCall:
    """A call whose result is not yet known. `loops.record_call` writes the entry."""

    def __init__(self, entry: str) -> None:
        self.entry = entry
        number, self.digest, _id_digest, self.flags = entry.split(":")
        self.number = int(number)


class ResultRecord:
    __slots__ = ("call_digest", "digest", "family", "intent", "kind", "loose_digest", "outcome")

    def __init__(self, text: str) -> None:
        fields = text.split(":")
        self.kind, self.outcome, self.call_digest, self.intent, self.family = fields[:5]
        self.digest, self.loose_digest = fields[5:]

    @property
    def is_progress(self) -> bool:
        return self.kind in (NEW, ADVANCED)


def list_records(history: LoopHistory) -> list[ResultRecord]:
    """Return the results in `history`, oldest first."""
    return list(map(ResultRecord, history.get("results", "").split()))


def append_record(history: LoopHistory, *fields: str) -> None:
    """`fields` are in the order in which `ResultRecord` reads them."""
    entries = [*history.get("results", "").split(), ":".join(fields)]
    history["results"] = " ".join(entries[-_MAX_RECORDS:])


def append_refusal(history: LoopHistory) -> None:
    if "results" in history:
        append_record(history, REFUSAL, SUCCEEDED, "", "", "", "", "")
