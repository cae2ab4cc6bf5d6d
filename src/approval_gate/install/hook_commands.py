"""The commands that harnesses run, for a POSIX shell and for PowerShell."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import Literal

from approval_gate._util.shell_quoting import quote_shell_word
from approval_gate.config import user_paths
from approval_gate.config.gate_command import GATED_SCOPE
from approval_gate.config.project_root import ARCHIVE_NAME
from approval_gate.harnesses import DEFAULT_HARNESS_NAME
from approval_gate.harnesses.adapter import Harness
from approval_gate.install import runtime
from approval_gate.install.archive import HEADER_SIZE

# What a non-zero exit status becomes. Most harnesses run the tool after any status but 2.
FailureMode = Literal["block", "propagate", "ignore"]

POWERSHELL_SEPARATOR = "; exit #> >$null; "
_MISSING_RUNTIME_MESSAGE = "approval-gate: the runtime is missing. Run: approval-gate install"
_POWERSHELL_FAILURE = f"[Console]::Error.WriteLine('{_MISSING_RUNTIME_MESSAGE}'); $LASTEXITCODE = 1"
_EXEC_HEADER_ARGUMENTS = (
    f"-I -S -c \"import sys; exec(open(sys.argv[1], 'rb').read({HEADER_SIZE}));"
    f" sys.exit('{_MISSING_RUNTIME_MESSAGE}')\""
)
_GIT_DIRECTORY = "$(git rev-parse --git-common-dir 2>/dev/null)"
_MAIN_CHECKOUT = f"{_GIT_DIRECTORY}/.."
_POSIX_SUFFIXES = {"block": " || exit 2", "propagate": "", "ignore": " || true"}
_POWERSHELL_SUFFIXES = {
    "block": "; if ($LASTEXITCODE -ne 0) { exit 2 }; exit 0",
    "propagate": "; exit $LASTEXITCODE",
    "ignore": "; exit 0",
}


@dataclass(frozen=True)
class HookCommand:
    posix: str
    powershell: str
    is_portable: bool = False  # whether other machines run it too

    def add_failure_mode(self, mode: FailureMode) -> HookCommand:
        return replace(
            self,
            posix=self.posix + _POSIX_SUFFIXES[mode],
            powershell=self.powershell + _POWERSHELL_SUFFIXES[mode],
        )

    def add_variable(self, name: str, value: str) -> HookCommand:
        """Set an environment variable for the hook. `value` must need no quoting."""
        return replace(
            self,
            posix=f"export {name}={value}; {self.posix}",
            powershell=f"$env:{name} = '{value}'; {self.powershell}",
        )

    def add_trigger_directory(self, directory: str) -> HookCommand:
        """Exit without starting Python, unless `directory`, which is under HOME, has a file."""
        return replace(
            self,
            posix=f'set -- ~/{directory}/*; [ -e "$1" ] || exit 0; {self.posix}',
            powershell=f"if (-not (Test-Path '~/{directory}/*')) {{ exit 0 }}; {self.powershell}",
        )

    def format_polyglot_command(self) -> str:
        """Return one command line for both shells.

        A backslash escapes the quote only in a POSIX shell. PowerShell therefore sees a block
        comment around the POSIX command, and a POSIX shell sees a line comment after it.
        """
        return f'echo "\\" <# " >/dev/null; {self.posix}{POWERSHELL_SEPARATOR}{self.powershell}'


def build_shared_command(harness: Harness) -> HookCommand:
    """Run the project's archive. The command has no machine-specific path."""
    return replace(_build_archive_command(harness, "project"), is_portable=True)


def build_project_command(harness: Harness, scope: str, root: str) -> HookCommand:
    """Run the installed runtime, or the archive on another machine that mounts the project."""
    project_option = [] if harness.installation.project_directory_variable else ["--project", root]
    return _build_installed_command(
        _list_hook_arguments(harness, scope) + project_option,
        _build_archive_command(harness, scope),
    )


def build_user_command(harness: Harness) -> HookCommand:
    """Run the installed runtime in every project."""
    arguments = _list_hook_arguments(harness, "user")
    fallback = HookCommand(_format_fallback_command(arguments), _POWERSHELL_FAILURE)
    return _build_installed_command(arguments, fallback)


def build_gated_command(harness: Harness) -> HookCommand:
    """Run the installed runtime, which does nothing outside gated projects.

    Without the runtime it fails only in a gated repository whose own hook was not loaded. It never
    runs an archive, because the harness also starts it in repositories that are not trusted.
    """
    arguments = _list_hook_arguments(harness, GATED_SCOPE)
    checkout_root = "$(git rev-parse --show-toplevel 2>/dev/null)"
    if harness.installation.settings_location == "launch_directory":
        checkout_root = "."
    settings_file = harness.installation.settings_file
    archive_path = f"{_MAIN_CHECKOUT}/{ARCHIVE_NAME}"
    settings_path = f"{checkout_root}/{settings_file}"
    # The exclude file also names the archive of a project in a subdirectory or a bare repository.
    posix = (
        f'if {{ [ -f "{archive_path}" ]'
        f' || grep -qsF {ARCHIVE_NAME} "{_GIT_DIRECTORY}/info/exclude"; }}'
        f' && [ ! -f "{settings_path}" ] && [ ! -f {settings_file} ];'
        f" then {_format_fallback_command(arguments)}; fi"
    )
    condition = f"{_format_path_test(archive_path)} -and -not {_format_path_test(settings_path)}"
    powershell = (
        f"if ({condition.replace('/dev/null', '$null')}) {{ {_POWERSHELL_FAILURE} }}"
        " else { exit 0 }"
    )
    return _build_installed_command(arguments, HookCommand(posix, powershell))


