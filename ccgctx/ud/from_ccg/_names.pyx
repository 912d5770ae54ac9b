"""The name of each word, its UPOS tag; and of each arc, from its role and the tags at its ends."""

from ccgctx.ud._word cimport ARGUMENT, CONJUNCT, FRAGMENT, Word

from ccgctx.grammar.category import NP, Functor
from ccgctx.ud.from_ccg.shapes import (
    FIXED, is_adjectival, is_clausal, is_nominal, modified, noun_phrases_sought_left, target,
)
from ccgctx.ud.from_ccg.tags import by_category, by_spelling

RELATIONS = (
    *("root", "nsubj", "nsubj:pass", "obj", "iobj", "ccomp", "xcomp", "obl", "advcl", "advmod"),
    *("aux", "aux:pass", "cop", "mark", "case", "det", "amod", "nummod", "nmod", "nmod:poss"),
    *("acl", "acl:relcl", "appos", "compound", "compound:prt", "flat", "fixed", "conj", "cc"),
    *("parataxis", "discourse", "punct", "dep"),
)

cdef enum:
    # Where categories do not tell them from content words, function words are this short at most.
    BRIEF = 3

cdef dict _BY_CASE = {"nom": "nsubj", "erg": "nsubj", "acc": "obj", "dat": "iobj"}
cdef set _NOMINAL = {"NOUN", "PROPN", "PRON", "NUM", "SYM", "X"}
cdef dict _BY_TAG = {
    "ADP": "case", "SCONJ": "mark", "CCONJ": "cc", "INTJ": "discourse", "PART": "mark"
}
cdef dict _OF_NOUN = {
    "DET": "det", "NUM": "nummod", "ADJ": "amod", "ADV": "advmod", "VERB": "amod", "PRON": "nmod"
}


def choose_tags(list words):
    """For the words that have none yet: from the label, the spelling or the category."""
    cdef Word word
    is_running_text = 2 * sum([word.form.islower() for word in words]) > len(words)
    for word in words:
        word.upos = word.upos or word.given
        if not word.upos and not word.form.isalpha():
            word.upos = by_spelling(word.form)
        word.upos = word.upos or _tag(word, words, is_running_text)


cdef str _tag(Word word, list words, bint is_running_text):
    cdef str form = word.form, tag = by_category(word.supertag)
    if tag in ("ADJ", "ADV") and (word.has("det") or word.has("case")):
        tag = "NOUN"
    if form[0].isupper() and _may_be_name(word, tag, words, is_running_text):
        return "PROPN"
    if len(form) > BRIEF:
        return tag
    is_slight = not word.dependents and (form.islower() or (word.position == 1 and form.istitle()))
    if word.supertag.text == "NP/NP" and is_slight:
        return "DET"
    if word.supertag.bare is NP and (is_slight or (len(form) == 1 and form.isupper())):
        return "PRON"
    return tag


cdef bint _may_be_name(Word word, str tag, list words, bint is_running_text) except -1:
    """A parser may give an unknown name any category, so a capital outweighs it in running text.

    The first word has a capital anyway, so it must stand alone as an `NP`, or before another.
    """
    if tag not in ("NOUN", "ADJ") and not (is_running_text and word.form.istitle()):
        return False
    if word.position > 1 or not word.form[1:].islower():
        return len(word.form) > 1
    is_first_name = len(words) > 1 and words[1].form.istitle() and tag != "VERB"
    return len(word.form) >= BRIEF and (is_first_name or word.supertag is NP)


def take_apart(list words):
    """The columns of heads, relations and tags. The words are left without heads, so that they
    are freed at once, and do not wait for the garbage collector."""
    cdef Word word
    heads = [0 if word.head is None else word.head.position for word in words]
    relations = [_relation(word, word.head) for word in words]
    for word in words:
        word.head = None
    return heads, relations, [word.upos for word in words]


cdef str _relation(Word word, Word head):
    if head is None:
        return "root"
    if word.upos == "PUNCT":
        return "punct"
    if word.relation:
        return word.relation
    if word.role == CONJUNCT:
        return "conj" if head.position < word.position else "dep"
    if word.role == ARGUMENT and (_is_predicate(head) or not is_nominal(word.phrase)):
        return _argument(word, head)
    if word.upos in _BY_TAG and not word.has("case"):
        return _BY_TAG[word.upos]
    modifies = modified(word.phrase)
    if is_nominal(modifies) if modifies else not _is_predicate(head):
        return _noun_modifier(word, head)
    return _clause_modifier(word)


cdef bint _is_predicate(Word word) except -1:
    return word.upos not in _NOMINAL or word.has("cop")


cdef bint _is_clause(Word word) except -1:
    return word.upos == "VERB" or word.has("cop") or word.has("mark")


cdef str _argument(Word word, Word head):
    if word.phrase is FIXED:
        return "fixed"
    if by_case := _BY_CASE.get(target(word.phrase).feature):
        return by_case
    if word.upos == "ADP":
        return "compound:prt"
    if is_adjectival(word.phrase) or is_clausal(word.phrase):
        if not _is_predicate(head):
            return "acl"
        return "xcomp" if _subject(word) is None else "ccomp"
    if not is_nominal(word.phrase):
        return "obl" if _is_predicate(head) else "nmod"
    if word is _subject(head):
        return "nsubj:pass" if target(head.supertag).feature == "pss" else "nsubj"
    return "obj" if word is _nominal_arguments(head).pop() else "iobj"


cdef list _nominal_arguments(Word head):
    cdef Word word
    return [word for word in head.dependents if word.role == ARGUMENT and is_nominal(word.phrase)]


cdef Word _subject(Word head):
    """The first nominal argument, unless it is the only one after a full verb."""
    cdef list arguments = _nominal_arguments(head)
    if not arguments:
        return None
    cdef Word first = arguments[0]
    cdef int seeks_left = noun_phrases_sought_left(head.supertag)
    if first.position < head.position or head.has("cop"):
        return first if len(arguments) >= seeks_left else None  # the outermost slot may be open
    return first if (len(arguments) > 1 or head.has("obj")) and not seeks_left else None


cdef str _noun_modifier(Word word, Word head):
    if _is_clause(word) and (word.dependents or not word.supertag.is_modifier):
        return "acl:relcl" if word.has("nsubj") or word.has("obj") else "acl"
    if word.has("case"):
        return "nmod"
    return _OF_NOUN.get(word.upos, "compound" if word.position < head.position else "appos")


cdef str _clause_modifier(Word word):
    if word.upos == "AUX" and isinstance(word.phrase, Functor):
        sought = target(word.phrase.argument).feature
        return "cop" if sought == "adj" else "aux:pass" if sought == "pss" else "aux"
    if _is_clause(word):
        return "parataxis" if word.role == FRAGMENT else "advcl"
    if word.upos == "PRON" and not word.dependents:
        return "obj"  # a clitic
    return "obl" if word.upos in _NOMINAL else "advmod"
