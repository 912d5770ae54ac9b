"""Dictionaries as tables: typed, written by other tools, or saved from a spreadsheet."""

import itertools
import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

from ccgctx._util.errors import InputError, warn
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_DICTIONARY_ENTRIES
from ccgctx.formats.cells import Row, choose_delimiter, close_up, split_at_spaces, split_rows
from ccgctx.formats.dictionary_atoms import USUAL_ATOM, Sightings
from ccgctx.formats.dictionary_meanings import RENAME, add_entry
from ccgctx.formats.dictionary_output import unprotected
from ccgctx.grammar.category import CONJ, Category, parse_category
from ccgctx.grammar.dictionary import COORDINATORS, ONLY, Dictionary, word_key
from ccgctx.grammar.meanings import NO_MEANING, Meaning
from ccgctx.semantics.coindexation import Indices, read_indices

DELIMITERS = {"tsv": "\t", "csv": ",;", "spaces": " "}

_TITLE_ROWS = 30
_NO_CATEGORY = "'{:.80}' has no category; divide it from the word as on the other lines"
_WORD = re.compile(r"(word|token|form|word[ _]?form|lexeme|term|entry|mot|palabra)s?|parola|wort")
_CATEGORY = re.compile(r"((ccg|lexical).?)?([ck]at[eé]gor\w+|cats?|(super)?tags?)([ _]?\d+)?|ccg")
_COUNT = re.compile(r"counts?|freq|frequenc(y|ies)|occurrences")
_SEMANTICS = re.compile(r"sem(antics?)?|logical[ _]form|lambda([ _]term)?")
_LEMMA = re.compile(r"lemmas?")
_FOR_PEOPLE = re.compile(r"(note|comment|example|reason|candidate)s?|gloss")
_PART_OF_SPEECH = re.compile(r"[ux]?pos([ _]?tags?)?|parts?[ _-]of[ _-]speech|word[ _]?class")
_ONLY = re.compile(rf"(?<![^\s,;])\(?{ONLY}\)?(?:[\s,;]+|$)", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?\d[\d.,'’ \xa0\u202f]*([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(([,'’ \xa0\u202f]\d{3})+|(\.\d{3}){2,})([.,]00?)?")
_PIECE = re.compile(r"(?<!\S)[^\d\s]")  # where a category starts, and no count does
_COMMENT = re.compile(r"(?<=[\w\s)\]])#.*", re.DOTALL)


class _Columns(NamedTuple):
    word: int
    categories: list[int]
    counts: list[int]  # one column, or none, like the next three
    semantics: list[int]
    lemmas: list[int]
    parts_of_speech: list[int]
    width: int


def parse_table(
    lines: Lines, dictionary: Dictionary, sightings: Sightings, format: str | None
) -> None:
    texts = list(itertools.islice(lines, MAX_DICTIONARY_ENTRIES + 1))
    if len(texts) > MAX_DICTIONARY_ENTRIES:
        raise InputError(f"the dictionary has over {MAX_DICTIONARY_ENTRIES:,} lines")
    sample = itertools.islice((text for text in texts if text.strip()[:1] not in "#"), 200)
    delimiter = choose_delimiter(list(sample), DELIMITERS[format] if format else "\t,; ")
    if sum(map(len, texts)) > 2 * MAX_DICTIONARY_ENTRIES:
        _check_size(texts, delimiter, lines.name)
    rows = split_rows(texts, delimiter)
    if delimiter == " ":
        rows = [row for row in rows if row[1][0][0] != "#" or _is_plain_entry(row[1])]
    columns, rows = _below_header(rows, lines.name)
    if columns and columns.semantics and delimiter == " ":
        reason = "formulas hold spaces, so divide the columns by tabs, commas or semicolons"
        raise InputError(reason, lines.name, 1)
    own: defaultdict[str, list[Category]] = defaultdict(list)
    complete: dict[str, int] = {}
    plain: dict[str, Category] = {}  # cells seen to hold one category and nothing else
    for lines.number, cells in rows:
        if cells[0].startswith("#") and (" " in cells[0] or not any(cells[1:])):
            continue
        is_plain = not columns and len(cells) == 2 and cells[0].isalnum()
        if is_plain and (category := plain.get(cells[1])):
            dictionary.add(cells[0], category)
            own[word_key(cells[0])].append(category)
            continue
        word, listed = _named_cells(cells, columns) if columns else _unnamed_cells(cells)
        sightings.words.setdefault(word_key(word), place := (lines.name, lines.number))
        if word and any(_ONLY.search(cell) for cell, _ in listed):
            complete[word_key(word)] = lines.number
            listed = _without_only(listed)
        given = _meaning(cells, columns, delimiter) if columns else NO_MEANING
        for cell, count in listed:
            if not word:
                raise InputError(f"'{cell[:80]}' has no word before it")
            categories = _categories(cell, not any(map(str.isalnum, word)))
            is_prose = cell.isalpha() and not cell.isupper() and len(cell.encode()) > 3
            may_be_note = is_prose or len(listed) > 1 or len(categories) > 1
            for category, indices in categories:
                meaning = given._replace(indices=indices) if indices else given
                add_entry(dictionary, word, category, count / len(categories), meaning, lines)
                sightings.categories.setdefault((category, cell * may_be_note), place)
                own[word_key(word)].append(category)
                if cell == category.text and not may_be_note:
                    plain[cell] = category
    # A complete entry overrules the files before it, which is how a worksheet mends a dictionary.
    for word, lines.number in complete.items():
        dictionary.close(word, own[word])


