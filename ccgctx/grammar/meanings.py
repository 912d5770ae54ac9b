"""What a dictionary or a rule file says beyond categories. `ccgctx.semantics` interprets it."""

import operator
from typing import Any, NamedTuple

from ccgctx.grammar.category import Category


class Meaning(NamedTuple):
    """Of one word with one category. Whatever is missing gets a default."""

    semantics: str = ""
    """A lambda term in NLTK's notation."""
    lemma: str = ""
    """The name of its default meaning, if that is not the word."""
    indices: tuple[int, ...] | None = None
    """The co-indexation: a number for each atom of the category, and 0 for the word itself."""
    pos: str = ""
    """The part of speech, as the dictionary spells it."""


NO_MEANING = Meaning()


def meaning_to_json(meaning: Meaning) -> dict[str, Any]:
    return {name: value for name, value in meaning._asdict().items() if value}


def meaning_from_json(fields: dict[str, Any], category: Category) -> Meaning:
    """Raises `TypeError` or `ValueError` unless `meaning_to_json` could have written the fields."""
    semantics, lemma, indices, pos = Meaning(**fields)
    if not all(isinstance(text, str) for text in (semantics, lemma, pos)):
        raise TypeError("semantics, lemmas and parts of speech are strings")
    if indices is not None and len(indices) != category.size:
        raise ValueError(f"{category} needs one index for each atom")
    return Meaning(semantics, lemma, indices and tuple(map(operator.index, indices)), pos)


class UnaryMeaning(NamedTuple):
    child: Category
    parent: Category
    semantics: str
    """A function from the child's meaning to the parent's."""


class Meanings(NamedTuple):
    """Of one derivation."""

    words: tuple[Meaning, ...]
    unary: tuple[UnaryMeaning, ...] = ()
