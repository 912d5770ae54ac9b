"""Dictionaries as tables: typed, written by other tools, or saved from a spreadsheet."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TextIO

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_DICTIONARY_ENTRIES
from ccgctx.formats.rows import Row, close_up, split_rows
from ccgctx.grammar.category import CONJ, Category, parse_category
from ccgctx.grammar.dictionary import Dictionary

DELIMITERS = {"tsv": "\t", "csv": ",;", "spaces": " "}
TEXT_PREFIX = "text:"
"""Keeps a spreadsheet from changing a word. An apostrophe would not do: `'70` is a word."""

_SAMPLE_ROWS = 200
_TITLE_ROWS = 10
_WORD_HEADING = re.compile(
    r"(word|token|form|word[ _]?form|lexeme|term|entry|mot|palabra)s?|parola|wort"
)
_CATEGORY_HEADING = re.compile(
    r"((ccg|lexical)[ _]?)?([ck]at[eé]gor\w+|cats?|(super)?tags?)([ _]?\d+)?|ccg"
)
_NUMBER = re.compile(r"[-+]?\d[\d.,'’ \xa0\u202f]*([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(([,'’ \xa0\u202f]\d{3})+|(\.\d{3}){2,})([.,]00?)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_FORMULA = re.compile(r"\s*[=+\-@]")
_CHANGED_BY_SPREADSHEETS = re.compile(
    rf"""[=+\-@'"#]|.*\d|{TEXT_PREFIX}|(true|false|vero|falso|wahr|falsch|vrai|faux|verdadero)$""",
    re.IGNORECASE,
)


class _Columns(NamedTuple):
    word: int
    categories: list[int]
    counts: int | None


def parse_table(lines: Lines, dictionary: Dictionary, format: str | None = None) -> None:
    """Add a table's entries to `dictionary`."""
    texts = list(itertools.islice(lines, MAX_DICTIONARY_ENTRIES + 1))
    if len(texts) > MAX_DICTIONARY_ENTRIES:
        raise InputError(f"the dictionary has over {MAX_DICTIONARY_ENTRIES:,} lines")
    delimiter = _choose_delimiter(texts, DELIMITERS[format] if format else "\t,; ", lines.name)
    if sum(map(len, texts)) > 2 * MAX_DICTIONARY_ENTRIES:
        _check_size(texts, delimiter, lines.name)
    rows = _rows(texts, delimiter)
    heading, columns = _find_heading(rows)
    if columns:
        # Above the heading there may be a title, or the end of another table.
        above = [row for row in rows[:heading] if _is_entry(row[1], is_strict=True)]
        rows = above + [row for row in rows[heading:] if row[1] != rows[heading][1]]
    first_lines: dict[str, int] = {}
    for lines.number, cells in rows:
        word, listed = _named_cells(cells, columns) if columns else _unnamed_cells(cells)
        for cell, count in listed:
            if not word:
                raise InputError(f"'{cell[:80]}' has no word before it")
            first_lines.setdefault(cell, lines.number)
            categories = split_categories(cell, not any(map(str.isalnum, word)))
            for category in categories:
                dictionary.add(word, category, count / len(categories))
    _refuse_prose(first_lines)


def _check_size(texts: list[str], delimiter: str, name: str) -> None:
    """Counting the categories is much quicker than adding them until the dictionary is full."""
    _, columns = _find_heading(_rows(texts[:_SAMPLE_ROWS], delimiter))
    span = slice(columns.categories[0], columns.categories[-1] + 1) if columns else slice(1, None)
    cells = Counter(itertools.chain.from_iterable(text.split(delimiter)[span] for text in texts))
    listed = sum(
        times * len(close_up(cell).split())
        for cell, times in cells.items()
        if not _NUMBER.fullmatch(cell.strip())
    )
    if listed > MAX_DICTIONARY_ENTRIES:
        raise InputError(f"the dictionary has over {MAX_DICTIONARY_ENTRIES:,} entries", name)


