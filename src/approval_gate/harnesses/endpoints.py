"""The endpoints that a session's hooks found in their environment, which no transcript records.

They are kept with the user's data, because a report outlives the session's state in the project.
"""

from __future__ import annotations

from approval_gate._util import clock
from approval_gate._util.digest import compute_digest
from approval_gate.config import user_paths
from approval_gate.storage import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import TypeAlias

    from approval_gate.model.usage import Usage

    # Oldest first: a Unix time, and the endpoints from then on by provider. "" is any provider.
    EndpointPeriods: TypeAlias = list[tuple[float, dict[str, str]]]


def normalize_endpoint(url: str) -> str:
    """Return `url` without the parts that may hold a secret, or "" if it has a placeholder."""
    scheme, separator, remainder = url.strip().partition("?")[0].partition("#")[0].rpartition("://")
    authority, slash, path = remainder.partition("/")
    host = authority.rpartition("@")[2]
    # Some gateways take a token in the path. The names of APIs are shorter.
    path = "/".join(segment for segment in path.split("/") if len(segment) < 20)
    return f"{scheme}{separator}{host}{slash}{path}" if host and "{" not in host else ""


def _get_periods_path(key: str) -> str:
    return f"{user_paths.get_data_directory()}/endpoints/{compute_digest(key, 16)}.json"


def read_endpoint_periods(session_id: str, transcript_path: str) -> EndpointPeriods:
    for key in (session_id, transcript_path):
        if periods := journal.read_document(_get_periods_path(key)).get("periods"):
            return list(periods)
    return []


def write_endpoint_periods(session_id: str, transcript_path: str, periods: EndpointPeriods) -> None:
    # A report takes the id of some sessions from the name of the file.
    is_named_otherwise = transcript_path.endswith(".jsonl") and session_id not in transcript_path
    for key in (session_id, transcript_path)[: 1 + is_named_otherwise]:
        with journal.LockedDocument(_get_periods_path(key)) as document:
            document["periods"] = periods


def assign_endpoints(usages: Iterable[Usage], periods: EndpointPeriods) -> Iterator[Usage]:
    for usage in usages:
        # A Claude model costs the same behind any proxy, and an endpoint makes pricing slower.
        if periods and not usage.model.startswith("claude-"):
            unix_time = clock.parse_timestamp(usage.timestamp) or periods[-1][0]
            endpoints = next((urls for start, urls in periods[::-1] if start <= unix_time), {})
            usage.endpoint = endpoints.get(usage.provider) or endpoints.get("", usage.endpoint)
        yield usage
