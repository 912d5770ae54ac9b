"""NLTK's CCG lexicons: `:- atoms`, `Family :: category` and `word => category` lines."""

import re

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx.grammar.category import CONJ, Category, parse_category
from ccgctx.grammar.dictionary import Dictionary

_ENTRY = re.compile(r"(\S+?)\s*(::|[-=]+>)([^#{]*)")
_NAME = re.compile(r"\[[^\]]*\]|\w+")
# NLTK restricts which combinators may use a slash; our rules are the same for every slash.
_RESTRICTION = re.compile(r"(?<=[/\\])[.,_]+")
_COORDINATOR = re.compile(r"\(?var\\var\)?/var")


def is_lexicon(first_lines: list[str]) -> bool:
    return any(re.match(r"\s*(:-\s*\w+\s*,|\S+ +(=>|::) +[\w(])", line) for line in first_lines)


def parse_lexicon(lines: Lines, dictionary: Dictionary) -> None:
    """Add a lexicon's entries to `dictionary`, without their semantics."""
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
            families[entry[1]] = _category(entry[3], atoms, families)
        else:
            dictionary.add(entry[1], _category(entry[3], atoms, families))


def _category(text: str, atoms: set[str], families: dict[str, Category]) -> Category:
    text = _RESTRICTION.sub("", text.strip())
    if _COORDINATOR.fullmatch(text.replace(" ", "")):
        return CONJ

    def expand(name: re.Match[str]) -> str:
        if name[0] in families:
            family = families[name[0]]
            return f"({family})" if family.depth else family.text
        if name[0] == "var":
            raise InputError(r"'var' is supported only in a coordinator, var\.,var/.,var")
        if atoms and name[0] not in atoms and not name[0].startswith("["):
            raise InputError(f"'{name[0]}' is neither a family nor an atom listed after ':-'")
        return name[0]

    return parse_category(_NAME.sub(expand, text))
