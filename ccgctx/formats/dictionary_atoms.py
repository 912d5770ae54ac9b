"""Any name reads as an atom, so notes, tags and typing errors show only by fitting nothing else."""

import difflib
import re
from typing import NamedTuple

from ccgctx._util.errors import InputError, warn
from ccgctx._util.limits import MAX_WARNINGS
from ccgctx.grammar.category import Category

USUAL_ATOM = re.compile(r"\b(S|NP?|PP|PR|conj|[LR]RB|[LR]QU|PUNCT)\b|^[.,:;]$", re.IGNORECASE)
_CCGBANK_FEATURE = re.compile("adj|asup|[bq]?em|dcl|expl|for|frg|intj|inv|num|poss|pss|thr")

Place = tuple[str, int]
"""A file and a line."""


class Sightings(NamedTuple):
    """Where things first stand in a dictionary's files."""

    categories: dict[tuple[Category, str], Place]
    """Each with the text that it stood in, if that may be a note."""
    words: dict[str, Place]
    """Those that are not plain letters and digits, at least."""


def check_atoms(sightings: dict[tuple[Category, str], Place], categories: list[Category]) -> None:
    """Refuse what is probably no category, and warn of what is probably mistyped."""
    atoms = {category: list(category.atoms()) for category in categories}
    inside = {atom.name for each in categories if each.depth for atom in atoms[each]}
    yielded = {atoms[each][0].name for each in categories if not _modifies(each)}
    taken = {atom.name for each in categories for atom in atoms[each][1:]}
    sound = {"S", "NP", "N", "PP", "VAR"} | (yielded & taken)
    used = (atom.feature for each in categories for atom in atoms[each])
    features = set(filter(_CCGBANK_FEATURE.fullmatch, used))
    doubts: dict[str, Place] = {}
    for (category, text), place in sightings.items():
        for atom in atoms[category]:
            if atom.name in sound or atom.is_punctuation or USUAL_ATOM.fullmatch(atom.name):
                if atom.feature not in features and (hint := _hint(atom.feature, features, 0.8)):
                    doubts.setdefault(f"{atom} has an unusual feature{hint}", place)
            elif text and atom.name not in inside:
                raise InputError(
                    f"'{text[:80]}' looks like a heading or a note, a part of speech or more of "
                    "the word. Add a header row such as word, pos, category; write ~ for a space "
                    "in a word; or, if this is a category, give it a line of its own, in capitals",
                    *place,
                )
            elif (hint := _hint(atom.name, sound, 0.6)) or atom.name not in yielded & inside:
                fault = f"nothing {'takes' if atom.name in yielded else 'yields'} {atom.name}"
                doubts.setdefault(fault + hint, place)
    for doubt, place in list(doubts.items())[:MAX_WARNINGS]:
        warn(doubt, *place)


def _modifies(category: Category) -> bool:
    """Whether it only gives back what it takes, perhaps after other arguments."""
    return any(result.is_modifier for result in category.results())


def _hint(name: str, known: set[str], likeness: float) -> str:
    swapped = [each for each in sorted(known) if sorted(each) == sorted(name)]
    near = swapped or difflib.get_close_matches(name, known, 1, likeness)
    return f"; did you mean {near[0]}?" if near else ""
