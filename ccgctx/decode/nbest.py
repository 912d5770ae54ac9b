"""A Viterbi chart's derivations, best first, lazily (Huang and Chiang 2005, algorithm 3).

Derivations with the same supertags and heads are one analysis. Repeats are dropped at every
constituent, since a sentence can have exponentially many of them.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ccgctx.chart._descend import Descent
from ccgctx.grammar.tables import NO_CHILD, Tables

Constituent = tuple[int, int, int]
"""Category, start and end."""
Request = tuple[Constituent, int]
"""A constituent and the rank wanted of it."""

_SENTENCE: Constituent = (NO_CHILD, 0, 0)
_ROOT_EDGE = -1


class _Found(NamedTuple):
    score: float
    production: int
    children: tuple[_Found, ...]
    head: int
    signature: int
    """A hash of the supertags and dependencies inside, whatever their order."""


class _Edge(NamedTuple):
    production: int
    children: tuple[Constituent, ...]
    best_score: float


@dataclass
class _Search:
    edges: Sequence[tuple[int, int, int, int, float]]
    """As `Descent.list_edges` gives them. Few are ever looked at again."""
    candidates: list[tuple[float, int, tuple[int, ...]]]
    """A heap of (minus the score, edge, each child's rank). No ranks means each child's best."""
    found: list[_Found] = field(default_factory=list)
    signatures: set[int] = field(default_factory=set)
    last: tuple[int, _Edge, tuple[int, ...]] | None = None
    """The candidate whose successors are not yet on the heap."""


class KBest:
    def __init__(self, tables: Tables, descent: Descent, sentence: int, length: int) -> None:
        self._tables, self._descent = tables, descent
        roots, scores = descent.open(sentence)
        edges = [
            (_ROOT_EDGE, root, NO_CHILD, length, score)
            for root, score in zip(roots.tolist(), scores.tolist(), strict=True)
        ]
        self._searches = {_SENTENCE: _start(edges)}

    def __iter__(self) -> Iterator[list[int]]:
        """Each derivation's productions in pre-order."""
        found = self._searches[_SENTENCE].found
        for rank in itertools.count():
            # Generators stand in for recursion, which a long sentence would take too deep.
            stack = [self._extend(_SENTENCE, rank)]
            while stack:
                if (request := next(stack[-1], None)) is None:
                    stack.pop()
                else:
                    stack.append(self._extend(*request))
            if rank == len(found):
                return
            productions, pending = [], list(found[rank].children)
            while pending:
                node = pending.pop()
                productions.append(node.production)
                pending += reversed(node.children)
            yield productions

    def _extend(self, constituent: Constituent, rank: int) -> Generator[Request, None, None]:
        """Find the constituent's derivations up to `rank`, yielding what must be found first."""
        if constituent not in self._searches:
            self._searches[constituent] = _start(self._descent.list_edges(*constituent))
        search = self._searches[constituent]
        while len(search.found) <= rank:
            if search.last is not None:
                yield from self._push_successors(search, *search.last)
                search.last = None
            if not search.candidates:
                return
            cost, index, ranks = heapq.heappop(search.candidates)
            edge = _edge(constituent, *search.edges[index])
            ranks = ranks or (0,) * len(edge.children)
            search.last = index, edge, ranks
            requests = list(zip(edge.children, ranks, strict=True))
            for child, place in requests:
                if not self._has(child, place):
                    yield child, place
            children = tuple(self._searches[child].found[place] for child, place in requests)
            built = self._build(-cost, edge.production, children, constituent[1])
            if built.signature not in search.signatures:
                search.signatures.add(built.signature)
                search.found.append(built)

    def _push_successors(
        self, search: _Search, index: int, edge: _Edge, ranks: tuple[int, ...]
    ) -> Generator[Request, None, None]:
        for side, child in enumerate(edge.children):
            if any(ranks[side + 1 :]):
                continue  # each pair of ranks is reached by one path only
            successor = (*ranks[:side], ranks[side] + 1, *ranks[side + 1 :])
            if not self._has(child, successor[side]):
                yield child, successor[side]
            lists = [self._searches[part].found for part in edge.children]
            if successor[side] < len(lists[side]):
                pairs = zip(lists, successor, strict=True)
                loss = sum(found[0].score - found[place].score for found, place in pairs)
                heapq.heappush(search.candidates, (loss - edge.best_score, index, successor))

    def _has(self, constituent: Constituent, rank: int) -> bool:
        return constituent in self._searches and rank < len(self._searches[constituent].found)

    def _build(
        self, score: float, production: int, children: tuple[_Found, ...], start: int
    ) -> _Found:
        signature = sum(child.signature for child in children)
        if not children:
            head, signature = start, _hash(start, -1 - production)
        elif len(children) == 1:
            head = children[0].head
        else:
            side = int(self._tables.head_side[production])
            head = children[side].head
            signature += _hash(children[1 - side].head, head + 1)
        return _Found(score, production, children, head, signature)


def _start(edges: Sequence[tuple[int, int, int, int, float]]) -> _Search:
    return _Search(edges, sorted([(-edge[-1], index, ()) for index, edge in enumerate(edges)]))


def _edge(
    parent: Constituent, production: int, left: int, right: int, split: int, score: float
) -> _Edge:
    _, start, end = parent
    children = (left, start, start + split), (right, start + split, end)
    return _Edge(production, children[: (left != NO_CHILD) + (right != NO_CHILD)], score)


def _hash(word: int, fact: int) -> int:
    # Python's tuple hash is nearly linear, so sums of it would collide; its square is not.
    return hash((word, 2 * fact)) ** 2
