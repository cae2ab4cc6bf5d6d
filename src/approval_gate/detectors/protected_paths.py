"""The set of paths that only a human may change."""

from __future__ import annotations

import sys

from approval_gate._startup import os
from approval_gate._util import files
from approval_gate._util.globs import matches_glob
from approval_gate._util.text import parse_word_set
from approval_gate.config import BUDGET_CONFIG_NAME, CONFIG_NAME, user_paths
from approval_gate.config.project_root import ARCHIVE_NAME
from approval_gate.model.effects import UNKNOWN_MARKER
from approval_gate.storage import file_ownership, layout
from approval_gate.storage.layout import get_head_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.storage.project import Project

# Files that register or disable hooks, under a project or the home directory.
HARNESS_FILES = (
    ".claude/settings.json .claude/settings.local.json .codex/hooks.json .codex/config.toml"
    " .gemini/settings.json .gemini/trustedFolders.json .github/copilot/settings.json"
    " .github/copilot/settings.local.json .copilot/settings.json .copilot/config.json"
    " .cursor/hooks.json .claude/plugins/installed_plugins.json .gemini/.env"
).split()
HARNESS_DIRECTORIES = (
    ".github/hooks .copilot/hooks .opencode/plugins .opencode/plugin .config/opencode/plugins"
    " .claude/approval-gate .claude/plugins/data/approval-gate-approval-gate"
    " .claude/plugins/cache/approval-gate .config/opencode/plugin"
).split()
_SYSTEM_DIRECTORIES = (
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    "/etc/codex",
    "/etc/gemini-cli",
    "/Library/Application Support/GeminiCli",
    "/etc/github-copilot",
    "/etc/cursor",
)
_HARNESS_DIRECTORY_PARTS = tuple(f"/{name}/" for name in HARNESS_DIRECTORIES)
_RECORD_SUFFIXES = (".json", ".jsonl", ".log", ".md", ".txt")
# A directory with one of these words in its name holds sample files, not live settings.
_SAMPLE_WORDS = parse_word_set(
    "test tests testdata testing fixture fixtures example examples template templates sample"
    " samples docs"
)
_MAX_WALK_ENTRIES = 20_000
_IS_CASE_INSENSITIVE = sys.platform in ("darwin", "win32")
_protected_paths_cache: dict[str, ProtectedPaths] = {}


def _normalize_path(path: str) -> str:
    path = path.replace(os.sep, "/")
    return path.lower() if _IS_CASE_INSENSITIVE else path


def _list_harness_paths(names: list[str], root: str) -> list[str]:
    home = user_paths.get_home_directory()
    paths = [
        f"{parent}/{name}" for parent in {root, home, os.path.realpath(home)} for name in names
    ]
    return paths + user_paths.list_overridden_paths(names)


def _list_cache_directories() -> list[str]:
    """Return where the one-file runtime is extracted if the data directory is not writable."""
    name = f"approval-gate-{os.getuid()}" if sys.platform != "win32" else "approval-gate-0"
    parents = {"/tmp", *filter(None, map(os.getenv, ("TMPDIR", "TEMP", "TMP")))}
    return [f"{parent.rstrip('/')}/{name}" for parent in parents]


def _get_cache_key(project: Project) -> tuple[object, ...]:
    """Return what a `ProtectedPaths` depends on, to detect that a cached one is stale."""
    return (
        project.config.explicit_values,
        project.budget.explicit_values,
        project.config.user_config,
        project.budget.user_config,
        user_paths.get_home_directory(),
        project.get_record_path(),
        project.state_path,
        project.ledger_path,
    )


def _list_config_paths(project: Project) -> list[str]:
    configs = project.config, project.budget, project.config.user_config, project.budget.user_config
    return [config.path for config in configs if config]


def _list_protected_files(project: Project) -> list[str]:
    return [
        *_list_config_paths(project),
        *layout.list_configurable_files(project),
        get_head_path(project.ledger_path),
        os.path.join(project.root, ARCHIVE_NAME),
        *_list_harness_paths(HARNESS_FILES, project.root),
    ]


def _list_protected_directories(project: Project) -> list[str]:
    directories = [
        user_paths.get_data_directory(),
        user_paths.PACKAGE_DIRECTORY,
        *_SYSTEM_DIRECTORIES,
        os.path.join(project.root, layout.PRIVATE_DIRECTORY),
        *_list_cache_directories(),
        *_list_harness_paths(HARNESS_DIRECTORIES, project.root),
    ]
    if plugin_root := os.getenv("CLAUDE_PLUGIN_ROOT"):
        directories += [f"{plugin_root}/{name}" for name in ("plugin", "bin", ".claude-plugin")]
    return directories


def _normalize_pattern(pattern: str) -> str:
    path = _normalize_path(os.path.expanduser(pattern)).replace("\\", "/")
    return path.removeprefix("./").rstrip("/")


