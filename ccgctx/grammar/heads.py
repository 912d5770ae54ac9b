"""The head rule: what a binary node's three categories say about how it was built."""

from functools import lru_cache
from typing import NamedTuple

from ccgctx.grammar.category import BACKWARD, CONJ, FORWARD, Category, unifies
from ccgctx.grammar.combinators import compose, is_crossed

MAX_DEGREE = 3


class Step(NamedTuple):
    rule: str
    """`fa`, `ba` (application); `fc`, `bc`, `fxc`, `bxc` (composition, `x` if crossed), with `g`
    before them past degree 1; `lp`, `rp` (punctuation); `conj`; `merge`; or `other`."""
    head: int
    """0 if the left child is the head, 1 if the right is."""


@lru_cache(maxsize=262_144)
def explain(parent: Category, left: Category, right: Category) -> Step:
    """Name the rule and the head, whichever tool built the node."""
    if right.is_punctuation:
        return Step("rp", 0)
    if left.is_punctuation or left is CONJ:
        return Step("lp", 1) if unifies(parent, right) else Step("conj", 0)
    for degree in range(MAX_DEGREE + 1):
        for side, slash, functor, other in ((0, FORWARD, left, right), (1, BACKWARD, right, left)):
            result = compose(functor, slash, other, degree)
            if result is not None and unifies(result, parent):
                yields_head = functor.is_modifier or functor.is_type_raised
                return Step(_rule_name(slash, other, degree), 1 - side if yields_head else side)
    is_merge = unifies(parent, left) and unifies(parent, right)
    return Step("merge" if is_merge else "other", int(unifies(parent, right)))


def _rule_name(slash: str, other: Category, degree: int) -> str:
    direction = "f" if slash == FORWARD else "b"
    if degree == 0:
        return f"{direction}a"
    return f"{'g' * (degree > 1)}{direction}{'x' * is_crossed(slash, other, degree)}c"
