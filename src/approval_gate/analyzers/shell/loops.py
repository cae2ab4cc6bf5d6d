"""Shell loops. They are unrolled where the count is known, and otherwise analyzed as repeated."""

from __future__ import annotations

from approval_gate.analyzers.analysis_state import MAX_UNROLL_STEPS, MAX_UNROLLED_ITERATIONS
from approval_gate.analyzers.bounded_loops import BoundedLoop
from approval_gate.analyzers.shell.branches import merge_branches, merge_jumps
from approval_gate.analyzers.shell.compound_parser import ArithmeticLoop, ForLoop, WhileLoop
from approval_gate.analyzers.shell.syntax import SimpleCommand
from approval_gate.analyzers.shell.variables import (
    assign_possible_values,
    assign_variable,
    create_unknown_variable,
    is_expansion_ambiguous,
    list_changed_variables,
    reset_variable_usage,
    widen_variables,
)
from approval_gate.model.effects import UNKNOWN_MARKER, create_unknown
from approval_gate.model.possible_values import Region
from approval_gate.model.unknown_words import TruncatedExpansion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from approval_gate.analyzers.shell.compound_parser import Loop
    from approval_gate.analyzers.shell.interpreter import ShellInterpreter
    from approval_gate.analyzers.shell.syntax import Node
    from approval_gate.analyzers.shell.variables import Value

_MAX_ITERATIONS_WITHOUT_REQUEST = 64


def run_loop(shell: ShellInterpreter, node: Loop, stdin: str) -> str:
    region, execution = shell.analysis.region, _LoopExecution(shell, node.body, stdin)
    shell.loop_depth += 1
    if isinstance(node, ForLoop):
        execution.run_for_loop(node)
    elif isinstance(node, WhileLoop):
        execution.run_while_loop(node.condition)
    else:
        execution.run_arithmetic_loop(node)
    shell.loop_depth -= 1
    merge_jumps(shell, "break", region)
    shell.status = None
    return "".join(execution.outputs)


def _is_prompt(node: Node) -> bool:
    words = node.words if isinstance(node, SimpleCommand) else []
    return words[:1] == ["read"] and any(word in ("-p", "-rp", "-ep", "-erp") for word in words)


