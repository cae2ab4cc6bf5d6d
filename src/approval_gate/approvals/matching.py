"""Finds the fingerprints of a call, and the denials that cover it."""

from __future__ import annotations

from approval_gate.approvals.fingerprints.denial_scope import (
    covers_install,
    covers_payment,
    covers_push,
)
from approval_gate.approvals.fingerprints.version_2 import Fingerprint, hash_acts
from approval_gate.model.authorization import Denial
from approval_gate.policy import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from approval_gate.evaluation import PolicyEvaluation
    from approval_gate.model.act import Act
    from approval_gate.model.authorization import DenialScope, LegacyTicket
    from approval_gate.model.ticket import ScriptIdentity
    from approval_gate.storage.protocol import CallStore


def _identify_metered_script(evaluation: PolicyEvaluation) -> ScriptIdentity | None:
    if {act.rule for act in evaluation.acts} != {rules.METERED_API}:
        return None
    from approval_gate.approvals.fingerprints.script_content import identify_script

    return identify_script(evaluation)


class CallMatcher:
    """Reads and hashes files, so create it before taking a lock.

    `fingerprints` are the keys under which decisions and tickets about this call are stored.
    """

    def __init__(self, store: CallStore, evaluation: PolicyEvaluation) -> None:
        self.fingerprint = Fingerprint(evaluation)
        self.fingerprints = [self.fingerprint.value]
        if self.fingerprint.exact_value != self.fingerprint.value:
            self.fingerprints.append(self.fingerprint.exact_value)
        self._evaluation = evaluation
        self.script_identity = _identify_metered_script(evaluation)
        if self.script_identity:
            self.fingerprints.append(self.script_identity.fingerprint)
        self._denials = {denial.fingerprint: denial for denial in store.list_denials()}
        if legacy_tickets := store.list_legacy_tickets(include_open=bool(evaluation.acts)):
            self._match_legacy_tickets(legacy_tickets)
        self._decision = store.find_active_decision(self.fingerprints)

    def _match_legacy_tickets(self, legacy_tickets: list[LegacyTicket]) -> None:
        from approval_gate.approvals.fingerprints.version_1 import TicketMatcher

        for legacy_ticket in legacy_tickets:
            ticket, decision = legacy_ticket.ticket, legacy_ticket.decision
            if not (ticket.call and ticket.fingerprint):
                continue
            matcher = TicketMatcher(self.fingerprint, ticket, ticket.call)
            if isinstance(decision, Denial):
                decision.scope = matcher.build_denial_scope()
                self._denials[decision.fingerprint] = decision
                is_match = matcher.matches_denial()
            else:
                approved_ask = (decision or ticket).ask
                is_match = legacy_ticket.is_intact and matcher.matches_approval(approved_ask)
            if is_match:
                self.fingerprints.append(ticket.fingerprint)

    def find_denial(self) -> Denial | None:
        """Return the denial of this exact call, or else one that covers an exempt act in it."""
        if isinstance(self._decision, Denial):
            return self._decision
        if self._decision and self._decision.is_always:  # The owner approved this exact call.
            return None
        return self.find_act_denial()

    def find_act_denial(self) -> Denial | None:
        """Return a denial of another call that overrides the allowlist or the tier in this one."""
        exempt_acts = [*self._evaluation.allowlisted_acts, *self._evaluation.lifted_acts]
        denial = self._find_recurring_denial(exempt_acts)
        pushes = exempt_acts + self._list_protection_overrides()
        return denial or self._find_covering_denial(pushes, covers_push)

    def _list_protection_overrides(self) -> list[Act]:
        """Return the pushes that need approval although their remote is on the allowlist."""
        acts = [act for act in self._evaluation.acts if act.overrides_protection and act.targets]
        if not acts:
            return []
        from approval_gate.evaluation.remote_allowlist import RemoteAllowlist

        allowlist = RemoteAllowlist(self._evaluation.project)
        return [act for act in acts if all(target in allowlist for target in act.targets)]

    def find_install_denial(self, act: Act) -> Denial | None:
        """Return a denial that names a package that `act` may install."""
        return self._find_covering_denial([act], covers_install)

    def find_payment_denial(self) -> Denial | None:
        """Return a denial that stops an allowance from covering this call."""
        denial = self._find_recurring_denial(self.fingerprint.structure.acts)
        return denial or self._find_covering_denial(self._evaluation.acts, covers_payment)

    def _find_covering_denial(
        self, acts: list[Act], covers_act: Callable[[DenialScope, Act], bool]
    ) -> Denial | None:
        for denial in self._denials.values():
            if any(covers_act(denial.scope, act) for act in acts):
                return denial
        return None

    def _find_recurring_denial(self, exempt_acts: list[Act]) -> Denial | None:
        """Return a denial whose acts all recur in this call, one of them among `exempt_acts`."""
        if not (exempt_acts and self._denials):
            return None
        structure = self.fingerprint.structure
        call_keys = hash_acts(structure, structure.acts)
        exempt_keys = hash_acts(structure, exempt_acts)
        for denial in self._denials.values():
            denied_keys = set(denial.scope.act_keys)
            if denied_keys <= call_keys and denied_keys & exempt_keys:
                return denial
        return None
