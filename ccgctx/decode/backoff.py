"""A derivation for a sentence that the grammar cannot derive.

Both fallbacks are rules added to the grammar, so the one Viterbi chart finds them. Deletion lets
either of two adjacent words be a dependent of the other. Failing that, any constituent is a
fragment, and the fewest fragments that cover the sentence are joined.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ccgctx.chart.batch import Batch
from ccgctx.chart.inside import ChartGrammar
from ccgctx.chart.trees import decode
from ccgctx.chart.weights import Weights
from ccgctx.decode.scores import log_weights
from ccgctx.grammar.category import Atom
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.tables import NO_CHILD, Tables
from ccgctx.model.trained import Model
from ccgctx.text.sentence import Fallback, Sentence

# No file can name these: the category parser reads no angle brackets around a lone word.
_DELETED, _FRAGMENTS = Atom("<deleted>"), Atom("<fragments>")


class Backoff:
    def __init__(self, model: Model, weights: Weights) -> None:
        tables, settings = model.tables, model.settings
        size, rules = len(tables.categories), tables.first_terminal
        deleted, fragments = size, size + 1
        deletion = -settings.deletion_cost
        # Each is (parent, left, right, whether it spans just two words, log weight).
        binary = [(fragments, fragments, fragments, False, -settings.fragment_cost)]
        binary += [(kept, kept, deleted, True, deletion) for kept in range(size)]
        binary += [(kept, deleted, kept, True, deletion) for kept in range(size)]
        unary = [(deleted, tag, NO_CHILD, False, 0.0) for tag in range(tables.tag_count)]
        unary += [
            (fragments, part, NO_CHILD, False, deletion if is_raised else 0.0)
            for part, is_raised in enumerate(np.isneginf(model.weights.root))
        ]
        added, places = np.array(binary + unary), [0] * len(binary) + [rules] * len(unary)
        extended = Tables(
            [*tables.categories, _DELETED, _FRAGMENTS],
            tables.tag_count,
            np.insert(tables.productions, places, added[:, :3], axis=0),
            np.insert(tables.head_side, places, 0),
        )
        productions = np.insert(weights.productions, places, added[:, 4])
        self._weights = Weights(productions, np.append(weights.root, [0, 0]))
        # Fragments are the last resort, however many deletions the alternative takes.
        ranking = Weights(productions, np.append(weights.root, [-np.inf, np.finfo(float).min]))
        two_words = np.insert(np.zeros(len(tables.productions), np.bool_), places, added[:, 3])
        self._grammar = ChartGrammar(extended, ranking, viterbi=True, two_words=two_words)

    def __call__(
        self, batch: Batch, sentences: Sequence[Sentence]
    ) -> Iterator[tuple[Derivation, float, Fallback | None]]:
        """Each derivation, its score, and its fallback: none if only pruning had lost it."""
        trees, _ = self._grammar.draw(batch)
        scores = log_weights(trees, batch, self._weights, ())
        for place, sentence in enumerate(sentences):
            tree = decode(trees.tables, trees.productions(place), sentence.words)
            used = {node.category for node in tree.nodes()}
            fallback: Fallback | None = (
                "fragments" if _FRAGMENTS in used else "deletion" if _DELETED in used else None
            )
            yield _without_helpers(tree, sentence.spans), scores[place], fallback


def _without_helpers(tree: Derivation, brackets: Sequence[tuple[int, int]]) -> Derivation:
    spans, end = set(map(tuple, brackets)), 0

    def parts(node: Derivation, below: Sequence[list[Derivation]]) -> list[Derivation]:
        nonlocal end
        end += not below
        found = [part for child in below for part in child]
        if node.category not in (_DELETED, _FRAGMENTS):
            return [Derivation(node.category, tuple(found), node.word)]
        # The fragments inside a bracket are joined to each other first.
        return [_join(found)] if spans and (end - len(node.leaves()), end) in spans else found

    return _join(tree.fold(parts))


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
