"""Compiles test modes, the config, the allowlists and the trust tier to policies."""

from __future__ import annotations

from approval_gate.policy import block_codes, rules
from approval_gate.policy.policies import ALLOW, Conditions, Policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate.config import GateConfig
    from approval_gate.evaluation.remote_allowlist import RemoteAllowlist
    from approval_gate.model.act import Act
    from approval_gate.storage.project import Project
    from approval_gate.storage.trust_tier import TrustTier

TRUST_TIER = "trust_tier"
_MAX_UNGATED_REQUESTS = 25
OFF_BY_DEFAULT = "off_by_default"
_APPROVED_REMOTES = rules.RULES[rules.GIT_PUSH_UNAPPROVED].allowlist_key
_APPROVED_PACKAGES = rules.RULES[rules.PACKAGE_INSTALL].allowlist_key
ALLOWLIST_POLICY_IDS = (_APPROVED_REMOTES, _APPROVED_PACKAGES)


class PolicyCompiler:
    """Compiles only the policies that could match `acts`, so that it reads no other files."""

    def __init__(self, project: Project, acts: list[Act]) -> None:
        self._project = project
        self._acts = acts
        self._rule_ids = list(dict.fromkeys(act.rule for act in acts))
        self._remote_allowlist = self._read_remote_allowlist()
        self._tier_conditions = self._list_tier_conditions()
        self._trust_tier = self._read_trust_tier()

    def compile_policies(self) -> list[Policy]:
        """Return the policies in order. Among matches with the same outcome, the first decides."""
        return [
            *self._compile_test_modes(),
            *self._compile_own_hosts(),
            *self._compile_disabled_rules(),
            *self._compile_opt_in_rules(),
            *self._compile_request_limit(),
            *self._compile_allowlists(),
            *self._compile_trust_tier(),
            *self._compile_allowances(),
        ]

    def list_rejection_reasons(self, act: Act) -> list[str]:
        """Say why the allowlist or the trust tier did not allow `act`, and how to change that."""
        reasons = []
        if self._remote_allowlist and act.rule == rules.GIT_PUSH_UNAPPROVED:
            reasons += self._remote_allowlist.list_rejection_reasons(act)
        if self._trust_tier and self._is_tier_gated(act):
            min_tier = self._project.config.min_tier_for_tier_gated
            reasons += [self._trust_tier.message, f"Tier {min_tier} would allow it."]
        return reasons

    def _compile_test_modes(self) -> Iterator[Policy]:
        yield Policy("test_suite", Conditions(is_in_test_suite=True, has_live_key=False), ALLOW)
        for rule in map(rules.get_rule, self._rule_ids):
            conditions = Conditions(rules=[rule.id], environments=rule.exempt_environments)
            yield Policy("test_mode", conditions, ALLOW)

    def _compile_own_hosts(self) -> Iterator[Policy]:
        if any(act.host for act in self._acts):
            from approval_gate.evaluation.own_hosts import OwnHosts

            config, rule_ids = self._project.config, None
            if user_config := config.user_config:
                from approval_gate.config.required_rules import list_required_rule_ids

                # A project's hosts do not lift a rule that the user-wide config requires.
                rule_ids = set(self._rule_ids) - list_required_rule_ids(user_config)
                yield Policy("own_hosts", Conditions(hosts=OwnHosts(user_config.own_hosts)), ALLOW)
            conditions = Conditions(rules=rule_ids, hosts=OwnHosts(config.own_hosts))
            yield Policy("own_hosts", conditions, ALLOW)

    def _compile_disabled_rules(self) -> Iterator[Policy]:
        rule_ids = {
            rule_id
            for rule_id in self._rule_ids
            if rule_id.upper() in self._project.config.disabled_rules
            and rule_id not in block_codes.UNCHECKED_CALL_CODES
        }
        yield Policy("disabled_rules", Conditions(rules=rule_ids), ALLOW)

    def _compile_opt_in_rules(self) -> Iterator[Policy]:
        opt_in_ids = {rule_id for rule_id in self._rule_ids if rules.get_rule(rule_id).is_opt_in}
        rule_ids = opt_in_ids.difference(self._project.config.enabled_rules)
        yield Policy(OFF_BY_DEFAULT, Conditions(rules=rule_ids), ALLOW)

    def _compile_request_limit(self) -> Iterator[Policy]:
        if rules.METERED_API in self._rule_ids:
            conditions = Conditions(
                rules=[rules.METERED_API], max_request_count=_MAX_UNGATED_REQUESTS
            )
            yield Policy("request_limit", conditions, ALLOW)

    def _compile_allowlists(self) -> Iterator[Policy]:
        if self._remote_allowlist:
            conditions = Conditions(
                rules=[rules.GIT_PUSH_UNAPPROVED],
                targets=self._remote_allowlist,
                overrides_protection=False,
            )
            yield Policy(_APPROVED_REMOTES, conditions, ALLOW)
        if rules.PACKAGE_INSTALL in self._rule_ids:
            from approval_gate.detectors.packages.package_allowlist import PackageAllowlist

            allowlist = PackageAllowlist(self._project)
            conditions = Conditions(rules=[rules.PACKAGE_INSTALL], targets=allowlist)
            yield Policy(_APPROVED_PACKAGES, conditions, ALLOW)

    def _compile_trust_tier(self) -> Iterator[Policy]:
        min_tier = self._project.config.min_tier_for_tier_gated
        if self._trust_tier and self._trust_tier.value >= min_tier:
            for conditions in self._tier_conditions:
                yield Policy(TRUST_TIER, conditions, ALLOW)

    def _compile_allowances(self) -> Iterator[Policy]:
        for rule_id in self._rule_ids:
            if allowance := self._project.config.allowances.get(rule_id.upper()):
                conditions = Conditions(
                    rules=[rule_id],
                    max_amount=allowance.per_act,
                    is_recurring=False,
                    is_repeated=False,
                )
                yield Policy("allowances", conditions, ALLOW, allowance.per_day)

    def _list_tier_conditions(self) -> list[Conditions]:
        """Return the conditions under which a high enough trust tier lifts an act."""
        config = self._project.config
        custom_ids = set(self._rule_ids) - _list_absolute_overrides(config)
        return [
            Conditions(rules=list_tier_gated_rule_ids(config)),
            Conditions(rules=custom_ids, matched_by="tier_gated_rules"),
        ]

    def _is_tier_gated(self, act: Act) -> bool:
        return any(conditions.matches_act(act) for conditions in self._tier_conditions)

    def _read_trust_tier(self) -> TrustTier | None:
        if not any(map(self._is_tier_gated, self._acts)):
            return None
        from approval_gate.storage.trust_tier import read_trust_tier

        return read_trust_tier(self._project)

    def _read_remote_allowlist(self) -> RemoteAllowlist | None:
        if rules.GIT_PUSH_UNAPPROVED not in self._rule_ids:
            return None
        from approval_gate.evaluation.remote_allowlist import RemoteAllowlist

        return RemoteAllowlist(self._project)


def list_tier_gated_rule_ids(config: GateConfig) -> set[str]:
    """Return the built-in rules that the trust tier lifts, after the config's overrides."""
    named_ids = {entry.id for entry in config.tier_gated_rules if not entry.has_matcher}
    rule_ids = {
        rule.id
        for rule in rules.RULES.values()
        if rule.is_trust_tier_gated or (rule.is_grantable and rule.id in named_ids)
    }
    return rule_ids - _list_absolute_overrides(config)


def _list_absolute_overrides(config: GateConfig) -> set[str]:
    """Return the rules that are tier-gated by default and that `absolute_rules` names."""
    return {
        entry.id
        for entry in config.absolute_rules
        if not entry.has_matcher and rules.get_rule(entry.id).is_trust_tier_gated
    }
