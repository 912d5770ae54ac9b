"""Composes the words' terms by the combinators of a derivation."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from nltk.sem import logic

from ccgctx.grammar.category import CONJ, Category, Functor, unifies
from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.meanings import Meaning, Meanings
from ccgctx.semantics.coindexation import default_indices, is_nominal, is_noun_phrase
from ccgctx.semantics.defaults import Default
from ccgctx.semantics.expressions import (
    Writer,
    check_readable,
    read_expression,
    symbol_for,
    to_term,
)
from ccgctx.semantics.frames import silent_functor
from ccgctx.semantics.phrases import closed, conjoined, modified, pointwise, quantify
from ccgctx.semantics.polymorphism import instantiated, is_polymorphic
from ccgctx.semantics.steps import Operation, join_of
from ccgctx.semantics.terms import (
    TRUE,
    Connective,
    Function,
    Name,
    Nouns,
    Quantifier,
    Sealed,
    Symbol,
    Term,
    Variable,
    apply,
    budget,
    compose,
    conjunction,
)

_default = lru_cache(maxsize=16_384)(Default)


class _Coordinator(Function):
    """The term that the dictionary gives a `conj`."""


def compose_form(derivation: Derivation, meanings: Meanings) -> tuple[logic.Expression, str]:
    """The logical form, and its text."""
    if any(map(is_polymorphic, derivation.supertags())):
        derivation = instantiated(derivation)
    with budget.renewed():
        is_complete = all(
            meaning.semantics or tag.is_punctuation
            for meaning, tag in zip(meanings.words, derivation.supertags(), strict=True)
        )
        composer = _Composer(meanings, is_mixed=not is_complete)
        term = derivation.fold(composer.term)
        if composer.fragments:
            term = conjunction(closed(term, derivation.category), *composer.fragments)
        expression = Writer(composer.free_names, composer.has_defaults).write(term, {})
        text = str(expression)
        check_readable(text)
        return expression, text


class _Composer:
    def __init__(self, meanings: Meanings, is_mixed: bool) -> None:
        self._is_mixed = is_mixed
        """Whether some word lacks a term. If none does, the form must be the one NLTK gives."""
        self._words = iter(meanings.words)
        self._unary = meanings.unary
        self.free_names: set[str] = set()
        """Variables that the user's terms leave free, which no binder may take."""
        self.has_defaults = False
        self.fragments: list[Term] = []
        """Formulas for the parts that a fallback attached to nothing."""

    def term(self, node: Derivation, below: Sequence[Term]) -> Term:
        if not node.children:
            return self._word(node, next(self._words))
        if len(below) == 1:
            if _is_raising(node):
                raised = Function(lambda functor: apply(functor, below[0]), "F")
                return self._changed(below[0], node.children[0].category, node.category, raised)
            return self._changed(below[0], node.children[0].category, node.category)
        operation, side, degree, changed_to = join_of(
            node.category, *(child.category for child in node.children)
        )
        main, category = below[side], node.children[side].category
        other, other_category = below[1 - side], node.children[1 - side].category
        if changed_to:
            main, category = self._changed(main, category, changed_to), changed_to
        match operation:
            case Operation.COMPOSE:
                return compose(main, other, degree)
            case Operation.COORDINATE:
                return _coordinated(other, main, category)
            case Operation.MERGE:
                return conjoined([main, other], category)
        if not other_category.is_punctuation and other_category is not CONJ:
            self.fragments.append(closed(other, other_category))
        return main

    def _word(self, leaf: Derivation, meaning: Meaning) -> Term:
        category = leaf.category
        if meaning.semantics:
            term = self._own(meaning.semantics)
            if category is CONJ or category.is_punctuation:
                return _Coordinator(lambda right: apply(term, right), written=term)
            if self._is_mixed and is_noun_phrase(category) and isinstance(term, Symbol):
                return Name(term)
            return _adapted(term, category, self._is_mixed)
        self.has_defaults |= not category.is_punctuation
        is_mark = all(unicodedata.category(letter)[0] == "P" for letter in leaf.word)
        is_silent = (
            is_mark and isinstance(category, Functor) and category.result is category.argument
        )
        symbol = None if is_silent else Symbol(symbol_for(meaning.lemma or leaf.word))
        indices = meaning.indices
        if not indices or len(indices) != category.size:  # `var` may have changed the shape
            indices = default_indices(category)
        return _default(category, indices).term(symbol)

    def _changed(
        self, term: Term, child: Category, parent: Category, usual: Term | None = None
    ) -> Term:
        """What a unary rule makes of the term. Of the rules that fit, the most specific counts."""
        given = [
            rule
            for rule in self._unary
            if unifies(rule.child, child) and unifies(rule.parent, parent)
        ]
        functor, indices = silent_functor(parent, child)
        if given:
            rule = max(given, key=lambda rule: (rule.child is child) + (rule.parent is parent))
            return apply(_adapted(self._own(rule.semantics), functor, self._is_mixed), term)
        self.has_defaults |= not usual
        return usual or apply(_default(functor, indices).term(None), term)

    def _own(self, semantics: str) -> Term:
        expression = read_expression(semantics)
        self.free_names.update(variable.name for variable in expression.free())
        return to_term(expression, {})


