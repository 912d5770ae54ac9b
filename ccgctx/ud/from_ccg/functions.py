"""Which categories are a function word's, and what such a word is to its complement."""

from functools import lru_cache
from typing import NamedTuple

from ccgctx.grammar.category import Category, Functor
from ccgctx.ud.from_ccg.shapes import (
    CORE,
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
    relation: str
    upos: str


@lru_cache(maxsize=65_536)
def function_of(supertag: Category, given: str, sought: Category) -> Function | None:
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
