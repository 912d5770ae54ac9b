"""Reading any dictionary."""

from pathlib import Path

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines, StrPath, display_name
from ccgctx.formats.dictionary_atoms import Sightings, check_atoms
from ccgctx.formats.dictionary_table import DELIMITERS, parse_table
from ccgctx.formats.nltk_lexicon import is_lexicon, parse_lexicon
from ccgctx.grammar.dictionary import Dictionary

DICTIONARY_FORMATS = (*DELIMITERS, "nltk")
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def read_dictionary(
    *paths: StrPath, format: str | None = None, encoding: str = "utf-8"
) -> Dictionary:
    """Merge the entries of one or more files.

    `format` is one of `DICTIONARY_FORMATS`. Without it each file's content decides, since names
    such as `.csv` and `.lexicon` are used for several layouts.
    """
    if format is not None and format not in DICTIONARY_FORMATS:
        raise InputError(f"'{format}' is not a dictionary format: {', '.join(DICTIONARY_FORMATS)}")
    dictionary = Dictionary()
    sightings = Sightings({}, {})
    for path in paths:
        if Path(path).suffix.lower() in _WORKBOOKS:
            raise InputError("this is a workbook; save the sheet as CSV in UTF-8", path)
        lines = Lines(path, encoding)
        with lines.located():
            if format == "nltk" or (format is None and is_lexicon(lines.peek(100))):
                parse_lexicon(lines, dictionary, sightings)
            else:
                parse_table(lines, dictionary, sightings, format)
    if not dictionary:
        raise InputError("the dictionary has no entries", ", ".join(map(display_name, paths)))
    kept = set(categories := dictionary.categories)  # a complete entry may have overruled some
    places = {seen: at for seen, at in sightings.categories.items() if seen[0] in kept}
    check_atoms(places, categories)
    dictionary.check_patterns(sightings.words)
    return dictionary
