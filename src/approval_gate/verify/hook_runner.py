"""Sends payloads through a hook exactly as it is registered."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile
from typing import TYPE_CHECKING

from approval_gate._util.deadline import DEADLINE_SECONDS
from approval_gate.config import user_paths
from approval_gate.config.project_root import ARCHIVE_NAME
from approval_gate.install import archive, runtime
from approval_gate.install.hook_commands import POWERSHELL_SEPARATOR
from approval_gate.install.registration import Registration
from approval_gate.policy.rules import PROBE_MARKER
from approval_gate.verify.shells import find_shell_argv

if TYPE_CHECKING:
    from approval_gate._util import JsonObject

_UNEXPECTED_OUTCOME = "?"
_split_command = lru_cache(maxsize=256)(shlex.split)


@dataclass
class HookOutcome:
    exit_code: int | None
    text: str

    @property
    def rule(self) -> str:
        """The rule that blocked the call; "" if it was allowed, or else `_UNEXPECTED_OUTCOME`."""
        if self.exit_code == 2 and "BLOCKED [" in self.text:
            return self.text.partition("BLOCKED [")[2].partition("]")[0]
        return "" if self.exit_code == 0 and "deny" not in self.text else _UNEXPECTED_OUTCOME

    def __str__(self) -> str:
        if self.rule != _UNEXPECTED_OUTCOME:
            return f"blocked as {self.rule}" if self.rule else "allowed"
        termination = "timed out" if self.exit_code is None else f"exited {self.exit_code}"
        return f"the hook {termination}: {''.join(self.text.strip().splitlines()[-1:])[:200]}"


class HookRunner:
    def __init__(
        self, registration: Registration, root: str, env: dict[str, str] | None = None
    ) -> None:
        self.registration = registration
        self.root = root
        self.env = {**(os.environ if env is None else env), "CLAUDE_PROJECT_DIR": root}
        self.env.pop("CLAUDE_CODE_SESSION_ATTENDED", None)
        installation = registration.harness.installation
        if env is None:
            self.env |= installation.read_settings_env(root)
        if registration.plugin_root:
            self.env |= installation.build_plugin_env(registration.plugin_root)

    def split_command(self) -> list[str]:
        """Return the command's words, with the harness's variables expanded."""
        try:
            words = _split_command(self.registration.command.partition(POWERSHELL_SEPARATOR)[0])
        except ValueError:
            return []
        for name in ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"):
            words = [
                word.replace(f"${{{name}}}", f"${name}").replace(f"${name}", self.env.get(name, ""))
                for word in words
            ]
        return words

    @property
    def uses_archive(self) -> bool:
        """Whether the hook is shared, or was installed by the host that mounts the project here."""
        launcher = self._find_registered_launcher()
        if launcher is None or ARCHIVE_NAME not in self.registration.command:
            return self.registration.uses_archive
        is_other_launcher = launcher != os.path.abspath(
            runtime.get_launcher_path(user_paths.get_runtime_directory())
        )
        is_runnable = os.path.isfile(launcher) and shutil.which(self._get_argv()[0])
        return self.registration.is_in_project and is_other_launcher and not is_runnable

    def find_launcher(self) -> str | None:
        if self.uses_archive:
            header = archive.read_header(os.path.join(self.root, ARCHIVE_NAME))
            return runtime.get_launcher_path(header.cache_directory) if header else None
        return self._find_registered_launcher()

    def _find_registered_launcher(self) -> str | None:
        launchers = (word for word in self._get_argv() if word.endswith("launcher.py"))
        return next(map(os.path.abspath, launchers), None)

    def find_interpreter(self) -> str:
        if self.registration.scope == "plugin":
            return shutil.which(f"{self.env['CLAUDE_PLUGIN_DATA']}/python") or "python3"
        if self.uses_archive:
            names = ("py", "python") if os.name == "nt" else (runtime.get_python_link(),)
            return next(filter(shutil.which, names), "python3")
        return next(iter(self._get_argv()), "")

    def _get_argv(self) -> list[str]:
        """Return the words of the simple command that starts the hook."""
        words = self.split_command()
        start_index = words.index("-I") - 1 if "-I" in words else 0
        argv = []
        for word in dropwhile(
            lambda word: "=" in word or word == "env", words[max(start_index, 0) :]
        ):
            if word == "}":  # the end of PowerShell's block
                break
            argv.append(word.removesuffix(";"))
            if word.endswith(";"):
                break
        return argv

    def send_payload(self, payload: JsonObject | str, **env: str) -> HookOutcome:
        import subprocess

        if shell_argv := find_shell_argv(self.registration.harness):
            argv = [*shell_argv, self.registration.command]
        elif self.uses_archive:
            arguments = self._get_argv()[self._get_argv().index("hook") :]
            argv = [sys.executable, "-I", "-S", os.path.join(self.root, ARCHIVE_NAME), *arguments]
        else:
            argv = self._get_argv()
        try:
            result = subprocess.run(
                argv,
                input=(payload if isinstance(payload, str) else json.dumps(payload)).encode(),
                cwd=self.root,
                env={**self.env, **env},
                capture_output=True,
                timeout=DEADLINE_SECONDS + 5,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return HookOutcome(None, "")
        except OSError as error:
            return HookOutcome(127, f"{argv[0]}: {error.strerror}")
        return HookOutcome(
            result.returncode, (result.stderr or result.stdout).decode("utf-8", "replace")
        )

    def build_payload(self, tool: str, arguments: JsonObject, **fields: str) -> JsonObject:
        """Return a Claude Code payload, which the hook recognizes under any registration."""
        import uuid

        return {
            "hook_event_name": "PreToolUse",
            "prompt_id": PROBE_MARKER,
            "session_id": str(uuid.uuid4()),
            "tool_use_id": uuid.uuid4().hex,
            "cwd": self.root,
            "tool_name": tool,
            "tool_input": arguments,
            **fields,
        }
