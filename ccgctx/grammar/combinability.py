"""Combinability: whether one category followed by another could ever join."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ccgctx.grammar.category import BACKWARD, FORWARD, NP, Category, Functor, N, unifies


def combinability(categories: Sequence[Category]) -> NDArray[np.bool_]:
    r"""Entry [a, b] says whether a followed by b can combine. The last index is the edge.

    Either may first take arguments from its other side. So `NP` followed by `(S\NP)/NP` combines:
    the verb takes its object from the right, and then seeks the `NP` on its left. A category may
    stand at the sentence's edge if it seeks nothing beyond it. `N` counts as an `NP`.
    """
    forward = _takes_neighbour(categories, FORWARD)
    backward = _takes_neighbour(categories, BACKWARD)
    return forward | backward.T


def _takes_neighbour(categories: Sequence[Category], slash: str) -> NDArray[np.bool_]:
    """Entry [a, b] says whether a can take b, its neighbour in the direction of `slash`."""
    table = np.zeros((len(categories) + 1,) * 2, dtype=np.bool_)
    other_side = BACKWARD if slash == FORWARD else FORWARD
    seeking: defaultdict[Category, list[int]] = defaultdict(list)
    offering: defaultdict[Category, list[int]] = defaultdict(list)
    for index, category in enumerate(categories):
        *_, remainder = _reductions(category, other_side)
        if isinstance(remainder, Functor):
            seeking[remainder.argument].append(index)
        else:
            table[index, -1] = True
        for offer in _offers(category, slash):
            offering[offer].append(index)
    offers_by_shape: defaultdict[Category, list[Category]] = defaultdict(list)
    for offer in offering:
        offers_by_shape[offer.bare].append(offer)
    for sought, functors in seeking.items():
        fitting = [offer for offer in offers_by_shape[sought.bare] if unifies(offer, sought)]
        if sought.bare is NP:
            fitting += offers_by_shape[N]
        if sought.bare.has_variables:  # NLTK's `var`
            fitting = list(offering)
        neighbours = [index for offer in fitting for index in offering[offer]]
        table[np.ix_(functors, neighbours)] = True
    return table


def _reductions(category: Category, slash: str) -> Iterator[Category]:
    """`category`, then what is left as its outermost arguments along `slash` are dropped."""
    yield category
    while isinstance(category, Functor) and category.slash == slash:
        category = category.result
        yield category


def _offers(category: Category, slash: str) -> Iterator[Category]:
    """What `category` can give a functor that seeks along `slash`, applied or composed."""
    # Harmonic composition offers nothing that dropping an argument does not.
    *earlier, last = _reductions(category, slash)
    yield from (*earlier, last)
    # Backward crossed composition, which the published model denies to nouns and noun phrases.
    if slash == BACKWARD and isinstance(last, Functor) and last.result.bare not in (N, NP):
        yield last.result