def _is_raising(node: Derivation) -> bool:
    """Whether a unary step is type-raising, or its like for a fronted phrase: `NP -> S/(S/NP)`."""
    match node.category:
        case Functor(result=result, argument=Functor() as wanted) if result is wanted.result:
            if unifies(wanted.argument, node.children[0].category):
                return True
    return node.built_by.combinator is Combinator.TYPE_RAISING


def _adapted(term: Term, category: Category, is_mixed: bool) -> Term:
    r"""A user's term, made to work beside defaults. Beside the user's other terms it is as given.

    `\x.sleep(x)` wants an individual, so a quantifier takes scope over it. What a determiner makes
    remembers its noun, so that a default modifier can restrict that.
    """
    if not isinstance(category, Functor):
        return term
    result, wanted = category.result, category.argument
    letter = term.letter if isinstance(term, Function) else "x"

    def takes_scope(argument: Term) -> bool:
        if isinstance(argument, Quantifier) and argument.is_default:
            return True
        # With `\x.x`, a word only hands the quantifier on.
        is_relation = is_mixed and is_noun_phrase(wanted) and not is_noun_phrase(result)
        return is_relation and isinstance(argument, Function) and argument.letter.isupper()

    def take(argument: Term) -> Term:
        if letter.islower() and takes_scope(argument):
            return pointwise(result, lambda fed: quantify(argument, lambda one: fed(take(one))))
        if isinstance(argument, Nouns) and is_nominal(result):
            return conjoined([take(noun) for noun in argument.parts], result)
        if not (is_noun_phrase(result) and is_nominal(wanted)):
            return _adapted(apply(term, argument), result, is_mixed)
        phrase = apply(term, argument if is_noun_phrase(wanted) else _sealed(argument))
        if not isinstance(phrase, Function):
            return phrase
        if is_noun_phrase(wanted) and phrase.letter.islower() and _is_determined(argument):
            # A modifier of nouns, attached to the whole phrase: *[every dog] that barks*.
            condition = apply(term, Function(lambda _: TRUE))
            return modified(argument, wanted, lambda one: apply(condition, one))
        return Quantifier(
            lambda scope: apply(phrase, scope),
            phrase.letter,
            noun=lambda one: apply(phrase if phrase.letter.islower() else argument, one),
            restricted=lambda condition: take(modified(argument, wanted, condition)),
            is_default=False,
        )

    return Function(take, letter, written=term)


def _is_determined(phrase: Term) -> bool:
    return isinstance(phrase, Name) or (isinstance(phrase, Function) and phrase.letter.isupper())


def _sealed(noun: Term) -> Term:
    if not isinstance(noun, Function):
        return noun
    return Function(lambda one: Sealed(noun.body(one)), noun.letter, noun.written)


def _coordinated(coordinator: Term, right: Term, category: Category) -> Term:
    r"""The meaning of `conj X`, which awaits the left conjunct.

    A coordinator that joins two formulas, such as `\Q P.(P | Q)`, is lifted to any category.
    """
    if not isinstance(coordinator, _Coordinator):
        return Function(lambda left: conjoined([left, right], category), "P")

    def join(first: Term, second: Term) -> Term:
        return apply(apply(coordinator, second), first)

    def take(left: Term) -> Term:
        is_open = isinstance(left, Function | Name) or isinstance(right, Function | Name)
        first, second = Variable("P"), Variable("Q")
        match join(first, second):
            case Connective(logic.AndExpression, both) if is_open and both == (first, second):
                return conjoined([left, right], category)
            case Connective() if is_open:
                return pointwise(category, lambda fed: join(fed(left), fed(right)))
        return join(left, right)

    return Function(take, "P")
