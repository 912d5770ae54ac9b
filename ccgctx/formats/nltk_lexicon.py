"""NLTK's CCG lexicons: `:- atoms`, `Family :: category` and `word => category` lines."""

import re

from ccgctx._util.errors import InputError, warn
from ccgctx._util.files import Lines
from ccgctx.formats.dictionary_atoms import Sightings
from ccgctx.formats.dictionary_meanings import add_entry
from ccgctx.grammar.category import CONJ, Category, parse_category
from ccgctx.grammar.dictionary import COORDINATORS, Dictionary
from ccgctx.grammar.meanings import Meaning

_ENTRY = re.compile(r"(\S+?)\s*(::|[-=]+>)([^#{]*)(?:\{(?:sem=)?([^{}]*)(\}?))?")
_NAME = re.compile(r"(\w+)(\s*\[[^\]]*\])?")
# NLTK restricts which combinators may use a slash; our rules are the same for every slash.
_RESTRICTION = re.compile(r"(?<=[/\\])[.,_]+")


def is_lexicon(first_lines: list[str]) -> bool:
    """Whether the lines declare atoms, or most have `=>` or `::`, which a table's word may too."""
    texts = [text for text in map(str.strip, first_lines) if text[:1] not in "#"]
    marked = sum(bool(re.match(r":-\s*\w|\S+?\s*(=>|::)\s*[\w(]", text)) for text in texts)
    return 2 * marked > len(texts) or any(re.match(r":-\s*\w+\s*,", text) for text in texts)


def parse_lexicon(lines: Lines, dictionary: Dictionary, sightings: Sightings) -> None:
    """Add a lexicon's entries to `dictionary`."""
    atoms: set[str] = set()
    families: dict[str, Category] = {}
    for line in map(str.strip, lines):
        entry = _ENTRY.match(line)
        if not line or (line.startswith("#") and not (entry and entry[1] == "#")):
            continue
        if line.startswith(":-"):
            atoms.update(name.strip() for name in line[2:].partition("#")[0].split(","))
        elif entry is None:
            raise InputError("expected ':- atoms', 'Family :: category' or 'word => category'")
        elif entry[2] == "::":
            families[entry[1]] = _category(entry[3], atoms, families, lines)
        else:
            category = _category(entry[3], atoms, families, lines)
            if entry[4] is not None and not entry[5]:
                raise InputError("the semantics has no closing brace")
            add_entry(dictionary, entry[1], category, 0, Meaning(entry[4] or ""), lines)
            sightings.words.setdefault(entry[1], place := (lines.name, lines.number))
            if not atoms:  # declared atoms are not typing errors
                sightings.categories.setdefault((category, ""), place)


def _category(text: str, atoms: set[str], families: dict[str, Category], lines: Lines) -> Category:
    text = _RESTRICTION.sub("", text.strip())

    def expand(name: re.Match[str]) -> str:
        if family := families.get(name[1]):
            if name[2]:
                warn(f"{name[0]} is read as {name[1]}, as NLTK reads it", lines.name, lines.number)
            return f"({family})" if family.depth else family.text
        if atoms and name[1] not in atoms and name[1] != "var":
            raise InputError(f"'{name[1]}' is neither a family nor an atom listed after ':-'")
        return name[0]

    category = parse_category(_NAME.sub(expand, text))
    return CONJ if category in COORDINATORS and "X" not in atoms else category
