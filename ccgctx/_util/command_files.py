"""What the running command reads and writes: the one guard against changing an input."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ccgctx._util.errors import InputError

StrPath = str | os.PathLike[str]
_Identity = tuple[int, int]
"""A file's device and inode, which all its names and links share."""


@dataclass
class _Command:
    inputs: set[_Identity] = field(default_factory=set)
    outputs: set[_Identity] = field(default_factory=set)
    encodings: dict[str, str] = field(default_factory=dict)
    has_read_stdin: bool = False


_running: list[_Command] = []


@contextmanager
def guarded() -> Iterator[None]:
    """Within the block, no file may be both read and written, in either order."""
    _running.append(_Command())
    try:
        yield
    finally:
        _running.pop()


def note_input(file: StrPath | int, name: StrPath | None = None) -> None:
    """Record a path, or a descriptor with its `name`, as read."""
    if _running and (identity := _identity(file)):
        _running[-1].inputs.add(identity)
        _refuse_overlap(identity, file if name is None else name)


def note_output(file: StrPath | int, name: StrPath | None = None) -> None:
    if _running and (identity := _identity(file)):
        _running[-1].outputs.add(identity)
        _refuse_overlap(identity, file if name is None else name)


def claim_stdin() -> None:
    """A second reader would find standard input empty, and say nothing."""
    if _running:
        if _running[-1].has_read_stdin:
            raise InputError("only one of a command's files can be standard input")
        _running[-1].has_read_stdin = True


def set_encoding(path: str, encoding: str) -> None:
    """Give a file, every file of a folder, or `-`, an encoding of its own."""
    _running[-1].encodings[os.path.realpath(path)] = encoding


def own_encoding(path: StrPath) -> str | None:
    """The encoding set for `path`, or else for the nearest folder above it."""
    encodings = _running[-1].encodings if _running else {}
    real = os.path.realpath(path) + os.sep if encodings else ""
    holders = [holder for holder in encodings if real.startswith(holder + os.sep)]
    return encodings[max(holders, key=len)] if holders else None


def shares_encoding(path: StrPath) -> bool:
    """Whether a command reads `path` in an encoding that was not named for this file."""
    return bool(_running) and os.path.realpath(path) not in _running[-1].encodings


def _identity(file: StrPath | int) -> _Identity | None:
    """`None` for a file still to be made, and for a terminal or a pipe, which hold nothing."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _refuse_overlap(identity: _Identity, name: StrPath | int) -> None:
    if identity in _running[-1].inputs and identity in _running[-1].outputs:
        raise InputError("writing here would overwrite an input file; choose another", str(name))
