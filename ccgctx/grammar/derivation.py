"""Derivations, and the analyses that readers and parsers hand to writers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from ccgctx.grammar.category import Category
from ccgctx.grammar.heads import explain

Value = TypeVar("Value")


@dataclass(slots=True, eq=False, repr=False)
class Derivation:
    """A leaf with its word, or a node with one or two children. Treat it as immutable.

    Nothing here recurses, so a derivation may be deeper than Python's stack.
    """

    category: Category
    children: tuple[Derivation, ...] = ()
    word: str = ""

    def nodes(self) -> Iterator[Derivation]:
        """Every node, children before their parent, left to right."""
        pending, visited = [self], []
        while pending:
            node = pending.pop()
            visited.append(node)
            pending += node.children
        return reversed(visited)

    def fold(self, combine: Callable[[Derivation, Sequence[Value]], Value]) -> Value:
        """Compute `combine(node, its children's values)` from the leaves up, left to right."""
        values: list[Value] = []
        for node in self.nodes():
            first_child = len(values) - len(node.children)
            values[first_child:] = [combine(node, values[first_child:])]
        return values[0]

    def leaves(self) -> list[Derivation]:
        return [node for node in self.nodes() if not node.children]

    def words(self) -> list[str]:
        return [leaf.word for leaf in self.leaves()]

    def supertags(self) -> list[Category]:
        return [leaf.category for leaf in self.leaves()]

    def heads(self) -> list[int]:
        """Each word's head by the head rule, counting words from 1; the root has 0."""
        heads: list[int] = []
        open_heads: list[int] = []
        for node in self.nodes():
            if not node.children:
                heads.append(0)
                open_heads.append(len(heads))
            elif len(node.children) == 2:
                left, right = node.children
                head_side = explain(node.category, left.category, right.category).head
                dependent = open_heads.pop(-1 - head_side)
                heads[dependent - 1] = open_heads[-1]
        return heads

    def _flat(self) -> tuple[tuple[Category, int, str], ...]:
        return tuple((node.category, len(node.children), node.word) for node in self.nodes())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Derivation) and self._flat() == other._flat()

    def __hash__(self) -> int:
        return hash(self._flat())

    def __repr__(self) -> str:
        return f"<Derivation {self.category}: {' '.join(self.words())}>"


Fallback = Literal["deletion", "fragments"]


@dataclass(frozen=True, slots=True)
class Analysis:
    """One derivation of one sentence."""

    derivation: Derivation
    id: str = "1"
    """The sentence's name: its input line when parsed, its identifier when read."""
    score: float | None = None
    """Natural log of the derivation's weight under the model."""
    fallback: Fallback | None = None
    """How the parser backed off, if the grammar could not derive the sentence."""
    rank: int = 1
    """Place in the sentence's n-best list."""