def _choose_delimiter(texts: list[str], candidates: str, name: str) -> str:
    """The delimiter under which most of the first lines are entries."""
    sample = list(itertools.islice(filter(str.strip, texts), _SAMPLE_ROWS))
    if "\t" in candidates and 2 * sum("\t" in text.strip() for text in sample) > len(sample):
        return "\t"
    merits = {}
    for delimiter in candidates:
        rows = _rows(sample, delimiter)
        merits[delimiter] = (
            _find_heading(rows)[1] is not None,
            sum(_is_entry(cells) for _, cells in rows),
            delimiter != " " and sum(len(cells) > 1 for _, cells in rows) * 2 > len(rows),
        )
    best = max(candidates, key=merits.__getitem__)
    if best == "," and merits[","] == merits[";"] and merits[","][1]:
        raise InputError(
            "commas or semicolons could divide the columns; add the header row word,category", name
        )
    return best


def _rows(texts: list[str], delimiter: str) -> list[Row]:
    return [row for row in split_rows(texts, delimiter) if not _is_comment(row[1])]


def _is_comment(cells: list[str]) -> bool:
    """`#` is a word, so only `#` followed by prose in the same cell is a comment."""
    if not cells[0].startswith("# ") or any(cells[1:]):
        return False
    return not _is_entry(cells[0].split(maxsplit=1), is_strict=True)


def _find_heading(rows: list[Row]) -> tuple[int, _Columns | None]:
    for index, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        names = [cell.lower().strip("#: ") for cell in cells]
        words = [at for at, name in enumerate(names) if _WORD_HEADING.fullmatch(name)]
        categories = [at for at, name in enumerate(names) if _CATEGORY_HEADING.fullmatch(name)]
        if words and categories:
            # Beside a column of categories, one of tags holds parts of speech.
            categories = [at for at in categories if not names[at].startswith("tag")] or categories
            # Further categories may run on to the right, under no heading.
            if not any(names[categories[-1] + 1 :]):
                widest = max(len(cells) for _, cells in rows)
                categories += range(categories[-1] + 1, widest)
            count = names.index("count") if "count" in names else None
            return index, _Columns(words[0], categories, count)
    return 0, None


def _is_entry(cells: list[str], *, is_strict: bool = False) -> bool:
    try:
        word, listed = _unnamed_cells(cells)
        for cell, _ in listed:
            split_categories(cell)
    except InputError:
        return False
    if is_strict and any(_prose_in(cell) or cell[0].isdigit() for cell, _ in listed):
        return False
    return bool(word and listed)


def _named_cells(cells: list[str], columns: _Columns) -> tuple[str, list[tuple[str, float]]]:
    """The word, and each cell of categories with its count."""
    if len(cells) == 1 and len(cells[0].split()) > 1:
        raise InputError(_no_category(cells[0]))
    word = cells[columns.word] if columns.word < len(cells) else ""
    if word.startswith(TEXT_PREFIX) and _CHANGED_BY_SPREADSHEETS.match(word, len(TEXT_PREFIX)):
        word = word.removeprefix(TEXT_PREFIX)
    listed = [cells[at] for at in columns.categories if at < len(cells) and cells[at]]
    if columns.counts is None:
        return word, _with_counts(listed)
    count = _count(cells[columns.counts]) if any(cells[columns.counts :][:1]) else 0
    return word, [(cell, count / len(listed)) for cell in listed]


def _unnamed_cells(cells: list[str]) -> tuple[str, list[tuple[str, float]]]:
    if len(cells) == 1:
        raise InputError(_no_category(cells[0]))
    return cells[0], _with_counts([cell for cell in cells[1:] if cell])


def _no_category(text: str) -> str:
    return f"'{text[:80]}' has no category; divide it from the word as on the other lines"


