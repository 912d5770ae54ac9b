"""What each kind of phrase denotes, and the operations that work on all of them.

`S` is a formula, `NP` an individual or a quantifier, and any other atom a property.
"""

from collections.abc import Callable, Sequence
from functools import reduce

from nltk.sem import logic

from ccgctx.grammar.category import NP, Atom, Category
from ccgctx.semantics.coindexation import is_nominal, is_noun_phrase, slots, target
from ccgctx.semantics.terms import (
    TRUE,
    Applied,
    Body,
    Clause,
    Connective,
    Function,
    Name,
    Nouns,
    Quantified,
    Quantifier,
    Sealed,
    Symbol,
    Term,
    Variable,
    apply,
    budget,
    conjunction,
    exists,
    is_individual,
    within,
)

RELATED = Symbol("_rel")
"""A relation that no word names."""


def is_clause(category: Category) -> bool:
    return isinstance(category, Atom) and category.name == "S"


def curried(category: Category, finish: Callable[[list[Term]], Term]) -> Term:
    """A function that takes the category's arguments, and gives `finish` them, innermost first."""
    arguments = slots(category)

    def take(found: list[Term]) -> Term:
        if len(found) == len(arguments):
            return finish(found)
        letter = "x" if is_noun_phrase(arguments[-1 - len(found)].category) else "P"
        return Function(lambda argument: take([argument, *found]), letter)

    return take([])


def quantify(phrase: Term, body: Body) -> Term:
    """The formula that says `body` of a noun phrase."""
    if not isinstance(phrase, Function):
        return body(_named(phrase))
    if phrase.letter.islower():  # a property, in a lexicon that has NP for its nouns
        phrase = indefinite(phrase.body)
    return apply(phrase, Function(lambda individual: body(_named(individual))))


def _named(term: Term) -> Term:
    return term if is_individual(term) else Name(term)


def quantify_all(
    values: list[Term], places: Sequence[int], body: Callable[[list[Term]], Term]
) -> Term:
    """`body` of the values, with individuals for the noun phrases at `places`, the first widest."""
    if not places:
        return body(values)
    first = places[0]
    return quantify(
        values[first],
        lambda one: quantify_all([*values[:first], one, *values[first + 1 :]], places[1:], body),
    )


def indefinite(noun: Body) -> Quantifier:
    return Quantifier(
        lambda scope: exists(lambda one: conjunction(Sealed(noun(one)), apply(scope, one))),
        "Q",
        noun=noun,
        restricted=lambda condition: indefinite(both(noun, condition)),
    )


def bare_noun(noun: Term) -> Term:
    r"""A noun without a determiner is indefinite, unless it is a name: `\x.(x = anna)`."""
    if isinstance(noun, Nouns):
        return conjoined([bare_noun(part) for part in noun.parts], NP)
    probe = Variable()
    return _names(apply(noun, probe), probe) or indefinite(lambda one: apply(noun, one))


def _names(formula: Term, probe: Variable) -> Term | None:
    """The noun phrase, if the formula only says which of some names the probe is."""
    match formula:
        case Connective(logic.EqualityExpression, (one, Symbol() as name)) if one is probe:
            return Name(name)
        case Connective(logic.OrExpression as kind, (left, right)):
            first, second = _names(left, probe), _names(right, probe)
            if first and second:
                return pointwise(NP, lambda fed: Connective(kind, (fed(first), fed(second))))
    return None


def both(first: Body, second: Body) -> Body:
    return lambda one: conjunction(first(one), second(one))


def as_property(phrase: Term, kind: Category) -> Body:
    if is_clause(kind):
        return lambda _: phrase
    if is_noun_phrase(kind):
        equal = logic.EqualityExpression
        return lambda one: quantify(phrase, lambda other: Connective(equal, (one, other)))
    return lambda one: apply(phrase, one)


