"""Converts tickets, grants and denials to and from their stored JSON.

Decoding gives a default to each field that an earlier release did not write, and to each
mistyped field of a ticket.
"""

from __future__ import annotations

from approval_gate.model.authorization import Denial, DenialScope, Grant
from approval_gate.model.money import Money
from approval_gate.model.ticket import BlockedCall, ReachedCeiling, ScriptIdentity, Ticket
from approval_gate.storage.schema import drop_invalid_fields, is_count, is_decimal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject

_MAX_ID_DIGITS = 19


def _is_ref(value: object) -> bool:
    return isinstance(value, list) and list(map(type, value)) == [str, int, str]


DENIAL_SCOPE_SCHEMA = {"refs?": [_is_ref], "packages?": [str], "payments?": [str]}
SCRIPT_SCHEMA = {"path": str, "digest": str}
# The other fields are decoded as text, whatever their type.
_TICKET_SCHEMAS = {
    "acts": list,
    "act_keys": [str],
    "always": {"*": [str]},
    "ceiling": {
        "scope": str,
        "limit": is_decimal,
        "spent": is_decimal,
        "step": is_decimal,
        "raised?": is_decimal,
        "config?": str,
    },
    "denial_scope": DENIAL_SCOPE_SCHEMA,
    "file_count": is_count,
    "files": {"*": str},
    "moves_money": bool,
    "retries": is_count,
    "script": SCRIPT_SCHEMA,
    "scripts": {"*": str},
    "unpinned": [str],
}


def decode_text(value: object) -> str:
    return "" if value is None else str(value)


def decode_id(value: object) -> int | None:
    """Return the ticket id in a JSON number or string, or None if it holds none."""
    text = str(value)
    return int(text) if text.isdecimal() and len(text) <= _MAX_ID_DIGITS else None


def decode_money(value: object, currency: str = "USD") -> Money | None:
    """Return the amount in a JSON number or string, or None if it holds none."""
    try:
        return Money.parse_decimal(str(value), currency)
    except ValueError:
        return None


def encode_new_ticket(ticket: Ticket, ticket_id: int, timestamp: str) -> JsonObject:
    fields: JsonObject = {
        "id": ticket_id,
        "ts": timestamp,
        "tier": ticket.approval_tier,
        "ask": ticket.ask,
        "why": ticket.why,
        "cost": ticket.cost_text,
        "reversible": ticket.reversible,
        "blocked_if_denied": ticket.blocked_if_denied,
        "handoff": ticket.handoff,
        "status": "pending",
    }
    if ticket.fingerprint:
        fields |= {"rule": ticket.rule, "fingerprint": ticket.fingerprint, "agent": ticket.agent}
    if ticket.call:
        fields |= _encode_call(ticket.call)
    if ceiling := ticket.ceiling:
        fields["ceiling"] = {
            "scope": ceiling.scope,
            "limit": float(ceiling.limit),
            "spent": float(ceiling.spent),
            "step": float(ceiling.increment),
        }
        if ceiling.increase is not None:
            fields["ceiling"]["raised"] = float(ceiling.increase)
        if ceiling.config_path is not None:
            fields["ceiling"]["config"] = ceiling.config_path
    return fields | {"folder": ticket.directory, "session_id": ticket.session_id}


def encode_script(script: ScriptIdentity) -> JsonObject:
    return {"path": script.path, "digest": script.digest}


def decode_script(fields: JsonObject) -> ScriptIdentity | None:
    """Return the `script` of a ticket or a decision."""
    script = fields.get("script")
    return ScriptIdentity(path=script["path"], digest=script["digest"]) if script else None