def _with_counts(cells: list[str]) -> list[tuple[str, float]]:
    """A number is shared among the categories since the last number."""
    if len(cells) == 1 and not cells[0][0].isdigit():
        return [(cells[0], 0)]
    if len(cells) == 4 and all(map(_NUMBER.fullmatch, cells[1:])):
        del cells[1:3]  # CCGbank's lexicon has two probabilities before the count
    listed: list[tuple[str, float]] = []
    waiting: list[str] = []
    for cell in cells:
        if not _NUMBER.fullmatch(cell):
            waiting.append(cell)
        elif waiting:
            listed += [(category, _count(cell) / len(waiting)) for category in waiting]
            waiting = []
        else:
            raise InputError(
                f"expected a category, not '{cell[:40]}'; to put the columns in another order, "
                "name them in a header row: word, category, count"
            )
    return listed + [(category, 0) for category in waiting]


def _count(cell: str) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(cell):
        raise InputError(f"the count {cell} could have thousands or decimals; leave out the dot")
    if _THOUSANDS.fullmatch(cell):
        cell = re.sub(r"[.,]00?$|\D", "", cell)
    try:
        return float(cell.replace(",", "."))
    except ValueError as error:
        raise InputError(f"the count '{cell[:40]}' is not a number") from error


@lru_cache(maxsize=65_536)
def split_categories(cell: str, is_punctuation: bool = False) -> tuple[Category, ...]:
    """The categories in one cell, divided by spaces, commas, semicolons or spaced bars.

    A comma or semicolon between spaces is itself a category only if the word `is_punctuation`.
    """
    try:
        return (parse_category(cell),)
    except InputError:
        pieces: list[str] = []
        for piece in close_up(cell).split():
            if piece not in ("|", ",", ";"):
                pieces += filter(None, re.split(r"(?<=[\w)\].])[,;](?![^\[]*\])", piece))
            elif is_punctuation and piece != "|":
                pieces.append(piece)
        if not pieces or (len(pieces) == 1 and not cell.endswith((",", ";"))):
            raise
    return tuple(map(parse_category, pieces))


def _prose_in(cell: str) -> list[Category]:
    """The atoms of a cell that are written like ordinary words."""
    return [
        category
        for piece in re.split(r"[\s,;]+", cell)
        if piece.isalpha() and not piece.isupper() and (len(piece) > 3 or not piece.isascii())
        if (category := parse_category(piece)) is not CONJ and not category.is_punctuation
    ]


def _refuse_prose(first_lines: dict[str, int]) -> None:
    """Any word reads as an atom, so a note or an unfamiliar heading would become an entry."""
    used = {
        atom.bare
        for cell in first_lines
        for category in split_categories(cell)
        if category.depth
        for atom in category.atoms()
    }
    for cell, number in first_lines.items():
        if not used.issuperset(_prose_in(cell)):
            raise InputError(
                f"'{cell[:80]}' looks like a heading or a note; name the columns in a header row "
                "(word, category, note), or write it in capitals if it is a category",
                line=number,
            )


def write_dictionary(dictionary: Dictionary, stream: TextIO) -> None:
    """Write sorted `word TAB category` lines, with a count for each entry that has one."""
    dictionary = Dictionary.of(dictionary)
    # Quotes are left bare, as other tools expect, unless a cell could then be taken as quoted.
    must_quote = any(word.startswith('"') and word != '"' for word in dictionary) or any(
        '"' in category.text for category in dictionary.categories
    )
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    for word in sorted(dictionary):
        for category, count in sorted(dictionary[word].items(), key=lambda entry: entry[0].text):
            cells = [word, category.text] + [f"{count:.4f}".removesuffix(".0000")] * bool(count)
            if must_quote:
                writer.writerow(cells)
            else:
                stream.write("\t".join(cells) + "\n")


def write_worksheet(
    rows: Iterable[Sequence[object]],
    stream: TextIO,
    columns: Sequence[str] = (),
    delimiter: str = "\t",
) -> None:
    """Write a table to fill in with a spreadsheet and read back as a dictionary.

    Each row is a word, its categories (often an empty string), then a cell for each of `columns`.
    """
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerow(["word", "category", *columns])
    for word, *others in rows:
        cells = [TEXT_PREFIX * bool(_CHANGED_BY_SPREADSHEETS.match(str(word))) + str(word)]
        writer.writerow(cells + [_as_text(cell) for cell in others])


def _as_text(cell: object) -> object:
    return TEXT_PREFIX + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell
