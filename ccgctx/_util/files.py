"""Reading numbered lines and writing atomically."""

import gzip
import io
import itertools
import os
import re
import secrets
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, TypeVar

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_LINE_CHARACTERS

StrPath = str | os.PathLike[str]
Item = TypeVar("Item")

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


class Lines:
    """A file's lines, for a reader that leaves it to `located` to say where an error is."""

    def __init__(self, path: StrPath | None, encoding: str = "utf-8") -> None:
        self.name = display_name(path)
        self.number = 0
        """The number of the line last read."""
        self._numbered = read_lines(path, encoding)

    def __iter__(self) -> Iterator[str]:
        for number, line in self._numbered:
            self.number = number
            yield line

    def peek(self, count: int) -> list[str]:
        """The next lines, which are still to be read."""
        ahead = list(itertools.islice(self._numbered, count))
        self._numbered = itertools.chain(ahead, self._numbered)
        return [line for _, line in ahead]

    @contextmanager
    def located(self) -> Iterator[None]:
        """Give an error that names no file this file and, unless it names one, the last line."""
        try:
            yield
        except InputError as error:
            if error.path is not None:
                raise
            raise InputError(error.reason, self.name, error.line or self.number or None) from error


def parse_file(
    path: StrPath | None, parse: Callable[[Lines], Iterator[Item]], encoding: str = "utf-8"
) -> Iterator[Item]:
    """What `parse` makes of a file's lines, with the file and line added to its errors."""
    lines = Lines(path, encoding)
    with lines.located():
        yield from parse(lines)


def _wrong_encoding(encoding: str) -> str:
    return f"not {encoding} text; save it as UTF-8, or name its encoding with --encoding"


@contextmanager
def _open_text(path: StrPath | None, encoding: str) -> Iterator[TextIO]:
    if path is None:
        stream = io.TextIOWrapper(sys.stdin.buffer, encoding, "surrogateescape")
        try:
            yield stream
        finally:
            if not stream.closed:
                stream.detach()  # leaves standard input open
    else:
        opener = gzip.open if Path(path).suffix == ".gz" else open
        with opener(path, "rt", encoding=encoding, errors="surrogateescape") as stream:
            yield stream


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
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", path) from error
    finally:
        if scratch.exists():
            scratch.unlink()


@contextmanager
def text_output(path: StrPath | None, inputs: Iterable[StrPath | None] = ()) -> Iterator[TextIO]:
    """Standard output for `None` or `-`; else an atomic UTF-8 file, compressed if named `.gz`.

    Refuses to replace any of `inputs`.
    """
    if path is None or path == "-":
        yield sys.stdout
        return
    if any(source and Path(source).resolve() == Path(path).resolve() for source in inputs):
        raise InputError("this is an input file; write to another", path)
    with atomic_write(path) as binary, ExitStack() as stack:
        target: BinaryIO | gzip.GzipFile = binary
        if Path(path).suffix == ".gz":
            target = stack.enter_context(gzip.GzipFile("", "wb", fileobj=binary, mtime=0))
        stream = io.TextIOWrapper(target, encoding="utf-8", newline="")
        stack.callback(stream.detach)  # flushes, and leaves the closing to `atomic_write`
        yield stream


def make_directory(directory: StrPath) -> Path:
    try:
        Path(directory).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make this folder: {error.strerror}", directory) from error
    return Path(directory)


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
