"""A stand-in for `os` on POSIX systems, where importing it costs an eighth of a bare start.

It has the system calls that an ordinary call makes, which `os` also takes from the built-in `posix`
module. Using any other name imports the real module.
"""

# ruff: noqa: F401
from __future__ import annotations

import posix
import sys
from posix import (
    F_OK,
    O_APPEND,
    O_CREAT,
    O_EXCL,
    O_NONBLOCK,
    O_RDONLY,
    O_RDWR,
    O_WRONLY,
    X_OK,
    _exit,
    access,
    chmod,
    close,
    fstat,
    ftruncate,
    getcwd,
    geteuid,
    getpid,
    getuid,
    listdir,
    lseek,
    open,
    read,
    replace,
    scandir,
    stat,
    uname,
    unlink,
    urandom,
    utime,
    write,
)

from approval_gate._startup import fastpath as path

name, sep, pathsep, devnull = "posix", "/", ":", "/dev/null"
SEEK_SET, SEEK_CUR, SEEK_END = range(3)


def getenv(key: str, default: str | None = None) -> str | None:
    if (value := posix.environ.get(key.encode())) is None:
        return default
    return value.decode(sys.getfilesystemencoding(), "surrogateescape")


def __getattr__(attribute: str) -> object:
    if attribute.startswith("__"):  # The import system probes for `__path__`.
        raise AttributeError(attribute)
    import os

    return getattr(os, attribute)