def _without_only(listed: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """In a cell of its own, the mark has taken a share of the count, which goes back."""
    bare = [(_ONLY.sub("", cell).strip(), count) for cell, count in listed]
    kept = [(cell, count) for cell, count in bare if cell]
    spare = sum(count for cell, count in bare if not cell)
    return [(cell, count + spare / len(kept)) for cell, count in kept]


def _meaning(cells: list[str], columns: _Columns, delimiter: str) -> Meaning:
    if not (columns.semantics or columns.lemmas or columns.parts_of_speech):
        return NO_MEANING
    if columns.semantics == [columns.width - 1]:
        # In the last column, a formula may hold the delimiter without quotes.
        last = delimiter.join(filter(None, cells[columns.width - 1 :]))
        cells = [*cells[: columns.width - 1], last]
    semantics, lemma, pos = (
        unprotected("".join(cells[at] for at in group if at < len(cells)))
        for group in (columns.semantics, columns.lemmas, columns.parts_of_speech)
    )
    return Meaning(re.sub(r"(^|\s)#.*", "", semantics).strip("{} "), lemma, pos=pos)


def _check_size(texts: list[str], delimiter: str, name: str) -> None:
    """Counting the categories is much quicker than adding them until the dictionary is full."""
    columns, _ = _below_header(split_rows(texts[:_TITLE_ROWS], delimiter), name)
    span = slice(columns.categories[0], columns.categories[-1] + 1) if columns else slice(1, None)
    cells = Counter(itertools.chain.from_iterable(text.split(delimiter)[span] for text in texts))
    if (
        sum(n * len(_PIECE.findall(close_up(cell))) for cell, n in cells.items())
        > MAX_DICTIONARY_ENTRIES
    ):
        raise InputError(f"the dictionary has over {MAX_DICTIONARY_ENTRIES:,} entries", name)


def _is_plain_entry(cells: list[str]) -> bool:
    """Tells an entry from a title or a comment, in which any word could pass for an atom."""
    unmarked = [_ONLY.sub("", cell).strip() for cell in cells[1:]]
    listed = [cell for cell in _uncommented(unmarked) if not _NUMBER.fullmatch(cell)]
    return bool(listed) and all(USUAL_ATOM.search(cell) and " " not in cell for cell in listed[:2])


def _below_header(rows: list[Row], name: str) -> tuple[_Columns | None, list[Row]]:
    for index, (number, header) in enumerate(rows[:_TITLE_ROWS]):
        headings = [cell.lower().strip("#: ") for cell in header]
        words, categories, counts, semantics, lemmas, parts, notes = (
            [at for at, heading in enumerate(headings) if kind.fullmatch(heading)]
            for kind in (_WORD, _CATEGORY, _COUNT, _SEMANTICS, _LEMMA, _PART_OF_SPEECH, _FOR_PEOPLE)
        )
        if not (words and categories):
            continue
        # Above the header there may be a title, or another table of the same kind.
        above = itertools.dropwhile(lambda row: not _is_plain_entry(row[1]), rows[:index])
        rows = [*above, *(row for row in rows[index:] if row[1] != header)]
        filled = {at for _, cells in rows for at, cell in enumerate(cells) if cell}
        # Beside a column of categories, one of tags holds parts of speech.
        categories = [at for at in categories if not headings[at].startswith("tag")] or categories
        parts.sort(key=lambda at: not headings[at].startswith("u"))
        if not any(headings[categories[-1] + 1 :]):  # further categories may run on to the right
            categories += sorted(at for at in filled if at > categories[-1])
        if "candidates" in headings:  # `suggest` gives the frequency of a word, not of an entry
            notes, counts = notes + counts, [at for at in counts if headings[at] != "frequency"]
        if semantics[:1] == [len(header) - 1]:
            notes += range(len(header), max(filled, default=0) + 1)
        read = {words[0], *categories, *counts[:1], *semantics[:1], *lemmas[:1], *parts}
        for at in sorted(filled - read - {*notes}):
            label = f"'{header[at][:40]}'" if any(header[at : at + 1]) else at + 1
            known = "word, category, count, pos, lemma and semantics"
            warn(f"column {label} is not read: only {known} are", name, number)
        others = counts[:1], semantics[:1], lemmas[:1], parts[:1]
        return _Columns(words[0], categories, *others, len(header)), rows
    return None, rows


def _named_cells(cells: list[str], columns: _Columns) -> tuple[str, list[tuple[str, float]]]:
    """The word, and each cell of categories with its count."""
    if len(cells) == 1 and " " in cells[0]:
        raise InputError(_NO_CATEGORY.format(cells[0]))
    word, listed, counts = (
        [cells[at] for at in group if at < len(cells)]
        for group in ([columns.word], columns.categories, columns.counts)
    )
    listed, counts = _uncommented(listed), _uncommented(counts)
    entries = _shared(listed, counts[0]) if listed and counts else _with_counts(listed)
    return unprotected("".join(word)), entries


def _unnamed_cells(cells: list[str]) -> tuple[str, list[tuple[str, float]]]:
    word, *listed = cells if len(cells) > 1 else split_at_spaces(cells[0])
    if not listed:
        raise InputError(_NO_CATEGORY.format(word))
    return word, _with_counts(_uncommented(listed))


def _uncommented(cells: list[str]) -> list[str]:
    if "#" in (text := "\t".join(filter(None, cells))):
        cells = [cell.strip() for cell in _COMMENT.sub("", text).split("\t")]
    return list(filter(None, cells))


def _with_counts(cells: list[str]) -> list[tuple[str, float]]:
    """A number is shared among the categories since the last number."""
    if len(cells) == 4 and all(map(_NUMBER.fullmatch, cells[1:])):
        del cells[1:3]  # CCGbank's lexicon has two probabilities before the count
    listed: list[tuple[str, float]] = []
    waiting: list[str] = []
    for cell in cells:
        if cell[0].isalpha() or not _NUMBER.fullmatch(cell):
            waiting.append(cell)
        elif waiting:
            listed += _shared(waiting, cell)
            waiting = []
        else:
            raise InputError(f"expected a category, not '{cell[:40]}'; add a header row")
    return listed + [(category, 0) for category in waiting]


def _shared(cells: list[str], count: str) -> list[tuple[str, float]]:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", count):
        raise InputError(f"the count {count} could have thousands or decimals; leave out the dot")
    if _THOUSANDS.fullmatch(count):
        count = re.sub(r"[.,]00?$|\D", "", count)
    try:
        return [(cell, float(count.replace(",", ".")) / len(cells)) for cell in cells]
    except ValueError as error:
        raise InputError(f"the count '{count[:40]}' is not a number; {RENAME}") from error


@lru_cache(maxsize=65_536)
def _categories(cell: str, is_punctuation: bool) -> list[tuple[Category, Indices | None]]:
    """The categories in one cell, each with any co-indexation."""
    if re.search(r"\{[^{}]*[\\(]", cell):
        raise InputError("braces in a category hold an index; give semantics a column of its own")
    found = [
        (category := parse_category(piece), read_indices(piece, category) if "{" in piece else None)
        for piece in _split_categories(cell, is_punctuation)
    ]
    return [(CONJ, None) if each[0] in COORDINATORS else each for each in found]


def _split_categories(cell: str, is_punctuation: bool) -> list[str]:
    """A spaced `,` or `;` divides categories, but is itself one if the word `is_punctuation`."""
    try:
        parse_category(cell)
    except InputError:
        pieces: list[str] = []
        for piece in close_up(cell).split():
            if piece not in ("|", ",", ";"):
                pieces += filter(None, re.split(r"(?<=[\w)\].])[,;](?![^\[]*\])", piece))
            elif is_punctuation and piece != "|":
                pieces.append(piece)
        if not pieces or (len(pieces) == 1 and not cell.endswith((",", ";"))):
            raise
        return pieces
    return [cell]
