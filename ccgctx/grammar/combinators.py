"""The rules of CCG, as objects that know what they are and what they build."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from ccgctx.grammar.category import (
    BACKWARD,
    CONJ,
    FORWARD,
    Category,
    Functor,
    unifies,
    without_idle_variables,
)
from ccgctx.grammar.unification import bind_variables, merged


class Combinator(Enum):
    WORD = auto()
    APPLICATION = auto()
    COMPOSITION = auto()
    TYPE_RAISING = auto()
    TYPE_CHANGING = auto()
    PUNCTUATION = auto()
    COORDINATION = auto()
    MERGE = auto()
    OTHER = auto()
    """Two children that no rule of CCG joins, as treebanks and fallbacks have them."""


@dataclass(frozen=True)
class Rule:
    """One way to build a node of a derivation."""

    combinator: Combinator
    direction: str = ""
    r"""`FORWARD` if the functor or the punctuation mark is on the left, `BACKWARD` if it is on the
    right. Type-raising is `FORWARD` to `T/(T\X)`. Other rules have no direction."""
    degree: int = 0
    """How many arguments composition passes on to its result."""
    is_crossed: bool = False
    """Whether the innermost of those lies against the rule's direction."""

    @cached_property
    def label(self) -> str:
        """What JSON, Prolog and `Derivation.rule` call it, such as `fa` or `gbxc`."""
        is_forward = self.direction == FORWARD
        return _LABELS[self.combinator].format(
            way="f" if is_forward else "b",
            side="l" if is_forward else "r",
            general="g" if self.degree > 1 else "",
            crossed="x" if self.is_crossed else "",
        )

    @cached_property
    def symbol(self) -> str:
        """What a drawn derivation writes beside its line, such as `>` or `<Bx`."""
        return _SYMBOLS[self.combinator].format(
            way=">" if self.direction == FORWARD else "<",
            general="n" if self.degree > 1 else "",
            crossed="x" if self.is_crossed else "",
        )

    @property
    def functor_side(self) -> int:
        """0 if the functor or the punctuation mark is the left child, 1 if it is the right."""
        return int(self.direction == BACKWARD)

    def combine(
        self, left: Category, right: Category, *, pass_features: bool = False
    ) -> Category | None:
        """The parent that this rule gives two neighbours, if it joins them.

        With `pass_features`, a modifier or a type-raised functor takes its result's features from
        its argument; otherwise the result keeps the functor's.
        """
        functor, other = (right, left) if self.direction == BACKWARD else (left, right)
        match self.combinator:
            case Combinator.APPLICATION | Combinator.COMPOSITION:
                return self._compose(functor, other, pass_features)
            case Combinator.PUNCTUATION if functor.is_punctuation:
                return other
            case Combinator.COORDINATION if left is CONJ:
                return Functor(right, BACKWARD, right)
            case Combinator.MERGE if left is right:
                return left
        return None

    def offer(self, other: Category) -> Category | None:
        """What `other` offers the functor: itself, less the arguments that the rule passes on."""
        peeled = peel(other, self.degree)
        if peeled is None:
            return None
        core, layers = peeled
        is_crossed = bool(layers) and layers[-1].slash != self.direction
        return core if is_crossed == self.is_crossed else None

    def _compose(self, functor: Category, other: Category, pass_features: bool) -> Category | None:
        if not isinstance(functor, Functor) or functor.slash != self.direction:
            return None
        core = self.offer(other)
        if core is None:
            return None
        if not (functor.has_variables or other.has_variables):
            if not unifies(functor.argument, core):
                return None
            return _parent(functor, other, self.degree, pass_features)
        bound = bind_variables(functor, functor.argument, other, core)
        if bound is None:
            return None
        assert isinstance(bound[0], Functor)
        return without_idle_variables(_parent(bound[0], bound[1], self.degree, pass_features))


def _parent(functor: Functor, other: Category, degree: int, pass_features: bool) -> Category:
    """The functor's result, seeking the `degree` outermost arguments of `other`."""
    if degree == 0:
        return _result_given(functor, other) if pass_features else functor.result
    assert isinstance(other, Functor)
    argument = other.argument
    if degree == 1 and pass_features:
        argument = _argument_given(other, functor.argument)
    return Functor(_parent(functor, other.result, degree - 1, pass_features), other.slash, argument)


def _result_given(functor: Functor, argument: Category) -> Category:
    """A modifier or a type-raised category hands its argument's features on to its result."""
    result, sought = functor.result, functor.argument
    if result is sought:
        return merged(result, argument)
    if isinstance(sought, Functor) and sought.result is result and functor.is_type_raised:
        assert isinstance(argument, Functor)
        return merged(result, argument.result)
    return result


def _argument_given(functor: Functor, result: Category) -> Category:
    """The reverse: what is asked of such a category's result is asked of its argument."""
    sought = functor.argument
    if sought is functor.result:
        return merged(sought, result)
    if isinstance(sought, Functor) and sought.result is functor.result and functor.is_type_raised:
        return Functor(merged(sought.result, result), sought.slash, sought.argument)
    return sought


_LABELS = {
    Combinator.WORD: "lex",
    Combinator.APPLICATION: "{way}a",
    Combinator.COMPOSITION: "{general}{way}{crossed}c",
    Combinator.TYPE_RAISING: "tr",
    Combinator.TYPE_CHANGING: "lx",
    Combinator.PUNCTUATION: "{side}p",
    Combinator.COORDINATION: "conj",
    Combinator.MERGE: "merge",
    Combinator.OTHER: "other",
}
_SYMBOLS = {
    Combinator.WORD: "",
    Combinator.APPLICATION: "{way}",
    Combinator.COMPOSITION: "{way}B{general}{crossed}",
    Combinator.TYPE_RAISING: "T",
    Combinator.TYPE_CHANGING: "U",
    Combinator.PUNCTUATION: "P",
    Combinator.COORDINATION: "&",
    Combinator.MERGE: "M",
    Combinator.OTHER: "?",
}

WORD = Rule(Combinator.WORD)
TYPE_CHANGING = Rule(Combinator.TYPE_CHANGING)
LEFT_PUNCTUATION = Rule(Combinator.PUNCTUATION, FORWARD)
RIGHT_PUNCTUATION = Rule(Combinator.PUNCTUATION, BACKWARD)
COORDINATION = Rule(Combinator.COORDINATION)
MERGE = Rule(Combinator.MERGE)
OTHER = Rule(Combinator.OTHER)


def functor_rules(max_degree: int) -> list[Rule]:
    """Application, then composition of each degree in turn, forward before backward."""
    directions = (FORWARD, BACKWARD)
    return [Rule(Combinator.APPLICATION, direction) for direction in directions] + [
        Rule(Combinator.COMPOSITION, direction, degree, is_crossed)
        for degree in range(1, max_degree + 1)
        for direction in directions
        for is_crossed in (False, True)
    ]


def peel(category: Category, degree: int) -> tuple[Category, list[Functor]] | None:
    """`category` less its `degree` outermost arguments, and the functors that sought them."""
    layers: list[Functor] = []
    for _ in range(degree):
        if not isinstance(category, Functor):
            return None
        layers.append(category)
        category = category.result
    return category, layers
