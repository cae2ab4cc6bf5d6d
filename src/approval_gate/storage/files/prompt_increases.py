"""The increases that an open prompt offers. They are signed, because the project holds them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from approval_gate.model.decision import LimitIncrease
from approval_gate.model.money import Money
from approval_gate.model.prompt import Prompt
from approval_gate.storage.files import signing
from approval_gate.storage.project import Project

if TYPE_CHECKING:
    from approval_gate._util import JsonObject


def _identify_prompt(prompt: Prompt) -> list[str]:
    return [prompt.session_id, prompt.call_id, prompt.transcript_path]


def encode_increases(project: Project, prompt: Prompt) -> JsonObject:
    rows = [
        [
            increase.scope,
            increase.amount.format_decimal(),
            (increase.expected_total or Money(0)).format_decimal(),
        ]
        for increase in prompt.increases
    ]
    fields: JsonObject = {"prompt": _identify_prompt(prompt), "increases": rows}
    return signing.sign_decision(fields, project.root)


def decode_increases(project: Project, prompt: Prompt, fields: JsonObject) -> list[LimitIncrease]:
    """Return no increases unless `fields` were signed for `prompt`."""
    is_for_prompt = fields.get("prompt") == _identify_prompt(prompt)
    if not (is_for_prompt and signing.has_valid_signature(fields, project.root)):
        return []
    return [
        LimitIncrease(
            scope=scope,
            amount=Money.parse_decimal(amount),
            expected_total=Money.parse_decimal(expected_total),
        )
        for scope, amount, expected_total in fields["increases"]
    ]
