"""Telling a file's format from its name or its first lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import count, islice

from ccgctx._util.files import Lines
from ccgctx.formats.layers import layer_names

_ENDINGS = {
    "auto": (".auto",),
    "prolog": (".pl", ".pro", ".pro.txt", ".prolog", ".parse.tags"),
    "jsonl": (".jsonl",),
    "brackets": (".brackets",),
    "conllu": (".conllu", ".conllup"),
    "supertags": (".stagged", ".supertags"),
}
# Strict enough that a line of ordinary text matches none.
_FIRST_LINES = {
    "auto": re.compile(r"\(<[TL] |ID=\S+(,? [\w ]+=\S+)*$"),
    "prolog": re.compile(r":- ?(op\(|encoding\(|multifile |dynamic )|ccg\([^\s,]+,|w\(\d+, ?\d+,"),
    "jsonl": re.compile(r'\{\s*"[^"]*"\s*:.*\}$'),
    "brackets": re.compile(r"\(ID=\S+ \("),
    "conllu": re.compile(r"[01][-.\d]*(\t[^\t]*){4}|# ?(global\.columns|sent_id) ?="),
    "xml": re.compile(r"(<\?.*?\?>\s*)?<candc>"),
    "jigg": re.compile(r"(<\?.*?\?>\s*)?<root>"),
}
_LIKELY_CATEGORY = re.compile(r"(?i:n|np|pp|s)\b|.*[/\\]")
_COMMENT = re.compile(r"[#%]|<\?xml")
LINES_TO_RECOGNISE = 256


def format_by_name(name: str) -> str | None:
    name = name.lower().removesuffix(".gz")
    return next((kind for kind, endings in _ENDINGS.items() if name.endswith(endings)), None)


def format_by_content(lines: Iterable[str]) -> str | None:
    """The first line that is no comment decides; `text` if it fits no format."""
    has_header = False
    for line in map(str.strip, islice(lines, LINES_TO_RECOGNISE)):
        if layer_names(line):
            return "layers"
        for kind, pattern in _FIRST_LINES.items():
            if pattern.match(line):
                return kind
        if _is_supertagged(line, has_header):
            return "supertags"
        has_header = line.startswith("# ID=")
        if line and not _COMMENT.match(line):
            return "text"
    return None


def is_markup(line: str) -> bool:
    return line.lstrip().lower().startswith(("<?xml", "<!doctype html"))


def ahead(lines: Lines) -> Iterator[str]:
    """Peek at one line at a time, so that the other end of a pipe need not send more."""
    for wanted in count(1):
        if len(seen := lines.peek(wanted)) < wanted:
            return
        yield seen[-1]


def _is_supertagged(line: str, has_header: bool) -> bool:
    tokens = [token.rsplit("|", 2) for token in line.split()]
    if not tokens or not all(len(fields) == 3 and fields[0] for fields in tokens):
        return False
    return has_header or len(tokens) > 1 or bool(_LIKELY_CATEGORY.match(tokens[0][2]))
