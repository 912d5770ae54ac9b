"""Logical forms. NLTK is slow to import, so it waits until one is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ccgctx._util.errors import InputError
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.grammar.meanings import NO_MEANING, Meanings
from ccgctx.grammar.rules import RuleSet
from ccgctx.semantics.dependencies import derivation_and_meanings
from ccgctx.text.analysis import Analysis, Annotated
from ccgctx.text.sentence import BLANK

if TYPE_CHECKING:
    from nltk.sem.logic import Expression


def logical_form(source: Annotated, dictionary: Dictionary | None = None) -> Expression:
    """The meaning of an analysis or a derivation, as an expression of `nltk.sem.logic`.

    A parser's analyses carry the semantics of its dictionary. Give `dictionary` for any others.
    """
    return form_and_text(source, dictionary)[0]


def form_and_text(
    source: Annotated, dictionary: Dictionary | None = None
) -> tuple[Expression, str]:
    from ccgctx.semantics.composition import compose_form

    derivation, meanings = derivation_and_meanings(source)
    words, unary = meanings or ((NO_MEANING,) * len(derivation.leaves()), ())
    if dictionary is not None:
        words = Dictionary.of(dictionary).meanings_in(derivation)
    if not isinstance(source, Derivation):
        sentence = source.sentence if isinstance(source, Analysis) else source
        words = tuple(
            word if word.lemma or lemma in (BLANK, "") else word._replace(lemma=lemma)
            for word, lemma in zip(words, sentence.column("lemma"), strict=True)
        )
    return compose_form(derivation, Meanings(words, unary))


def check_semantics(text: str) -> None:
    """Raise `InputError` unless NLTK reads the text as a term."""
    from ccgctx.semantics.expressions import read_expression

    read_expression(text)


def check_rule_semantics(rules: RuleSet) -> None:
    for child, parent, semantics in rules.semantics:
        try:
            check_semantics(semantics)
        except InputError as error:
            reason = f"in the rule {child} -> {parent}, {error.reason}"
            raise InputError(reason, *rules.places.get(semantics, ())) from error
