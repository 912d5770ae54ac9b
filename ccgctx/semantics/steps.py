"""Any node of a derivation, as the few operations that meanings know.

Treebanks and fallbacks hold nodes that no rule of CCG builds, so each of those gets a reading too.
"""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ccgctx.grammar.category import BACKWARD, CONJ, Category, Functor
from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.heads import explain


class Operation(Enum):
    COMPOSE = auto()
    """The main child is a functor over the other. Application is composition of degree 0."""
    COORDINATE = auto()
    """The main child is a conjunct, and the other its coordinator."""
    MERGE = auto()
    """Both children are conjuncts."""
    KEEP = auto()
    """The main child stands for the whole; the other is punctuation or a stray fragment."""


class Join(NamedTuple):
    operation: Operation
    main: int
    """0 for the left child, 1 for the right."""
    degree: int = 0
    changed_to: Category | None = None
    """What a unary rule must first make of the main child, if anything."""


@lru_cache(maxsize=262_144)
def join_of(parent: Category, left: Category, right: Category) -> Join:
    rule, head = explain(parent, left, right)
    if rule.combinator in (Combinator.APPLICATION, Combinator.COMPOSITION):
        functor, other = (right, left) if rule.functor_side else (left, right)
        assert isinstance(functor, Functor)
        offer = rule.offer(other)
        # Only NLTK's `var` can make the shapes differ; see `polymorphism.py`.
        if offer and offer.bare is functor.argument.bare:
            return Join(Operation.COMPOSE, rule.functor_side, rule.degree)
    if rule.combinator is Combinator.MERGE:
        return Join(Operation.MERGE, 0)
    if rule.combinator is Combinator.COORDINATION:
        if isinstance(parent, Functor) and parent.is_modifier and parent.slash == BACKWARD:
            is_alike = parent.result.bare is right.bare
            if is_alike or left is CONJ:
                return Join(Operation.COORDINATE, 1, 0, None if is_alike else parent.result)
        head = 1
    children = left, right
    for side in (head, 1 - head):
        if children[side].bare is parent.bare:
            return Join(Operation.KEEP, side)
    return Join(Operation.KEEP, head, 0, parent)
