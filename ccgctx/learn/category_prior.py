"""The prior over categories, which favours small ones and modifiers."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ccgctx.grammar.category import FORWARD, Atom, Category, Functor
from ccgctx.text.vocabulary import Vocabulary

P_TERM = 0.7
P_MOD = 0.2
P_FORWARD = 0.5
PUNCTUATION_MASS = 0.1
ATOM_SMOOTHING = 1_000


def log_category_prior(
    categories: Sequence[Category], vocabulary: Vocabulary
) -> NDArray[np.float64]:
    """log PCAT, normalised over `categories`. Large categories underflow outside log space."""
    log_atom = _log_atom_probabilities(categories, vocabulary)

    @cache
    def log_probability(category: Category) -> float:
        if not isinstance(category, Functor):
            return math.log(P_TERM) + log_atom[category]
        slash = math.log((1 - P_TERM) * (P_FORWARD if category.slash == FORWARD else 1 - P_FORWARD))
        result = log_probability(category.result)
        if category.result is category.argument:
            return slash + result + math.log(P_MOD + (1 - P_MOD) * math.exp(result))
        return slash + math.log(1 - P_MOD) + result + log_probability(category.argument)

    log_prior = np.array([log_probability(category) for category in categories])
    marks = np.array([category.is_punctuation for category in categories])
    log_prior[marks] = math.log(PUNCTUATION_MASS / max(marks.sum(), 1))
    log_prior[~marks] += math.log(1 - PUNCTUATION_MASS) - np.logaddexp.reduce(log_prior[~marks])
    normalised: NDArray[np.float64] = log_prior - np.logaddexp.reduce(log_prior)
    return normalised


def _log_atom_probabilities(
    categories: Sequence[Category], vocabulary: Vocabulary
) -> dict[Category, float]:
    listed = vocabulary.listed.take(vocabulary.entry)
    token_shares = vocabulary.frequency[listed.row] / listed.sizes[listed.row]
    shares = np.bincount(listed.column, token_shares, len(categories))
    weights: dict[Atom, float] = {}
    for category, share in zip(categories, shares.tolist(), strict=True):
        for atom, occurrences in Counter(category.atoms()).items():
            weights[atom] = weights.get(atom, ATOM_SMOOTHING) + share * occurrences
    total = sum(weights.values())
    return {atom: math.log(weight / total) for atom, weight in weights.items()}
