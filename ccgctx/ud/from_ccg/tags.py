"""The UPOS tag that a spelling or a category suggests by itself."""

import unicodedata
from functools import lru_cache

from ccgctx.grammar.category import CONJ, Category, Functor
from ccgctx.grammar.dictionary import word_key
from ccgctx.ud.from_ccg.shapes import (
    CORE,
    FIXED,
    is_adjectival,
    is_clausal,
    is_nominal,
    is_prepositional,
    lacks_object,
    modified,
    target,
)


@lru_cache(maxsize=65_536)
def by_spelling(form: str) -> str:
    """Empty for a word that has a letter."""
    form = word_key(form)
    if any(map(str.isalpha, form)):
        return ""
    if any(map(str.isnumeric, form)):
        return "NUM"
    is_symbol = form[0] in "%‰§#@&" or unicodedata.category(form[0]) in ("Sc", "Sm", "So")
    return "SYM" if is_symbol else "PUNCT"


@lru_cache(maxsize=16_384)
def by_category(category: Category) -> str:
    if category is CONJ:
        return "CCONJ"
    if any(atom.feature == CORE for atom in category.atoms()):
        return "VERB"
    if is_adjectival(category):
        return "ADJ"
    if is_nominal(category):
        return "NOUN"
    if is_clausal(category) and isinstance(category, Functor) and category.is_type_raised:
        if lacks_object(category.argument):
            return "PRON"
        return "AUX" if _seeks_verb_form(category) else "PART"
    if is_clausal(category):
        return "VERB"
    if is_prepositional(category):
        return "ADP"
    modifies = modified(category)
    if modifies is None:
        return "ADP" if target(category).name in ("PR", FIXED.name) else "X"
    if is_nominal(modifies):
        return "ADJ"
    if _seeks_verb_form(category):
        return "SCONJ" if target(category).feature == "em" else "AUX"
    return "ADV"


def _seeks_verb_form(category: Category) -> bool:
    r"""As `(S\NP)/(S[pt]\NP)` does; an adverb leaves the form as it finds it."""
    return (
        isinstance(category, Functor)
        and is_clausal(category.argument)
        and target(category.argument).feature != target(category).feature
    )
