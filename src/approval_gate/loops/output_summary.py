"""Reduces a tool's output to the digests and flags that loop detection keeps."""

from __future__ import annotations

from approval_gate._util.digest import compute_digest
from approval_gate.loops.volatile_text import remove_volatile_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from approval_gate.model.call_result import CallResult

_DIGEST_LENGTH = 7
_EDGE_BYTES = 32768  # Between the two edges of a longer output, every digit is ignored.
_MAX_ECHO_BYTES = 4096
_MAX_STATUS_BYTES, _MAX_REPLY_BYTES = 400, 1024
_MIN_ID_LENGTH, _MAX_INCIDENTAL_IDS = 5, 3
_DIGITS = b"0123456789"
_PUNCTUATION = b"!\"#$%&'()*+,:;<=>?@[\\]^`{|}~/\n"
_PUNCTUATION_TO_SPACE = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
# A pipe hides a command's exit status, and many tools report a failure as an ordinary result.
_ERROR_MARKERS = (
    *(b"Traceback (most", b"Error: ", b"Exception: ", b"error: ", b"error[", b"error TS"),
    *b"FAILED,FAIL ,FAIL:,ERR!,ERROR,fatal: ,FATAL,panic: ,not found".split(b","),
)
# These count in a short reply, in any letter case.
_FAILURE_PHRASES = (
    *b"could not,couldn't,unable to,cannot ,failed to,rejected,invalid ,denied,[error]".split(b","),
    *(b'"error": "', b'"success": false', b'"ok": false', b'"valid": false'),
)
_PENDING_WORDS = frozenset(
    b"pending running queued progress in_progress waiting starting processing creating building"
    b" provisioning deploying containercreating yet".split()
)


class OutputSummary:
    """`digest` ignores volatile text. `loose_digest` also ignores echoes, ids, code and order."""

    def __init__(self, result: CallResult, may_hide_error: bool) -> None:
        text = result.output.encode("utf-8", "replace").strip()
        if text.startswith(b"Exit code "):  # A failure with no output must have the length 0.
            text = text.partition(b"\n")[2]
        self.length = len(text)
        if self.length > 2 * _EDGE_BYTES:
            text = _shorten_middle(text)
        self.is_error = result.is_error or (may_hide_error and _reports_error(text))
        text = remove_volatile_text(text, self.is_error)
        self.digest = self.loose_digest = compute_digest(b" ".join(text.split()), _DIGEST_LENGTH)
        self.is_pending = self.length <= _MAX_STATUS_BYTES and not _PENDING_WORDS.isdisjoint(
            _split_words(text.lower())
        )
        if self.is_error or len(text) <= _MAX_REPLY_BYTES:
            words = _split_words(_remove_source_lines(text) if self.is_error else text)
            own_words = _remove_ids(_remove_echoes(words, result), self.is_error)
            self.loose_digest = compute_digest(b" ".join(sorted(own_words)), _DIGEST_LENGTH)


def _remove_source_lines(text: bytes) -> bytes:
    """Remove the code that an error quotes, which changes with every edit."""
    lines = text.split(b"\n")
    if b"\nE   " in text:  # pytest
        lines = [line for line in lines[:-1] if line.startswith((b"E  ", b"FAILED"))] + lines[-1:]
    elif b"Traceback (most" in text:
        lines = [line for line in lines if not line.startswith(b"    ")]
    else:  # A code frame, as in `> 12 | f()`.
        lines = [line for line in lines if not line.lstrip(b" >0123456789").startswith(b"| ")]
    return b"\n".join(lines)


def _remove_echoes(words: list[bytes], result: CallResult) -> list[bytes]:
    input_words = {
        word
        for value in _iterate_values(result.call.arguments if result.call else None)
        for word in _split_words(value[:_MAX_ECHO_BYTES].encode("utf-8", "replace"))
    }
    return [word for word in words if word not in input_words]


def _remove_ids(words: list[bytes], is_error: bool) -> list[bytes]:
    """Remove long numbers and generated tokens, unless there are so many that they are the data."""
    ids = {
        word
        for word in words
        if not word.isalpha() and _is_id(word.rpartition(b"_")[2].replace(b"-", b""))
    }
    if len(ids) > _MAX_INCIDENTAL_IDS and not is_error:
        return words
    return [word for word in words if word not in ids]


def _is_id(word: bytes) -> bool:
    """Whether digits are mixed into `word`, unlike in `test_case12`, `TS2307` or `a1.py`."""
    stem = word.rstrip(_DIGITS)
    return word.isalnum() and not stem.isalpha() and len(word) >= _MIN_ID_LENGTH


def _shorten_middle(text: bytes) -> bytes:
    """Replace the middle of `text` with its digest, which is cheaper than normalizing it."""
    # Cutting at line ends keeps the parts equal when a number changes its length.
    start = text.find(b"\n", _EDGE_BYTES // 2, _EDGE_BYTES) + 1 or _EDGE_BYTES
    end = text.rfind(b"\n", -_EDGE_BYTES, -_EDGE_BYTES // 2) + 1 or len(text) - _EDGE_BYTES
    middle_digest = compute_digest(text[start:end].translate(None, _DIGITS))
    return b" ".join((text[:start], middle_digest.encode(), text[end:]))


def _reports_error(text: bytes) -> bool:
    if any(marker in text for marker in _ERROR_MARKERS):
        return True
    if len(text) <= _MAX_STATUS_BYTES and any(map(text.lower().__contains__, _FAILURE_PHRASES)):
        return True
    count = text.rpartition(b" failed")[0][-8:].rpartition(b" ")[2]  # As in "3 failed".
    return count.isdigit() and int(count) > 0


def _split_words(text: bytes) -> list[bytes]:
    return (text.translate(_PUNCTUATION_TO_SPACE) + b" ").replace(b". ", b" ").split()


def _iterate_values(value: object, depth: int = 0) -> Iterator[str]:
    """Yield the text of the first scalars in the arguments `value`."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        for element in value[:16] if depth < 3 else ():
            yield from _iterate_values(element, depth + 1)
    elif isinstance(value, (str, int, float)):
        yield str(value)
