"""Hangs function words below their complements, as UD does. `function_words` is the reverse."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ccgctx.grammar.category import Category, Functor
from ccgctx.ud.from_ccg.arcs import Role, Token
from ccgctx.ud.from_ccg.shapes import (
    CORE,
    FIXED,
    PREDICATE,
    is_adjectival,
    is_clausal,
    is_nominal,
    is_prepositional,
    lacks_object,
    modified,
    target,
)

_NONFINITE = ("b", "pt", "pss", "ng")


class Function(NamedTuple):
    """What a function word is to its complement."""

    relation: str
    upos: str


def demote_function_words(tokens: Sequence[Token]) -> None:
    found = [(token, *each) for token in tokens if (each := _complement(token))]
    for word, argument, function in found:
        # If the argument was a function word too, its own complement has taken its place.
        complement = argument
        while complement.head is not word:
            assert complement.head is not None
            complement = complement.head
        complement.attach(word.head)
        complement.role, complement.phrase = word.role, word.phrase
        if word.given == "CCONJ" and word.role is Role.MODIFIER:
            complement.role = Role.CONJUNCT
        if word.supertag.size > 2 and _is_determiner(word.phrase):
            complement.relation = "nmod:poss"
        for dependent in list(word.dependents):
            if dependent.phrase is not FIXED:
                dependent.attach(complement)
        word.attach(complement)
        word.role, word.phrase = Role.MODIFIER, word.supertag
        word.relation, word.upos = function
        if word.given and (word.given, word.upos) != ("VERB", "AUX"):
            word.upos = word.given


def _complement(word: Token) -> tuple[Token, Function] | None:
    """Of a function word. One that takes several arguments gives way to the clause or predicate."""
    arguments = [
        other
        for other in word.dependents
        if other.role is Role.ARGUMENT and other.phrase is not FIXED
    ]
    if not arguments:
        return None
    if word.is_coordinator or (word.given == "CCONJ" and modified(word.supertag)):
        is_word = any(map(str.isalnum, word.form)) or word.form in "&+"
        return arguments[0], Function("cc", "CCONJ") if is_word else Function("punct", "PUNCT")
    best = None
    for argument in arguments:
        function = _function(word.supertag, word.given, argument.phrase)
        if function and (best is None or _rank(word, argument) > _rank(word, best[0])):
            best = argument, function
    if best and best[1] == ("cop", "AUX") and _is_subject(word, best[0], len(arguments)):
        return None
    return best


def _rank(word: Token, argument: Token) -> tuple[bool, bool, int]:
    """In "is Ann a cook" the predicate is last; in "Ann cook is" it is nearest."""
    is_bare = is_nominal(argument.phrase) and argument.phrase is not PREDICATE
    if target(word.supertag).name != "S" or modified(word.supertag):
        return (
            argument.phrase.bare.text == "N",
            not is_bare,
            -abs(argument.position - word.position),
        )
    return False, not is_bare, argument.position


def _is_subject(copula: Token, argument: Token, arguments: int) -> bool:
    is_alone = arguments == 1 and argument.position < copula.position
    return is_alone and argument.phrase.text == "NP"


def _is_determiner(category: Category) -> bool:
    return (
        isinstance(category, Functor)
        and target(category).name == "NP"
        and target(category.argument).name == "N"
    )


@lru_cache(maxsize=65_536)
def _function(supertag: Category, given: str, sought: Category) -> Function | None:
    """What a word is to an argument, unless it is its head."""
    if sought is PREDICATE:
        return Function("cop", "AUX")
    if given in ("NOUN", "PROPN", "VERB") or target(sought).feature == CORE:
        return None
    modifies = modified(supertag)
    if modifies is None and is_clausal(supertag):
        return _verbal_function(supertag, given, sought)
    if modifies is None and not is_prepositional(supertag):
        if target(sought).name == "N" and target(supertag).name == "NP":
            return Function("nummod", "NUM") if given == "NUM" else Function("det", "DET")
        if any(map(_is_determiner, supertag.results())):
            return Function("case", "PART")
        return Function("case", "ADP") if given == "ADP" else None
    if not is_clausal(sought):
        return Function("case", "ADP")
    has_gap = isinstance(sought, Functor) and target(sought).feature in ("", "dcl")
    if modifies and is_nominal(modifies) and has_gap and given in ("", "PRON"):
        return Function("obj" if lacks_object(sought) else "nsubj", "PRON")
    return Function("mark", "SCONJ")


def _verbal_function(supertag: Category, given: str, sought: Category) -> Function | None:
    own, other = target(supertag).feature, target(sought).feature
    if own in ("wq", "qem") or given == "PRON":
        if target(sought).name == "N":
            return Function("det", "DET")
        if is_clausal(sought) and isinstance(sought, Functor):
            return Function("obj" if lacks_object(sought) else "nsubj", "PRON")
        if is_clausal(sought) and own == "wq":
            return Function("advmod", "ADV")
    if is_clausal(sought) and (own in ("to", "em", "qem", "bem", "for") or given == "SCONJ"):
        return Function("mark", "PART" if own == "to" else "SCONJ")
    if own == "adj":
        return None
    if is_adjectival(sought):
        return Function("cop", "AUX")
    if is_clausal(sought) and (other in _NONFINITE or given == "AUX"):
        return Function("aux:pass" if other == "pss" else "aux", "AUX")
    if lacks_object(sought):  # a clitic
        return Function("obj", "PRON")
    return Function("cop", "AUX") if given == "AUX" else None
