"""Reading numbered lines and writing atomically. `None` and `-` are the standard streams."""

import codecs
import errno
import gzip
import io
import itertools
import os
import re
import shlex
import signal
import stat
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO, TypeVar

from ccgctx._util.command_files import StrPath as StrPath
from ccgctx._util.command_files import (
    claim_stdin,
    note_input,
    note_output,
    own_encoding,
    shares_encoding,
)
from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_LINE_CHARACTERS

Item = TypeVar("Item")

# What `surrogateescape` makes of a bad byte, and the NULs of UTF-16 read as UTF-8.
_UNDECODED = re.compile("[\udc80-\udcff\0]")
_GZIP_START = "\x1f\udc8b"
_LINES_THAT_PROVE_UTF8 = 20
_ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGQUIT")]
_scratch_files: set[Path] = set()


def is_standard(path: StrPath | None) -> bool:
    return path is None or path == "-"


def may_pause(path: StrPath | None) -> bool:
    """Whether an input is a pipe, a terminal or the like, whose next line may be long in coming."""
    try:
        mode = os.stat(sys.stdin.fileno() if is_standard(path) else path or "").st_mode  # noqa: PTH116
    except (OSError, ValueError):
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def is_compressed(path: StrPath | None) -> bool:
    return Path(path or "").suffix.lower() == ".gz"


def display_name(path: StrPath | None) -> str:
    """How messages name an input file."""
    return "<stdin>" if path is None or path == "-" else os.fspath(path)


