"""The names under which vendors take an idempotency key."""

from __future__ import annotations

from approval_gate._util.identifiers import split_identifier
from approval_gate._util.text import parse_word_set
from approval_gate.policy import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from approval_gate.model.act import Act

# All names here are in lowercase and without separators. These may follow a vendor's prefix.
_KEY_SUFFIXES = tuple(
    stem + noun
    for stem in ("idempotency", "idempotence", "idempotent", "idem", "dedup", "deduplication")
    for noun in ("key", "token", "id", "uuid")
)
_KEY_NAMES = parse_word_set(
    "idem idempotency xpayoutidempotency paypalrequestid xrequestid xcorrelationid"
    " clientrequestid xclientrequestid xmsclientrequestid clientrequesttoken xamzclienttoken"
    " xamznclienttoken callerreference opcretrytoken opcrequestid repeatabilityrequestid"
    " repeatabilityfirstsent senderbatchid customertransactionid"
)
# The key of a new order. The same name selects the order to cancel or amend.
_ORDER_KEY_NAMES = parse_word_set("clientorderid newclientorderid clientoid clordid orderlinkid")
_ORDER_CHANGE_VERBS = ("cancel", "replace", "amend", "edit", "modify", "update", "delete", "patch")
# At any other vendor, `request_id` may name the request to approve or pay.
_REQUEST_ID_VENDORS = parse_word_set("google googleapis gcp gcloud paypal revolut airwallex")
# A name with one of these words is a flag, or refers to an earlier request.
_NON_KEY_WORDS = parse_word_set(
    "no skip use auto generate require by orig original previous parent source target"
)
_MARKERS = (
    *"idem dedup requestid correlationid clienttoken requesttoken retrytoken".split(),
    *"callerreference repeatability senderbatchid customertransactionid".split(),
    *_ORDER_KEY_NAMES,
)


def _normalize_name(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")


def may_contain_key(text: str) -> bool:
    normalized_text = _normalize_name(text)
    return any(marker in normalized_text for marker in _MARKERS)


class KeyNames:
    """The names that hold an idempotency key in the call of `tool_name` that performs `acts`."""

    def __init__(self, tool_name: str, acts: Sequence[Act]) -> None:
        operations = _normalize_name(
            " ".join([tool_name, *(f"{act.operation} {act.description}" for act in acts)])
        )
        # Square's CancelPaymentByIdempotencyKey takes the key of the payment to cancel.
        self._selects_by_key = "byidempotency" in operations or "payments/cancel" in operations
        self._names = set(_KEY_NAMES)
        if not any(verb in operations for verb in _ORDER_CHANGE_VERBS):
            self._names |= _ORDER_KEY_NAMES
        vendor_words = [set(split_identifier(f"{act.vendor} {tool_name}")) for act in acts]
        if all(words & _REQUEST_ID_VENDORS for words in vendor_words):
            self._names.add("requestid")
        # In a payment, a client's token may be the card to charge.
        if all(
            "aws" in words or act.rule not in (rules.PAYMENT_API_WRITE, rules.FUND_MOVEMENT)
            for act, words in zip(acts, vendor_words, strict=True)
        ):
            self._names.add("clienttoken")

    def __contains__(self, name: object) -> bool:
        if self._selects_by_key or not isinstance(name, str):
            return False
        normalized_name = _normalize_name(name)
        if normalized_name.endswith(_KEY_SUFFIXES):
            return _NON_KEY_WORDS.isdisjoint(split_identifier(name))
        # These two spellings are AWS's parameter and an HTTP header.
        is_exact_name = name == "ClientToken" or name.lower() == "request-id"
        return is_exact_name or normalized_name in self._names