class ProtectedPaths:
    """The protected paths of one project. They are normalized unless named `original`."""

    def __init__(self, project: Project) -> None:
        paths, directories = _list_protected_files(project), _list_protected_directories(project)
        self.cache_key = _get_cache_key(project)
        self.root, self._original_root = _normalize_path(project.root), project.root
        self.files = frozenset(map(_normalize_path, paths))
        self.file_names = frozenset(path.rpartition("/")[2] for path in self.files)
        self.directories = tuple(_normalize_path(directory) + "/" for directory in directories)
        self.patterns = list(map(_normalize_pattern, project.config.protected_paths))
        self.codex_home = _normalize_path(user_paths.resolve_harness_path(".codex")) + "/"
        self._record_directories = file_ownership.get_record_directories(project)
        self._original_paths = [*sorted(paths), *directories]  # Git compares letter case.
        # Only these are checked for being a symbolic link to a file of another name.
        self._possible_links = [
            *_list_config_paths(project),
            project.state_path,
            project.approved_remotes_path,
        ]

    def contains_path(self, path: str) -> bool:
        """Whether `path` itself is protected, whatever is under it."""
        original_path, path = path, _normalize_path(path)
        if self._is_protected_path(path):
            return True
        # Finding the worktree takes system calls, so other names skip it.
        has_protected_name = path.rpartition("/")[2] in self.file_names or is_harness_path(path)
        if not (self.patterns or has_protected_name):
            return False
        worktree, checkout = self._find_worktree(original_path)
        main_path = _normalize_path(checkout) + path[len(worktree) :]
        return bool(worktree) and self._is_protected_path(main_path)

    def _find_worktree(self, path: str) -> tuple[str, str]:
        """Return another worktree that contains `path`, and the project's own; or empty strings."""
        from approval_gate._util.git_directories import (
            find_checkout_root,
            resolve_common_directory,
            resolve_git_directory,
        )

        worktree = find_checkout_root(os.path.dirname(path))
        checkout = find_checkout_root(self._original_root)
        if not (worktree and checkout) or _normalize_path(worktree) == _normalize_path(checkout):
            return "", ""
        git_directories = map(resolve_git_directory, (worktree, checkout))
        common_directories = map(resolve_common_directory, git_directories)
        repositories = {_normalize_path(os.path.realpath(entry)) for entry in common_directories}
        return (worktree, checkout) if len(repositories) == 1 else ("", "")

    def _is_record_path(self, path: str) -> bool:
        for name, directory in self._record_directories.items():
            if _is_in_directory(path, directory):
                relative_path = path[len(directory) + 1 :]
                if file_ownership.is_gate_file(name, relative_path):
                    return True
                if not self.is_record_directory(directory):
                    continue
                pattern = "".join("*" if char >= UNKNOWN_MARKER else char for char in relative_path)
                if any(
                    matches_glob(pattern, file_pattern)
                    for file_pattern in layout.FILE_PATTERNS[name]
                ):
                    return True
                # Only source code counts as the project's own; any other file may be a record.
                is_source = name == layout.RECORD_DIRECTORY and not path.endswith(_RECORD_SUFFIXES)
                if not (is_source or file_ownership.has_project_files(directory, name)):
                    return True
        return False

    def is_record_directory(self, path: str) -> bool:
        directories = self._record_directories
        call_log_directory = f"{directories[layout.RECORD_DIRECTORY]}/{layout.CALL_LOG_DIRECTORY}"
        candidates = map(_normalize_path, (*directories.values(), call_log_directory))
        return _normalize_path(path) in candidates and not _is_in_directory(f"{self.root}/", path)

    def _is_protected_path(self, path: str) -> bool:
        if (
            path in self.files
            or (path + "/").startswith(self.directories)
            or self._is_record_path(path)
        ):
            return True
        if path.endswith(".config.toml") and path.startswith(self.codex_home):
            return True  # a profile, which can switch hooks off
        relative_path = path[len(self.root) + 1 :] if path.startswith(self.root + "/") else ""
        name = path.rpartition("/")[2]
        # Registered commands search upward for the runtime, so any directory can supply one.
        if name == ARCHIVE_NAME or (relative_path and _is_nested_setting(relative_path, name)):
            return True
        return any(
            _is_pattern_match(pattern, path if os.path.isabs(pattern) else relative_path)
            for pattern in self.patterns
        )

    def find_linked_file(self, path: str) -> str | None:
        """Return the protected file that is a symbolic or hard link to `path`."""
        try:
            file_stat = os.stat(path)
        except (OSError, ValueError):
            return None
        is_possible_link = (
            file_stat.st_nlink > 1 or _normalize_path(os.path.basename(path)) in self.file_names
        )
        for protected_path in self.files if is_possible_link else self._possible_links:
            try:
                if os.path.samestat(file_stat, os.stat(protected_path)):
                    return protected_path
            except OSError:
                continue
        return None

    def _list_fixed_paths(self, inner_path: str) -> list[str]:
        """Return the protected paths with fixed names, also in the worktree of `inner_path`."""
        paths = [*self._original_paths, user_paths.get_secrets_directory()]
        for name, directory in self._record_directories.items():
            paths += [
                f"{directory}/{path}" for path in file_ownership.list_gate_files(directory, name)
            ]
        worktree, checkout = self._find_worktree(inner_path)
        if worktree:
            paths += [
                worktree + path[len(checkout) :]
                for path in paths
                if _is_in_directory(path, checkout)
            ]
        return [os.path.normpath(path) for path in paths]

    def list_paths_under(self, directory: str) -> list[str]:
        """Return the protected paths that exist under `directory`."""
        # A worktree may be removed as a whole, since no hook is then needed in it.
        fixed_paths = self._list_fixed_paths(directory)
        existing_paths = [
            path
            for path in fixed_paths
            if _is_in_directory(path, directory) and os.path.lexists(path)
        ]
        if self.patterns and _is_in_directory(f"{directory}/", self.root):
            existing_paths += self._list_pattern_matches(directory, directory)
        return existing_paths

    def _list_pattern_matches(self, directory: str, main_directory: str) -> list[str]:
        """`main_directory` corresponds to `directory` in the project's own worktree."""
        paths, entry_count = [], 0
        for parent, directories, names in os.walk(directory):
            directories[:] = [name for name in directories if name not in (".git", "node_modules")]
            prefix = _normalize_path(main_directory + parent[len(directory) :])
            paths += [
                os.path.join(parent, name)
                for name in names
                if self._is_protected_path(f"{prefix}/{_normalize_path(name)}")
            ]
            entry_count += len(names) + 1
            if entry_count > _MAX_WALK_ENTRIES:
                break
        return paths

    def list_paths_in_checkout(self, checkout: str, directory: str) -> list[str]:
        """Return protected paths relative to `checkout`, for a command run in `directory`."""
        marker_path = os.path.join(checkout, ".git")
        paths = self._list_fixed_paths(marker_path)
        worktree, main_checkout = self._find_worktree(marker_path)
        root = worktree + self._original_root[len(main_checkout) :]
        for parent in files.list_ancestors(directory):
            if _is_in_directory(parent, root):
                names = (*HARNESS_FILES, *HARNESS_DIRECTORIES, ARCHIVE_NAME)
                paths += filter(self.contains_path, (f"{parent}/{name}" for name in names))
        if self.patterns and _is_in_directory(f"{root}/", checkout):
            paths += self._list_pattern_matches(root, self.root)
        elif self.patterns and _is_in_directory(checkout, root):
            paths += self._list_pattern_matches(checkout, checkout)
        # Git tracks the target of a link under the target's name.
        paths += [os.path.realpath(path) for path in paths if os.path.lexists(path)]
        prefix_length = len(os.path.join(checkout, ""))
        inner_paths = (path for path in paths if _is_in_directory(path, checkout))
        return sorted({path[prefix_length:].replace(os.sep, "/") for path in inner_paths})


