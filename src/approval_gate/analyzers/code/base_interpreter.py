"""The base of every language's interpreter: process state, element access and call dispatch."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate._util import LimitError, files
from approval_gate._util.text import parse_word_set
from approval_gate.analyzers.code.core.containers import copy_environment
from approval_gate.analyzers.code.core.control_flow import PathEnd
from approval_gate.analyzers.code.core.function_calls import CallFlow
from approval_gate.analyzers.code.core.operators import apply_operator, get_truth
from approval_gate.analyzers.code.core.serialization import flatten_fields, format_text
from approval_gate.analyzers.code.core.values import (
    ABSENT,
    FALSY_VALUE,
    MORE_ITEMS,
    Function,
    LibraryModel,
    LibraryValue,
    Namespace,
    NativeFunction,
    convert_to_items,
    convert_to_mapping,
    get_item,
    has_fixed_length,
    is_callable,
    is_exact,
    join_values,
    map_options,
    may_be_function,
    merge_mappings,
)
from approval_gate.analyzers.code.libraries.builtin_functions import call_builtin_function
from approval_gate.analyzers.code.libraries.builtin_methods import (
    call_builtin_method,
    call_environment_method,
)
from approval_gate.analyzers.code.libraries.calls import analyze_library_call
from approval_gate.analyzers.code.libraries.client_settings import record_setting
from approval_gate.model.effects import UNKNOWN_VALUE, ExecutionContext, create_unknown
from approval_gate.model.possible_values import OneOf, get_options
from approval_gate.model.unknown_words import UnknownWords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from approval_gate.analyzers.analysis_state import AnalysisState
    from approval_gate.analyzers.code.core.values import Invocation, ValueMap

MAX_MODULES = 2_000
MAX_SOURCE_BYTES = 12 << 20
_ENVIRONMENT_PATHS = frozenset(
    {
        ("os", "environ"),
        ("process", "env"),
        ("Bun", "env"),
        ("Deno", "env"),
        ("import", "meta", "env"),
        ("ENV",),
        ("$ENV",),
        ("$_ENV",),
        ("$_SERVER",),
    }
)
_MOCK_LIBRARIES = parse_word_set(
    "unittest mock mocker monkeypatch responses requests_mock respx httpretty aioresponses vcr moto"
    " jest vi vitest @jest sinon nock msw fetch-mock WebMock VCR"
)
_OPTION_PARSERS = parse_word_set("argparse optparse docopt fire meow cac OptionParser")
_DRY_RUN_NAMES = ("dry_run", "dryRun", "dry-run", "--dry-run")


class BaseInterpreter(CallFlow):
    """Interprets one process abstractly, and adds its effects to `analysis`."""

    language = ""
    source_suffixes: tuple[str, ...] = ()
    should_keep_patches = False  # whether a mock stays active after its block ends

    def __init__(self, argv: list[str], context: ExecutionContext, analysis: AnalysisState) -> None:
        super().__init__(analysis)
        self.argv: list[str] = [argv[0], *map(_convert_argv_word, argv[1:])]
        # These five are written through `store_entry`, so that a branch can undo the write.
        self._context_cell = {"context": context}
        self.library_settings: dict[str, ValueMap] = {}  # assignments to each library's globals
        self.mocked_names: ValueMap = {}  # True for each dotted name that a mock replaces
        self.browser_page: ValueMap = {}  # has the "url" that a browser opened last
        self.row_limits: dict[Invocation, Any] = {}  # of each database cursor's last query

        self.env_file_values: ValueMap = {}  # read from env files without being exported
        self.modules: dict[str, Any] = {}  # by path
        self.open_files: set[str] = set()  # paths that are open for writing
        self.listeners: dict[str, list[Any]] = {}  # by event name
        # The classes that a library may instantiate, by method name and then by id.
        self.managed_methods: dict[str, dict[int, Namespace]] = {}
        self.has_managed_classes = False
        self.deferred_calls = []
        self.source_size = 0
        self._is_short_h_declared = False  # whether the program gives `-h` its own meaning

    def call_namespace(self, callee: Namespace, args: list[Any], keywords: ValueMap) -> Any:
        """Instantiate a class, or call an instance."""
        raise NotImplementedError

    def get_member(self, receiver: Any, name: str) -> Any:
        raise NotImplementedError

    # The process

    @property
    def context(self) -> ExecutionContext:
        return self._context_cell["context"]

    def set_context(self, context: ExecutionContext) -> None:
        self.store_entry(self._context_cell, "context", context)

    def run_program(self, main: Callable[[], Any]) -> None:
        """Run `main`, and then the calls that it deferred, even if it exits."""
        region = self.analysis.region
        for action in (main, self._run_deferred_calls):
            try:
                action()
            except PathEnd:
                pass
            self.analysis.region = region

    def _run_deferred_calls(self) -> None:
        for deferred_call in self.deferred_calls[:]:
            deferred_call()

    def exit_on_help_flag(self, flag: str = "--help") -> None:
        """Exit, as an option parser does, if the arguments contain `flag`."""
        if flag in self.argv[1:]:
            self.exit_program()

    def _check_help_flags(self, target: LibraryValue, args: list[Any]) -> None:
        """Handle a call into an option parser that is not modelled."""
        self.exit_on_help_flag()
        if any(_declares_short_h(text) for _, text in flatten_fields(args)):
            self._is_short_h_declared = True
        is_parse = target.name.startswith("parse") or target.library in ("docopt", "meow")
        if is_parse and not self._is_short_h_declared:
            self.exit_on_help_flag("-h")

    def start_process(self, name: str, args: list[Any], keywords: ValueMap | None = None) -> Any:
        """Analyze a call of the process function `name`, and return the process's output."""
        from approval_gate.analyzers.code.libraries.processes import analyze_process_call

        return analyze_process_call(self, name, args, keywords or {})

    def is_environment(self, value: Any) -> bool:
        return isinstance(value, LibraryValue) and value.attribute_path in _ENVIRONMENT_PATHS

    def get_env_variable(self, name: Any, default: Any = None) -> Any:
        """A variable may be set outside the tool call, so `default` is only one of its options."""

        def get_variable(name: str) -> Any:
            value = name
            if is_exact(name):
                value = self.context.env.get(name, create_unknown(f"${name}"))
            return value if is_exact(value) or default is None else join_values([value, default])

        return map_options(get_variable, format_text(name))

    def set_env_variable(self, name: Any, value: Any) -> None:
        """Set an environment variable, or unset it if `value` is ABSENT."""

        def set_variable(name: Any) -> None:
            env = {**self.context.env, format_text(name): format_text(value)}
            if value is ABSENT:
                del env[format_text(name)]
            self.set_context(self.context.replace_env(env))

        self.branch_on_value(name, set_variable)

    # Modules

    def load_module(self, path: str, run_source: Callable[[str], Any]) -> None:
        """Analyze the module at `path` with `run_source`, or report it as unread."""
        analysis = self.analysis
        source = analysis.read_file(path, self.context)
        if source is None:
            self.modules[path] = UNKNOWN_VALUE
            analysis.report_unread_code([path], self.language, self.context)
            return
        self.source_size += len(source)
        if len(self.modules) >= MAX_MODULES:
            raise LimitError(f"it imports more than {MAX_MODULES:,} modules")
        if self.source_size > MAX_SOURCE_BYTES:
            raise LimitError(f"it imports more than {MAX_SOURCE_BYTES >> 20} MB of source")
        effect_count = len(analysis.effects)
        try:
            self.run_nested_call(lambda: run_source(source))
        finally:
            self.import_effects.update(analysis.effects[effect_count:])

    def import_by_prefix(self, prefix: str, import_file: Callable[[str], Any]) -> Any:
        """Analyze an import of any one file whose path starts with `prefix`."""
        directory, name_prefix = os.path.split(self.context.resolve_path(prefix))
        names = files.list_directory(self.context.get_local_path(directory) or "") if prefix else []
        paths = [
            os.path.normpath(os.path.join(directory, name))
            for name in names
            if name.startswith(name_prefix) and name.endswith(self.source_suffixes)
        ]
        import_arms = [lambda path=path: import_file(path) for path in paths]
        return self.run_branches([lambda: UNKNOWN_VALUE, *import_arms])

    # Containers

    def get_element(self, container: Any, key: Any, default: Any = ABSENT) -> Any:
        """Return `container[key]`, or `default` for a missing key."""

        def get_container_item(container: Any, key: Any) -> Any:
            if self.is_environment(container):
                return self.get_env_variable(key)
            if key in _DRY_RUN_NAMES and isinstance(container, (LibraryValue, str)):
                # An option parser that is not modelled still reports a flag that was passed.
                return "--dry-run" in self.argv[1:] or UNKNOWN_VALUE
            is_object = isinstance(container, Namespace)
            return get_item(container, key, UNKNOWN_VALUE if is_object else default)

        if type(container) is OneOf:
            container = join_values([option for option in container.options if option is not None])
        return map_options(get_container_item, container, key)

    def set_element(self, container: Any, key: Any, value: Any) -> None:
        """Assign `container[key]` or the attribute `key`. A `value` of ABSENT deletes it."""

        def set_in_container(container: Any) -> None:
            self.branch_on_value(key, lambda key: self._set_item(container, key, value))

        self.branch_on_value(container, set_in_container)

    def _set_item(self, container: Any, key: Any, value: Any) -> None:
        if self.is_environment(container):
            self.set_env_variable(key, value)
        elif isinstance(container, LibraryValue):
            if container.name == "loc" and container.invocations and not isinstance(key, list):
                container.invocations[-1].has_added_rows = True
            record_setting(self, container, format_text(key), value)
        elif isinstance(container, Function):
            self.store_entry(container.attributes, format_text(key), value)
        elif isinstance(container, dict) and is_exact(key):
            self.store_entry(container, str(key), value)
        elif isinstance(container, dict):
            self.invalidate_container(container)
            self.store_entry(container, MORE_ITEMS, join_values([value, UNKNOWN_VALUE]))
        elif isinstance(container, list):
            is_index = type(key) is int and -len(container) <= key < len(container)
            items = container[:]
            if is_index and has_fixed_length(items):
                items[key] = value
            else:
                items = [join_values([*items, value, MORE_ITEMS])]
            self.store_entry(container, None, items)

    def update_mapping(self, mapping: ValueMap, overrides: ValueMap) -> None:
        for key, value in merge_mappings(mapping, overrides).items():
            if mapping.get(key, ABSENT) is not value:
                self.store_entry(mapping, key, value)

    def spread_arguments(self, value: Any) -> list[Any]:
        """Return `[*value]`."""
        items = convert_to_items(value)
        self.analysis.count_steps(len(items) >> 6)
        return items

    def spread_mapping(self, base: ValueMap, value: Any) -> ValueMap:
        """Return `{**base, **value}`."""
        if not self.is_environment(value):
            return merge_mappings(base, convert_to_mapping(value))
        from approval_gate.analyzers.env_files import add_default_variables

        file_values = {
            name: item
            for name, item in base.items()
            if self.env_file_values.get(name, ABSENT) is item
        }
        context = add_default_variables(file_values, self.context)
        return merge_mappings(base, copy_environment(context))

    def yield_values(self, items: list[Any], scope: Namespace) -> Any:
        """A generator runs to its end when it is called, and returns a list of what it yields."""
        yielded_values = scope.get_yielded_values()
        self.store_entry(yielded_values, None, yielded_values + items)
        return UNKNOWN_VALUE

    # Operators

    def apply_binary_operator(self, operator: str, left: Any, right: Any) -> Any:
        self.analysis.count_steps(len(get_options(left)) * len(get_options(right)) >> 2)
        return apply_operator(operator, left, right, self.language)

    def apply_short_circuit(self, left: Any, is_or: bool, evaluate_right: Callable[[], Any]) -> Any:
        """Return `left or right` if `is_or`, and otherwise `left and right`."""
        left_options = [
            option
            for option in get_options(left)
            if get_truth(option, self.language) in (is_or, None)
        ]
        truth = get_truth(left, self.language)
        if truth is None and not is_or:
            left_options = [option if is_exact(option) else FALSY_VALUE for option in left_options]
        skips_right = None if truth is None else truth == is_or
        result = self.run_conditional(
            skips_right, lambda: join_values(left_options), evaluate_right
        )
        if is_or and truth is None and get_options(result)[-1] is True:
            return True  # in `unknown or True`, only the truth of the result matters
        return result

    # Calls

    def call_value(self, callee: Any, args: list[Any], keywords: ValueMap) -> Any:
        if isinstance(callee, Function):
            return self.call_function(callee, args, keywords)
        if isinstance(callee, LibraryValue):
            return self.call_library(callee, args, keywords)
        if isinstance(callee, NativeFunction):
            return callee.call(args, keywords)
        if isinstance(callee, Namespace):
            return self.call_namespace(callee, args, keywords)
        if isinstance(callee, LibraryModel):
            return callee.call_method("__call__", args, keywords)
        if type(callee) is OneOf:
            return self.branch_on_value(callee, lambda item: self.call_value(item, args, keywords))
        return call_builtin_method(self, UNKNOWN_VALUE, "", args, keywords)

    def call_library(self, target: LibraryValue, args: list[Any], keywords: ValueMap) -> Any:
        if target.library in _MOCK_LIBRARIES:
            from approval_gate.analyzers.code.libraries.mocks import call_mock_library

            return call_mock_library(self, target, args, keywords)
        if target.library in _OPTION_PARSERS:
            self._check_help_flags(target, args)
        result = call_builtin_function(self, target, args, keywords)
        return analyze_library_call(self, target, args, keywords) if result is ABSENT else result

    def call_method(self, receiver: Any, name: str, args: list[Any], keywords: ValueMap) -> Any:
        if type(receiver) is OneOf:
            return self.branch_on_value(
                receiver, lambda option: self.call_method(option, name, args, keywords)
            )
        if isinstance(receiver, LibraryModel):
            return receiver.call_method(name, args, keywords)
        if self.is_environment(receiver):
            return call_environment_method(self, name, args, keywords)
        if isinstance(receiver, (LibraryValue, str)) and self.has_managed_classes:
            from approval_gate.analyzers.code.libraries.managed_classes import call_managed_method

            if (result := call_managed_method(self, receiver, name, args, keywords)) is not ABSENT:
                return result
        if isinstance(receiver, LibraryValue):
            return self.call_library(receiver.get_member(name), args, keywords)
        if isinstance(receiver, Namespace):
            member = self.get_member(receiver, name)
            if isinstance(member, LibraryValue) and not receiver.has_member(name):
                return self._call_inherited_method(receiver, name, args, keywords)
            if not isinstance(member, str) or type(member) is OneOf:
                return self.call_value(member, args, keywords)
        return call_builtin_method(self, receiver, name, args, keywords)

    def _call_inherited_method(
        self, receiver: Namespace, name: str, args: list[Any], keywords: ValueMap
    ) -> Any:
        """Call a method that `receiver` inherits from a library's class."""
        if name == "start" and receiver.kind == "instance" and receiver.has_method("run"):
            return self.call_method(receiver, "run", [], {})  # a thread
        return self.call_method(receiver.find_library_base(), name, args, keywords)

    def run_callbacks(self, receiver: Any, name: str, args: list[Any], keywords: ValueMap) -> Any:
        """Analyze the functions that `receiver.name(...)` runs. Return its result, or ABSENT."""
        path = receiver.attribute_path if isinstance(receiver, LibraryValue) else ()
        is_emit = name == "emit" or "emit" in path
        if not is_emit and not any(map(_may_contain_function, (*args, *keywords.values()))):
            return ABSENT
        from approval_gate.analyzers.code.libraries.callbacks import analyze_callbacks

        return analyze_callbacks(self, receiver, name, args, keywords)

    def bind_arguments(
        self, callee: Any, bound_args: list[Any], bound_keywords: ValueMap
    ) -> NativeFunction:
        def call_bound_function(args: list[Any], keywords: ValueMap) -> Any:
            return self.call_value(callee, [*bound_args, *args], {**bound_keywords, **keywords})

        return NativeFunction(call_bound_function)

    def register_managed_class(self, cls: Namespace) -> None:
        """Record that a library may create instances of `cls` and call their methods."""
        for name, member in cls.items():
            if is_callable(member) and not name.startswith("__"):
                self.managed_methods.setdefault(name, {})[id(cls)] = cls
                self.has_managed_classes = True
        for base in cls.bases:
            if isinstance(base, Namespace):
                self.register_managed_class(base)


def _convert_argv_word(word: str) -> str:
    return OneOf((str(word), MORE_ITEMS)) if isinstance(word, UnknownWords) else word


def _may_contain_function(value: Any) -> bool:
    if type(value) is dict:
        return any(map(is_callable, value.values()))
    return may_be_function(value)


def _declares_short_h(text: str) -> bool:
    """Whether `text`, an option's declaration or a usage message, has a `-h` that is not help."""
    lines = [line.replace(",", " ").split() for line in text.splitlines() if "--help" not in line]
    return text == "h" or any("-h" in words for words in lines)
