"""Converts the fields that Copilot CLI's database and its events files share."""

from __future__ import annotations

from approval_gate._util.document_access import get_string
from approval_gate.harnesses.records import create_usage, parse_cost

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate._util import JsonObject
    from approval_gate.model.usage import Usage

_NANO_AIU_PER_USD = 1e11  # An AI credit is a billion of these units, and costs one cent.


def parse_provider(fields: JsonObject) -> list[str]:
    """Return the provider and the endpoint in a usage event, which has no URL."""
    is_local = get_string(fields, "byokKind").startswith("local")
    provider = get_string(fields, "modelProvider")
    return ["" if provider == "other" else provider, "http://localhost" if is_local else ""]


def create_copilot_usage(
    usage_id: object, timestamp: object, model: object, nano_aiu: object, counts: Sequence[object]
) -> Usage:
    total_input, output, cache_read, cache_write = counts
    usage = create_usage(
        usage_id,
        timestamp,
        model,
        total_input=total_input,
        output=output,
        cache_read=cache_read,
        cache_write=cache_write,
    )
    # The cost is 0 or null wherever GitHub does not bill in credits, as with the user's own key.
    if cost := parse_cost(nano_aiu):
        usage.recorded_usd = cost / _NANO_AIU_PER_USD
    return usage
