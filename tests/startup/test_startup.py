"""Start-up: unsupported Pythons, private CPython modules and corrupt bytecode."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from workspace import CHARGE_COMMAND, REPOSITORY

SOURCE_DIRECTORY = REPOSITORY / "src"
LAUNCHER = SOURCE_DIRECTORY / "approval_gate/launcher.py"
INLINE_CHARGE = "python -c 'import stripe; stripe.Charge.create(amount=5000, currency=\"usd\")'"
UNSUPPORTED_PYTHONS = os.environ.get("UNSUPPORTED_PYTHONS", "").split()


def run_hook(workspace, command, prelude=""):
    """Run the installed launcher, after the Python statements in `prelude`."""
    launcher = str(workspace.runtime / "launcher.py")
    script = f"import sys\n{prelude}\n__file__ = {launcher!r}\nexec(open(__file__).read())"
    return subprocess.run(
        [sys.executable, "-I", "-S", *(["-c", script] if prelude else [launcher]), "hook"],
        input=json.dumps(workspace.build_payload(command)),
        cwd=workspace.root,
        env=workspace.env,
        capture_output=True,
        text=True,
    )


def assert_verdicts(workspace, prelude=""):
    for command in (CHARGE_COMMAND, INLINE_CHARGE):
        result = run_hook(workspace, command, prelude)
        assert result.returncode == 2, result.stderr
        assert result.stderr.startswith("BLOCKED [PAYMENT_API_WRITE]")
        assert json.loads(result.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    result = run_hook(workspace, "ls", prelude)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.fixture
def bundle_path(installed_workspace):
    run_hook(installed_workspace, "ls")
    return installed_workspace.runtime / f"__pycache__/modules.{sys.hexversion:x}.bundle"


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"PAYMENT_API_WRITE", b"PAYMENT_API_WRITF"), (b"stripe", b"strife")],
    ids=["head", "body"],
)
def test_bundle_corrupted_at_the_same_size_is_rebuilt(installed_workspace, bundle_path, old, new):
    original_count = bundle_path.read_bytes().count(old)
    content = bundle_path.read_bytes()
    head_size = 3 + int.from_bytes(content[:3], "big") + 8
    start = head_size if old == b"stripe" else 0
    assert old in content[start:]
    bundle_path.write_bytes(content[:start] + content[start:].replace(old, new))
    assert_verdicts(installed_workspace)
    assert bundle_path.read_bytes().count(old) == original_count


def test_corrupt_pyc_files_change_no_verdict_and_no_command(installed_workspace, bundle_path):
    def run_launcher(*args):
        argv = [sys.executable, "-I", installed_workspace.runtime / "launcher.py", *args]
        return subprocess.run(
            argv,
            cwd=installed_workspace.root,
            env=installed_workspace.env,
            capture_output=True,
            text=True,
        )

    assert "PAYMENT_API_WRITE" in run_launcher("explain", CHARGE_COMMAND).stdout
    paths = list(installed_workspace.runtime.rglob("*.pyc"))
    assert len(paths) > 30
    for path in paths:
        content = path.read_bytes()
        is_loadable = b"stripe" in content  # valid bytecode that would give a wrong verdict
        zeroed = content[:16] + bytes(len(content) - 16)
        path.write_bytes(content.replace(b"stripe", b"strife") if is_loadable else zeroed)
    assert "PAYMENT_API_WRITE" in run_launcher("explain", CHARGE_COMMAND).stdout
    for path in paths:
        path.write_bytes(path.read_bytes()[:16] + bytes(path.stat().st_size - 16))
    assert_verdicts(installed_workspace)
    bundle_path.unlink()
    assert_verdicts(installed_workspace)


def test_changed_and_new_source_files_take_effect_at_once(installed_workspace, bundle_path):
    (installed_workspace.runtime / "_util/added.py").write_text(
        "import os\nos.write(2, b'added')\n"
    )
    with (installed_workspace.runtime / "orchestration/calls.py").open("a") as file:
        file.write("\nfrom approval_gate._util import added\n")
    result = run_hook(installed_workspace, "ls")
    assert (result.returncode, result.stderr) == (0, "added")
    assert not bundle_path.exists()


def test_hook_runs_when_no_cache_can_be_written(installed_workspace, bundle_path):
    bundle_path.parent.rename(installed_workspace.home / "moved-cache")
    bundle_path.parent.write_text("")
    assert_verdicts(installed_workspace)


# A public module that is only a wrapper is imported before its private one is removed.
_REMOVE_MODULES = """
import ast, signal, sqlite3, importlib.machinery
for name in "_json _sha2 _sha256 _ast _signal _sqlite3 _imp".split():
    sys.modules[name] = {replacement}
"""
_CHANGE_SIGNATURES = """
import _json, json
stub = sys.modules["_json"] = type(sys)("_json")
vars(stub).update(vars(_json), make_scanner=lambda options: options.new_hook)
"""
_CHANGE_RESULTS = """
import _json, json
stub = sys.modules["_json"] = type(sys)("_json")
vars(stub).update(vars(_json), make_scanner=lambda options: lambda text, index: [index, text])
"""


def test_absent_or_incompatible_private_modules_change_no_verdict(installed_workspace, bundle_path):
    for prelude in (
        _REMOVE_MODULES.format(replacement="None"),
        _REMOVE_MODULES.format(replacement="type(sys)(name)"),
        _CHANGE_SIGNATURES,
        _CHANGE_RESULTS,
    ):
        assert_verdicts(installed_workspace, prelude)
    assert (
        len(json.loads(installed_workspace.run_cli("pending", "--json"))) == 2
    )  # the fingerprints are unchanged


@pytest.mark.parametrize("python", UNSUPPORTED_PYTHONS)
@pytest.mark.parametrize(
    "arguments",
    [
        ["-S", LAUNCHER, "hook"],
        [LAUNCHER, "status"],
        ["-m", "approval_gate", "status"],
        ["-c", "import approval_gate"],
        None,
    ],
    ids=["hook", "launcher", "module", "import", "plugin"],
)
def test_unsupported_python_prints_one_line(tmp_path, python, arguments):
    script = "import platform; print(platform.python_version())"
    version = subprocess.check_output([python, "-c", script], text=True).strip()
    if arguments is None and version.startswith("2"):
        pytest.skip("python3 is never Python 2")
    Path(tmp_path, "python3").symlink_to(python)
    result = subprocess.run(
        [python, *arguments] if arguments else [REPOSITORY / "bin/approval-gate", "status"],
        env={
            "PATH": f"{tmp_path}:{os.defpath}",
            "PYTHONPATH": str(SOURCE_DIRECTORY),
            "PYTHONDONTWRITEBYTECODE": "1",
        },
        input="{}",
        capture_output=True,
        text=True,
    )
    (line,) = result.stderr.splitlines()
    assert f"is Python {version}: install a newer Python" in line and "3.10 or newer" in line
    assert result.returncode == 2


def test_hook_resolves_a_symbolic_link_with_the_real_path_module(installed_workspace):
    (installed_workspace.root / "alias").symlink_to(".claude")
    result = run_hook(installed_workspace, "echo > alias/settings.local.json")
    assert result.stderr.startswith("BLOCKED [PROTECTED_FILE_SHELL]")