def read_lines(path: StrPath | None, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield each line with its number, without line ending or byte-order mark.

    A name ending in `.gz` is decompressed. An encoding that the command line gave this file
    overrides `encoding`.
    """
    name = display_name(path)
    encoding = own_encoding(path or "-") or encoding
    number = 0
    try:
        with _open_text(path, encoding) as stream:
            lines: Iterable[str] = iter(lambda: stream.readline(MAX_LINE_CHARACTERS + 1), "")
            if shares_encoding(path or "-") and not codecs.lookup(encoding).name.startswith(
                "utf-8"
            ):
                lines = _unless_utf8(lines, encoding, name)
            for number, line in enumerate(lines, 1):
                line = line.removesuffix("\n")
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(f"over {MAX_LINE_CHARACTERS:,} characters", name, number)
                if number == 1 and line.startswith(_GZIP_START):
                    raise InputError("compressed with gzip; unpack it, or give it as NAME.gz", name)
                if "\0" in line if line.isascii() else _UNDECODED.search(line):
                    raise InputError(_wrong_encoding(encoding, path), name, number)
                yield number, line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(_wrong_encoding(encoding, path), name, number + 1) from error
    except (OSError, EOFError, LookupError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or str(error), name) from error


def _wrong_encoding(encoding: str, path: StrPath | None) -> str:
    setting = shlex.quote(f"{path or '-'}=NAME")
    return (
        f"not {encoding} text. Save it as UTF-8, or name this file's encoding, such as cp1252 or "
        f"utf-16, with --encoding {setting}"
    )


def _unless_utf8(lines: Iterable[str], encoding: str, name: str) -> Iterator[str]:
    """Refuse UTF-8 under an encoding that was meant for another file, which would garble it."""
    remaining = enumerate(lines, 1)
    utf8_lines = []
    for number, line in remaining:
        data = line.encode(encoding, "surrogateescape")
        if not data.isascii():
            if _UNDECODED.search(data.decode("utf-8", "surrogateescape")):
                yield line
                yield from (later for _, later in remaining)
                return
            utf8_lines.append(number)
        if len(utf8_lines) == _LINES_THAT_PROVE_UTF8:
            break
        yield line
    if utf8_lines:
        advice = f"name only the files that need it, with --encoding FILE={encoding}"
        raise InputError(f"this is UTF-8, which {encoding} garbles; {advice}", name, utf8_lines[0])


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


@contextmanager
def open_input(path: StrPath | None) -> Iterator[BinaryIO]:
    """A file's bytes. Every input is opened here, so that the guard knows of it."""
    if path is None or path == "-":
        claim_stdin()
        with suppress(io.UnsupportedOperation):
            note_input(sys.stdin.fileno(), display_name(path))
        yield sys.stdin.buffer
    else:
        note_input(path)
        with Path(path).open("rb") as stream:
            yield stream


@contextmanager
def _open_text(path: StrPath | None, encoding: str) -> Iterator[TextIO]:
    with open_input(path) as binary:
        source = gzip.GzipFile(fileobj=binary) if is_compressed(path) else binary
        stream = io.TextIOWrapper(source, encoding, "surrogateescape")
        try:
            yield stream
        finally:
            if not stream.closed:
                stream.detach()  # leaves standard input open


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """A stream whose bytes reach `path` only once the block has ended without error."""
    with _output(path) as stream:
        if is_device(path):  # a zip is written by seeking back, which a pipe cannot do
            yield (whole := io.BytesIO())
            stream.write(whole.getbuffer())
        else:
            yield stream


@contextmanager
def text_output(path: StrPath | None, inputs: Iterable[StrPath | None] = ()) -> Iterator[TextIO]:
    """An atomic UTF-8 file, compressed if named `.gz`, or a device.

    `inputs` are guarded even if the command stops reading before it comes to them.
    """
    for source in filter(None, inputs):
        note_input(source)
    if path is None or path == "-":
        yield sys.stdout
        return
    with _output(path) as binary, ExitStack() as stack:
        target: BinaryIO | gzip.GzipFile = binary
        if is_compressed(path):
            target = stack.enter_context(gzip.GzipFile("", "wb", fileobj=binary, mtime=0))
        stream = io.TextIOWrapper(target, encoding="utf-8", newline="")
        stack.callback(stream.detach)  # flushes, and leaves the closing to `_output`
        yield stream


def check_writable(path: StrPath) -> None:
    """Fail now, not after a long run, if `path` cannot be written. It can no longer be read."""
    note_output(path)
    if not is_device(path):
        with _write_errors(path), _scratch_beside(Path(path).resolve()) as scratch:
            scratch.touch(exist_ok=False)


def is_device(path: StrPath) -> bool:
    """Whether `path` is a pipe, a terminal or the like, which is written to and never replaced."""
    if path == "-" or _descriptor(path) is not None:
        return True
    return os.path.exists(path) and not (Path(path).is_file() or Path(path).is_dir())  # noqa: PTH110


def make_directory(directory: StrPath) -> Path:
    try:
        Path(directory).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make this folder: {error.strerror}", directory) from error
    return Path(directory)


def copy_into(folder: StrPath, sources: Iterable[Path]) -> list[Path]:
    """Copy files into `folder`, or none if one would replace a file that differs."""
    copies = {Path(folder, source.name): source.read_bytes() for source in sources}
    missing = [path for path in copies if not path.is_file()]
    for path, content in copies.items():
        if path not in missing and path.read_bytes() != content:
            raise InputError("already exists and differs; choose another folder", path)
    make_directory(folder)
    for path in missing:
        with atomic_write(path) as stream:
            stream.write(copies[path])
    return list(copies)


@contextmanager
def _output(path: StrPath) -> Iterator[BinaryIO]:
    note_output(path)
    with _write_errors(path):
        if path == "-":
            yield sys.stdout.buffer
        elif is_device(path):
            # Opening /dev/stdout afresh would empty the file to which the shell appends it.
            number = _descriptor(path)
            with open(path if number is None else os.dup(number), "wb") as stream:  # noqa: PTH123
                yield stream
        else:
            target = Path(path).resolve()
            with _scratch_beside(target) as scratch:
                with scratch.open("xb") as stream:
                    yield stream
                    stream.flush()
                    os.fsync(stream.fileno())
                if target.exists():
                    scratch.chmod(target.stat().st_mode)
                scratch.replace(target)


def _descriptor(path: StrPath) -> int | None:
    """The open file for which `path` stands, as /dev/stdout does for 1."""
    link, seen = Path(path).absolute(), set()
    with suppress(OSError):  # the last of the chain is no link
        while link not in seen:
            seen.add(link)
            folder = os.path.realpath(link.parent)
            if link.name.isdecimal() and folder == os.path.realpath("/dev/fd"):
                return int(link.name)
            link = folder / link.readlink()
        raise InputError("cannot write: this link leads back to itself", path)
    return None


@contextmanager
def _write_errors(path: StrPath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has all that it wants
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", path) from error


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    """A name that is gone after the block, even if the process is told to end within it."""
    if target.is_dir():
        raise OSError(errno.EISDIR, "not a regular file")
    scratch = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.partial")

    def remove_and_end(number: int, _: object) -> None:
        remove_scratch_files()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as stack:
        for number in _ENDING_SIGNALS:
            is_main = threading.current_thread() is threading.main_thread()
            if is_main and signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, remove_and_end))
        _scratch_files.add(scratch)
        stack.callback(_scratch_files.discard, scratch)
        stack.callback(scratch.unlink, missing_ok=True)
        yield scratch


def remove_scratch_files() -> None:
    """For a process that is about to end in the middle of writing."""
    for scratch in list(_scratch_files):
        scratch.unlink(missing_ok=True)
