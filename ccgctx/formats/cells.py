"""Dividing a table's lines into cells, given that `"` and `,` may themselves be words."""

import re
from collections import Counter
from collections.abc import Iterator

Row = tuple[int, list[str]]
"""A line number and the cells there."""

# In `saw N, NP/N` the comma comes too late to end a word: a category stands before it.
_FIRST_DELIMITER = re.compile(r'\s*(?:"[^"]*"|.)(?:(?! (?:\S*[/\\]|N\b|NP\b|S\b))[^,;])*+([,;])')
# The commas in `NP[sg,fem]` divide no cells.
_BUNDLE = re.compile(r"(?<=\w)\[[\w=? ]++(?:,[\w=? ]++)++\]")
_SIGN = re.compile(r"^\s*+(\S+?)(?:[:,;]|\s++(?::=|[-:=⊢→]|->|\|-))\s++(?=\S)")


def choose_delimiter(texts: list[str], allowed: str) -> str:
    """What follows the word on most of these lines. A space stands for any whitespace."""
    votes: Counter[str] = Counter()
    for text in map(str.strip, texts):
        if "\t" in text:
            votes["\t"] += 1
        elif first := _FIRST_DELIMITER.match(text):
            votes[first[1]] += 1
        elif " " in text:
            votes[" "] += 1
    return max(allowed, key=votes.__getitem__)


def split_rows(texts: list[str], delimiter: str) -> list[Row]:
    """The rows that hold anything, without padding or an empty margin."""
    if delimiter == " ":
        rows = list(enumerate(map(split_at_spaces, _without_signs(texts)), 1))
    else:
        rows = list(_delimited_rows(texts, delimiter))
    if delimiter in ",;":
        _mend_unquoted_delimiters(rows, delimiter)
    rows = [row for row in rows if any(row[1])]
    while rows and not any(cells[0] for _, cells in rows):
        rows = [(number, cells[1:]) for number, cells in rows]
    return rows


def _delimited_rows(texts: list[str], delimiter: str) -> Iterator[Row]:
    """A cell is quoted if it begins and ends with `"`. Any other quote is an ordinary character."""
    quoted = rf'"(?!\t)((?:[^"]|"")*+)" *+(?={delimiter}|$)'
    cell = re.compile(rf"(?:^|{delimiter}) *+(?:{quoted}|((?:{_BUNDLE.pattern}|[^{delimiter}])*+))")
    # A quoted cell may run over several lines. No line holds a \r, so that can mark its breaks.
    opening = rf'{delimiter} *+(?="(?:"")?[^"{delimiter}\n])|^(?="[^"{delimiter}]+")'
    note = re.compile(f"(?:{opening}){quoted}", re.MULTILINE)
    number = 1
    for text in note.sub(lambda found: found[0].replace("\n", "\r"), "\n".join(texts)).split("\n"):
        if '"' in text or (delimiter == "," and _BUNDLE.search(text)):
            cells = [inner.replace('""', '"') or bare for inner, bare in cell.findall(text)]
        else:
            cells = text.split(delimiter)
        yield number, list(map(str.strip, cells))
        number += 1 + text.count("\r")


def _mend_unquoted_delimiters(rows: list[Row], delimiter: str) -> None:
    """Read the word `,` typed without quotes, which gives its row a cell too many."""
    widths = Counter(len(cells) for _, cells in rows if cells[0])
    usual_width = max(widths, key=widths.__getitem__, default=0)
    for _, cells in rows:
        if len(cells) > usual_width > 1 and not any(cells[:2]):
            if len(cells) == usual_width + 2 and not any(cells[2:4]):
                cells[:4] = [delimiter, delimiter]
            elif any(cells):
                cells[:2] = [delimiter]


def _without_signs(texts: list[str]) -> list[str]:
    """Drop the sign in `owl := N` or `owl: N`, if most lines have one."""
    signed = [bool(_SIGN.match(text)) for text in texts if text.strip() and text[0] != "#"]
    return [_SIGN.sub(r"\1 ", text) for text in texts] if 2 * sum(signed) > len(signed) else texts


def split_at_spaces(text: str) -> list[str]:
    word, *rest = text.split(maxsplit=1) or [""]
    return [word, *close_up(rest[0]).split()] if rest else [word]


def close_up(text: str) -> str:
    """Remove the spaces inside categories, which leaves those between them."""
    return re.sub(r"(?<=[/\\(\[]) |(?<=,) (?=[^[]*\])| (?=[/\\)\[\]{])", "", " ".join(text.split()))
