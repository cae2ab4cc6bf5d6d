"""Builds the bundle that `bundle.BundleFinder` imports from."""

import ast
import glob
import marshal
import os
import sys
import time
from collections.abc import Container
from typing import TYPE_CHECKING, Any, cast

from approval_gate._startup import bundle
from approval_gate._startup.bundle import compute_checksum, get_source_version

if TYPE_CHECKING:
    from approval_gate._startup.bundle import Entry

_PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
_BUNDLE_PATH = f"{_PACKAGE_DIRECTORY}__pycache__{os.sep}modules.{sys.hexversion:x}.bundle"
_EXCLUDED_DIRECTORIES = "cli data install integrations reports server verify __pycache__".split()
# Each key is loaded together with the modules that its functions nearly always import. With their
# top-level imports they form one record, in which they share a read and their strings. A module
# belongs to the first group that reaches it. A record under 128 kB reuses the memory of the
# previous one, which saves page faults.
_MODULE_GROUPS = {
    "storage.files.store": ("storage.project", "storage.local.heartbeat", "config.project_root"),
    "evaluation": ("detectors.key_files",),
    "__main__": ("hook", "harnesses.claude", "storage.files.store", "budget.enforcer"),
    # Each of these is also imported alone, and must not bring a larger record with it.
    "_util.document_access": (),
    "_util.file_writes": (),
    "_util.identifiers": (),
    "catalog": (),
    "catalog.manifests": (),
    "config.gate_command": (),
    "model.events": (),
    "policy.rules": (),
    "storage.file_ownership": (),
    "analyzers.language_dispatch": (
        "analyzers.shell.interpreter",
        "analyzers.program_dispatch",
        "analyzers.programs.text_processors",
        "detectors.commands",
    ),
    "analyzers.programs.git": ("detectors.git",),
    "detectors.protected_files": ("catalog.manifests",),
    "budget.loop_results": ("loops.result_rules", "harnesses.results"),
    "harnesses.translation": (),
    "harnesses.records": (),
    "harnesses.usage_reader": (),
    "harnesses.codex": (),
    "harnesses.copilot": (),
    "harnesses.gemini": (),
    "harnesses.opencode": (),
    "config.validation": (),
    "config.merging": (),
}


class _AnnotationRemover(ast.NodeTransformer):
    """Removes what only a type checker reads, which would otherwise be loaded on every call."""

    def visit(self, node: ast.AST) -> ast.AST:
        # Expressions are most of the tree, and hold no annotation.
        return node if isinstance(node, ast.expr) else ast.copy_location(super().visit(node), node)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        return ast.Pass() if node.module == "__future__" else node

    def visit_If(self, node: ast.If) -> ast.AST:
        if isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING":
            node.test = ast.copy_location(ast.Constant(False), node)
            node.body = [ast.copy_location(ast.Pass(), node)]
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """A dataclass or a named tuple takes its fields from annotations, so they stay as text."""
        base_names = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
        has_fields = node.decorator_list or "NamedTuple" in base_names
        for index, statement in enumerate(node.body):
            if has_fields and isinstance(statement, ast.AnnAssign):
                annotation = ast.Constant(ast.unparse(statement.annotation))
                statement.annotation = ast.copy_location(annotation, statement)
            else:
                node.body[index] = cast(ast.stmt, self.visit(statement))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.Assign([node.target], node.value) if node.value else ast.Pass()

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)


def build_bundle() -> None:
    """Write the bundle, unless another process is doing so or the directory is read-only."""
    try:
        compute_checksum(b"")
    except Exception:
        return  # without this private function, hooks use `.pyc` files
    # Exclusive creation is the lock. One that a killed process leaves expires within a minute.
    temporary_path = f"{_BUNDLE_PATH}.{int(time.time()) // 60}"
    try:
        os.makedirs(os.path.dirname(_BUNDLE_PATH), exist_ok=True)
        for path in set(glob.glob(f"{glob.escape(_BUNDLE_PATH)}.*")) - {temporary_path}:
            os.unlink(path)
        with open(temporary_path, "xb") as file:
            file.write(_serialize_bundle())
        os.replace(temporary_path, _BUNDLE_PATH)
    except OSError:
        pass


