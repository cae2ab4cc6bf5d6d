"""Programs that search, filter or edit the files in their arguments."""

from __future__ import annotations

from approval_gate._util.text import parse_word_set
from approval_gate.analyzers.analysis_state import AnalysisState
from approval_gate.analyzers.options import Options
from approval_gate.model.effects import (
    DOWNLOADED_MARKER,
    UNKNOWN_EDIT,
    UNKNOWN_MARKER,
    ProcessExecution,
)

_SEARCH_VALUE_OPTIONS = parse_word_set(
    "-e -f --regexp --file -A -B -C -m -g -t --glob --type --include --exclude"
)
# With one of these, a search prints no file content.
_SEARCH_SUMMARY_OPTIONS = ("-l", "-L", "-c", "-q", "--files", "--files-with-matches")
_SED_AWK_VALUE_OPTIONS = ("-e", "-f", "--regexp", "--expression", "--file", "-v", "-F")


def analyze_text_processor(process: ProcessExecution, analysis: AnalysisState) -> str | None:
    """Analyze a program whose operands are a pattern or script, followed by files."""
    program, context, stdin = process.program, process.context, process.stdin
    is_grep = program.endswith("grep")
    is_search = is_grep or program in ("rg", "ag")
    value_options = _SEARCH_VALUE_OPTIONS if is_search else _SED_AWK_VALUE_OPTIONS
    options = Options(
        list(filter(None, process.args)), () if program in ("jq", "yq") else value_options
    )
    has_script_option = options.has_option("-e", "-f", "--regexp", "--expression", "--file")
    paths = options.operands if has_script_option else options.operands[1:]
    if program in ("sed", "gsed", "yq"):
        is_in_place = options.has_option("-i", "-I", "--in-place", "--inplace")
        if is_in_place and not paths:  # in `-i.bak` and `-ie`, the letters after `i` are a suffix
            paths = options.operands
    else:
        is_in_place = "inplace" in process.args and not is_search
    if is_in_place:
        for path in paths:
            previous_text = analysis.read_file(path, context, should_track=False) or ""
            analysis.record_write(path, context, previous_text + UNKNOWN_EDIT)
    elif not (is_search and options.has_option(*_SEARCH_SUMMARY_OPTIONS)):
        analysis.record_reads(paths, context, is_recursive=is_search)
    is_env_file = len(paths) == 1 and ".env" in paths[0]
    if is_grep and (is_env_file or (not paths and "=" in stdin[:200])):
        from approval_gate.analyzers.programs.filters import filter_lines

        return filter_lines(
            options, analysis.read_input_text(paths[0], context) if paths else stdin
        )
    return stdin if program == "sed" and stdin.startswith(DOWNLOADED_MARKER) else None


def analyze_file_reader(process: ProcessExecution, analysis: AnalysisState) -> str | None:
    """Analyze a program that only reads the files in its arguments, such as `head` or `diff`."""
    analysis.record_reads(process.args, process.context)
    if process.program == "cut" and process.stdin and UNKNOWN_MARKER not in process.stdin:
        from approval_gate.analyzers.programs.filters import cut_fields

        return cut_fields(process)
    if (
        process.program in ("head", "tail")
        and process.args
        and process.args[-1].endswith((".csv", ".tsv"))
    ):
        from approval_gate.analyzers.programs.filters import select_lines

        return select_lines(process, analysis)
    return None
