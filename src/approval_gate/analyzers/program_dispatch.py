"""Sends a command to the analyzer of its program, and imports only that analyzer."""

from __future__ import annotations

from approval_gate.analyzers.program_kinds import (
    FILE_READING_PROGRAMS,
    GATE_ALIASES,
    NON_WRAPPER_PROGRAMS,
    PROGRAM_KINDS,
    strip_version,
)
from approval_gate.model.effects import UNKNOWN_MARKER, ProcessExecution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias

    from approval_gate.analyzers.analysis_state import AnalysisState
    from approval_gate.model.effects import ExecutionContext

    # Adds the program's effects, and returns its standard output if that is known.
    ProgramAnalyzer: TypeAlias = Callable[[ProcessExecution, AnalysisState], str | None]

_SYSTEM_DIRECTORIES = ("/usr/", "/bin/", "/sbin/", "/opt/homebrew/", "/nix/")


def analyze_command(
    argv: list[str],
    context: ExecutionContext,
    stdin: str,
    is_guessed: bool,
    analysis: AnalysisState,
) -> str:
    """Implement `AnalysisState.analyze_command`."""
    if not argv:
        return ""
    name = argv[0]
    if name.startswith(UNKNOWN_MARKER) and "/" not in name:
        from approval_gate.analyzers.programs.unknown_programs import guess_program_name

        name = guess_program_name(name)
    if name.endswith(GATE_ALIASES):
        name = "approval-gate"
    process = ProcessExecution([name, *argv[1:]], context, stdin, is_guessed)
    analysis.add_effect(process)
    analysis.current_process = process
    with analysis.enter_nested_command():
        output = _analyze_process(process, analysis)
    analysis.current_process = process.parent
    return analysis.create_unknown_output(process.program) if output is None else output


def _analyze_process(process: ProcessExecution, analysis: AnalysisState) -> str | None:
    program = process.program
    kind = PROGRAM_KINDS.get(program) or PROGRAM_KINDS.get(strip_version(program))
    if _is_possible_script(process, has_analyzer=kind is not None):
        from approval_gate.analyzers.scripts import analyze_executable

        if (output := analyze_executable(process, analysis)) is not None:
            return output
    if kind and not (process.is_guessed and _is_possible_subcommand(process)):
        return get_program_analyzer(kind)(process, analysis)
    if program in FILE_READING_PROGRAMS:
        from approval_gate.analyzers.programs.text_processors import analyze_file_reader

        return analyze_file_reader(process, analysis)
    if program not in NON_WRAPPER_PROGRAMS:
        from approval_gate.analyzers.programs.unknown_programs import analyze_unknown_program

        analyze_unknown_program(process, analysis)
    return None


def _is_possible_script(process: ProcessExecution, has_analyzer: bool) -> bool:
    """Return whether `argv[0]` may be a script of the project, and not an installed program."""
    path = process.argv[0].replace("\\", "/")
    is_framework_stub = process.program in ("rails", "rake", "artisan")
    if is_framework_stub or path.endswith("bin/console") or (has_analyzer and "/bin/" in path):
        return False
    if path.lower().endswith((".bat", ".cmd")):  # a known program's, such as npm.cmd, is a shim
        return not has_analyzer or path.startswith(".")
    return ("/" in path or "." in process.program) and not path.startswith(_SYSTEM_DIRECTORIES)


def _is_possible_subcommand(process: ProcessExecution) -> bool:
    """Return whether the name of a guessed program may instead be a subcommand of its wrapper."""
    if process.program == "task":
        return process.parent is None or "--" not in process.parent.args
    return process.program in ("install", "start", "test", "console")


