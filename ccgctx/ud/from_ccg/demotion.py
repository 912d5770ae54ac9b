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
from ccgctx.ud.from_ccg.tags import by_spelling

_NONFINITE = ("b", "pt", "pss", "ng")


class Function(NamedTuple):
    """What a function word is to its complement."""

    relation: str
    upos: str


# In "Ann's dog" and "which dog barked", the function word has a noun of its own: that noun's
# relation, and what the word is to it.
_WITH_OWN_NOUN = {
    "det": ("nmod:poss", Function("case", "PART")),
    "nsubj": ("nsubj", Function("det", "DET")),
    "obj": ("obj", Function("det", "DET")),
}


def demote_function_words(tokens: Sequence[Token]) -> None:
    found = [(word, _arguments(word), *each) for word in tokens if (each := _complement(word))]
    for word, arguments, argument, function in found:
        complement = _below(word, argument)
        others = [_below(word, other) for other in arguments if other is not argument]
        complement.attach(word.head)
        complement.role, complement.phrase = word.role, word.phrase
        if word.given == "CCONJ" and word.role is Role.MODIFIER:
            complement.role = Role.CONJUNCT
        for dependent in list(word.dependents):
            if dependent.phrase is not FIXED:
                dependent.attach(complement)
        has_noun = others and (function.relation == "det" or _is_noun(others[0]))
        if has_noun and function.relation in _WITH_OWN_NOUN:
            complement = others[0]
            complement.relation, function = _WITH_OWN_NOUN[function.relation]
        word.attach(complement)
        word.role, word.phrase = Role.MODIFIER, word.supertag
        word.relation, word.upos = function
        if word.given and (word.given, word.upos) != ("VERB", "AUX"):
            word.upos = word.given
        elif by_spelling(word.form) == "PUNCT":
            word.relation, word.upos = "punct", "PUNCT"


def _below(word: Token, argument: Token) -> Token:
    """If the argument was a function word too, its own complement has taken its place."""
    while argument.head is not word:
        assert argument.head is not None
        argument = argument.head
    return argument


def _arguments(word: Token) -> list[Token]:
    return [
        other
        for other in word.dependents
        if other.role is Role.ARGUMENT and other.phrase is not FIXED
    ]


def _complement(word: Token) -> tuple[Token, Function] | None:
    """What a function word gives way to; `None` for any other word."""
    if not word.dependents or not (arguments := _arguments(word)):
        return None
    if word.is_coordinator or (word.given == "CCONJ" and modified(word.supertag)):
        return arguments[0], Function("cc", "CCONJ")
    candidates = [
        (argument, function)
        for argument in arguments
        if (function := _function(word.supertag, word.given, argument.phrase))
    ]
    if not candidates:
        return None
    if not is_clausal(word.supertag):
        return max(candidates, key=lambda each: (is_clausal(each[0].phrase), _is_noun(each[0])))
    # In "is Ann a cook" as in "Ann is a cook" or "Ann a cook is", the predicate comes last.
    best = max(candidates, key=lambda each: (_is_marked_predicate(each[0]), each[0].position))
    is_subject = len(arguments) == 1 and best[0].position < word.position
    return None if is_subject and _is_plain_nominal(best[0]) else best


def _is_noun(argument: Token) -> bool:
    return target(argument.phrase).name == "N"


def _is_marked_predicate(argument: Token) -> bool:
    return not (_is_plain_nominal(argument) or is_prepositional(argument.phrase))


def _is_plain_nominal(argument: Token) -> bool:
    return is_nominal(argument.phrase) and argument.phrase is not PREDICATE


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
        return Function("case", "ADP") if given == "ADP" else None
    if not is_clausal(sought):
        return Function("det", "DET") if given == "DET" else Function("case", "ADP")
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
