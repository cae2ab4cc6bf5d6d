"""Imports the hook's modules from one file of bytecode, because imports are most of a call's cost.

The bundle is only a cache. It is a series of records, each a size (3 bytes), marshalled data and a
checksum (8 bytes). `launcher.py` verifies and executes the first, which holds this module's code
and the offset of each module's record. A stale or corrupt module is compiled from its source, and
the next call rebuilds the bundle.
"""

from __future__ import annotations

import gc
import marshal
import sys

if sys.platform == "win32":
    import os as _system
else:
    import posix as _system  # See `fastos`.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any, BinaryIO, TypeAlias

    # The source's path in the package, its version, the modules to load first and its bytecode.
    Entry: TypeAlias = tuple[str, tuple[int, int], tuple[str, ...], CodeType]

_EXTENSION_MODULES = ("_json", "_sha2", "_sha256", "fcntl")  # Every call imports these.


class BundleFinder:
    """A `sys.meta_path` finder and loader for the package in `directory`."""

    def __init__(self, directory: str, file: BinaryIO, offset_table: str) -> None:
        self._directory = directory
        # A path that is relative to a descriptor resolves faster. Windows does not support that.
        self._source_prefix = directory
        self._directory_descriptor: int | None = None
        if sys.platform != "win32":
            self._source_prefix = ""
            self._directory_descriptor = _system.open(directory, _system.O_RDONLY)
        self._bundle_path = file.name
        self._file = file
        self._body_offset = file.tell()
        self._entries: dict[str, Entry] = {}  # Those that are read and not yet executed.
        self._offset_table = offset_table  # `NAME OFFSET` lines, which load faster than a dict.

    def find_spec(self, name: str, _path: object, _target: object = None) -> ModuleSpec | None:
        if name in _EXTENSION_MODULES:
            return _find_extension_spec(name)
        return self._find_module_spec(name) if name.partition(".")[0] == "approval_gate" else None

    def _find_module_spec(self, name: str) -> ModuleSpec | None:
        entry = self._entries.get(name) or self._read_entry(name)
        is_current = entry and entry[1] == get_source_version(
            self._source_prefix + entry[0], self._directory_descriptor
        )
        if not (is_current or self._compile_source(name)):
            return None
        # `importlib.machinery` has the same class, but importing it reads three files.
        spec_type: Any = type(sys.__spec__)
        spec: ModuleSpec = spec_type(name, self)
        # Every import statement tests this attribute, and its absence costs an exception.
        spec._initializing = False  # type: ignore[attr-defined]
        return spec

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        relative_path, _, imports, code = self._entries.pop(module.__name__)
        module.__file__ = path = self._directory + relative_path
        if path.endswith("__init__.py"):
            module.__path__ = [path[: -len("/__init__.py")]]
        for name in imports:
            if name not in sys.modules and (spec := self._find_module_spec(name)):
                self._preload_module(spec)
        exec(code, module.__dict__)

    def _preload_module(self, spec: ModuleSpec) -> None:
        """Import a dependency directly, without the locks and search of an `import` statement."""
        name = spec.name
        module = sys.modules[name] = type(sys)(name)
        module.__spec__ = spec
        try:
            self.exec_module(module)
        except BaseException:  # The import may be retried, as after a RecursionError.
            del sys.modules[name]
            raise
        package, _, attribute = name.rpartition(".")
        setattr(sys.modules[package], attribute, module)

    def _find_record_offset(self, name: str) -> int | None:
        key = f"\n{name.partition('.')[2]} "
        if (start := self._offset_table.find(key)) < 0:
            return None
        return int(self._offset_table[start + len(key) : self._offset_table.find("\n", start + 1)])

    def _read_entry(self, name: str) -> Entry | None:
        """Add the record of the module `name` to `_entries`, unless it is absent or corrupt."""
        if (offset := self._find_record_offset(name)) is not None:
            self._file.seek(self._body_offset + offset)
            data = self._file.read(int.from_bytes(self._file.read(3), "big"))
            if self._file.read(8) == compute_checksum(data):
                self._entries = marshal.loads(data) | self._entries
        return self._entries.get(name)

    def _compile_source(self, name: str) -> bool:
        """Replace the entry of the module `name`. Return whether its source exists."""
        import os

        stem = name.partition(".")[2].replace(".", os.sep)
        for relative_path in os.path.join(stem, "__init__.py"), f"{stem}.py":
            if version := get_source_version(self._directory + relative_path):
                with open(self._directory + relative_path, "rb") as source:
                    code = compile(source.read(), source.name, "exec", dont_inherit=True)
                self._entries[name] = relative_path, version, (), code
                if self._find_record_offset(name) is not None:
                    self._delete_bundle()
                return True
        return False

    def _delete_bundle(self) -> None:
        import io
        import os

        try:
            # Windows cannot delete an open file, so keep a copy of it in memory.
            with self._file as file:
                file.seek(0)
                self._file = io.BytesIO(file.read())
            os.unlink(self._bundle_path)
        except OSError:
            pass


def _find_extension_spec(name: str) -> ModuleSpec | None:
    """Locate a standard extension module without listing its directory, or return None."""
    try:
        from _frozen_importlib_external import EXTENSION_SUFFIXES, spec_from_file_location
    except ImportError:
        return None
    path = f"{sys.path[0]}/{name}{EXTENSION_SUFFIXES[0]}"
    return spec_from_file_location(name, path) if get_source_version(path) else None


def compute_checksum(data: bytes) -> bytes:
    """Return the SipHash of `data`. Every public checksum would load a shared library."""
    from _imp import source_hash

    return source_hash(0, data)


def get_source_version(
    path: str, directory_descriptor: int | None = None
) -> tuple[int, int] | None:
    try:
        status = _system.stat(path, dir_fd=directory_descriptor)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _install_bundle_finder(file: BinaryIO, index: tuple[Any, ...]) -> None:
    """Raise ImportError, so that the launcher uses `.pyc` files, if the bundle does not apply."""
    directory = __file__.removesuffix("launcher.py")
    bundled_version, offset_table = index
    source_version = get_source_version(f"{directory}_startup/bundle.py")
    if sys.argv[1:2] != ["hook"] or source_version != bundled_version:
        file.close()
        raise ImportError("the bundle is stale, or the command is not `hook`")
    gc.disable()  # The process is short-lived.
    sys.meta_path.insert(0, BundleFinder(directory, file, offset_table))
    # `_find_extension_spec` looks in `sys.path[0]`. Without `-I`, `sys.path` also has `directory`,
    # whose `secrets` would hide the standard module.
    sys.path.sort(key=lambda path: (f"{path}/" == directory, not path.endswith("lib-dynload")))


if __name__ == "__main__":  # `launcher.py` executes this code with its own globals.
    _install_bundle_finder(globals()["file"], globals()["index"])