def get_program_analyzer(kind: str) -> ProgramAnalyzer:
    analyzer: ProgramAnalyzer
    match kind:
        case "echo":
            from approval_gate.analyzers.programs.text_output import analyze_echo as analyzer
        case "seq":
            from approval_gate.analyzers.programs.text_output import analyze_seq as analyzer
        case "cat":
            from approval_gate.analyzers.programs.text_output import analyze_cat as analyzer
        case "tee":
            from approval_gate.analyzers.programs.text_output import analyze_tee as analyzer
        case "path":
            from approval_gate.analyzers.programs.text_output import (
                analyze_path_utility as analyzer,
            )
        case "search":
            from approval_gate.analyzers.programs.text_processors import (
                analyze_text_processor as analyzer,
            )
        case "remove":
            from approval_gate.analyzers.programs.file_operations import analyze_removal as analyzer
        case "copy":
            from approval_gate.analyzers.programs.file_operations import analyze_copy as analyzer
        case "edit":
            from approval_gate.analyzers.programs.file_operations import (
                analyze_file_modification as analyzer,
            )
        case "archive":
            from approval_gate.analyzers.programs.file_operations import (
                analyze_archiver as analyzer,
            )
        case "patch":
            from approval_gate.analyzers.programs.file_operations import (
                analyze_patch_command as analyzer,
            )
        case "find":
            from approval_gate.analyzers.programs.find import analyze_find as analyzer
        case "git":
            from approval_gate.analyzers.programs.git import analyze_git as analyzer
        case "jujutsu":
            from approval_gate.analyzers.programs.git import analyze_jujutsu as analyzer
        case "curl":
            from approval_gate.analyzers.programs.http import analyze_curl as analyzer
        case "wget":
            from approval_gate.analyzers.programs.http import analyze_wget as analyzer
        case "httpie":
            from approval_gate.analyzers.programs.http import analyze_httpie as analyzer
        case "github":
            from approval_gate.analyzers.programs.http import analyze_github_api as analyzer
        case "browser":
            from approval_gate.analyzers.programs.http import analyze_browser as analyzer
        case "shell":
            from approval_gate.analyzers.programs.interpreters import (
                analyze_shell_invocation as analyzer,
            )
        case "interpreter":
            from approval_gate.analyzers.programs.interpreters import (
                analyze_interpreter as analyzer,
            )
        case "powershell":
            from approval_gate.analyzers.programs.interpreters import (
                analyze_powershell_invocation as analyzer,
            )
        case "go":
            from approval_gate.analyzers.programs.go import analyze_go_command as analyzer
        case "node_package_manager":
            from approval_gate.analyzers.programs.node import analyze_package_manager as analyzer
        case "prisma":
            from approval_gate.analyzers.programs.node import analyze_prisma_seed as analyzer
        case "script_runner":
            from approval_gate.analyzers.programs.node import analyze_script_runner as analyzer
        case "framework":
            from approval_gate.analyzers.programs.frameworks import analyze_framework as analyzer
        case "hardhat":
            from approval_gate.analyzers.programs.frameworks import analyze_hardhat as analyzer
        case "notebook":
            from approval_gate.analyzers.programs.frameworks import analyze_notebook as analyzer
        case "task_runner":
            from approval_gate.analyzers.programs.named_scripts import (
                analyze_task_runner as analyzer,
            )
        case "test_runner":
            from approval_gate.analyzers.programs.suite_runners import (
                analyze_test_runner as analyzer,
            )
        case "make":
            from approval_gate.analyzers.programs.make import analyze_make as analyzer
        case "just":
            from approval_gate.analyzers.programs.just import analyze_just as analyzer
        case "taskfile":
            from approval_gate.analyzers.programs.taskfile import analyze_taskfile as analyzer
        case "tox":
            from approval_gate.analyzers.programs.tox import analyze_tox as analyzer
        case "prefix":
            from approval_gate.analyzers.programs.wrappers import analyze_prefix_command as analyzer
        case "env_loader":
            from approval_gate.analyzers.programs.environments import analyze_env_loader as analyzer
        case "environment_runner":
            from approval_gate.analyzers.programs.environments import (
                analyze_environment_runner as analyzer,
            )
        case "command_string":
            from approval_gate.analyzers.programs.wrappers import analyze_shell_wrapper as analyzer
        case "xargs":
            from approval_gate.analyzers.programs.xargs import analyze_xargs as analyzer
        case "ssh":
            from approval_gate.analyzers.programs.wrappers import analyze_ssh as analyzer
        case "container":
            from approval_gate.analyzers.programs.containers import (
                analyze_container_command as analyzer,
            )
        case "multiplexer":
            from approval_gate.analyzers.programs.wrappers import analyze_multiplexer as analyzer
        case "scheduler":
            from approval_gate.analyzers.programs.wrappers import analyze_scheduler as analyzer
        case "gate":
            from approval_gate.analyzers.programs.wrappers import analyze_gate_command as analyzer
        case _:
            raise ValueError(f"no analyzer for program kind {kind!r}")
    return analyzer