def _parse_without_annotations(path: str) -> ast.Module:
    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    _AnnotationRemover().visit(tree)
    return tree


def _remove_columns(tree: ast.Module) -> None:
    """Column offsets are a fifth of the bytecode. Line numbers are kept."""
    for node in ast.walk(tree):
        if isinstance(node, (ast.expr, ast.stmt)):
            node.col_offset = node.end_col_offset = -1


def _list_imports(name: str, tree: ast.Module, module_names: Container[str]) -> tuple[str, ...]:
    """Return the modules to load before the module `name`, each after its packages."""
    dotted_names = [
        f"{node.module}.{alias.name}"
        for node in tree.body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]
    group = _MODULE_GROUPS.get(name.partition(".")[2], ())
    dotted_names += [f"approval_gate.{member}" for member in group]
    prefixes = (
        ".".join(parts[:length])
        for parts in (dotted_name.split(".") for dotted_name in dotted_names)
        for length in range(2, len(parts) + 1)
    )
    return tuple(sys.intern(prefix) for prefix in dict.fromkeys(prefixes) if prefix in module_names)


def _list_sources() -> dict[str, str]:
    """Return the path in the package of each module that a hook can import, by module name."""
    sources = {}
    for directory, subdirectories, names in os.walk(_PACKAGE_DIRECTORY):
        subdirectories[:] = [name for name in subdirectories if name not in _EXCLUDED_DIRECTORIES]
        for path in (os.path.join(directory, name) for name in names if name.endswith(".py")):
            relative_path = path.removeprefix(_PACKAGE_DIRECTORY)
            name = f"approval_gate.{relative_path[:-3].replace(os.sep, '.')}"
            sources[sys.intern(name.removesuffix(".__init__"))] = relative_path
    return sources


def _serialize_record(value: Any) -> bytes:
    # `marshal` indexes each object that has several references, as the compiler's constants do.
    data = marshal.dumps(marshal.loads(marshal.dumps(value)))
    return len(data).to_bytes(3, "big") + data + compute_checksum(data)


def _assign_groups(imports: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """Return the group of each module that is in one."""
    groups: dict[str, str] = {}
    for group in (f"approval_gate.{name}" for name in _MODULE_GROUPS):
        pending = [group, "approval_gate", "approval_gate._startup.fastos"]
        while pending:
            if (name := pending.pop()) not in groups:
                groups[name] = group
                pending += imports[name]
    return groups


def _build_entry(name: str, sources: dict[str, str], has_columns: bool = True) -> "Entry":
    path = _PACKAGE_DIRECTORY + sources[name]
    # The version is read first, so that an edit during the build leaves the entry stale.
    version, tree = get_source_version(path) or (0, 0), _parse_without_annotations(path)
    if not has_columns:
        _remove_columns(tree)
    code = compile(tree, sources[name], "exec", optimize=2)
    return sources[name], version, _list_imports(name, tree, sources), code


def _serialize_bundle() -> bytes:
    sources = _list_sources()
    module_entries = {name: _build_entry(name, sources) for name in sources}
    groups = _assign_groups({name: imports for name, (_, _, imports, _) in module_entries.items()})
    # Removing columns is slow, so only the modules of an ordinary call are compiled again.
    module_entries |= {name: _build_entry(name, sources, has_columns=False) for name in groups}
    records: dict[str, dict[str, Any]] = {}
    for name in groups | sources:  # A search of `offset_table` finds the first names fastest.
        records.setdefault(groups.get(name, name), {})[name] = module_entries[name]
    offset_table, body = "\n", bytearray()
    for entries in records.values():
        offset_table += "".join(f"{name.partition('.')[2]} {len(body)}\n" for name in entries)
        body += _serialize_record(entries)
    _, finder_version, _, finder_code = module_entries[bundle.__name__]
    return _serialize_record((finder_code, (finder_version, offset_table))) + body
