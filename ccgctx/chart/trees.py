"""Trees as arrays, the form in which they are sampled, scored and counted."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Integers, offsets
from ccgctx.chart import _trees
from ccgctx.grammar._derivation import build
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.tables import NO_CHILD, Tables

NODE = np.dtype(
    [
        ("production", np.int32),
        *((name, np.int16) for name in ("start", "end", "head", "dependent")),
    ]
)
"""A node spans the words from `start` up to `end`, counted from 0 within the sentence. `head` is
its head word; a binary node makes the other child's head word, `dependent`, depend on it."""
NO_DEPENDENT = -1


@dataclass(frozen=True)
class Trees:
    """The same number of trees for each of some sentences. A tree with no nodes means none."""

    tables: Tables
    nodes: NDArray[Any]
    """Of type `NODE`: the first sentence's trees, then the second's; each tree in pre-order."""
    start: NDArray[np.int64]
    """Where each tree's nodes start, and where the last one's end."""
    samples: int = 1
    """The number of trees for each sentence."""

    @classmethod
    def none(cls, tables: Tables, sentences: int) -> Trees:
        return cls(tables, np.empty(0, dtype=NODE), np.zeros(sentences + 1, dtype=np.int64))

    @classmethod
    def encode(cls, tables: Tables, derivations: Sequence[Derivation]) -> Trees:
        """A unary node that the tables lack, since it closed a cycle, is skipped."""
        trees = [_encode(tables, derivation) for derivation in derivations]
        nodes = np.array([node for tree in trees for node in tree], dtype=NODE)
        return cls(tables, nodes, offsets([len(tree) for tree in trees]))

    def __len__(self) -> int:
        """The number of sentences."""
        return (len(self.start) - 1) // self.samples

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return self.start[1:] - self.start[:-1]

    @property
    def parsed(self) -> NDArray[np.bool_]:
        """Whether each sentence's first tree exists."""
        return self.sizes[:: self.samples] > 0

    @property
    def roots(self) -> NDArray[np.int32]:
        """The root category of each tree that exists."""
        return self.tables.parent.take(self.nodes["production"][self.start[:-1][self.sizes > 0]])

    def take(self, trees: Integers) -> Trees:
        """Some trees by number. Each row of a two-dimensional `trees` is a sentence."""
        return self._gathered(self, trees)

    def replaced(self, others: Trees, samples: Integers) -> Trees:
        """Each sentence's one tree gives way to that of its `others` at this place, unless -1."""
        own = np.arange(len(self))
        theirs = len(self) + own * others.samples + samples
        return self._gathered(others, np.where(samples < 0, own, theirs))

    def with_derivations(self, derivations: Mapping[int, Derivation]) -> Trees:
        """These take the places of the trees with their numbers."""
        numbers = np.arange(len(self))
        numbers[list(derivations)] = len(self) + np.arange(len(derivations))
        return self._gathered(Trees.encode(self.tables, list(derivations.values())), numbers)

    def _gathered(self, others: Trees, trees: Integers) -> Trees:
        """As `take`, with the trees of `others` numbered after these."""
        numbers = np.ascontiguousarray(trees.ravel(), dtype=np.int64)
        taken = _trees.gather(self.nodes, self.start, others.nodes, others.start, numbers)
        return Trees(self.tables, *taken, math.prod(trees.shape[1:]))

    def differ(self, others: Trees) -> NDArray[np.bool_]:
        """For each tree, whether it is not the same as its like among `others`."""
        return _trees.differ(self.nodes, self.start, others.nodes, others.start)

    def first(self, count: int) -> Trees:
        """So many of each sentence's trees."""
        if count == self.samples:
            return self
        return self.choose(np.broadcast_to(np.arange(count), (len(self), count)))

    def choose(self, samples: Integers) -> Trees:
        """A tree, or a row of trees, for each sentence, by their places among that sentence's."""
        return self.take((np.arange(len(self)) * self.samples + samples.T).T)

    def sums(self, values: NDArray[np.floating]) -> NDArray[np.float64]:
        """Shape (sentences, samples): a value for each node, summed; -inf where no tree is."""
        return _trees.sums(values, self.start).reshape(-1, self.samples)

    def supertags(self) -> NDArray[np.int32]:
        """Of the words of every tree in turn."""
        supertags: NDArray[np.int32] = self.nodes["production"] - self.tables.first_terminal
        return supertags.compress(supertags >= 0)

    def token_supertags(self, token_start: NDArray[np.int64]) -> NDArray[np.int32]:
        """Of sentences with one tree each; `UNKNOWN` for the tokens of one that has none."""
        first_terminal = self.tables.first_terminal
        return _trees.token_supertags(self.nodes, self.start, token_start, first_terminal)

    def heads(self) -> NDArray[np.int32]:
        """The head of each word of every tree, from 0 within its tree. The root is its own head."""
        lengths = self.nodes["end"][self.start[:-1][self.sizes > 0]]
        word_start = offsets(lengths)
        heads = np.arange(word_start[-1]) - np.repeat(word_start[:-1], lengths)
        first_word = np.repeat(word_start[:-1], self.sizes[self.sizes > 0])
        arcs = self.nodes["dependent"] != NO_DEPENDENT
        heads[first_word[arcs] + self.nodes["dependent"][arcs]] = self.nodes["head"][arcs]
        return heads.astype(np.int32)

    def productions(self, tree: int) -> list[int]:
        productions: list[int] = self.nodes["production"][
            self.start[tree] : self.start[tree + 1]
        ].tolist()
        return productions


def decode(tables: Tables, productions: Sequence[int], words: Sequence[str]) -> Derivation:
    """The derivation that has these productions in pre-order."""
    return build(Derivation, tables.parents_and_arities, productions, words)


def _encode(tables: Tables, derivation: Derivation) -> list[tuple[int, int, int, int, int]]:
    nodes = []
    finished: list[tuple[int, int]] = []  # the first word and the head word of each subtree
    end = 0
    for node in derivation.nodes():
        rule = [tables.number[part.category] for part in (node, *node.children)]
        production = tables.production_number.get((*rule, NO_CHILD, NO_CHILD)[:3])
        dependent = NO_DEPENDENT
        if not node.children:
            finished.append((end, end))
            end += 1
        elif production is not None and len(node.children) == 2:
            (start, head), (_, dependent) = finished[-2:]
            if tables.head_side[production]:
                head, dependent = dependent, head
            finished[-2:] = [(start, head)]
        if production is not None:
            start, head = finished[-1]
            nodes.append((production, start, end, head, dependent))
    # Among nodes that start at one word, a parent comes later in `nodes` and first in pre-order.
    nodes.reverse()
    return sorted(nodes, key=lambda node: node[1])
