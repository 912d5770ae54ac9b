"""What a node's categories say about the rule that built it, and about its head."""

from functools import lru_cache
from typing import NamedTuple

from ccgctx.grammar.category import CONJ, Category, Functor, unifies
from ccgctx.grammar.combinators import (
    COORDINATION,
    LEFT_PUNCTUATION,
    MERGE,
    OTHER,
    RIGHT_PUNCTUATION,
    TYPE_CHANGING,
    Combinator,
    Rule,
    functor_rules,
)

_FUNCTOR_RULES = functor_rules(max_degree=3)


class Step(NamedTuple):
    rule: Rule
    head: int
    """0 if the left child is the head, 1 if the right is."""


@lru_cache(maxsize=262_144)
def explain(parent: Category, left: Category, right: Category) -> Step:
    """The rule and the head of a binary node, whichever tool built it."""
    if right.is_punctuation:
        return Step(RIGHT_PUNCTUATION, 0)
    if left.is_punctuation or left is CONJ:
        return Step(LEFT_PUNCTUATION, 1) if unifies(parent, right) else Step(COORDINATION, 0)
    for rule in _FUNCTOR_RULES:
        result = rule.combine(left, right)
        if result is not None and unifies(result, parent):
            side = rule.functor_side
            functor = (left, right)[side]
            return Step(rule, 1 - side if functor.is_modifier or functor.is_type_raised else side)
    is_merge = unifies(parent, left) and unifies(parent, right)
    return Step(MERGE if is_merge else OTHER, int(unifies(parent, right)))


@lru_cache(maxsize=4_096)
def explain_unary(parent: Category, child: Category) -> Rule:
    """The rule of a node with one child: type-raising, or any other change of type."""
    if (
        isinstance(parent, Functor)
        and isinstance(parent.argument, Functor)
        and parent.is_type_raised
        and unifies(parent.argument.argument, child)
    ):
        return Rule(Combinator.TYPE_RAISING, parent.slash)
    return TYPE_CHANGING