def _list_hook_arguments(harness: Harness, scope: str) -> list[str]:
    harness_option = [] if harness.name == DEFAULT_HARNESS_NAME else ["--harness", harness.name]
    return ["hook", "--scope", scope, *harness_option]


def _get_runtime_paths() -> tuple[str, str]:
    python = runtime.find_base_interpreter()
    launcher = runtime.get_launcher_path(user_paths.get_runtime_directory())
    return python.replace(os.sep, "/"), launcher.replace(os.sep, "/")


def _build_installed_command(arguments: list[str], fallback: HookCommand) -> HookCommand:
    """Run the installed runtime, or `fallback` if it or its interpreter is missing."""
    python, launcher = _get_runtime_paths()
    argv = [python, "-I", "-S", launcher, *(word.replace(os.sep, "/") for word in arguments)]
    posix, powershell = list(map(_quote_posix_word, argv)), list(map(_quote_powershell_word, argv))
    return HookCommand(
        f"if [ -x {posix[0]} ] && [ -f {posix[3]} ]; then {' '.join(posix)};"
        f" else {fallback.posix}; fi",
        f"if ((Test-Path -LiteralPath {powershell[0]}) -and (Test-Path -LiteralPath"
        f" {powershell[3]})) {{ & {' '.join(powershell)} }} else {{ {fallback.powershell} }}",
    )


def _build_archive_command(harness: Harness, scope: str) -> HookCommand:
    arguments, archive_path = _list_hook_arguments(harness, scope), f"$gate_root/{ARCHIVE_NAME}"
    variable = harness.installation.project_directory_variable
    start_directory = f"$env:{variable}" if variable else "(Get-Location).Path"
    # On Windows, `python3` is usually a shortcut to the Microsoft Store.
    python = "@(Get-Command py, python, python3 -CommandType Application -ErrorAction Ignore)[0]"
    return HookCommand(
        _format_archive_command(harness, arguments),
        f"$gate_root = {start_directory};"
        f" while ($gate_root -and -not {_format_path_test(archive_path)})"
        " { $gate_root = Split-Path $gate_root };"
        f' if ($gate_root) {{ & {python} {_EXEC_HEADER_ARGUMENTS} "{archive_path}"'
        f" {' '.join(arguments)} }}"
        f" else {{ {_POWERSHELL_FAILURE} }}",
    )


def _format_fallback_command(arguments: list[str]) -> str:
    """Run the installed runtime after an upgrade has removed its interpreter."""
    launcher = _quote_posix_word(_get_runtime_paths()[1])
    return _format_guarded_command(launcher, f"python3 -I -S {launcher} {' '.join(arguments)}")


def _format_guarded_command(quoted_path: str, command: str) -> str:
    failure = f"echo '{_MISSING_RUNTIME_MESSAGE}' >&2; false"
    return f"if [ -f {quoted_path} ]; then {command}; else {failure}; fi"


def _format_archive_command(harness: Harness, arguments: list[str]) -> str:
    # Gemini CLI substitutes environment variables in its settings, so these have unusual names.
    statements = [
        f"gate_python=~/{runtime.PYTHON_LINK}",
        '[ -x "$gate_python" ] || gate_python=python3',
    ]
    archive_path = ARCHIVE_NAME
    if harness.installation.starts_hooks_in_subdirectories:
        archive_path = f"$gate_root/{ARCHIVE_NAME}"
        if variable := harness.installation.project_directory_variable:
            statements.append(f'cd "${variable}"')
        statements += [
            "gate_root=$PWD",
            f'until [ -f "{archive_path}" ] || [ -z "$gate_root" ]',
            "do gate_root=${gate_root%/*}; done",
            f"gate_root=${{gate_root:-{_MAIN_CHECKOUT}}}",
        ]
    command = f'"$gate_python" {_EXEC_HEADER_ARGUMENTS} "{archive_path}" {" ".join(arguments)}'
    return "; ".join([*statements, _format_guarded_command(f'"{archive_path}"', command)])


def _format_path_test(expandable_path: str) -> str:
    return f'(Test-Path -LiteralPath "{expandable_path}")'


def _quote_posix_word(word: str) -> str:
    # Empty quotes keep a path from closing the polyglot's comment, or naming a variable to Gemini.
    return quote_shell_word(word).replace("#>", "#''>").replace("$", "$''")


def _quote_powershell_word(word: str) -> str:
    if word.lstrip("-").isalpha() and word.isascii():
        return word
    for quote in "'\u2018\u2019\u201a\u201b":  # PowerShell accepts typographic quotes too
        word = word.replace(quote, quote * 2)
    return f"'{word}'"
