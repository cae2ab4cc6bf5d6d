"""The settings of the two config files. Each class attribute is a key with its default value."""

from __future__ import annotations

import time

from approval_gate._startup import os
from approval_gate._util import UserError, files
from approval_gate.policy import block_codes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, TypeGuard, TypeVar

    from typing_extensions import Self

    from approval_gate._util import JsonObject
    from approval_gate.config.entries import Allowance, CustomRule, ModelPrices
    from approval_gate.policy.rules import Rule

    ConfigSource = Literal["read", "none", "unreadable", "not_an_object", "invalid", "unknown_keys"]
    ConfigT = TypeVar("ConfigT", bound="Config")

CONFIG_NAME = "gate-guard.config.json"
BUDGET_CONFIG_NAME = "budget-guard.config.json"
CEILING_KEYS = {
    block_codes.SESSION_BUDGET: "session_cost_ceiling_usd",
    block_codes.DAILY_BUDGET: "daily_cost_ceiling_usd",
    block_codes.MONTHLY_BUDGET: "monthly_cost_ceiling_usd",
    block_codes.TOTAL_DAILY_BUDGET: "total_daily_cost_ceiling_usd",
    block_codes.TOTAL_MONTHLY_BUDGET: "total_monthly_cost_ceiling_usd",
}
TOTAL_CEILING_KEYS = {"total_daily_cost_ceiling_usd", "total_monthly_cost_ceiling_usd"}
_config_cache: dict[str, tuple[tuple[int, ...], Config]] = {}


class Config:
    """A loaded config file. Instances are cached and shared, so callers must not modify them.

    After `merging.merge_configs`, the keys and `error` cover the user-wide file too. The other
    attributes still describe the project's file.
    """

    def __init__(self, path: str, source: ConfigSource = "none", error: str = "") -> None:
        self.path = path
        self.directory = os.path.dirname(path)
        self.source = source
        self.error = error  # The first invalid entry. The valid entries still apply.
        self.explicit_values: JsonObject = {}  # The file's valid entries, by normalized key.
        self.unknown_keys: list[tuple[str, list[str]]] = []  # Each with the keys valid there.
        self.user_config: Self | None = None  # The user-wide file, if it exists.
        self.ignored_entries: list[str] = []  # A sentence for each valid entry with no effect.

    def format_unknown_keys(self) -> str:
        """Return sentences that list the unknown keys and `ignored_entries` of both files."""
        from approval_gate.config.sources import format_ignored_entries

        return format_ignored_entries(self)


class GateConfig(Config):
    state_path = "STATE.json"
    trust_tier_field = "trust_tier"
    min_tier_for_tier_gated = 1
    approved_remotes_file = "approved-remotes.txt"
    approved_packages_file = "approved-packages.txt"
    blocked_log = "approvals/blocked.jsonl"
    heartbeat_path = "approvals/heartbeat.json"  # "" disables the heartbeat.
    queue_path = "approvals/queue.jsonl"
    decisions_path = "approvals/decisions.jsonl"
    ledger_path = "ledger/ledger.jsonl"
    immutable_fields = ["trust_tier"]
    trust_threshold_usd: float | None = None
    approval_tiers = [
        "SPEND",
        "ACCOUNT_CREATION",
        "LEGAL_ENTITY",
        "CONTRACT_DEPLOY",
        "FUND_MOVEMENT",
        "PUBLIC_CLAIM",
        "TOOLING",
        "OTHER",
    ]
    protected_paths: list[str] = []
    absolute_rules: list[CustomRule] = []
    tier_gated_rules: list[CustomRule] = []
    secret_patterns: list[str] = []
    disabled_rules: list[str] = []
    enabled_rules: list[str] = []
    own_hosts: list[str] = []
    allowances: dict[str, Allowance] = {}
    when_attended: Literal["ticket", "ask"] = "ticket"
    fail_closed_on_internal_error = True
    rule_requires: dict[str, str] = {}
    tool_capabilities: dict[str, list[str]] = {}

    @property
    def active_rules(self) -> list[Rule]:
        """The built-in rules that are on. `disabled_rules` outranks `enabled_rules`."""
        from approval_gate.policy.rules import RULES

        return [
            rule
            for rule in RULES.values()
            if rule.id not in self.disabled_rules
            and (not rule.is_opt_in or rule.id in self.enabled_rules)
        ]

    @property
    def custom_rules(self) -> list[CustomRule]:
        """The entries of both rule lists, except those that only name a built-in rule."""
        return [rule for rule in self.absolute_rules + self.tier_gated_rules if rule.has_matcher]


