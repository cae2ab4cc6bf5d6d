"""The token usage of a model response, its cost, and a session's total cost.

Costs here are integer nanodollars (billionths of a US dollar), because every hook call handles
them and does not import `Money`. `model.spend` has the records that hold `Money`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Literal

    # The source of a cost: the snapshot, the config, the harness, a local endpoint, or none.
    CostBasis = Literal["list", "config", "recorded", "local", "unknown"]

NANODOLLARS_PER_USD = 10**9


class Usage:
    """The tokens of one model response. `input_tokens` excludes cached tokens."""

    __slots__ = (
        "cache_read_tokens",
        "cache_write_1h_tokens",
        "cache_write_5m_tokens",
        "endpoint",
        "estimated_tokens",
        "id",
        "input_tokens",
        "is_continuation",
        "is_estimate",
        "is_regional",
        "is_unreadable",
        "model",
        "output_tokens",
        "pricing_mode",
        "provider",
        "recorded_usd",
        "search_count",
        "timestamp",
    )

    def __init__(
        self,
        id: str,
        timestamp: str,
        model: str,
        input_tokens: int = 0,
        output_tokens: int = 0,
        cache_read_tokens: int = 0,
        cache_write_5m_tokens: int = 0,
        cache_write_1h_tokens: int = 0,
        pricing_mode: str = "",
        is_regional: bool = False,
        search_count: int = 0,
        is_continuation: bool = False,
    ) -> None:
        self.id = id  # The same in every transcript that repeats the response.
        self.timestamp = timestamp  # ISO 8601.
        self.model = model
        self.input_tokens = input_tokens
        self.output_tokens = output_tokens
        self.cache_read_tokens = cache_read_tokens
        self.cache_write_5m_tokens = cache_write_5m_tokens
        self.cache_write_1h_tokens = cache_write_1h_tokens
        self.pricing_mode = pricing_mode  # Such as "fast" or "batch".
        self.is_regional = is_regional  # Whether inference was restricted to one region.
        self.search_count = search_count  # Web searches, which are billed per request.
        self.is_continuation = is_continuation  # True for a later sampling pass of one response.
        self.provider = ""  # The harness's id of the provider, such as "openrouter" or "ollama".
        self.endpoint = ""  # The base URL that served the response, if it is known.
        self.recorded_usd: float | None = None  # The cost that the harness itself recorded.
        self.is_estimate = False  # Whether a count is estimated, because no final one was recorded.
        # The input, output and cache-read tokens that are estimated in addition to the counts.
        self.estimated_tokens = (0, 0, 0)
        self.is_unreadable = False  # Whether the transcript has no readable counts for it.


class Charge:
    """The cost of a `Usage` on the local date `day`."""

    __slots__ = ("basis", "day", "nanodollars", "unknown_model", "usage_id")

    def __init__(
        self,
        usage_id: str,
        day: str,
        nanodollars: int,
        unknown_model: str = "",
        basis: CostBasis = "list",
    ) -> None:
        self.usage_id = usage_id
        self.day = day
        self.nanodollars = nanodollars
        self.unknown_model = unknown_model  # The model's id, if it has no known price.
        self.basis = basis


class SpendTotals:
    """The result of `Store.record_usage`. The totals include the new charges, saved or not."""

    __slots__ = ("day_shares", "is_saved", "session", "session_id", "today", "unknown_models")

    def __init__(
        self,
        *,
        session_id: str,
        session: int,
        today: int,
        day_shares: Mapping[str, int],
        unknown_models: Sequence[str],
        is_saved: bool,
    ) -> None:
        self.session_id = session_id
        self.session = session  # Includes the history that a forked session inherits.
        self.today = today  # Over all sessions of the project.
        self.day_shares = (
            day_shares  # By local date, what this session adds to the project's total.
        )
        self.unknown_models = unknown_models
        self.is_saved = is_saved
