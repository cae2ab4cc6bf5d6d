"""The fields of a call that decide what its acts do, apart from the content of files.

Only the processes that the call starts itself are described. What those go on to do follows from
their arguments and files, so a change to a code analyzer does not change the description.
"""

from __future__ import annotations

import os

from approval_gate._startup import fastjson
from approval_gate._util.text import parse_word_set
from approval_gate.analyzers.tool_calls import SHELL_TOOLS
from approval_gate.approvals.fingerprints.output_options import (
    OUTPUT_OPTION_PROGRAMS,
    remove_output_options,
)
from approval_gate.model.effects import (
    UNKNOWN_MARKER,
    Effect,
    FileRead,
    FileWrite,
    ProcessExecution,
    ToolInvocation,
)
from approval_gate.model.external_effects import HttpRequest
from approval_gate.model.tool_call import ToolCall
from approval_gate.policy import rules

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate._util import JsonObject
    from approval_gate.evaluation import PolicyEvaluation
    from approval_gate.model.act import Act
    from approval_gate.model.money import Money

_PRESENTATION_ARGUMENTS = parse_word_set(
    "description explanation justification timeout timeout_ms timeoutMs yield_time_ms"
    " max_output_tokens initial_wait run_in_background"
)
_HTTP_CLIENTS = parse_word_set("curl wget http https xh xhs curlie")
_LOOP_KEYWORDS = parse_word_set("for while until select")
# These cannot change what a later command in the call does, except through a redirection.
_PASSIVE_PROGRAMS = parse_word_set(
    "echo printf pwd date ls sleep true cat head tail wc which mkdir"
)
_UNKNOWN_LABEL_CHARACTERS = dict.fromkeys(range(0xF0000, 0xF0080))
_PATH_TERMINATORS = "/\\ \t\n\"':;,)&|"


class DeclaredCall(ToolCall):
    """A call of a decorated function. `arguments` is for display, and may omit object state."""

    arguments_digest = ""
    masked_digest = ""  # The digest without idempotency keys. Empty if the arguments have none.
    opaque_types: tuple[str, ...] = ()  # Types among the arguments whose state cannot be read.


def list_process_chain(effect: Effect) -> list[Effect]:
    """Return `effect` and its ancestors. The last is the one that the call starts itself."""
    chain = [effect]
    while parent := chain[-1].parent:
        chain.append(parent)
    return chain


def get_root_effect(effect: Effect) -> Effect:
    return list_process_chain(effect)[-1]


