"""Derivations: trees of categories over words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from ccgctx._util.limits import MAX_DERIVATION_DEPTH
from ccgctx.grammar import _derivation
from ccgctx.grammar.category import Category
from ccgctx.grammar.combinators import WORD, Rule
from ccgctx.grammar.drawing import html
from ccgctx.grammar.drawing.text import draw_text
from ccgctx.grammar.heads import explain, explain_unary

if TYPE_CHECKING:
    import nltk

Value = TypeVar("Value")

TOO_DEEP = f"the derivation is more than {MAX_DERIVATION_DEPTH:,} nodes deep"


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
        return iter(_derivation.nodes(self))

    def fold(self, combine: Callable[[Derivation, Sequence[Value]], Value]) -> Value:
        """Compute `combine(node, its children's values)` from the leaves up, left to right."""
        values: list[Value] = []
        for node in self.nodes():
            first_child = len(values) - len(node.children)
            values[first_child:] = [combine(node, values[first_child:])]
        return values[0]

    def leaves(self) -> list[Derivation]:
        return _derivation.leaves(self)

    def words(self) -> list[str]:
        return [leaf.word for leaf in self.leaves()]

    def supertags(self) -> list[Category]:
        return _derivation.supertags(self)

    def heads(self) -> list[int]:
        """Each word's head by the head rule, counting words from 1; the root has 0."""
        return self.columns()[2]

    def columns(self) -> tuple[list[str], list[Category], list[int]]:
        """The words, supertags and heads, in one pass."""
        return _derivation.columns(self)

    @property
    def built_by(self) -> Rule:
        """The rule that built this node, as its own and its children's categories show it."""
        if len(self.children) == 2:
            left, right = self.children
            return explain(self.category, left.category, right.category).rule
        return explain_unary(self.category, self.children[0].category) if self.children else WORD

    @property
    def rule(self) -> str:
        """That rule's label, such as `fa`; `lex` for a leaf."""
        return self.built_by.label

    def to_nltk(self) -> nltk.Tree:
        """An `nltk.Tree` whose labels are the categories' text and whose leaves are the words."""
        from nltk.tree import Tree

        return self.fold(lambda node, trees: Tree(node.category.text, list(trees) or [node.word]))

    def to_dependency_graph(self) -> nltk.DependencyGraph:
        """An `nltk.DependencyGraph` by the head rule, with supertags as tags."""
        from nltk.parse.dependencygraph import DependencyGraph

        graph = DependencyGraph()
        for address, (word, tag, head) in enumerate(zip(*self.columns(), strict=True), 1):
            relation = "dep" if head else "ROOT"
            graph.nodes[address].update(
                address=address, word=word, tag=tag.text, ctag=tag.text, head=head, rel=relation
            )
            graph.nodes[head]["deps"][relation].append(address)
        graph.root = graph.nodes[graph.nodes[0]["deps"]["ROOT"][0]]
        graph.top_relation_label = "ROOT"
        return graph

    def _repr_html_(self) -> str:
        return html.STYLE + html.draw_section(self)

    def __str__(self) -> str:
        return draw_text(self, self.words())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unflatten, (self._flat(),)

    def _flat(self) -> tuple[tuple[Category, int, str], ...]:
        return tuple((node.category, len(node.children), node.word) for node in self.nodes())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Derivation) and self._flat() == other._flat()

    def __hash__(self) -> int:
        return hash(self._flat())

    def __repr__(self) -> str:
        return f"<Derivation {self.category}: {' '.join(self.words())}>"


def _unflatten(flat: Sequence[tuple[Category, int, str]]) -> Derivation:
    built: list[Derivation] = []
    for category, child_count, word in flat:
        first_child = len(built) - child_count
        built[first_child:] = [Derivation(category, tuple(built[first_child:]), word)]
    return built[0]