def _is_in_directory(path: str, directory: str) -> bool:
    return _normalize_path(path).startswith(_normalize_path(directory).rstrip("/") + "/")


def _is_pattern_match(pattern: str, path: str) -> bool:
    """Whether `pattern` matches `path` or a parent. With no slash, it matches a base name."""
    variants = [pattern, pattern.replace("**/", "")]
    if "/" not in pattern:
        variants.append(f"*/{pattern}")
    return bool(path) and (
        matches_glob(f"{variants[1]}/*", path)
        or matches_glob(f"{pattern}/*", path)
        or any(matches_glob(variant, path) for variant in variants)
    )


def is_harness_path(path: str) -> bool:
    """Whether a harness loads hooks, or settings that disable them, from `path`."""
    return "/." in path and (
        path.endswith(tuple(_normalize_path(f"/{name}") for name in HARNESS_FILES))
        or any(part in f"{path}/" for part in _HARNESS_DIRECTORY_PARTS)
    )


def _is_nested_setting(relative_path: str, name: str) -> bool:
    """Whether it is a config or hook file that an agent started in a subdirectory would load."""
    is_setting = name in (CONFIG_NAME, BUDGET_CONFIG_NAME) or is_harness_path(f"/{relative_path}")
    if not is_setting or "/node_modules/" in f"/{relative_path}":
        return False
    from approval_gate._util.identifiers import split_identifier

    return _SAMPLE_WORDS.isdisjoint(split_identifier(relative_path.rpartition("/")[0]))


def get_protected_paths(project: Project) -> ProtectedPaths:
    protected_paths = _protected_paths_cache.get(project.root)
    if protected_paths is None or protected_paths.cache_key != _get_cache_key(project):
        protected_paths = _protected_paths_cache[project.root] = ProtectedPaths(project)
    return protected_paths
