"""The implementations of `Store` that the contract tests cover. To test another, add it here."""

from contextlib import contextmanager

from approval_gate.storage import open_store
from approval_gate.storage.project import Project


class FileBackend:
    def __init__(self, workspace):
        self.workspace = workspace

    def open_store(self):
        return open_store(Project(str(self.workspace.root)))

    def open_other_store(self):
        """Return the store of another project of the same owner."""
        root = self.workspace.root.with_name("other")
        root.mkdir(exist_ok=True)
        return open_store(Project(str(root)))

    @contextmanager
    def make_unavailable(self):
        """Replace each record file with a symlink loop, which not even root can read."""
        directories = (
            self.workspace.root / "approvals",
            self.workspace.root / ".budget-guard",
            self.workspace.home,
        )
        paths = [path for top in directories for path in top.rglob("*.json*")]
        for path in paths:
            path.rename(f"{path}.saved")
            path.symlink_to(path.name)
        yield
        for path in paths:
            path.with_name(f"{path.name}.saved").replace(path)


BACKENDS = {"files": FileBackend}
