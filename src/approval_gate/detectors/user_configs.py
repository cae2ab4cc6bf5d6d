"""Writes to the user-wide configs, whether or not they exist."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.config import BUDGET_CONFIG_NAME, CONFIG_NAME, user_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.model.act import Act


def is_user_config(real_path: str) -> bool:
    paths = map(user_paths.get_user_config_path, (CONFIG_NAME, BUDGET_CONFIG_NAME))
    return real_path in map(os.path.realpath, paths)


def create_user_config_acts() -> list[Act]:
    """Return an act that still blocks the write in a project that disables `PROTECTED_FILE`."""
    from approval_gate.model.act import Act
    from approval_gate.policy import rules

    description = "change the gate's rules or ceilings for every project"
    return [Act(rules.SELF_APPROVAL, description, matched_by="the user-wide configs")]
