"""The arguments of a decorated function: their display form, and a digest of their state."""

from __future__ import annotations

import contextlib
import os
import re
import types
from collections.abc import Iterator, Mapping
from typing import Any

from approval_gate._util import UserError
from approval_gate._util.digest import compute_digest
from approval_gate.approvals.fingerprints.key_masking import mask_members
from approval_gate.approvals.fingerprints.key_names import KeyNames
from approval_gate.secrets.redaction import redact_text

MAX_OBJECTS = 2_000_000
_MAX_DISPLAY_DEPTH = 64
# An object that is reached again below this depth is shown by type, which bounds the output.
_MAX_REPEAT_DEPTH = 8
_SCALAR_TYPES = (type(None), bool, float, complex, str, bytes)
_CONTAINER_TYPES = (dict, list, tuple, set, frozenset)


def format_value(
    value: Any, ancestors: tuple[int, ...] = (), visited_objects: dict[int, Any] | None = None
) -> Any:
    """Return JSON-like data for a ticket. An object that defines `__repr__` is left as it is."""
    if isinstance(value, os.PathLike):
        return str(value)
    is_container = isinstance(value, (Mapping, list, tuple, set, frozenset))
    if not is_container and any("__repr__" in vars(base) for base in type(value).__mro__[:-1]):
        return value
    visited_objects = {} if visited_objects is None else visited_objects
    max_depth = _MAX_REPEAT_DEPTH if id(value) in visited_objects else _MAX_DISPLAY_DEPTH
    if id(value) in ancestors or len(ancestors) > max_depth:
        return type(value).__name__
    visited_objects[id(value)], ancestors = value, (*ancestors, id(value))
    if isinstance(value, Mapping):
        return {
            str(key): format_value(item, ancestors, visited_objects) for key, item in value.items()
        }
    if is_container:
        items = [format_value(item, ancestors, visited_objects) for item in value]
        return items if isinstance(value, (list, tuple)) else sorted(items, key=str)
    # The default text is only a memory address. The object may be a client that holds a key.
    names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
    attributes = {name: getattr(value, name, None) for name in names}
    state = str(format_value(attributes, ancestors, visited_objects))
    return f"{type(value).__name__} {redact_text(state)} {compute_digest(state, 16)}"


class _Node:
    """A value whose children are being hashed."""

    def __init__(self, value: Any, children: list[Any]) -> None:
        self.value = value
        self.children: Iterator[Any] = iter(children)
        self.child_digests: list[str] = []

    def compute_digest(self) -> str:
        parts, value_type = self.child_digests, type(self.value)
        if value_type is dict:
            parts = sorted(map("".join, zip(parts[::2], parts[1::2], strict=True)))
        elif value_type in (set, frozenset):
            parts = sorted(parts)
        return compute_digest(f"{_get_qualified_name(value_type)} {' '.join(parts)}")


class StateHasher:
    """Hashes an object graph of any depth. Equal structures have equal digests.

    With `key_names`, idempotency keys are masked, and `has_masked_key` says if there was one.
    """

    def __init__(self, key_names: KeyNames | None = None) -> None:
        self._key_names = key_names
        self.has_masked_key = False
        self.opaque_types: set[str] = set()

    def hash_value(self, value: Any) -> str:
        stack = [_Node(None, [value])]
        depths: dict[int, int] = {}
        # Holding each value stops its id from being reused by a temporary one.
        digests_by_id: dict[int, tuple[str, Any]] = {}
        while True:
            node = stack[-1]
            for child in node.children:
                if type(child) in _SCALAR_TYPES or type(child) is int:
                    text = hex(child) if type(child) is int else repr(self._mask_keys(child))
                    node.child_digests.append(compute_digest(text))
                elif id(child) in digests_by_id:
                    node.child_digests.append(digests_by_id[id(child)][0])
                elif id(child) in depths:
                    cycle_length = len(stack) - depths[id(child)]
                    node.child_digests.append(compute_digest(f"cycle {cycle_length}"))
                elif len(depths) >= MAX_OBJECTS:
                    raise UserError(f"its arguments hold more than {MAX_OBJECTS:,} objects")
                else:
                    depths[id(child)] = len(stack)
                    stack.append(_Node(child, self._list_children(self._mask_keys(child))))
                    break
            else:
                node_digest = stack.pop().compute_digest()
                if not stack:
                    return node_digest
                digests_by_id[id(node.value)] = node_digest, node.value
                stack[-1].child_digests.append(node_digest)

    def _mask_keys(self, value: Any) -> Any:
        if self._key_names is None:
            return value
        masked_value = mask_members(value, self._key_names)
        self.has_masked_key = self.has_masked_key or masked_value is not value
        return masked_value

    def _list_children(self, value: Any) -> list[Any]:
        if type(value) is dict:
            return [part for item in value.items() for part in item]
        if type(value) in _CONTAINER_TYPES:
            return list(value)
        if isinstance(value, (type, types.ModuleType)):
            return [_get_qualified_name(value)]
        if isinstance(value, types.FunctionType):
            cells = [_get_cell_contents(cell) for cell in value.__closure__ or ()]
            return [_get_qualified_name(value), value.__code__, value.__defaults__, cells]
        if isinstance(value, types.CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, types.GeneratorType) and value.gi_frame:
            return [value.gi_code, value.gi_frame.f_lasti, dict(value.gi_frame.f_locals)]
        if isinstance(value, (set, frozenset)):
            return [set(value), _get_attributes(value)]
        with contextlib.suppress(Exception):
            # The pickle protocol exposes the state of extension types, and omits caches.
            reduce_result = value.__reduce_ex__(4)
            if isinstance(reduce_result, str):
                return [reduce_result]
            constructor, args, state, items, pairs = (*reduce_result, None, None, None)[:5]
            return [constructor, args, state, list(items or ()), dict(pairs or ())]
        attributes = _get_attributes(value)
        if isinstance(value, Mapping):
            return [attributes, dict(value)]
        if isinstance(value, memoryview):
            return [value.tobytes()]
        self.opaque_types.update([] if attributes else [type(value).__name__])
        return [attributes, re.sub(r"0x[0-9a-fA-F]{6,}", "", repr(value))]


def _get_qualified_name(definition: Any) -> str:
    name = getattr(definition, "__qualname__", definition.__name__)
    return f"{getattr(definition, '__module__', '')}.{name}"


def _get_cell_contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # The variable is not assigned yet.
        return None


def _get_attributes(value: Any) -> dict[str, Any]:
    attributes = dict(getattr(value, "__dict__", ()))
    for base in type(value).__mro__:
        for name, member in vars(base).items():
            if "__slots__" in vars(base) and isinstance(member, types.MemberDescriptorType):
                attributes[name] = getattr(value, name, None)
    return attributes
