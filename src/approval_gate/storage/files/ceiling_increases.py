"""The amounts that the owner has added to ceilings. Like grants, they are outside the project."""

from __future__ import annotations

from approval_gate._startup import os
from approval_gate.config import user_paths
from approval_gate.model.money import Money
from approval_gate.model.spend import parse_scope
from approval_gate.storage.schema import is_decimal, read_valid_document

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.storage.project import Project

_INCREASES_RECORD = "raises.json"


def get_increases_path(project: Project, is_total: bool) -> str:
    """The increases of the total ceilings are in one file for all projects."""
    if is_total:
        return os.path.join(user_paths.get_data_directory(), _INCREASES_RECORD)
    return user_paths.get_project_record_path(project.root, _INCREASES_RECORD)


def read_increases(project: Project, is_total: bool) -> dict[str, float]:
    """Return the total increase of each scope, least recently changed first."""
    path = get_increases_path(project, is_total)
    return read_valid_document(path, is_decimal, "the ceiling increases")


def read_increase(project: Project, scope: str) -> Money:
    return Money.parse_decimal(read_increases(project, parse_scope(scope)[0]).get(scope, 0))
