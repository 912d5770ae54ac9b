"""Lambda terms in the course of being reduced.

This is normalisation by evaluation: a lambda is a Python function, so applying it reduces it and no
variable is ever captured. `expressions.py` turns NLTK's expressions into terms and back.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce

from nltk.sem import logic

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_REDUCTION_DEPTH, MAX_REDUCTION_STEPS


class Term:
    __slots__ = ()


Body = Callable[[Term], Term]


@dataclass(eq=False, slots=True)
class Symbol(Term):
    name: str


@dataclass(eq=False, slots=True)
class Variable(Term):
    letter: str = "x"
    """As in NLTK, lower case is for individuals and events and upper case for functions."""


@dataclass(eq=False, slots=True)
class Name(Term):
    """An individual that can also stand where a quantifier is expected."""

    individual: Term


@dataclass(eq=False, slots=True)
class Applied(Term):
    """An application that cannot be reduced."""

    function: Term
    argument: Term


@dataclass(eq=False, slots=True)
class Connective(Term):
    kind: type[logic.Expression]
    operands: tuple[Term, ...]


@dataclass(eq=False, slots=True)
class Quantified(Term):
    kind: type[logic.Expression]
    variable: Variable
    formula: Term


@dataclass(eq=False, slots=True)
class Clause(Term):
    """What is said of an event, or of an adjective's subject. Modifiers say more of it."""

    referent: Term
    formula: Term


@dataclass(eq=False, slots=True)
class Sealed(Term):
    """A formula whose clauses no modifier outside it may reach."""

    formula: Term


@dataclass(eq=False, slots=True)
class Function(Term):
    body: Body
    letter: str = "x"
    """For its variable."""
    written: Term | None = None
    """What to write if it is never applied, where that is not a lambda."""


@dataclass(eq=False, slots=True, kw_only=True)
class Quantifier(Function):
    """A noun phrase, as a function of what is said of it."""

    noun: Body
    restricted: Callable[[Body], Term]
    """The phrase with one more condition on its noun."""
    is_default: bool = True


@dataclass(eq=False, slots=True, kw_only=True)
class Nouns(Function):
    """Conjoined nouns. A determiner takes each in turn: *the boy and girl* are two."""

    parts: list[Term]


TRUE = Symbol("_true")
"""Left out of any conjunction."""
APPLY = Symbol("_apply")
"""NLTK cannot write an individual variable as a predicate."""


def apply(function: Term, argument: Term) -> Term:
    budget.spend()
    match function:
        case Quantifier() if is_individual(argument):
            return function.noun(argument)  # a grammar without N has NP for its nouns
        case Function():
            return function.body(argument)
        case Name() | Variable() if is_individual(function):
            if not is_individual(argument):
                return apply(argument, function)
            bare = function.individual if isinstance(function, Name) else function
            return Applied(Applied(APPLY, bare) if is_individual(bare) else bare, argument)
        case Symbol(name) if name[0].islower() and (
            logic.is_indvar(name) or logic.is_eventvar(name)
        ):
            return Applied(Applied(APPLY, function), argument)
        case Symbol() | Variable() | Applied():
            return Applied(function, argument)
    return within(function, lambda part: apply(part, argument))


def within(formula: Term, change: Body) -> Term:
    """The formula with each of its immediate subformulas changed."""
    match formula:
        case Connective(kind, operands):
            return Connective(kind, tuple([change(operand) for operand in operands]))
        case Quantified(kind, variable, inner):
            return Quantified(kind, variable, change(inner))
        case Clause(referent, inner):
            return Clause(referent, change(inner))
        case Sealed(inner):
            return Sealed(change(inner))
    return formula


def is_individual(term: Term) -> bool:
    return isinstance(term, Name) or (isinstance(term, Variable) and term.letter.islower())


def predication(predicate: Term, *arguments: Term) -> Term:
    return reduce(Applied, arguments, predicate)


def conjunction(*conjuncts: Term) -> Term:
    return conjuncts[0] if len(conjuncts) == 1 else Connective(logic.AndExpression, conjuncts)


def exists(body: Body, letter: str = "x") -> Term:
    variable = Variable(letter)
    return Quantified(logic.ExistsExpression, variable, body(variable))


def compose(function: Term, other: Term, degree: int) -> Term:
    if degree == 0:
        return apply(function, other)
    letter = other.letter if isinstance(other, Function) else "x"
    return Function(lambda passed: compose(function, apply(other, passed), degree - 1), letter)


class ReductionError(InputError):
    """The words' terms have no normal form, or none of a size that can be written."""


class _Budget:
    """Untyped terms may reduce for ever or grow without bound, so each reduction is metered."""

    def __init__(self) -> None:
        self._steps = 0
        self._lock = threading.RLock()

    def spend(self) -> None:
        self._steps -= 1
        if self._steps < 0:
            raise ReductionError(
                f"the logical form is not reached in {MAX_REDUCTION_STEPS:,} steps of reduction"
            )

    @contextmanager
    def renewed(self) -> Iterator[None]:
        with self._lock:
            self._steps = MAX_REDUCTION_STEPS
            # The longest sentences nest deeper than Python allows by default.
            usual_depth = sys.getrecursionlimit()
            sys.setrecursionlimit(max(usual_depth, MAX_REDUCTION_DEPTH))
            try:
                yield
            except RecursionError:
                raise ReductionError("the reduction of the logical form does not end") from None
            finally:
                sys.setrecursionlimit(usual_depth)


budget = _Budget()
