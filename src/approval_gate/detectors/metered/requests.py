"""HTTP requests to pay-per-use APIs."""

from __future__ import annotations

from approval_gate.catalog import metered_operations
from approval_gate.catalog.metered_operations import JOB
from approval_gate.catalog.metered_services import find_service_by_name
from approval_gate.catalog.operation_keys import normalize_name
from approval_gate.detectors.metered.acts import (
    MATCHED_BY,
    count_pages,
    create_metered_act,
    parse_count,
)
from approval_gate.model.effects import UNKNOWN_MARKER, format_unknowns
from approval_gate.model.unknown_words import TruncatedExpansion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.catalog.metered_services import MeteredService
    from approval_gate.detectors.urls import ParsedUrl
    from approval_gate.model.act import Act
    from approval_gate.model.external_effects import HttpRequest

_KEY_HEADERS = ("authorization", "api-key", "x-api-key")


def detect_request_acts(
    request: HttpRequest, parsed_url: ParsedUrl, service: MeteredService | None
) -> list[Act]:
    # A colon introduces a method, as in `models/gemini-2.5-pro:countTokens`.
    parts = [part for segment in parsed_url.segments for part in segment.split(":")]
    segments = [normalize_name(part.removesuffix(".json")) for part in parts] or [""]
    if parsed_url.host == "www.googleapis.com" and segments[0] == "customsearch":
        service = find_service_by_name("Google Custom Search")
    if service and service.name == "Jina Reader":
        # Its path is the URL of a page, and a request with no key is free.
        kind = metered_operations.REQUEST if _has_credential(request) else ""
    elif service:
        kind = metered_operations.classify_path(service, request.method, segments)
    elif _is_unlisted_model_request(request, parsed_url, segments):
        kind = metered_operations.REQUEST
    else:
        kind = ""
    if not kind:
        return []
    request_count = _count_expanded_urls(request)
    if request.method == "POST" and metered_operations.is_multi_page(segments):
        request_count = count_pages(request.fields, None)
    settings = [("model", parts[-2])] if segments[-3:-2] == ["models"] else []
    act = create_metered_act(
        service.name if service else format_unknowns(parsed_url.host),
        f"{request.method} {format_unknowns(parsed_url.path) or '/'}",
        request.fields,
        is_job=kind == JOB,
        request_count=request_count,
        settings=settings,
        matched_by=MATCHED_BY if service else "the path of an OpenAI-compatible API",
    )
    act.host = parsed_url.host
    return [act]


def _is_unlisted_model_request(
    request: HttpRequest, parsed_url: ParsedUrl, segments: list[str]
) -> bool:
    """A request with no credential cannot be billed to anyone."""
    return (
        request.method == "POST"
        and metered_operations.is_compatible_path(segments)
        and not parsed_url.is_local_host()
        and _has_credential(request)
    )


def _has_credential(request: HttpRequest) -> bool:
    return any(name.lower() in _KEY_HEADERS for name, _ in request.headers)


def _count_expanded_urls(request: HttpRequest) -> int | None:
    """Return how many URLs curl makes from patterns such as `[1-100]` and `{a,b}`."""
    if isinstance(request.url, TruncatedExpansion):
        return None
    if not (request.is_repeated and request.parent and request.parent.program == "curl"):
        return 1
    count = 1
    for pattern in request.url.split("{")[1:]:
        count *= pattern.partition("}")[0].count(",") + 1
    for pattern in request.url.split("[")[1:]:
        first_text, separator, last_text = pattern.partition("]")[0].partition("-")
        first, last = parse_count(first_text), parse_count(last_text.partition(":")[0])
        if separator and (first is None or last is None or UNKNOWN_MARKER in last_text):
            return None
        count *= max((last or 0) - (first or 0) + 1, 1)
    return count
