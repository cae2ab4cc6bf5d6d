"""Stops an unattended AI agent before it pays, signs up, installs, pushes or loops."""

# Python 2.7 must parse this file, so that every entry point reaches the version check.
import sys

if sys.version_info < (3, 10):
    _message = (
        "approval-gate needs Python 3.10 or newer, but {} is Python {}: install a newer Python "
        "and run `approval-gate install` with it, or put it first on PATH as python3"
    ).format(sys.executable, sys.version.split()[0])

    def _print_error(kind, error, traceback, previous_hook=sys.excepthook, message=_message):
        """If the ImportError is not caught, print one line and exit 2, which blocks a tool call."""
        import sys  # Python 2.7 clears the globals of a module whose import fails

        if str(error) != message or hasattr(sys, "ps1"):
            return previous_hook(kind, error, traceback)
        sys.stderr.write(message + "\n")
        sys.exit(2)

    sys.excepthook = _print_error
    raise ImportError(_message)

__version__ = "0.1.0"
__all__ = ["Blocked", "Gate", "Verdict"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from approval_gate.gate import Blocked, Gate, Verdict


def __getattr__(name):
    # type: (str) -> object
    if name not in __all__:
        raise AttributeError("module {!r} has no attribute {!r}".format(__name__, name))
    from approval_gate import gate

    return getattr(gate, name)
