"""The container of every model and checkpoint: a zip of one JSON header and `.npy` arrays."""

import io
import json
import math
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, atomic_write, open_input
from ccgctx._util.limits import MAX_MODEL_BYTES
from ccgctx._util.packing import Layout, pack, unpack
from ccgctx._util.threads import thread_pool

Arrays = Mapping[str, NDArray[Any]]
Contents = tuple[dict[str, Any], dict[str, NDArray[Any]]]
"""A header and arrays."""

_HEADER = "header.json"


def write_archive(
    path: StrPath,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Arrays,
    *,
    packed: bool = False,
) -> None:
    """Write atomically. Equal contents give equal bytes: members carry no time.

    A `packed` archive is smaller, and slower to write.
    """
    if packed:
        parts = {name: pack(array) for name, array in arrays.items()}
        header = {**header, "packed": {name: layout for name, (layout, _) in parts.items()}}
        arrays = {name: data for name, (_, data) in parts.items()}
    with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        text = json.dumps(
            {"kind": kind, "format_version": version, **header}, separators=(",", ":")
        )
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)


class VersionError(InputError):
    """The file was written by a ccgctx that this one cannot follow."""


def read_archive(
    path: StrPath,
    kind: str,
    version: int,
    migrations: Mapping[int, Callable[[Contents], Contents]] | None = None,
) -> Contents:
    """The header and arrays, checked against the zip's checksums but not for their meaning.

    `migrations` turn the contents of each earlier version into those of the next.
    """
    try:
        # A checkpoint is the one file that a command reads in order to replace it.
        source = Path(path).open("rb") if "checkpoint" in kind else open_input(path)  # noqa: SIM115
        with source as stream, zipfile.ZipFile(_seekable(stream)) as archive:
            # Stored members cannot expand to more than the file's own size.
            if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                raise ValueError("compressed member")
            header = json.loads(archive.read(_HEADER))
            found_kind, found_version = header.pop("kind"), header.pop("format_version")
            arrays = {
                name.removesuffix(".npy"): _decode_array(archive.read(name))
                for name in archive.namelist()
                if name != _HEADER
            }
        layouts = {name: Layout(*fields) for name, fields in header.pop("packed", {}).items()}
        if sum(abs(layout.size) for layout in layouts.values()) > MAX_MODEL_BYTES:
            raise ValueError("too large")
        with thread_pool(2) as pool:
            unpacked = pool.map(unpack, layouts.values(), [arrays[name] for name in layouts])
            arrays |= zip(layouts, unpacked, strict=True)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(str(error.strerror), path) from error
    except Exception as error:  # zipfile, json and numpy raise a dozen types on damaged bytes
        raise InputError(f"not a {kind} file, or a damaged one", path) from error
    if found_kind != kind:
        raise InputError(f"this is a {found_kind} file, not a {kind} file", path)
    contents = header, arrays
    with checking(path, kind):
        while migrations and found_version in migrations:
            contents = migrations[found_version](contents)
            found_version += 1
    if found_version != version:
        raise VersionError(
            f"format version {found_version}, but this ccgctx reads {version}; upgrade ccgctx", path
        )
    return contents


@contextmanager
def checking(path: StrPath, kind: str) -> Iterator[None]:
    """Report whatever goes wrong in taking an archive's contents apart as damage to the file."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise InputError(f"a damaged {kind} file: {error}", path) from error


def _seekable(stream: BinaryIO) -> BinaryIO:
    return stream if stream.seekable() else io.BytesIO(stream.read())


def prefixed(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def arrays_under(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """Undoes `prefixed`."""
    return {
        name.removeprefix(f"{prefix}."): array
        for name, array in arrays.items()
        if name.startswith(f"{prefix}.")
    }


def require(
    array: NDArray[Any], dtype: type, shape: tuple[int, ...], low: float = -1e15, high: float = 1e15
) -> None:
    """Raise `ValueError` unless an array read from a file is as its reader will assume."""
    if array.dtype != dtype or array.shape != shape:
        raise ValueError("an array has the wrong type or shape")
    if array.size and not low <= array.min() <= array.max() <= high:
        raise ValueError("an array holds a number out of range")


def _decode_array(data: bytes) -> NDArray[Any]:
    # Unlike `np.load`, this never allocates a size that the header merely claims.
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(data, dtype, math.prod(shape), stream.tell()).reshape(shape).copy()
