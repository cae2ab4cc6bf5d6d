"""Estimates what a call's model requests cost. An estimate is text, and never an act's amount."""

from __future__ import annotations

from approval_gate._util import clock
from approval_gate.config.prices import PriceCalculator
from approval_gate.evaluation.request_totals import sum_over_requests
from approval_gate.model.money import Money
from approval_gate.model.usage import Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.config import BudgetConfig
    from approval_gate.model.act import Act
    from approval_gate.model.metered_usage import MeteredUsage

_ASSUMED_INPUT_TOKENS = 1_000
_ASSUMED_OUTPUT_TOKENS = 500
_CHARACTERS_PER_TOKEN = 4
_SIGNIFICANT_DIGITS = 2
_NANODOLLAR_SCALE = 9
_ONE_CENT = Money(1, 2)


def _estimate_tokens(usage: MeteredUsage) -> tuple[int, int]:
    """Return the input and the output tokens of one request."""
    input_tokens = -(-(usage.prompt_length or 0) // _CHARACTERS_PER_TOKEN)
    output_tokens = (usage.max_output_tokens or _ASSUMED_OUTPUT_TOKENS) * usage.completion_count
    return input_tokens or _ASSUMED_INPUT_TOKENS, output_tokens


def _format_estimate(amount: Money) -> str:
    if amount < _ONE_CENT:
        return f"under {_ONE_CENT}"
    cents = amount.round_to(2).units
    rounded_amount = Money(round(cents, _SIGNIFICANT_DIGITS - len(str(cents))), 2)
    return f"about {str(rounded_amount).removesuffix('.00')}"


def _describe_basis(usage: MeteredUsage) -> str:
    input_tokens, output_tokens = _estimate_tokens(usage)
    input_source = "from the prompt's length" if usage.prompt_length else "assumed"
    output_source = "the request's limit" if usage.max_output_tokens else "assumed"
    if usage.completion_count > 1:
        output_source += f", for {usage.completion_count:,} completions"
    return (
        f"{usage.model} with {input_tokens:,} input tokens ({input_source}) and"
        f" {output_tokens:,} output tokens ({output_source}) a request"
    )


def record_cost_estimate(acts: Sequence[Act], config: BudgetConfig) -> None:
    """Set the `cost_estimate` and `cause` of `acts`, if each one's model has a price."""
    calculator, timestamp = PriceCalculator(config), clock.format_timestamp()
    usages, costs = [], []
    for act in acts:
        if not act.usage:
            continue
        model, endpoint = act.usage.model, f"https://{act.host}/" if act.host else ""
        table = calculator.build_rate_table(model, timestamp, "", act.vendor, endpoint)
        # The prompt's length does not measure images or audio, and a free tier may not apply.
        has_text_rates = any(table["rates"]) and "is_media" not in table
        source = table.get("basis", "list")
        if not (source == "config" or (source == "list" and has_text_rates)):
            return
        request = Usage("", timestamp, model, *_estimate_tokens(act.usage))
        request.provider, request.endpoint = act.vendor, endpoint
        usages.append(act.usage)
        costs.append(Money(calculator.price_usage(request).nanodollars, _NANODOLLAR_SCALE))
    models = {usage.model for usage in usages}
    highest_cost = max(costs)
    basis = _describe_basis(usages[costs.index(highest_cost)])
    basis += ", and other models" * (len(models) > 1)
    if total := sum_over_requests(list(zip(acts, costs, strict=True))):
        estimate = _format_estimate(total.maximum)
        cause = f"Estimated cost: {estimate}, at the price of {basis}."
    else:
        estimate, unit_cost = "", _format_estimate(highest_cost * 1000)
        cause = f"Estimated cost of each 1,000 requests: {unit_cost}, at the price of {basis}."
    for act in acts:
        act.cost_estimate, act.cause = estimate, cause
