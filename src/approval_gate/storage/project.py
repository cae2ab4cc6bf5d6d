"""A gated project: its root, its configs and the paths of its records."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.config import (
    BUDGET_CONFIG_NAME,
    CONFIG_NAME,
    TOTAL_CEILING_KEYS,
    BudgetConfig,
    Config,
    GateConfig,
    load_config,
    user_paths,
)
from approval_gate.storage import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.config import ConfigT


class Project:
    """A snapshot. Create a new instance to see a later change to a config or a location.

    A default location that the project uses for its own files is replaced by the same name under
    `layout.PRIVATE_DIRECTORY`. The choice is stable: the replacement is used once it exists, and
    otherwise a location that holds a record stays in use whatever is added to it.
    """

    # Set by `state_path` if the state file's location is replaced and no file is there yet.
    is_state_file_pending = False
    _budget: BudgetConfig | None = None
    _state_path = ""

    def __init__(self, root: str) -> None:
        self.root = root
        self.config = self._load_config("GATE_GUARD_CONFIG", CONFIG_NAME, GateConfig)
        self._directories: dict[tuple[str, str], str] = {}

    @property
    def budget(self) -> BudgetConfig:
        if self._budget is None:
            self._budget = self._load_config(
                "BUDGET_GUARD_CONFIG", BUDGET_CONFIG_NAME, BudgetConfig
            )
            if self._budget.error:
                from approval_gate.config.last_valid_budget import restore_ceilings

                self._budget = restore_ceilings(self._budget)
        return self._budget

    @property
    def state_path(self) -> str:
        if "state_path" in self.config.explicit_values:
            return self._resolve_path(self.config, "state_path")
        if not self._state_path:
            from approval_gate.storage.file_ownership import locate_state_file

            self._state_path, self.is_state_file_pending = locate_state_file(self)
        return self._state_path

    @property
    def approved_remotes_path(self) -> str:
        return self._resolve_path(self.config, "approved_remotes_file")

    @property
    def approved_packages_path(self) -> str:
        return self._resolve_path(self.config, "approved_packages_file")

    @property
    def heartbeat_path(self) -> str:
        """The empty string if the heartbeat is disabled."""
        return self.config.heartbeat_path and self._resolve_path(self.config, "heartbeat_path")

    @property
    def queue_path(self) -> str:
        return self._resolve_path(self.config, "queue_path")

    @property
    def decisions_path(self) -> str:
        return self._resolve_path(self.config, "decisions_path")

    @property
    def ledger_path(self) -> str:
        return self._resolve_path(self.config, "ledger_path")

    @property
    def block_log_path(self) -> str:
        return self._resolve_path(self.config, "blocked_log")

    @property
    def budget_block_log_path(self) -> str:
        return self._resolve_path(self.budget, "blocked_log")

    def get_record_path(self, *names: str) -> str:
        """Return the record directory, joined with `names`."""
        return os.sep.join((self.locate_directory(self.root, layout.RECORD_DIRECTORY), *names))

    def get_budget_path(self, *names: str) -> str:
        """Return the budget's state directory, joined with `names`."""
        return os.sep.join((self._resolve_path(self.budget, "state_dir"), *names))

    def locate_directory(self, parent: str, name: str) -> str:
        """Return the default directory `name` in `parent`, or its replacement."""
        if not (path := self._directories.get((parent, name))):
            prefix = parent.rstrip(os.sep) + os.sep
            path = f"{prefix}{layout.PRIVATE_DIRECTORY}{os.sep}{name}"
            if not (os.access(path, os.F_OK) or _is_project_directory(prefix + name, name)):
                path = prefix + name
            self._directories[parent, name] = path
        return path

    def _load_config(
        self, override_variable: str, name: str, config_type: type[ConfigT]
    ) -> ConfigT:
        """`override_variable` replaces the project's file, and never the user-wide one."""
        path = os.getenv(override_variable)
        path = os.path.abspath(path) if path and os.path.exists(path) else self.root + os.sep + name
        config, user_path = load_config(path, config_type), user_paths.get_user_config_path(name)
        if TOTAL_CEILING_KEYS.isdisjoint(config.explicit_values) and not os.path.lexists(user_path):
            return config
        from approval_gate.config.merging import merge_configs

        return merge_configs(config, user_path)

    def _resolve_path(self, config: Config, key: str) -> str:
        """Return the absolute path for `key`. Only a default location is ever replaced."""
        path: str = getattr(config, key)
        name, *remainder = path.split("/")
        if key in config.explicit_values or name not in layout.DIRECTORY_MARKERS:
            return os.path.normpath(os.path.join(config.directory, os.path.expanduser(path)))
        return os.sep.join((self.locate_directory(config.directory, name), *remainder))


def _is_project_directory(path: str, name: str) -> bool:
    for marker in layout.DIRECTORY_MARKERS[name]:
        if os.access(f"{path}/{marker}", os.F_OK):
            return False
    if not os.access(path, os.F_OK):
        return False
    from approval_gate.storage.file_ownership import is_project_directory

    return is_project_directory(path)
