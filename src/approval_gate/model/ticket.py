"""A ticket: a question for the owner, about a blocked call, a ceiling or an agent's request."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import TypeAlias

    from approval_gate._util import JsonObject
    from approval_gate.model.authorization import DenialScope
    from approval_gate.model.money import Money

    # Maps the config key of an allowlist file to entries in that file.
    AllowlistEntries: TypeAlias = Mapping[str, Sequence[str]]


class ScriptIdentity:
    """A script's path, and a digest of it and of the project modules that it imports."""

    __slots__ = ("digest", "path")

    def __init__(self, *, path: str, digest: str) -> None:
        self.path = path
        self.digest = digest

    @property
    def fingerprint(self) -> str:
        """The key of its grant. The prefix keeps a forged digest from naming a call's grant."""
        return f"script-{self.digest}"


class BlockedCall:
    """What a ticket records about the tool call that filed it. All text is redacted."""

    __slots__ = (
        "act_descriptions",
        "allowlist_entries",
        "amount",
        "cost_basis",
        "currency",
        "denial_scope",
        "file_count",
        "file_digests",
        "moves_money",
        "script_identity",
        "scripts",
        "text",
        "tool_name",
        "unpinned_inputs",
    )

    def __init__(
        self,
        *,
        tool_name: str,
        text: str,
        act_descriptions: Sequence[str],
        amount: Money | None,
        currency: str,
        moves_money: bool | None,
        file_digests: Mapping[str, str],
        file_count: int,
        scripts: Mapping[str, str],
        unpinned_inputs: Sequence[str],
        allowlist_entries: AllowlistEntries,
        denial_scope: DenialScope,
        cost_basis: str = "",
        script_identity: ScriptIdentity | None = None,
    ) -> None:
        self.tool_name = tool_name
        self.text = text
        self.act_descriptions = act_descriptions
        self.amount = amount  # The exact total, or None.
        self.currency = currency  # May be known although `amount` is not.
        self.moves_money = moves_money  # None in a ticket from release 0.1.0.
        self.file_digests = file_digests  # By path, for the first of `file_count` pinned files.
        self.file_count = file_count
        self.scripts = scripts  # Source text by path relative to the project root.
        self.unpinned_inputs = unpinned_inputs
        self.allowlist_entries = allowlist_entries  # What `--always` would add.
        self.denial_scope = denial_scope
        self.cost_basis = cost_basis  # How an estimate was computed.
        self.script_identity = script_identity  # What `--always` would approve.

    @property
    def supports_always(self) -> bool:
        return bool(self.allowlist_entries or self.script_identity)


class ReachedCeiling:
    """The ceiling that filed a ticket. An approval sets it to the spend plus `increment`."""

    __slots__ = ("config_path", "increase", "increment", "limit", "scope", "spent")

    def __init__(
        self,
        *,
        scope: str,
        limit: Money,
        spent: Money,
        increment: Money,
        increase: Money | None = None,
        config_path: str | None = None,
    ) -> None:
        self.scope = scope
        self.limit = limit
        self.spent = spent
        self.increment = increment
        self.increase = increase  # The raised part of `limit`. None in an earlier release's ticket.
        # The budget config that the hook read: empty for the project's own, None if unknown.
        self.config_path = config_path


class Ticket:
    """A ticket from `approval-gate request` has no `rule`, `fingerprint`, `call` or `ceiling`."""

    __slots__ = (
        "agent",
        "approval_tier",
        "ask",
        "blocked_if_denied",
        "call",
        "ceiling",
        "cost_text",
        "directory",
        "fingerprint",
        "handoff",
        "id",
        "retry_count",
        "reversible",
        "rule",
        "session_id",
        "stored_fields",
        "timestamp",
        "why",
    )

    def __init__(
        self,
        *,
        approval_tier: str,
        ask: str,
        why: str = "",
        cost_text: str = "unknown",
        reversible: str = "unknown",
        blocked_if_denied: str = "unspecified",
        handoff: str = "n/a",
        rule: str = "",
        fingerprint: str | None = None,
        call: BlockedCall | None = None,
        ceiling: ReachedCeiling | None = None,
        directory: str = "",
        agent: str = "",
        session_id: str = "",
    ) -> None:
        self.approval_tier = approval_tier
        self.ask = ask
        self.why = why
        self.cost_text = cost_text  # For display. It may be a range, or a sum of currencies.
        self.reversible = reversible
        self.blocked_if_denied = blocked_if_denied
        self.handoff = handoff
        self.rule = rule
        self.fingerprint = fingerprint
        self.call = call
        self.ceiling = ceiling
        self.directory = directory
        self.agent = agent
        self.session_id = session_id
        # A store sets the remaining attributes on the tickets that it returns.
        self.id = 0
        self.timestamp = ""
        self.retry_count = 0
        self.stored_fields: JsonObject = {}  # For `--json`. Includes unknown fields.

    @property
    def revision(self) -> str:
        """A value that differs between any two tickets, even if they have the same id."""
        from approval_gate._util.digest import compute_digest

        return compute_digest(f"{self.timestamp} {self.fingerprint}", 16)
