"""Programs that print text, which a pipe, a redirection or a substitution may pass on."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.analyzers.analysis_state import MAX_UNROLLED_ITERATIONS, AnalysisState
from approval_gate.analyzers.options import Options
from approval_gate.model.effects import (
    UNKNOWN_MARKER,
    ProcessExecution,
)

_TEMP_PATH_PREFIX = "/tmp/tmp.scratch"
_ESCAPED_PERCENT = "\uff05"  # stands for `%%` while a format is split at `%`


def analyze_echo(process: ProcessExecution, analysis: AnalysisState) -> str:
    args = process.args
    if process.program == "printf":
        return _format_printf_output(args[1:] if args[:1] == ["--"] else args, analysis)
    flags = args[0] if args and args[0] in ("-n", "-e", "-ne", "-en") else ""
    text = " ".join(args[1:] if flags else args)
    if "e" in flags:
        from approval_gate.analyzers.escapes import decode_escapes

        text = decode_escapes(text)
    if process.program == "yes":  # It repeats the line without end.
        return f"{text}\n{analysis.create_unknown_output('yes')}"
    return text if "n" in flags else text + "\n"


def _format_printf_output(args: list[str], analysis: AnalysisState) -> str:
    """Apply the format `args[0]` until every value is used. Each conversion acts as `%s`."""
    from approval_gate.analyzers.escapes import decode_escapes

    template, *values = args or [""]
    prefix, *conversions = decode_escapes(template).replace("%%", _ESCAPED_PERCENT).split("%")
    remaining_values, fragments = iter(values), []
    for _ in range(0, len(values), len(conversions)) if values and conversions else range(1):
        analysis.count_steps(1 + (len(template) >> 8))
        fragments.append(prefix)
        for conversion in conversions:
            fragments += [next(remaining_values, ""), conversion.lstrip("-0123456789.")[1:]]
    return "".join(fragments).replace(_ESCAPED_PERCENT, "%")


def analyze_seq(process: ProcessExecution, analysis: AnalysisState) -> str | None:
    args = process.args
    if len(args) not in (1, 2) or not all(arg.isdecimal() and len(arg) < 9 for arg in args):
        return None
    numbers = range(int(args[0]) if len(args) == 2 else 1, int(args[-1]) + 1)
    if len(numbers) > MAX_UNROLLED_ITERATIONS:
        return None
    return "".join(f"{number}\n" for number in numbers)


def analyze_cat(process: ProcessExecution, analysis: AnalysisState) -> str:
    paths = Options(process.args).operands or ["-"]
    analysis.record_reads(paths, process.context)
    if len(paths) > 8:
        return analysis.create_unknown_output("cat")
    return "".join(
        process.stdin
        if path in ("-", "/dev/stdin")
        else analysis.read_input_text(path, process.context)
        for path in paths
    )


def analyze_tee(process: ProcessExecution, analysis: AnalysisState) -> str:
    options = Options(process.args)
    for path in options.operands:
        if options.has_option("-a", "--append"):
            analysis.record_append(path, process.context, process.stdin)
        else:
            analysis.record_write(path, process.context, process.stdin)
    return process.stdin


def analyze_path_utility(process: ProcessExecution, analysis: AnalysisState) -> str | None:
    program, path = process.program, "".join(Options(process.args).operands[:1])
    if program == "mktemp":
        return f"{_TEMP_PATH_PREFIX}{len(analysis.effects)}"
    if program == "pwd":
        return process.context.cwd
    if UNKNOWN_MARKER in path:
        return None
    if program == "dirname":
        return os.path.dirname(path) or "."
    if program == "basename":
        return os.path.basename(path)
    return path if program == "which" else process.context.normalize_path(path)
