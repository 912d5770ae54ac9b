"""A word's UPOS tag, from its label, its category and its spelling."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from ccgctx.grammar.category import CONJ, Category, Functor
from ccgctx.grammar.dictionary import word_key
from ccgctx.ud.from_ccg.arcs import Token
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

_BRIEF = 3
"""Where categories do not tell them from content words, function words are this short at most."""


def choose_tag(token: Token, tokens: Sequence[Token]) -> str:
    if token.given:
        return token.given
    if tag := by_spelling(token.form):
        return tag
    tag = _by_category(token.supertag)
    if tag in ("ADJ", "ADV") and token.has("det", "case"):
        tag = "NOUN"
    is_lower = token.form.islower() or (token.position == 1 and token.form.istitle())
    is_brief = len(token.form) <= _BRIEF and is_lower and not token.dependents
    if token.form[0].isupper() and _may_be_name(token, tag, tokens):
        return "PROPN"
    if token.supertag.text == "NP/NP" and is_brief:
        return "DET"
    if token.supertag.bare.text == "NP" and (is_brief or len(token.form) == token.form.isupper()):
        return "PRON"
    return tag


def _may_be_name(token: Token, tag: str, tokens: Sequence[Token]) -> bool:
    """A parser may give an unknown name any category, so a capital outweighs it in running text.

    The first word has a capital anyway, so it must stand alone as an `NP`, or before another.
    """
    is_running_text = 2 * sum(other.form.islower() for other in tokens) > len(tokens)
    if tag not in ("NOUN", "ADJ") and not (is_running_text and token.form.istitle()):
        return False
    if token.position > 1 or not token.form[1:].islower():
        return len(token.form) > 1
    is_first_name = len(tokens) > 1 and tokens[1].form.istitle() and tag != "VERB"
    return len(token.form) >= _BRIEF and (is_first_name or token.supertag.text == "NP")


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
def _by_category(category: Category) -> str:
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
