"""Which of a folder's files make up a treebank."""

import gzip
import re
import zlib
from pathlib import Path

from ccgctx._util.command_files import note_input
from ccgctx._util.errors import InputError, warn
from ccgctx._util.files import is_compressed
from ccgctx.formats.recognition import format_by_content, format_by_name

_BYTES_TO_RECOGNISE = 65_536
_FILES_TO_NAME = 5


def treebank_files(folder: Path, format: str | None) -> tuple[list[Path], str]:
    """The files and their format. Names decide; where none does, the first lines do.

    Any other file that looks like a treebank is named in a warning.
    """
    files = [
        file
        for file in sorted(folder.rglob("*"), key=_natural_order)
        if file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    named = {file: kind for file in files if (kind := format_by_name(file.name))}
    unnamed = {file: _format_inside(file) for file in files if file not in named}
    recognised = {file: kind for file, kind in unnamed.items() if kind}
    # As a browser or an editor saves `b.auto`.
    named |= {
        file: kind
        for file, kind in recognised.items()
        if kind == format_by_name(file.name.lower().removesuffix(".txt"))
    }
    kinds = [format] if format else sorted({*(named or recognised).values()})
    if len(kinds) > 1:
        raise InputError(
            f"holds both {' and '.join(kinds)} files; name the files or the format", folder
        )
    chosen = (
        [file for file in files if named.get(file) in kinds]
        or [file for file, kind in recognised.items() if kind in kinds]
        or [file for file in unnamed if format and file not in recognised]
    )
    if not chosen:
        raise InputError("no treebank files in this folder; name the files or the format", folder)
    for file in chosen:
        note_input(file)  # guarded even if the caller stops before it
    taken = set(chosen)
    passed_over = [
        str(file.relative_to(folder))
        for file, kind in unnamed.items()
        if file not in taken and (kind or any(map(format_by_name, file.suffixes)))
    ]
    if passed_over:
        listed, others = ", ".join(passed_over[:_FILES_TO_NAME]), len(passed_over) - _FILES_TO_NAME
        more = f" and {others:,} more" if others > 0 else ""
        warn(f"read the {kinds[0]} files, but not {listed}{more}; rename any that belong", folder)
    return chosen, kinds[0]


def _format_inside(file: Path) -> str | None:
    """Only a glimpse, which does not make the file an input: it may be this command's output."""
    try:
        with gzip.open(file) if is_compressed(file) else file.open("rb") as stream:
            start = stream.read(_BYTES_TO_RECOGNISE).decode("utf-8-sig", "replace")
    except (OSError, EOFError, zlib.error):
        return None
    kind = format_by_content(start.splitlines())
    return None if kind == "text" else kind


def _natural_order(file: Path) -> list[str]:
    """Sorts `2.auto` before `10.auto`."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in file.parts]