class CallStructure:
    """`fields` identifies the call, and `effects` are those that can influence its acts.

    `acts` includes allowlisted and tier-lifted acts, so that neither changes the result.
    """

    def __init__(self, evaluation: PolicyEvaluation) -> None:
        self.evaluation = evaluation
        self.acts = [*evaluation.acts, *evaluation.lifted_acts, *evaluation.allowlisted_acts]
        call, all_effects = evaluation.call, evaluation.analysis.effects
        act_roots = {get_root_effect(act.effect) for act in self.acts if act.effect}
        roots = [effect for effect in all_effects if effect in act_roots]
        effect_roots = [get_root_effect(effect) for effect in all_effects]
        file_readers = {
            root
            for effect, root in zip(all_effects, effect_roots, strict=True)
            if isinstance(effect, FileRead)
        }
        # The curl or wget process of each root that is one, or a wrapper such as `timeout` of one.
        self._http_clients: dict[Effect, ProcessExecution] = {
            root: effect
            for effect, root in zip(all_effects, effect_roots, strict=True)
            if isinstance(effect, ProcessExecution)
            and effect.program in OUTPUT_OPTION_PROGRAMS
            and isinstance(root, ProcessExecution)
            and root.argv[-len(effect.argv) :] == effect.argv
        }
        self.is_self_contained = all(_is_self_contained(act, file_readers) for act in self.acts)
        end_index = len(all_effects)
        if roots and all(act.effect for act in self.acts):
            end_index = (
                max(index for index, root in enumerate(effect_roots) if root in act_roots) + 1
            )
        self.effects = all_effects[:end_index]
        entries = {entry for act in self.acts for entry in self._describe_act(act)}
        self.fields: JsonObject = {"acts": sorted(entries)}
        if call.name not in SHELL_TOOLS:
            self.fields["tool"] = self._describe_tool_call()
            return
        self.fields["processes"] = [self._describe_process(root) for root in roots]
        if len(roots) < len(act_roots) or self._depends_on_other_commands(act_roots):
            from approval_gate.approvals.fingerprints.command_text import normalize_command

            cwd = all_effects[0].context.cwd if all_effects else call.cwd
            self.fields["command"] = [
                SHELL_TOOLS[call.name],
                self._relativize_directory(cwd),
                self._normalize_text(normalize_command(evaluation.format_call())),
            ]
        else:
            self.effects = [
                effect
                for effect, root in zip(all_effects, effect_roots, strict=True)
                if root in act_roots
            ]

    def list_act_identities(self, act: Act) -> list[object]:
        """Return what `act` has in common with the same act in a differently written call."""
        if act.targets:
            return [*self._describe_act(act)]
        if (
            isinstance(act.effect, HttpRequest)
            and UNKNOWN_MARKER not in act.effect.url + act.effect.body
        ):
            source: object = [act.effect.method, act.effect.url, _compact_json(act.effect.body)]
        elif act.effect and "processes" in self.fields:
            source = self._describe_process(get_root_effect(act.effect))
        else:
            source = self.fields.get("tool") or self.fields["command"]
        return [[self._describe_act(act), source]]

    def _depends_on_other_commands(self, act_roots: set[Effect]) -> bool:
        """Whether a value, a repeat count or an input of an act is decided outside its process."""
        call = self.evaluation.call
        if SHELL_TOOLS[call.name] != "shell" or not all(act.effect for act in self.acts):
            return True
        if not all(map(_is_determined, act_roots)):
            return True
        if self.is_self_contained and all(act.targets for act in self.acts):
            return False
        separators = dict.fromkeys(map(ord, ";&|(){}"), " ")
        if not _LOOP_KEYWORDS.isdisjoint(
            self.evaluation.format_call().translate(separators).split()
        ):
            return True
        return not self.is_self_contained and any(
            isinstance(effect, FileWrite)
            or (isinstance(effect, ProcessExecution) and effect.program not in _PASSIVE_PROGRAMS)
            for effect in self.effects
            if effect.parent is None and effect not in act_roots
        )

    def _describe_act(self, act: Act) -> list[str]:
        """Return one entry per target, because an allowlist entry splits an act in two."""
        amount = normalize_amount(act.exact_amount)
        details = act.operation.split() if act.rule == rules.GIT_PUSH_UNAPPROVED else []
        return [
            self._normalize_text("\x1f".join([act.rule, target, detail, amount, act.currency]))
            for target in act.targets or [""]
            for detail in details or [""]
        ]

    def _describe_tool_call(self) -> JsonObject:
        call = self.evaluation.call
        fields: JsonObject = {"name": call.name, "cwd": self._relativize_directory(call.cwd)}
        if isinstance(call, DeclaredCall):
            vendors = [act.vendor for act in call.declared_acts or ()]
            return {**fields, "vendors": vendors, "arguments": call.arguments_digest}
        # `description` is a real parameter of a tool that performs the act itself.
        is_wrapper = all(
            act.effect and not isinstance(act.effect, ToolInvocation) for act in self.acts
        )
        ignored_names = _PRESENTATION_ARGUMENTS if is_wrapper else frozenset()
        arguments = {
            name: value for name, value in call.arguments.items() if name not in ignored_names
        }
        encoded_arguments = fastjson.dumps(arguments, sort_keys=True)
        root = fastjson.dumps(self.evaluation.project.root)[1:-1]
        return {**fields, "arguments": _replace_root(encoded_arguments, root)}

    def _describe_process(self, effect: Effect) -> JsonObject:
        context = effect.context
        fields: JsonObject = {
            "host": self._normalize_text(context.host),
            "cwd": self._relativize_directory(context.cwd),
            "env": {name: self._normalize_text(value) for name, value in context.env.items()},
            "repeated": effect.is_repeated,
        }
        if isinstance(effect, ProcessExecution):
            argv = effect.argv
            if client := self._http_clients.get(effect):
                args = remove_output_options(client.program, client.args)
                argv = [*argv[: len(argv) - len(client.args)], *map(_compact_json, args)]
            fields["argv"] = [self._normalize_text(arg) for arg in argv]
            fields["stdin"] = self._normalize_text(effect.stdin)
        return fields

    def _relativize_directory(self, directory: str) -> str:
        if UNKNOWN_MARKER in directory:
            return self._normalize_text(directory)
        return os.path.relpath(os.path.realpath(directory), self.evaluation.project.root)

    def _normalize_text(self, text: str) -> str:
        """Remove the project root, and the analyzers' prose labels of unknown values."""
        if UNKNOWN_MARKER in text:
            text = text.translate(_UNKNOWN_LABEL_CHARACTERS)
        return _replace_root(text, self.evaluation.project.root)


