"""A derivation for a sentence that the grammar cannot derive.

Both fallbacks are rules added to the grammar, so the one Viterbi chart finds them. Deletion lets
either of two adjacent words be a dependent of the other. Failing that, any constituent is a
fragment, and the fewest fragments that cover the sentence are joined.
"""

import math
from collections.abc import Sequence

import numpy as np

from ccgctx._util.limits import MAX_SENTENCE_TOKENS
from ccgctx.chart.inside import ChartGrammar
from ccgctx.chart.trees import DerivationBuilder
from ccgctx.chart.weights import Weights
from ccgctx.grammar.category import Atom
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.tables import NO_CHILD, Tables
from ccgctx.text.analysis import Fallback

DELETION_COST = math.log(1e-100)
FRAGMENT_COST = 4 * DELETION_COST
LAST_RESORT = -1e9
"""A root weight lower than any tree's."""

# No file can name these: the category parser reads no angle brackets around letters.
_DELETED, _FRAGMENTS = Atom("<deleted>"), Atom("<fragments>")


class Backoff:
    def __init__(self, tables: Tables, weights: Weights) -> None:
        size, rules = len(tables.categories), tables.first_terminal
        deleted, fragments = size, size + 1
        anything = MAX_SENTENCE_TOKENS
        # Each is (parent, left, right, longest span, weight).
        binary = [(fragments, fragments, fragments, anything, FRAGMENT_COST)]
        binary += [(kept, kept, deleted, 2, DELETION_COST) for kept in range(size)]
        binary += [(kept, deleted, kept, 2, DELETION_COST) for kept in range(size)]
        unary = [(deleted, tag, NO_CHILD, anything, 0.0) for tag in range(tables.tag_count)]
        unary += [(fragments, part, NO_CHILD, anything, 0.0) for part in range(size)]
        added, places = np.array(binary + unary), [0] * len(binary) + [rules] * len(unary)
        extended = Tables(
            [*tables.categories, _DELETED, _FRAGMENTS],
            tables.tag_count,
            np.insert(tables.productions, places, added[:, :3], axis=0),
            np.insert(tables.head_side, places, 0),
        )
        self.weights = Weights(
            np.insert(weights.productions, places, added[:, 4]),
            np.append(weights.root, [-np.inf, LAST_RESORT]),
        )
        longest = np.insert(
            np.full(len(tables.productions), anything, np.int32), places, added[:, 3]
        )
        self.grammar = ChartGrammar(extended, self.weights, viterbi=True, longest=longest)
        self._build = DerivationBuilder(extended)

    def derivation(
        self, productions: Sequence[int], words: Sequence[str]
    ) -> tuple[Derivation, Fallback | None]:
        """The tree without the helper categories, and the fallback that it needed."""
        tree = self._build(productions, words)
        used = {node.category for node in tree.nodes()}
        fallback: Fallback | None = (
            "fragments" if _FRAGMENTS in used else "deletion" if _DELETED in used else None
        )
        return _join(tree.fold(_fragments)), fallback


def _fragments(node: Derivation, below: Sequence[list[Derivation]]) -> list[Derivation]:
    parts = [part for child in below for part in child]
    if node.category in (_DELETED, _FRAGMENTS):
        return parts
    return [Derivation(node.category, tuple(parts), node.word)]


def _join(fragments: list[Derivation]) -> Derivation:
    """The longest fragment takes in the others, nearest first."""
    sizes = [len(fragment.leaves()) for fragment in fragments]
    middle = sizes.index(max(sizes))
    tree = fragments[middle]
    for fragment in fragments[middle + 1 :]:
        tree = Derivation(tree.category, (tree, fragment))
    for fragment in reversed(fragments[:middle]):
        tree = Derivation(tree.category, (fragment, tree))
    return tree