def _encode_call(call: BlockedCall) -> JsonObject:
    optional_fields: JsonObject = {"cost_basis": call.cost_basis} if call.cost_basis else {}
    if call.script_identity:
        optional_fields["script"] = encode_script(call.script_identity)
    return optional_fields | {
        "acts": call.act_descriptions,
        "amount": "" if call.amount is None else call.amount.format_decimal(),
        "currency": call.currency,
        "moves_money": call.moves_money,
        "tool": call.tool_name,
        "call": call.text,
        "files": call.file_digests,
        "file_count": call.file_count,
        "scripts": call.scripts,
        "unpinned": call.unpinned_inputs,
        "always": call.allowlist_entries,
        "act_keys": sorted(call.denial_scope.act_keys),
        "denial_scope": {
            "refs": sorted(call.denial_scope.refs),
            "packages": sorted(call.denial_scope.package_keys),
            "payments": sorted(call.denial_scope.payment_keys),
        },
    }


def decode_ticket(fields: JsonObject) -> Ticket:
    fields = drop_invalid_fields(fields, _TICKET_SCHEMAS)

    def get_text(name: str) -> str:
        return decode_text(fields.get(name))

    ticket = Ticket(
        approval_tier=get_text("tier"),
        ask=get_text("ask"),
        why=get_text("why"),
        cost_text=get_text("cost"),
        reversible=get_text("reversible"),
        blocked_if_denied=get_text("blocked_if_denied"),
        handoff=get_text("handoff"),
        rule=get_text("rule"),
        fingerprint=get_text("fingerprint") or None,
        call=_decode_call(fields) if "call" in fields else None,
        ceiling=_decode_ceiling(fields["ceiling"]) if "ceiling" in fields else None,
        directory=get_text("folder"),
        agent=get_text("agent"),
        session_id=get_text("session_id"),
    )
    ticket.id = decode_id(fields.get("id")) or 0
    ticket.timestamp = get_text("ts")
    ticket.retry_count = fields.get("retries", 0)
    ticket.stored_fields = fields
    return ticket


def _decode_call(fields: JsonObject) -> BlockedCall:
    currency = decode_text(fields.get("currency"))
    return BlockedCall(
        tool_name=decode_text(fields.get("tool")),
        text=decode_text(fields["call"]),
        act_descriptions=list(map(str, fields.get("acts", ()))),
        amount=decode_money(fields.get("amount"), currency),
        currency=currency,
        moves_money=fields.get("moves_money"),
        file_digests=fields.get("files", {}),
        file_count=fields.get("file_count", 0),
        scripts=fields.get("scripts", {}),
        unpinned_inputs=fields.get("unpinned", ()),
        allowlist_entries=fields.get("always", {}),
        denial_scope=_decode_denial_scope(fields),
        cost_basis=decode_text(fields.get("cost_basis")),
        script_identity=decode_script(fields),
    )


def _decode_ceiling(fields: JsonObject) -> ReachedCeiling:
    return ReachedCeiling(
        scope=fields["scope"],
        limit=Money.parse_decimal(fields["limit"]),
        spent=Money.parse_decimal(fields["spent"]),
        increment=Money.parse_decimal(fields["step"]),
        increase=decode_money(fields.get("raised")),
        config_path=fields.get("config"),
    )


def _decode_denial_scope(fields: JsonObject) -> DenialScope:
    scope = fields.get("denial_scope", {})
    return DenialScope(
        act_keys=fields.get("act_keys", ()),
        refs=[(remote, mode, pattern) for remote, mode, pattern in scope.get("refs", ())],
        package_keys=scope.get("packages", ()),
        payment_keys=scope.get("payments", ()),
    )


def decode_denial(fields: JsonObject) -> Denial:
    return Denial(
        ticket_id=fields["id"],
        fingerprint=fields["fingerprint"],
        note=fields["note"],
        scope=_decode_denial_scope(fields),
    )


def decode_grant(fields: JsonObject) -> Grant:
    script = decode_script(fields)
    return Grant(
        ticket_id=fields["id"],
        fingerprint=fields["fingerprint"],
        ask=fields["ask"],
        expires_at=fields["until"],
        remaining_uses=fields["left"],
        is_always=bool(fields.get("always")) and not script,
        script_path=script.path if script else "",
        stored_fields=fields,
    )
