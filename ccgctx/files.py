"""Reading numbered lines and writing atomically."""

import gzip
import os
import re
import secrets
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from ccgctx.errors import InputError
from ccgctx.limits import MAX_LINE_CHARACTERS

StrPath = str | os.PathLike[str]

# What `surrogateescape` makes of a bad byte, and the NULs of UTF-16 read as UTF-8.
_UNDECODED = re.compile("[\udc80-\udcff\0]")


def display_name(path: StrPath | None) -> str:
    """How messages name a file; `None` is standard input."""
    return "<stdin>" if path is None else os.fspath(path)


def read_lines(path: StrPath | None, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield each line with its number, without line ending or byte-order mark.

    `None` reads standard input. A name ending in `.gz` is decompressed.
    """
    name = display_name(path)
    number = 0
    try:
        with _open_text(path, encoding) as stream:
            while line := stream.readline(MAX_LINE_CHARACTERS + 1):
                number += 1
                line = line.removesuffix("\n")
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(f"over {MAX_LINE_CHARACTERS:,} characters", name, number)
                if _UNDECODED.search(line):
                    raise InputError(_wrong_encoding(encoding), name, number)
                yield number, line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(_wrong_encoding(encoding), name, number + 1) from error
    except (OSError, EOFError, LookupError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or str(error), name) from error


def _wrong_encoding(encoding: str) -> str:
    return f"not {encoding} text; save it as UTF-8, or name its encoding with --encoding"


def _open_text(path: StrPath | None, encoding: str) -> TextIO:
    if path is None:
        return open(sys.stdin.fileno(), encoding=encoding, errors="surrogateescape", closefd=False)
    if Path(path).suffix == ".gz":
        return gzip.open(path, "rt", encoding=encoding, errors="surrogateescape")
    return Path(path).open(encoding=encoding, errors="surrogateescape")


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` only once the block has ended without error."""
    target = Path(path).resolve()
    scratch = _scratch_beside(target)
    try:
        with scratch.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", path) from error
    finally:
        if scratch.exists():
            scratch.unlink()


def check_writable(path: StrPath) -> None:
    """Fail now, not after a long run, if `atomic_write` could not write `path`."""
    target = Path(path).resolve()
    scratch = _scratch_beside(target)
    try:
        scratch.touch(exist_ok=False)
        scratch.unlink()
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", path) from error


def _scratch_beside(target: Path) -> Path:
    if target.exists() and not target.is_file():
        raise InputError("cannot write: not a regular file", target)
    return target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