class _LoopExecution:
    def __init__(self, shell: ShellInterpreter, body: list[Node], stdin: str) -> None:
        self.shell = shell
        self.body = body
        self.stdin = stdin
        self.outputs: list[str] = []  # one for each iteration
        self.first_effect_index = len(shell.analysis.effects)

    def run_for_loop(self, node: ForLoop) -> None:
        shell = self.shell
        reset_variable_usage(shell)
        shell.has_globbed = False
        values = shell.expand_fields(node.words)
        if len(node.words) == len(values) == 1 and isinstance(values[0], TruncatedExpansion):
            from approval_gate.analyzers.shell.brace_expansion import count_range_items

            self._run_uncounted_loop(
                lambda: assign_variable(shell, node.name, values[0]),
                count_range_items(node.words[0]),
            )
            return
        # Other files may match a glob by the time that the loop runs.
        if not shell.has_globbed:
            self._iterate_values(node.name, values, is_expansion_ambiguous(shell))
            return
        is_matched = not any("*" in value or "?" in value for value in values)
        with BoundedLoop(shell.analysis, max_iterations=1 if is_matched else None):
            self._iterate_values(node.name, values, is_expansion_ambiguous(shell))

    def _iterate_values(self, name: str, values: list[str], is_ambiguous: bool) -> None:
        for index, value in enumerate(values):
            if self.shell.pending_jump:
                return
            if is_ambiguous or not self._can_unroll_iteration():
                self._run_remaining_values(name, [*values[index:], create_unknown_variable(name)])
                return
            self._run_value(name, value)

    def _run_remaining_values(self, name: str, values: list[Value]) -> None:
        self._run_uncounted_loop(lambda: assign_possible_values(self.shell, name, values))

    def _run_value(self, name: str, value: str) -> None:
        if UNKNOWN_MARKER in value:  # it may stand for any number of words
            max_iterations = self._find_line_bound(value)
            self._run_uncounted_loop(
                lambda: assign_variable(self.shell, name, value), max_iterations
            )
        else:
            assign_variable(self.shell, name, value)
            self._run_body()

    def run_while_loop(self, condition: list[Node]) -> None:
        shell = self.shell
        last_command = condition[-1] if condition else None
        words = last_command.words if isinstance(last_command, SimpleCommand) else []
        if words[:1] == ["read"]:
            has_ended = self._unroll_input_lines(condition)
        else:
            is_endless = not condition or words in (["true"], [":"])
            has_ended = not is_endless and self._unroll_while_true(condition)
        if not (has_ended or shell.pending_jump):
            lines = create_unknown("each line") + self.stdin
            is_interactive = not self.stdin and any(map(_is_prompt, [*condition, *self.body]))
            line_bound = self._find_line_bound(self.stdin) if words[:1] == ["read"] else None
            self._run_uncounted_loop(
                lambda: shell.run_commands(condition, lines), 1 if is_interactive else line_bound
            )

    def _find_line_bound(self, text: str) -> int | None:
        if UNKNOWN_MARKER not in text:
            return None
        from approval_gate.analyzers.line_bounds import find_line_bound

        return find_line_bound(text, self.shell.analysis)

    def _unroll_input_lines(self, condition: list[Node]) -> bool:
        """Unroll `while read` over known input. Return whether all of it was consumed."""
        while self.stdin and UNKNOWN_MARKER not in self.stdin:
            if self.shell.pending_jump or not self._can_unroll_iteration():
                break
            line, _, self.stdin = self.stdin.partition("\n")
            self.shell.run_commands(condition, f"{line}\n")
            self._run_body()
            if not self.stdin:
                return True
        return False

    def _unroll_while_true(self, condition: list[Node]) -> bool:
        """Unroll while `condition` certainly succeeds. Return whether it then certainly failed."""
        shell = self.shell
        while not shell.pending_jump and self._can_unroll_iteration():
            shell.run_commands(condition, "")
            if shell.status is None:
                shell.analysis.region = Region(shell.analysis.region, min_count=0)
                break
            if not shell.status:
                return True
            self._run_body()
        return False

    def run_arithmetic_loop(self, node: ArithmeticLoop) -> None:
        from approval_gate.analyzers.shell.arithmetic import evaluate_arithmetic, split_tokens

        shell = self.shell
        shell.run_node(node.substitutions, self.stdin)
        evaluate_arithmetic(shell, node.start)
        while not shell.pending_jump and self._can_unroll_iteration():
            result = evaluate_arithmetic(shell, node.test)
            if result == 0:
                return
            if result is None:
                break
            self._run_body()
            evaluate_arithmetic(shell, node.update)
        if not shell.pending_jump:
            names = [token for token in split_tokens(node.update) if token.isidentifier()]
            self._run_uncounted_loop(lambda: widen_variables(shell, names))

    def _run_body(self) -> None:
        region = self.shell.analysis.region
        self.outputs.append(self.shell.run_commands(self.body, self.stdin))
        merge_jumps(self.shell, "continue", region)

    def _can_unroll_iteration(self) -> bool:
        analysis, iteration_count = self.shell.analysis, len(self.outputs)
        if iteration_count == _MAX_ITERATIONS_WITHOUT_REQUEST:
            from approval_gate.model.external_effects import HttpRequest, LibraryCall

            effects = analysis.effects[self.first_effect_index :]
            return any(isinstance(effect, (HttpRequest, LibraryCall)) for effect in effects)
        return iteration_count < MAX_UNROLLED_ITERATIONS and analysis.step_count < MAX_UNROLL_STEPS

    def _run_uncounted_loop(
        self, prepare_iteration: Callable[[], object], max_iterations: int | None = None
    ) -> None:
        """Analyze the body for an unknown number of iterations."""
        analysis = self.shell.analysis
        with BoundedLoop(analysis, max_iterations):
            effect_count = len(analysis.effects)
            if self._run_widening_pass(prepare_iteration):
                # The first pass saw exact values that later iterations do not have.
                analysis.discard_effects(effect_count)
                self._run_widening_pass(prepare_iteration)

    def _run_widening_pass(self, prepare_iteration: Callable[[], object]) -> bool:
        """Run the body once and widen what it changes. Return whether it changed anything."""
        shell, saved_shell = self.shell, self.shell.create_subshell()
        prepare_iteration()
        prepared_shell = shell.create_subshell()
        self._run_body()
        existing_names = {*saved_shell.variables, *saved_shell.arrays}
        changed_names = list_changed_variables(shell, prepared_shell) & existing_names
        has_changed = bool(changed_names) or shell.argv != saved_shell.argv
        merge_branches(shell, [shell.create_subshell(), saved_shell])
        widen_variables(shell, sorted(changed_names))
        return has_changed
