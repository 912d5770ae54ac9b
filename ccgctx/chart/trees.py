"""Trees as arrays, the form in which the kernels write, score and count them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccgctx.chart import _trees
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.tables import NO_CHILD, Tables

NODE = np.dtype([("production", np.int32), ("start", np.int16), ("end", np.int16)])
END = -1


@dataclass(frozen=True)
class Trees:
    """Sentence s's k-th tree starts at `nodes[k, slots[s]]`: its nodes in pre-order, then `END`.

    A sentence with no tree has `END` alone. What follows `END` in a slot is undefined.
    """

    nodes: NDArray[Any]
    slots: NDArray[np.int64]

    @classmethod
    def empty(cls, tables: Tables, token_start: NDArray[np.int64], samples: int = 1) -> Trees:
        # n words make 2n - 1 spans, each with a chain of unary nodes at most.
        slots = token_start * 2 * (1 + tables.longest_unary_chain)
        nodes = np.empty((samples, slots[-1]), dtype=NODE)
        nodes["production"][:, slots[:-1]] = END
        return cls(nodes, slots)

    @classmethod
    def encode(cls, tables: Tables, derivations: Sequence[Derivation]) -> Trees:
        """For counting. A unary node that the tables lack, since it closed a cycle, is skipped."""
        production = {tuple(rule): index for index, rule in enumerate(tables.productions.tolist())}
        nodes: list[tuple[int, int, int]] = []
        slots = [0]
        for derivation in derivations:
            pending = [(derivation, 0, len(derivation.leaves()))]
            while pending:
                node, start, end = pending.pop()
                rule = [tables.number[part.category] for part in (node, *node.children)]
                if (key := (*rule, NO_CHILD, NO_CHILD)[:3]) in production:
                    nodes.append((production[key], start, end))
                if len(node.children) == 2:
                    split = start + len(node.children[0].leaves())
                    pending += (node.children[1], split, end), (node.children[0], start, split)
                elif node.children:
                    pending.append((node.children[0], start, end))
            nodes.append((END, 0, 0))
            slots.append(len(nodes))
        return cls(np.array([nodes], dtype=NODE), np.array(slots, dtype=np.int64))

    def section(self, first: int, stop: int) -> Trees:
        """A view of some consecutive sentences, where each has one tree."""
        slots = self.slots[first : stop + 1]
        return Trees(self.nodes[:, slots[0] : slots[-1]], slots - slots[0])

    @property
    def parsed(self) -> NDArray[np.bool_]:
        parsed: NDArray[np.bool_] = self.nodes["production"][0, self.slots[:-1]] != END
        return parsed

    def context_scores(
        self, tables: Tables, log_weights: NDArray[np.float32] | None
    ) -> NDArray[np.float64]:
        """The log context factor of each tree, shaped (sentences, samples); -inf where none is."""
        if log_weights is None:
            return np.where(self.nodes["production"][:, self.slots[:-1]].T == END, -np.inf, 0)
        return _trees.score_contexts(
            self.nodes, self.slots, tables.parent, tables.first_terminal, log_weights
        )

    def productions(self, sentence: int, sample: int = 0) -> list[int]:
        slot = self.nodes["production"][sample, self.slots[sentence] : self.slots[sentence + 1]]
        productions: list[int] = slot.tolist()
        return productions[: productions.index(END)]


class DerivationBuilder:
    """Turns productions in pre-order back into derivations."""

    def __init__(self, tables: Tables) -> None:
        self._parents = [tables.categories[parent] for parent in tables.parent.tolist()]
        self._arities: list[int] = tables.arity.tolist()

    def __call__(self, productions: Sequence[int], words: Sequence[str]) -> Derivation:
        parents, arities = self._parents, self._arities
        remaining = list(words)
        built: list[Derivation] = []
        for production in reversed(productions):
            arity = arities[production]
            if arity == 0:
                built.append(Derivation(parents[production], (), remaining.pop()))
            elif arity == 1:
                built[-1] = Derivation(parents[production], (built[-1],))
            else:
                left = built.pop()
                built[-1] = Derivation(parents[production], (left, built[-1]))
        return built[0]
