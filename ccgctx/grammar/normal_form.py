"""Eisner's (1996) normal form: no composition where another bracketing does without it.

"(can read) it" and "can (read it)" mean the same, but only the second gives "it" the right head.
"""

from collections.abc import Sequence

from ccgctx.grammar._derivation import has_harmonic_composition
from ccgctx.grammar.category import FORWARD, Category
from ccgctx.grammar.combinators import Combinator, Rule
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.tables import Tables


def normal_form(tree: Derivation, tables: Tables) -> Derivation:
    """An equivalent tree in which no composed functor is used in its own direction.

    It keeps to the rule instances in `tables`, and is `tree` itself if nothing had to change.
    """
    if not has_harmonic_composition(tree):
        return tree

    def rebuild(node: Derivation, children: Sequence[Derivation]) -> Derivation:
        if any(new is not old for new, old in zip(children, node.children, strict=True)):
            node = Derivation(node.category, tuple(children))
        return _rebracketed(node, tables)

    return tree.fold(rebuild)


def _rebracketed(node: Derivation, tables: Tables) -> Derivation:
    """`(f g) x` as `f (g x)`, or its mirror image. The children are in normal form already."""
    rule = node.built_by
    if rule.combinator not in (Combinator.APPLICATION, Combinator.COMPOSITION):
        return node
    step = 1 if rule.direction == FORWARD else -1
    functor, other = node.children[::step]
    if functor.built_by != Rule(Combinator.COMPOSITION, rule.direction, degree=1):
        return node
    outer, inner = functor.children[::step]
    below = (inner, other)[::step]
    left, right = (child.category for child in below)
    for pass_features in (True, False):
        middle = rule.combine(left, right, pass_features=pass_features)
        if (
            middle is not None
            and _is_instance(tables, middle, left, right)
            and _is_instance(tables, node.category, *(outer.category, middle)[::step])
        ):
            lowered = _rebracketed(Derivation(middle, below), tables)
            return Derivation(node.category, (outer, lowered)[::step])
    return node


def _is_instance(tables: Tables, *categories: Category) -> bool:
    return tuple(map(tables.number.get, categories)) in tables.production_number
