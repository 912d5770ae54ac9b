"""Entailment, by NLTK's resolution prover.

Given formulas as they are, that prover takes Skolem constants for variables, and so proves *every
dog sleeps* from *a dog sleeps*. Here it gets formulas with no existential left in them.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import count, product
from typing import Any, TypeAlias

from nltk.inference.resolution import Clause, ResolutionProver, clausify
from nltk.sem import logic

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_PROOF_CLAUSES
from ccgctx.semantics.expressions import read_expression

# The prover's own handling of `=` is unsound, so it is a predicate like any other.
_EQUALITY = "_equal"
_AXIOMS = (f"{_EQUALITY}(x,x)", f"-{_EQUALITY}(x,y) | {_EQUALITY}(y,x)")


Formula: TypeAlias = logic.Expression | str


def entails(premises: Formula | Iterable[Formula], conclusion: Formula) -> bool | None:
    """Whether the prover derives the conclusion; `None` if its search outgrows the limit.

    A formula is an expression, or its text in NLTK's notation.
    """
    given = (
        premises if isinstance(premises, Iterable) and not isinstance(premises, str) else [premises]
    )
    skolemiser = _Skolemiser()
    try:
        formulas = [skolemiser.formula(_expression(conclusion), False, {}, ())]
        formulas += [skolemiser.formula(_expression(premise), True, {}, ()) for premise in given]
        formulas = _with_one_name_each(formulas)
        if any(logic.Variable(_EQUALITY) in formula.predicates() for formula in formulas):
            formulas += map(logic.Expression.fromstring, _AXIOMS)
        if sum(map(_clause_count, formulas)) > MAX_PROOF_CLAUSES:
            return None
        clauses = _Clauses(_Clause(each) for formula in formulas for each in clausify(formula))
        return bool(ResolutionProver()._attempt_proof(clauses)[0])
    except (_TooManyClausesError, RecursionError):
        return None


def _expression(formula: object) -> logic.Expression:
    if isinstance(formula, str):
        return read_expression(formula)
    if not isinstance(formula, logic.Expression):
        raise InputError(f"expected a formula, as logical_form gives, not {type(formula).__name__}")
    return formula


def _with_one_name_each(formulas: list[logic.Expression]) -> list[logic.Expression]:
    """The conjuncts of the formulas. Where one says that two names are equal, they become one."""
    conjuncts = [conjunct for formula in formulas for conjunct in _conjuncts(formula)]
    for place in range(len(conjuncts)):
        if isinstance(atom := conjuncts[place], logic.ApplicationExpression):
            predicate, names = atom.uncurry()
            are_names = all(isinstance(name, logic.ConstantExpression) for name in names)
            if predicate == _named(_EQUALITY) and are_names:
                conjuncts = [each.replace(names[0].variable, names[1]) for each in conjuncts]
    return conjuncts


def _conjuncts(formula: logic.Expression) -> list[logic.Expression]:
    if isinstance(formula, logic.AndExpression):
        return _conjuncts(formula.first) + _conjuncts(formula.second)
    return [formula]


class _TooManyClausesError(Exception):
    pass


class _Clauses(list[Any]):
    """The prover adds to this list for as long as it can, which may be for ever."""

    def append(self, clause: Any) -> None:
        if len(self) >= MAX_PROOF_CLAUSES:
            raise _TooManyClausesError
        if not any(known.isSubsetOf(clause) for known in self):
            super().append(_Clause(clause))


class _Clause(Clause):  # type: ignore[misc]
    """Adds the occurs check, without which *all love someone* proves *someone is loved by all*."""

    def unify(self, other: Any, *arguments: Any, **options: Any) -> Any:
        for ours, theirs in product(self, other):
            if _is_negated(ours) != _is_negated(theirs) and _is_circular(
                _atom(ours), _atom(theirs)
            ):
                return []
        return super().unify(other, *arguments, **options)


def _is_negated(literal: logic.Expression) -> bool:
    return isinstance(literal, logic.NegatedExpression)


def _atom(literal: logic.Expression) -> logic.Expression:
    return literal.term if _is_negated(literal) else literal


def _is_circular(first: logic.Expression, second: logic.Expression) -> bool:
    """Whether unifying the two would bind a variable to a term that holds it."""
    pairs = [(first, second)]
    while pairs:
        one, other = pairs.pop()
        if isinstance(other, logic.IndividualVariableExpression):
            one, other = other, one
        if one == other:
            continue
        if isinstance(one, logic.IndividualVariableExpression):
            if one.variable in other.free():
                return True
            pairs = [
                (a.replace(one.variable, other), b.replace(one.variable, other)) for a, b in pairs
            ]
        elif isinstance(one, logic.ApplicationExpression) and type(one) is type(other):
            pairs += [(one.argument, other.argument), (one.function, other.function)]
        else:
            return False
    return False


def _clause_count(formula: logic.Expression) -> int:
    if not isinstance(formula, logic.AndExpression | logic.OrExpression):
        return 1
    first, second = _clause_count(formula.first), _clause_count(formula.second)
    return first + second if isinstance(formula, logic.AndExpression) else first * second


def _applied(name: str, arguments: Iterable[logic.Expression]) -> logic.Expression:
    return reduce(logic.ApplicationExpression, arguments, _named(name))


def _named(name: str) -> logic.Expression:
    return logic.VariableExpression(logic.Variable(name))


class _Skolemiser:
    """`values` replace the bound variables; `scope` holds the universal ones, which become free."""

    def __init__(self) -> None:
        self._numbers = count()
        self._opaque: list[logic.Expression] = []

    def formula(
        self,
        formula: logic.Expression,
        is_true: bool,
        values: Mapping[logic.Variable, logic.Expression],
        scope: tuple[logic.Expression, ...],
    ) -> logic.Expression:
        """Literals joined by `&` and `|`, for the formula or, unless it `is_true`, its negation."""
        match formula:
            case logic.LambdaExpression():
                raise InputError(f"only a statement can be proved, not {str(formula)[:80]}")
            case logic.NegatedExpression():
                return self.formula(formula.term, not is_true, values, scope)
            case logic.ImpExpression():
                return self.formula(-formula.first | formula.second, is_true, values, scope)
            case logic.IffExpression():
                both = (formula.first > formula.second) & (formula.second > formula.first)
                return self.formula(both, is_true, values, scope)
            case logic.AndExpression() | logic.OrExpression():
                first = self.formula(formula.first, is_true, values, scope)
                second = self.formula(formula.second, is_true, values, scope)
                is_conjunction = isinstance(formula, logic.AndExpression) == is_true
                return first & second if is_conjunction else first | second
            case logic.AllExpression() | logic.ExistsExpression():
                if isinstance(formula, logic.AllExpression) == is_true:
                    value = _named(f"u{next(self._numbers)}")  # NLTK takes `z` for its own
                    scope = (*scope, value)
                else:
                    value = _applied(f"_skolem{next(self._numbers)}", scope)
                values = {**values, formula.variable: value}
                return self.formula(formula.term, is_true, values, scope)
            case logic.EqualityExpression():
                atom = self._term(_applied(_EQUALITY, (formula.first, formula.second)), values)
            case _:
                atom = self._term(formula, values)
        if not isinstance(atom, logic.ApplicationExpression):
            atom = _applied("_holds", [atom])
        return atom if is_true else -atom

    def _term(
        self, term: logic.Expression, values: Mapping[logic.Variable, logic.Expression]
    ) -> logic.Expression:
        if isinstance(term, logic.ConstantExpression):
            return term
        if isinstance(term, logic.AbstractVariableExpression):
            return values.get(term.variable) or _named(f"_free_{term.variable}")
        if isinstance(term, logic.ApplicationExpression):
            return self._term(term.function, values)(self._term(term.argument, values))
        # A clause as an argument, as of *wants*, is a function of the individuals in it.
        individuals = list(dict.fromkeys(_individuals(term, frozenset())))
        shape = term
        for place, individual in enumerate(individuals):
            shape = shape.replace(individual.variable, _named(f"_place{place}"))
        if shape not in self._opaque:
            self._opaque.append(shape)
        name = f"_clause{self._opaque.index(shape)}"
        return _applied(name, [self._term(individual, values) for individual in individuals])


def _individuals(
    term: logic.Expression, bound: frozenset[logic.Variable]
) -> list[logic.Expression]:
    """The constants and free variables that are arguments in the term, left to right."""
    if isinstance(term, logic.AbstractVariableExpression):
        return [] if term.variable in bound else [term]
    if isinstance(term, logic.VariableBinderExpression):
        return _individuals(term.term, bound | {term.variable})
    if isinstance(term, logic.ApplicationExpression):
        function, parts = term.uncurry()
        parts = parts if isinstance(function, logic.ConstantExpression) else [function, *parts]
    else:
        parts = term.visit(lambda part: part, list)
    return [individual for part in parts for individual in _individuals(part, bound)]
