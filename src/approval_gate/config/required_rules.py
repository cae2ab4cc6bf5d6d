"""Keeps a rule that one gate config requires in force, whatever the other config allows."""

from __future__ import annotations

from approval_gate.policy import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.config import GateConfig
    from approval_gate.config.entries import Allowance, CustomRule


def list_required_rule_ids(config: GateConfig) -> set[str]:
    """Return the uppercase ids of the rules that `config` defines, names or supplies entries to."""
    rule_ids = {rule.id.upper() for rule in config.absolute_rules + config.tier_gated_rules}
    rule_ids.update(config.enabled_rules)
    if config.secret_patterns:
        rule_ids.add(rules.SECRET_IN_COMMAND)
    if config.protected_paths or rules.PROTECTED_FILE in rule_ids:
        rule_ids.update((rules.PROTECTED_FILE, rules.PROTECTED_FILE_SHELL))
    return rule_ids.difference(config.disabled_rules)


def enforce_required_rules(
    merged: GateConfig, project_config: GateConfig, user_config: GateConfig
) -> None:
    """Remove from `merged` each entry that would lift a required rule, and list the project's."""
    required_ids = list_required_rule_ids(user_config)
    overruled_names = {
        "disabled_rules": _merge_disabled_rules(merged, project_config, user_config),
        "tier_gated_rules": _merge_tier_gated_rules(merged, project_config, user_config),
        "allowances": _merge_allowances(merged, project_config, user_config),
        # The policy compiler applies this restriction, because it depends on the act.
        "own_hosts": sorted(
            rule.id
            for rule in rules.RULES.values()
            if rule.is_grantable
            and rule.id in required_ids
            and set(project_config.own_hosts).difference(user_config.own_hosts)
        ),
    }
    merged.ignored_entries += [
        f'"{key}" in {merged.path} is ignored for {", ".join(rule_ids)}, which'
        f" {user_config.path} requires."
        for key, rule_ids in overruled_names.items()
        if rule_ids
    ]
    user_values = user_config.explicit_values
    has_tier_gated_rule = bool(user_config.tier_gated_rules) or any(
        rules.get_rule(rule_id).is_trust_tier_gated
        for rule_id in required_ids.intersection(user_config.enabled_rules)
    )
    if merged.min_tier_for_tier_gated < user_config.min_tier_for_tier_gated and (
        has_tier_gated_rule or "min_tier_for_tier_gated" in user_values
    ):
        _restore_user_value(merged, user_config, "min_tier_for_tier_gated")
    if (
        user_values.get("fail_closed_on_internal_error")
        and not merged.fail_closed_on_internal_error
    ):
        _restore_user_value(merged, user_config, "fail_closed_on_internal_error")


def _restore_user_value(merged: GateConfig, user_config: GateConfig, key: str) -> None:
    value = getattr(user_config, key)
    setattr(merged, key, value)
    merged.ignored_entries.append(
        f'"{key}" in {merged.path} is ignored: {user_config.path} requires {str(value).lower()}.'
    )


def _merge_disabled_rules(
    merged: GateConfig, project_config: GateConfig, user_config: GateConfig
) -> list[str]:
    """Return the ids that the project disables to no effect."""
    required_ids = list_required_rule_ids(user_config) | list_required_rule_ids(project_config)
    merged.disabled_rules = [
        rule_id for rule_id in merged.disabled_rules if rule_id not in required_ids
    ]
    return sorted(required_ids.intersection(project_config.disabled_rules))


def _merge_tier_gated_rules(
    merged: GateConfig, project_config: GateConfig, user_config: GateConfig
) -> list[str]:
    """Return the built-in rules that the project makes tier-gated to no effect."""
    user_ids, project_ids = map(_list_absolute_rule_ids, (user_config, project_config))
    merged.tier_gated_rules = [
        rule
        for rule in merged.tier_gated_rules
        if rule.has_matcher or rule.id not in user_ids | project_ids
    ]
    return sorted(user_ids & _list_named_ids(project_config.tier_gated_rules))


def _list_absolute_rule_ids(config: GateConfig) -> set[str]:
    """Return the rules that `config` requires at every trust tier."""
    rule_ids = {rule.id.upper() for rule in config.absolute_rules}
    rule_ids.update(
        rule_id
        for rule_id in config.enabled_rules
        if not rules.get_rule(rule_id).is_trust_tier_gated
    )
    return rule_ids.difference(config.disabled_rules, _list_named_ids(config.tier_gated_rules))


def _list_named_ids(entries: list[CustomRule]) -> set[str]:
    return {entry.id for entry in entries if not entry.has_matcher}


def _merge_allowances(
    merged: GateConfig, project_config: GateConfig, user_config: GateConfig
) -> list[str]:
    """Return the required rules for which the project allows more than the user-wide config."""
    required_ids = list_required_rule_ids(user_config)
    accepted_allowances = {
        rule_id: allowance
        for rule_id, allowance in project_config.allowances.items()
        if rule_id not in required_ids
        or _is_within_allowance(allowance, user_config.allowances.get(rule_id))
    }
    merged.allowances = user_config.allowances | accepted_allowances
    return sorted(project_config.allowances.keys() - accepted_allowances.keys())


def _is_within_allowance(allowance: Allowance, limit: Allowance | None) -> bool:
    return (
        limit is not None
        and allowance.per_act.currency == limit.per_act.currency
        and allowance.per_act <= limit.per_act
        and allowance.per_day <= limit.per_day
    )
