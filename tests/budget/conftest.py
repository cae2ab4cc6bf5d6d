import time

import pytest
from budget_runs import Run
from workspace import Workspace

from approval_gate.cli import main


@pytest.fixture
def run(workspace):
    return Run(workspace)


@pytest.fixture
def other_workspace(workspace):
    return Workspace(workspace.root.parent, "other")


@pytest.fixture
def run_cli(workspace, capsys):
    def run_command(command, target=workspace, expected_status=0):
        status = main([*command.split(), "--target", str(target.root)])
        output = "".join(capsys.readouterr())
        assert (status or 0) == expected_status, output
        return output

    return run_command


@pytest.fixture
def set_date(monkeypatch):
    """Return a function that moves the clock to noon of a past date."""
    read_time, convert_local, convert_utc = time.time, time.localtime, time.gmtime

    def move_clock(date):
        offset = time.mktime(time.strptime(f"{date} 12", "%Y-%m-%d %H")) - read_time()
        monkeypatch.setattr(time, "time", lambda: read_time() + offset)
        for name, convert in (("localtime", convert_local), ("gmtime", convert_utc)):
            monkeypatch.setattr(
                time, name, lambda seconds=None, convert=convert: convert(seconds or time.time())
            )

    return move_clock
