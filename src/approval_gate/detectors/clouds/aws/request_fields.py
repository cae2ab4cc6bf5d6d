"""Completes a request's fields, for the rows whose label depends on them."""

from __future__ import annotations

from approval_gate.catalog.operation_keys import normalize_name
from approval_gate.catalog.operations import FREE, find_named_row
from approval_gate.detectors.clouds import AWS
from approval_gate.model.effects import UNKNOWN_MARKER, UNKNOWN_VALUE, ProcessExecution
from approval_gate.model.fields import parse_fields
from approval_gate.model.unknown_words import UnknownWords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate.catalog.operations import OperationRow
    from approval_gate.model.effects import Effect, Field

# The value of one of these names what is set, as in `--attribute instanceType`.
_SELECTOR_FIELDS = ("attribute", "vpcendpointtype", "path")
_TYPE_FIELDS = ("typename", "resourcetype")
# An option with one of these suffixes takes a structure, so an unread value may have any field.
_STRUCTURE_SUFFIXES = tuple(
    "cliinputjson cliinputyaml config configuration capacity specification properties groups"
    " desiredstate patchdocument".split()
)
_DISABLED_VALUES = ("0", "false")


def refine_row(row: OperationRow, effect: Effect, fields: list[Field]) -> OperationRow:
    """Update `fields` in place. Return the resource type's row for Cloud Control, or else `row`."""
    if isinstance(effect, ProcessExecution) and effect.program != "awscurl":
        fields[:] = _iterate_option_fields(effect.args)
    fields += [
        (f"{name}.{member_name}", member_value)
        for name, value in fields
        if value.lstrip().startswith(("{", "["))
        for member_name, member_value in parse_fields(value)
    ]
    fields += [
        (value.replace("/", "."), "")
        for name, value in fields
        if _get_leaf_name(name) in _SELECTOR_FIELDS
    ]
    if row.name == "cloudcontrol CreateResource":
        type_name = next(
            (value for name, value in fields if _get_leaf_name(name) in _TYPE_FIELDS), ""
        )
        row = find_named_row(AWS, *type_name.split("::")) or row
    if row.name == "cognito-idp AdminCreateUser" and any(
        value == "SUPPRESS" for _, value in fields
    ):
        row.label, row.required_fields = FREE, []
    # Scaling to zero, or switching a feature off, raises no charge.
    fields[:] = [
        (name, value)
        for name, value in fields
        if value.lower() not in _DISABLED_VALUES or _get_leaf_name(name) not in row.required_fields
    ]
    return row


def _get_leaf_name(name: str) -> str:
    return normalize_name(name.rpartition(".")[2])


def _iterate_option_fields(args: list[str]) -> Iterator[Field]:
    """Yield each option with its values, and the members of a value in the CLI's shorthand."""
    option, has_value = "", True
    for arg in args:
        value = arg
        if arg.startswith("-"):
            if not has_value:
                yield option, ""
            option, separator, value = arg.partition("=")
            option = option.replace(
                "_", "."
            )  # A cmdlet flattens a structure into `-Parent_Member`.
            has_value = False
            if not separator:
                continue
        elif has_value and isinstance(arg, UnknownWords):
            yield UNKNOWN_VALUE, ""  # It may expand to further options.
        has_value = True
        yield from _iterate_value_fields(option, value)
    if not has_value:
        yield option, ""


def _iterate_value_fields(option: str, value: str) -> Iterator[Field]:
    yield option, value
    if value.startswith(("file://", "fileb://", UNKNOWN_MARKER)):
        if normalize_name(option).endswith(_STRUCTURE_SUFFIXES):
            yield UNKNOWN_VALUE, ""
    elif option == "--cli-input-yaml":
        members = (line.partition(":") for line in value.replace(",", "\n").splitlines())
        yield from ((name, member_value.strip()) for name, _, member_value in members)
    elif not value.lstrip().startswith(("{", "[")):
        for member in value.split(","):
            name, _, member_value = member.rpartition("=")
            if name and UNKNOWN_MARKER not in name:
                yield f"{option}.{name.replace('=', '.')}", member_value.rstrip("}]")
