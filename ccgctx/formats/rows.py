"""Dividing a dictionary's lines into cells, given that `"` and `,` may themselves be words."""

import csv
import re
from collections import Counter

Row = tuple[int, list[str]]
"""A line number and the cells there."""

_SIGN = re.compile(r"^\s*+(\S+?)(?:[:,;]|\s++(?::=|[-:=⊢→]|->|\|-))\s++(?=\S)")


def split_rows(texts: list[str], delimiter: str) -> list[Row]:
    """The rows that hold anything, without padding. A space stands for any whitespace."""
    if delimiter == " ":
        rows = [(number, _split_spaces(text)) for number, text in enumerate(_unsigned(texts), 1)]
    elif not any('"' in text for text in texts):
        rows = _literal_rows(texts, delimiter)
    elif delimiter == "\t":
        rows = _quoted_rows(texts, delimiter) or _literal_rows(texts, delimiter)
    else:
        padding = re.compile(rf'(?<=")\s++(?={delimiter}|$)')
        texts = [padding.sub("", text) for text in texts]
        # Someone may have typed the word `"` into a file whose other lines are quoted properly.
        rows = _quoted_rows(texts, delimiter) or [
            (number, (_quoted_rows([text], delimiter) or _literal_rows([text], delimiter))[0][1])
            for number, text in enumerate(texts, 1)
        ]
    if delimiter in ",;":
        _mend_typed_delimiters(rows, delimiter)
    stripped = ((number, list(map(str.strip, cells))) for number, cells in rows)
    rows = [row for row in stripped if any(row[1])]
    # A table need not start in a spreadsheet's first column.
    if rows and not any(cells[0] for _, cells in rows):
        margin = min(next(at for at, cell in enumerate(cells) if cell) for _, cells in rows)
        rows = [(number, cells[margin:]) for number, cells in rows]
    return rows


def _literal_rows(texts: list[str], delimiter: str) -> list[Row]:
    return [(number, text.split(delimiter)) for number, text in enumerate(texts, 1)]


def _quoted_rows(texts: list[str], delimiter: str) -> list[Row] | None:
    """The rows as a spreadsheet quotes them; `None` if quotes here are ordinary characters."""
    reader = csv.reader(
        (f"{text}\n" for text in texts), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows, number = [], 1
    try:
        for cells in reader:
            text = texts[number - 1]
            if text.startswith(('"\t', '""\t')) and not text.startswith('""\t"') and any(cells):
                return None
            # Two words that hold `"` would enclose all the lines between them.
            if reader.line_num > number and any(
                "\n" in cell and (cell[0] in (delimiter, "\n") or (at == 0 and delimiter in cell))
                for at, cell in enumerate(cells)
            ):
                return None
            rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error:
        return None
    return rows


def _mend_typed_delimiters(rows: list[Row], delimiter: str) -> None:
    """Read the word `,` typed without quotes, which gives its row a cell too many."""
    widths = Counter(len(cells) for _, cells in rows if cells and cells[0])
    usual_width = max(widths, key=widths.__getitem__, default=0)
    for _, cells in rows:
        if len(cells) > usual_width > 1 and not (cells[0] + cells[1]).strip():
            if len(cells) == usual_width + 2 and not (cells[2] + cells[3]).strip():
                cells[:4] = [delimiter, delimiter]
            elif any(map(str.strip, cells)):
                cells[:2] = [delimiter]


def _unsigned(texts: list[str]) -> list[str]:
    """Drop the sign in `owl := N` or `owl: N`, if most lines have one."""
    signed = sum(bool(_SIGN.match(text)) for text in texts)
    if 2 * signed <= sum(bool(text.strip()) for text in texts):
        return texts
    return [_SIGN.sub(r"\1 ", text, count=1) for text in texts]


def _split_spaces(text: str) -> list[str]:
    word, *rest = text.split(maxsplit=1) or [""]
    return [word, *close_up(rest[0]).split()] if rest else [word]


def close_up(text: str) -> str:
    """Remove the spaces inside categories, which leaves those between them."""
    return re.sub(r"(?<=[/\\(\[]) | (?=[/\\)\[\]{])", "", " ".join(text.split()))
