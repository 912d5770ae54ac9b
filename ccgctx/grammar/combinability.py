"""Combinability: whether one category followed by another could ever join."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ccgctx.grammar.category import BACKWARD, FORWARD, NP, Category, Functor, N, unifies


def combinability(categories: Sequence[Category]) -> NDArray[np.bool_]:
    """Entry [a, b] says whether a followed by b can combine. The last index is the sentence's edge.

    A category meets its neighbour once it has its arguments on the far side, so only then does the
    argument that it wants show; the neighbour may offer itself or any of its results.
    """
    table = np.zeros((len(categories) + 1,) * 2, dtype=np.bool_)
    for slash, far_side, view in ((FORWARD, BACKWARD, table), (BACKWARD, FORWARD, table.T)):
        wanting: defaultdict[Category, list[int]] = defaultdict(list)
        offering: defaultdict[Category, defaultdict[Category, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for index, category in enumerate(categories):
            *_, satisfied = _reductions(category, far_side)
            if isinstance(satisfied, Functor):
                wanting[satisfied.argument].append(index)
            else:
                view[index, -1] = True
            for offer in _offers(category, slash):
                offering[offer.bare][offer].append(index)
        for wanted, functors in wanting.items():
            for bare in (wanted.bare, N) if wanted.bare is NP else (wanted.bare,):
                for offer, neighbours in offering[bare].items():
                    if bare is not wanted.bare or unifies(offer, wanted):
                        view[np.ix_(functors, neighbours)] = True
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
    if slash == BACKWARD and isinstance(last, Functor) and last.result.bare not in (N, NP):
        yield last.result
