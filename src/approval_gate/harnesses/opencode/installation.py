"""How the hook is registered with OpenCode."""

from __future__ import annotations

import os

from approval_gate.harnesses.installation import Installation, SettingsProblem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject


class OpenCodeInstallation(Installation):
    executable = "opencode"
    settings_file = ".opencode/plugins/approval-gate.js"
    user_settings_file = ".config/opencode/plugins/approval-gate.js"
    registers_with_script = True
    earlier_script_digests = ("6e3e6b59e1480265", "77dddac011259b66")

    def build_shell_payload(self, command: str, cwd: str, session_id: str) -> JsonObject:
        return {"sessionID": session_id, "cwd": cwd, "tool": "bash", "args": {"command": command}}

    def find_settings_problems(self, root: str) -> list[SettingsProblem]:
        return [
            SettingsProblem(f"{name} is set, so OpenCode skips the plugin", "Unset it.")
            for name in ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG")
            if os.environ.get(name)
        ]
