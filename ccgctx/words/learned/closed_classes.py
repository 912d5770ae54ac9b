"""Keeping unknown words out of the categories of determiners, prepositions and the like.

A typed dictionary lists most of a language's function words and few of the rest, so its own
proportions would make every fourth unknown word a function word.
"""

import numpy as np
from numpy.typing import NDArray

from ccgctx.grammar.category import CONJ, Category, Functor, N, S
from ccgctx.grammar.roots import seeks_right
from ccgctx.text.vocabulary import Vocabulary

RARE = 2
"""A listed word that the text has at most this often shows its categories to be open after all."""
CLOSED_ODDS = 0.005
EVIDENCE_NEEDED = 2.0
"""So many rare words make a category half open."""
COMMON = 50
"""An unlisted word that the text has this often may well be a function word."""


def looks_closed(category: Category) -> bool:
    r"""Whether only function words would have this category, in any language.

    Content words are atoms, plain modifiers, or make a clause or a noun out of complete phrases.
    So these are closed: `conj`, `NP/N`, `PP/NP`, `(N\N)/NP` and `(S\NP)/((S\NP)/NP)`.
    """
    if not isinstance(category, Functor):
        return category is CONJ
    if category.is_modifier:
        return False
    while isinstance(category, Functor):
        makes_modifier = category.result is category.argument
        if makes_modifier or category.is_type_raised or seeks_right(category.argument):
            return True
        category = category.result
    return category.bare not in (S, N)


def log_openness(vocabulary: Vocabulary) -> NDArray[np.float32]:
    """For each supertag, the log of a factor on the guess that a rare word has it."""
    listed = vocabulary.listed
    is_rare = vocabulary.frequency[listed.row] <= RARE
    evidence = np.bincount(listed.column, is_rare / listed.sizes[listed.row], len(vocabulary.tags))
    openness = (evidence + CLOSED_ODDS * EVIDENCE_NEEDED) / (evidence + EVIDENCE_NEEDED)
    is_closed = [looks_closed(tag) for tag in vocabulary.tags]
    return np.where(is_closed, np.log(openness), 0).astype(np.float32)


def rarity(frequency: NDArray[np.int64]) -> NDArray[np.float32]:
    """How much of `log_openness` applies to words of these frequencies."""
    return np.maximum(1 - frequency / COMMON, 0).astype(np.float32)
