"""Removes the parts of a tool's output that differ between two runs with the same outcome.

The hook cannot afford to import `re`, so candidates are found with `bytes.find` in a copy of the
text in which every digit is 0.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Span = tuple[int, int]

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_NUMBER, _TIME, _WORD = b"0.,", b"0.,:+-", b"0abcdefghijklmnopqrstuvwxyz_-"
# A file position such as `a.py:10:20:` has the form of a clock time, and is preceded by a colon.
_TIME_PATTERNS = (b"0:00:00", b" 00:00", b"[00:00", b"t00:00")
_DURATION_UNITS = frozenset(
    "ns us µs μs ms s sec secs second seconds m min mins minute minutes h hour hours"
    " it/s kB/s KB/s MB/s".encode().split()
)
_UNIT_PREFIXES = tuple({unit[:1].lower() for unit in _DURATION_UNITS})
# The number that follows one of these is removed.
_NUMBER_KEYS = b"""time elapsed duration took latency _at _ms pid (node: goroutine attempt retry
seed total_tokens tool_uses""".split()
# The word that follows one of these is removed.
_WORD_KEYS = b"""request_id,request-id,request id,requestid,trace_id,trace-id,traceid,chunk id,\
agentid,[ref,/tmp/tmp,/pytest-, at 0x""".split(b",")
# An edit moves the lines of a traceback without changing the error.
_POSITION_KEYS = [b'", line ', b".ts(", b".tsx(", b".cs("] + [
    b".%s:" % extension for extension in b"py js jsx ts tsx go rs rb java kt c cpp php".split()
]
# A time near one of these measures progress, and is kept.
_PROGRESS_KEYS = (b"remaining", b" left", b"eta ", b"eta:", b'eta"', b"out_time")
_CONTEXT_BYTES = 14
_KEY_SUFFIXES = b"stamp econds ms s _ms _s _time".split()
_KEY_SEPARATORS = b"\"':= #"


def remove_volatile_text(text: bytes, is_error: bool) -> bytes:
    """Return `text` without times, durations and pids; an error also loses its positions."""
    shape = text.lower().translate(_DIGITS_TO_ZERO)
    spans = [*_find_times(shape), *_find_durations(shape, text)]
    spans += _find_keyed_values(shape, _NUMBER_KEYS, _NUMBER)
    spans += _find_keyed_values(shape, _WORD_KEYS, _WORD)
    if is_error:
        spans += _find_keyed_values(shape, _POSITION_KEYS, b"0:,")
    elif any(key in shape for key in _PROGRESS_KEYS):
        spans = [span for span in spans if not _is_progress_time(shape, span)]
    parts, offset = [], 0
    for start, end in sorted(spans):
        parts.append(text[offset:start])
        offset = max(offset, end)
    return b"".join([*parts, text[offset:]])


def _is_progress_time(shape: bytes, span: Span) -> bool:
    context = shape[max(span[0] - _CONTEXT_BYTES, 0) : span[1] + _CONTEXT_BYTES]
    return any(key in context for key in _PROGRESS_KEYS)


def _find_all(shape: bytes, pattern: bytes) -> Iterator[int]:
    index = shape.find(pattern)
    while index >= 0:
        yield index
        index = shape.find(pattern, index + len(pattern))


def _find_end(shape: bytes, start: int, characters: bytes) -> int:
    """Return the end of the run of `characters` at `start`, which is at most 64 bytes long."""
    window = shape[start : start + 64]
    return start + len(window) - len(window.lstrip(characters))


def _find_start(shape: bytes, end: int, characters: bytes) -> int:
    window = shape[max(end - 64, 0) : end]
    return end - len(window) + len(window.rstrip(characters))


def _find_times(shape: bytes) -> Iterator[Span]:
    for pattern in _TIME_PATTERNS:
        for index in _find_all(shape, pattern):
            end = _find_end(shape, index + len(pattern), _TIME)
            yield _find_start(shape, index + 1, b"0"), end


def _find_durations(shape: bytes, text: bytes) -> Iterator[Span]:
    for prefix in _UNIT_PREFIXES:
        for pattern in (b"0" + prefix, b"0 " + prefix):
            for index in _find_all(shape, pattern):
                unit_start = index + len(pattern) - 1
                end = _find_end(shape, unit_start, b"abcdefghijklmnopqrstuvwxyz/\xc2\xb5\xce\xbc")
                if text[unit_start:end] in _DURATION_UNITS:  # `100M` is a size.
                    yield _find_start(shape, index + 1, _NUMBER), end


def _find_keyed_values(shape: bytes, keys: list[bytes], characters: bytes) -> Iterator[Span]:
    for key in keys:
        for index in _find_all(shape, key):
            key_end = index + len(key)
            suffixes = [suffix for suffix in _KEY_SUFFIXES if shape.startswith(suffix, key_end)]
            if characters is _NUMBER:
                key_end += max(map(len, suffixes), default=0)
            start = _find_end(shape, key_end, _KEY_SEPARATORS)
            yield start, _find_end(shape, start, characters)
