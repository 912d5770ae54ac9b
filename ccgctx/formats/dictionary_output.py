"""Writing dictionaries, and worksheets that a spreadsheet leaves unchanged."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from ccgctx.grammar.dictionary import ONLY, Dictionary
from ccgctx.grammar.meanings import NO_MEANING
from ccgctx.semantics.coindexation import format_indices

TEXT_PREFIX = "text:"
"""Keeps a spreadsheet from changing a word. An apostrophe would not do: `'70` is a word."""

_FORMULA = re.compile(r"\s*[=+\-@]")
_CHANGED_BY_SPREADSHEETS = re.compile(
    rf"""[=+\-@'"#]|.*\d|{TEXT_PREFIX}|(true|false|vero|falso|wahr|falsch|vrai|faux|verdadero)$""",
    re.IGNORECASE,
)


def write_dictionary(dictionary: Dictionary, stream: TextIO) -> None:
    """Write sorted `word TAB category` lines, with a count for each entry that has one.

    Any lemmas, semantics and parts of speech get columns too, under a header row.
    """
    dictionary = Dictionary.of(dictionary)
    # Quotes are left bare, as other tools expect, unless a cell could then be taken as quoted.
    must_quote = any(word.startswith('"') and word != '"' for word in dictionary) or any(
        '"' in category.text for category in dictionary.categories
    )
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    texts = "".join(each.lemma + each.semantics for each in dictionary.meanings.values())
    parts = "".join(each.pos for each in dictionary.meanings.values())
    texts += parts
    must_quote = must_quote or '"' in texts
    if texts:
        writer.writerow(["word", "category", "count", *["pos"] * bool(parts), "lemma", "semantics"])
    for word in sorted(dictionary):
        for category, count in sorted(dictionary[word].items(), key=lambda entry: entry[0].text):
            semantics, lemma, indices, pos = dictionary.meanings.get((word, category), NO_MEANING)
            cells = [
                TEXT_PREFIX + word if texts and word.startswith(TEXT_PREFIX) else word,
                (format_indices(category, indices) if indices else category.text)
                + f" {ONLY}" * (word in dictionary.complete),
                f"{count:.4f}".removesuffix(".0000") if count else "",
                *[pos] * bool(parts),
                lemma,
                semantics,
            ]
            while not cells[-1]:
                cells.pop()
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


def unprotected(word: str) -> str:
    """A worksheet's word without the prefix, if it is one that needed it."""
    bare = word.removeprefix(TEXT_PREFIX)
    return bare if bare != word and _CHANGED_BY_SPREADSHEETS.match(bare) else word