class LoopSettings:
    enabled = True
    consecutive_repeats = 4
    window = 20
    max_repeats = 6
    ignore_tools: list[str] = []


class BudgetConfig(Config):
    enabled = True
    session_cost_ceiling_usd: float | None = 10.0
    daily_cost_ceiling_usd: float | None = 40.0
    monthly_cost_ceiling_usd: float | None = None
    total_daily_cost_ceiling_usd: float | None = None
    total_monthly_cost_ceiling_usd: float | None = None
    ceilings_apply_to: Literal["all", "unattended"] = "all"
    warn_at_fraction: float | None = 0.75
    pricing_usd_per_mtok: dict[str, ModelPrices] = {}
    cache_multipliers: dict[str, float] = {}
    unknown_model_policy: Literal["priciest", "ignore"] = "priciest"
    loop_detector = LoopSettings()
    state_dir = ".budget-guard"
    blocked_log = "approvals/budget-blocked.jsonl"
    state_ttl_days = 7

    @property
    def has_total_ceiling(self) -> bool:
        """Whether a ceiling covers all projects. It applies even if `enabled` is false."""
        return (
            self.total_daily_cost_ceiling_usd is not None
            or self.total_monthly_cost_ceiling_usd is not None
        )

    @property
    def is_loop_detection_enabled(self) -> bool:
        """`loop_detector.enabled` if a config sets it, and otherwise `enabled`."""
        return bool(vars(self.loop_detector).get("enabled", self.enabled))


def is_amount(value: object) -> TypeGuard[float]:
    """Whether `value` is a finite, non-negative number. A boolean is not a number."""
    return type(value) in (int, float) and 0 <= value < 1e15  # type: ignore[operator]


def load_config(path: str, config_type: type[ConfigT]) -> ConfigT:
    """Load the file at `path`. A failure is reported in `error` and is never raised."""
    try:
        status = os.stat(path)
        version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        cached_version, cached_config = _config_cache.get(path, (None, None))
        if cached_version == version and isinstance(cached_config, config_type):
            return cached_config
        text = files.read_text(path)
    except (FileNotFoundError, NotADirectoryError):
        if not os.path.islink(path):
            return config_type(path)
        return config_type(path, "unreadable", f"{path} is a broken symbolic link")
    except OSError as error:
        return config_type(path, "unreadable", f"{path} is unreadable ({error.strerror})")
    config = config_type(path, "read")
    if not _apply_common_values(config, text):
        from approval_gate.config.validation import apply_document

        apply_document(config, text)
    # A second edit within the timestamp resolution would not change `version`.
    resolution_seconds = 0.05 if status.st_mtime % 1 else 2
    if time.time() - max(status.st_mtime, status.st_ctime) > resolution_seconds:
        _config_cache[path] = version, config
    return config


def _apply_common_values(config: Config, text: str) -> bool:
    """Apply a document that has only defaults, booleans and ceilings. Otherwise return False.

    `install` writes such documents, so most calls never import the validators.
    """
    try:
        values = files.parse_json_object(text, config.path)
    except UserError:
        return False
    values.pop("_comment", None)
    defaults = vars(type(config))
    for key, value in values.items():
        if key not in defaults:
            return False
        default = defaults[key]
        is_common = type(value) is type(default) and (value == default or type(value) is bool)
        is_ceiling = key.endswith("_ceiling_usd") and (value is None or is_amount(value))
        if not (is_common or is_ceiling or (key, value) == ("ceilings_apply_to", "unattended")):
            return False
    vars(config).update(values)
    config.explicit_values = values
    return True
