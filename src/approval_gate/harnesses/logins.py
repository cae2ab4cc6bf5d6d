"""Detects whether a harness is logged in with a subscription, so that tokens are not billed.

Only the kind of each login is examined. No credential leaves this module.
"""

from __future__ import annotations

import glob
import json
import os
import shutil
from collections.abc import Callable

from approval_gate._util import files
from approval_gate._util.document_access import get_string, get_table, get_value
from approval_gate._util.json_comments import mask_comments
from approval_gate._util.process import read_output
from approval_gate.config import user_paths

_STATUS_TIMEOUT_SECONDS = 5
_MAX_FILE_BYTES = 1 << 24
# Each takes precedence over a subscription login.
_CLAUDE_METERED_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
)


def has_subscription_login(harness_name: str, *, can_run_client: bool) -> bool:
    """False if the login is metered or unknown. A client that is run may write to its files."""
    detectors: dict[str, Callable[[], bool]] = {
        "claude": lambda: _has_claude_subscription(can_run_client),
        "codex": _has_codex_subscription,
        "copilot": _has_copilot_subscription,
        "gemini": _has_gemini_subscription,
        "opencode": _has_opencode_subscription,
    }
    try:
        return harness_name in detectors and detectors[harness_name]()
    except OSError:  # Includes TimeoutError.
        return False


def _parse_json(text: str) -> object:
    try:
        return json.loads(mask_comments(text))
    except (ValueError, RecursionError):
        return None


def _read_json(path: str) -> object:
    return _parse_json(files.read_text_or_empty(path))


def _read_harness_json(relative_path: str) -> object:
    return _read_json(user_paths.resolve_harness_path(relative_path))


def _has_claude_subscription(can_run_client: bool) -> bool:
    settings = _read_harness_json(".claude/settings.json")
    variables = {**os.environ, **get_table(settings, "env")}
    if get_value(settings, "apiKeyHelper") or any(
        variables.get(name) not in (None, "", "0", "false") for name in _CLAUDE_METERED_VARIABLES
    ):
        return False
    directory = os.getenv("CLAUDE_CONFIG_DIR") or user_paths.get_home_directory()
    state = _read_json(os.path.join(directory, ".claude.json"))
    if (
        variables.get("CLAUDE_CODE_OAUTH_TOKEN")
        or "subscription" in get_string(state, "oauthAccount", "billingType")
        or get_table(_read_harness_json(".claude/.credentials.json"), "claudeAiOauth")
    ):
        return True
    # On macOS the login is in the keychain, which only the client reads.
    if not (can_run_client and (executable := shutil.which("claude"))):
        return False
    # A version without this command rejects `--json`, and so never takes "auth" for a prompt.
    argv = [executable, "auth", "status", "--json"]
    output = read_output(argv, dict(os.environ), _STATUS_TIMEOUT_SECONDS) or b""
    status = _parse_json(output.decode(errors="replace"))
    return get_string(status, "authMethod") in ("claude.ai", "oauth_token")


def _has_codex_subscription() -> bool:
    if os.getenv("CODEX_API_KEY"):
        return False
    if login := get_table(_read_harness_json(".codex/auth.json")):
        if mode := get_string(login, "auth_mode"):
            return mode.lower().startswith("chatgpt")
        return bool(login.get("tokens")) and not login.get("OPENAI_API_KEY")
    # With the login in a keyring, the latest transcript shows the plan.
    directory = glob.escape(user_paths.resolve_harness_path(".codex/sessions"))
    path = max(glob.iglob(f"{directory}/*/*/*/rollout-*.jsonl"), default="")
    return bool(path) and any(
        get_string(_parse_json(line), "payload", "rate_limits", "plan_type")
        for line in files.read_text(path, _MAX_FILE_BYTES).split("\n")
        if '"plan_type"' in line
    )


def _has_copilot_subscription() -> bool:
    config = get_table(_read_harness_json(".copilot/config.json"))
    has_login = any(map(config.get, ("loggedInUsers", "logged_in_users")))
    return has_login and not os.getenv("COPILOT_PROVIDER_BASE_URL")


def _has_gemini_subscription() -> bool:
    settings = _read_harness_json(".gemini/settings.json")
    return get_string(settings, "security", "auth", "selectedType") == "oauth-personal"


def _has_opencode_subscription() -> bool:
    directory = os.getenv("XDG_DATA_HOME") or f"{user_paths.get_home_directory()}/.local/share"
    logins = get_table(_read_json(f"{directory}/opencode/auth.json"))
    return any(get_string(login, "type") == "oauth" for login in logins.values())