def normalize_amount(amount: Money | None) -> str:
    """Return the digits without trailing zeros in the fraction, or "" for an unknown amount."""
    text = "" if amount is None else amount.format_decimal()
    return text.rstrip("0").rstrip(".") if "." in text else text


def _replace_root(text: str, root: str) -> str:
    prefix, *segments = text.split(root)
    return prefix + "".join(
        ("\0" if segment[:1] in _PATH_TERMINATORS else root) + segment for segment in segments
    )


def _is_determined(root: Effect) -> bool:
    """Whether `root` is a process that runs once, and all of whose inputs are known."""
    if not isinstance(root, ProcessExecution) or root.is_repeated:
        return False
    inputs = " ".join([*root.argv, root.stdin, root.context.cwd, *root.context.env.values()])
    # A process substitution appears as a path whose content another command supplies.
    return UNKNOWN_MARKER not in inputs and "/dev/fd/" not in inputs


def _is_self_contained(act: Act, file_readers: set[Effect]) -> bool:
    """Whether one command line states the whole act, which then needs no script or input file."""
    effect = act.effect
    process = effect.parent if isinstance(effect, HttpRequest) else effect
    if not isinstance(process, ProcessExecution):
        return False
    root = get_root_effect(process)
    if not isinstance(root, ProcessExecution) or root.argv[-len(process.argv) :] != process.argv:
        return False
    if not _is_determined(root):
        return False
    if isinstance(effect, HttpRequest):
        return process.program in _HTTP_CLIENTS and root not in file_readers
    if act.rule == rules.GIT_PUSH_UNAPPROVED:
        return True
    # A restore takes its package names and versions from manifests.
    command_line = " ".join(process.args)
    return bool(act.targets) and all(
        mentions_package(command_line, target) for target in act.targets
    )


def mentions_package(text: str, target: str) -> bool:
    """Whether `text` spells out the name and the source in a package target."""
    separators = dict.fromkeys(map(ord, "_.:"), "-")
    dependency = target.partition(":")[2].removeprefix("index=")
    parts = [part.rpartition("://")[2] for part in dependency.split("@")]
    normalized_text = text.lower().translate(separators)
    return all(part.lower().translate(separators) in normalized_text for part in parts)


def _compact_json(text: str) -> str:
    """Remove the whitespace between the tokens of a JSON object. Other text is unchanged."""
    if not text.startswith("{") or "\\" in text or fastjson.parse_leading_object(text) is None:
        return text
    segments = text.split('"')
    segments[::2] = ["".join(segment.split()) for segment in segments[::2]]
    return '"'.join(segments)