def modified(phrase: Term, kind: Category, condition: Body) -> Term:
    """The phrase with a further condition on its event or its individual."""
    if is_clause(kind):
        # A formula from the user's lexicon has no event that we know of: the modifier takes it all.
        return _of_each_clause(phrase, condition) or condition(phrase)
    if not is_noun_phrase(kind):
        return Function(both(as_property(phrase, kind), condition))
    if isinstance(phrase, Quantifier):
        return phrase.restricted(condition)
    return _restricted(phrase, condition)


def _restricted(phrase: Term, condition: Body) -> Quantifier:
    """For a noun phrase with no noun to restrict, such as *Anna* or *everyone*."""

    kind = logic.ImpExpression if _is_universal(phrase) else logic.AndExpression
    return Quantifier(
        lambda scope: quantify(
            phrase, lambda one: Connective(kind, (Sealed(condition(one)), apply(scope, one)))
        ),
        "Q",
        noun=both(lambda one: apply(phrase, one), condition),
        restricted=lambda further: _restricted(phrase, both(condition, further)),
    )


def _is_universal(phrase: Term) -> bool:
    match quantify(phrase, lambda _: TRUE):
        case Quantified(logic.AllExpression, _, Connective(logic.ImpExpression, (_, said))):
            return said is TRUE
        case Quantified(logic.AllExpression, _, said):
            return said is TRUE
    return False


def _of_each_clause(formula: Term, condition: Body) -> Term | None:
    clauses: list[Clause] = []

    def extend(part: Term) -> Term:
        budget.spend()
        if isinstance(part, Clause):
            clauses.append(part)
            return Clause(part.referent, conjunction(part.formula, condition(part.referent)))
        return part if isinstance(part, Sealed) else within(part, extend)

    extended = extend(formula)
    return extended if clauses else None


def pointwise(category: Category, build: Callable[[Body], Term]) -> Term:
    """Lift an operation on formulas to phrases of any category.

    `build` is given a function that makes a formula of such a phrase, by feeding it the arguments
    that the lifted phrase was given. A quantifier among those takes scope over the whole, so that
    *no dog barks and bites* is not *no dog barks and no dog bites*.
    """
    kind = target(category)
    noun_phrases = [slot.number - 1 for slot in slots(category) if is_noun_phrase(slot.category)]

    def finish(values: list[Term]) -> Term:
        def fed(phrase: Term, arguments: list[Term] = values) -> Term:
            return reduce(apply, reversed(arguments), phrase)

        if is_clause(kind):
            return quantify_all(
                values, noun_phrases, lambda found: build(lambda phrase: fed(phrase, found))
            )
        if is_noun_phrase(kind):
            return _joint(build, fed)
        return Function(lambda one: build(lambda phrase: apply(fed(phrase), one)))

    return curried(category, finish)


def conjoined(parts: list[Term], category: Category) -> Term:
    phrase = pointwise(category, lambda fed: conjunction(*map(fed, parts)))
    if is_nominal(category) and not is_noun_phrase(category):
        return Nouns(lambda one: apply(phrase, one), parts=parts)
    return phrase


def _joint(build: Callable[[Body], Term], fed: Body) -> Quantifier:
    """One noun phrase made of several; a restriction goes to each."""
    return Quantifier(
        lambda scope: build(lambda phrase: quantify(fed(phrase), lambda one: apply(scope, one))),
        "Q",
        noun=lambda one: build(lambda phrase: apply(fed(phrase), one)),
        restricted=lambda more: _joint(build, lambda phrase: modified(fed(phrase), NP, more)),
    )


def stand_in(individual: Term, category: Category) -> Term:
    """A phrase of any category that refers to the individual, to fill a gap with."""
    return individual if is_noun_phrase(category) else Applied(RELATED, individual)


def closed(phrase: Term, category: Category) -> Term:
    """A formula from any phrase: whatever it lacks exists."""
    if arguments := slots(category):
        outer = arguments[-1]
        return exists(
            lambda one: closed(apply(phrase, stand_in(one, outer.category)), outer.functor.result)
        )
    return phrase if is_clause(category) else exists(as_property(phrase, category))
