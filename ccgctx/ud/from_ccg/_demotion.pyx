"""Hangs function words below their complements, as UD does. `function_words` is the reverse."""

from ccgctx.ud._word cimport ARGUMENT, CONJUNCT, MODIFIER, Word

from ccgctx.ud.from_ccg.functions import Function, function_of
from ccgctx.ud.from_ccg.shapes import (
    FIXED, PREDICATE, is_clausal, is_nominal, is_prepositional, modified, target,
)
from ccgctx.ud.from_ccg.tags import by_spelling

# In "Ann's dog" and "which dog barked", the function word has a noun of its own: that noun's
# relation, and what the word is to it.
_WITH_OWN_NOUN = {
    "det": ("nmod:poss", Function("case", "PART")),
    "nsubj": ("nsubj", Function("det", "DET")),
    "obj": ("obj", Function("det", "DET")),
}
_COORDINATOR = Function("cc", "CCONJ")


def demote_function_words(list words):
    cdef Word word
    found = []  # all are chosen before any moves
    for word in words:
        if word.dependents and (arguments := _arguments(word)):
            if chosen := _complement(word, arguments):
                found.append((word, arguments, chosen))
    for word, arguments, (argument, function) in found:
        arguments.remove(argument)
        other = _below(word, arguments[0]) if arguments else None
        _demote(word, function, _below(word, argument), other)


cdef _demote(Word word, function, Word complement, Word other_argument):
    cdef Word dependent
    complement.attach(word.head)
    complement.role, complement.phrase = word.role, word.phrase
    if word.given == "CCONJ" and word.role == MODIFIER:
        complement.role = CONJUNCT
    for dependent in list(word.dependents):
        if dependent.phrase is not FIXED:
            dependent.attach(complement)
    if other_argument is not None and function.relation in _WITH_OWN_NOUN:
        if function.relation == "det" or _is_noun(other_argument):
            complement = other_argument
            complement.relation, function = _WITH_OWN_NOUN[function.relation]
    word.attach(complement)
    word.role, word.phrase = MODIFIER, word.supertag
    word.relation, word.upos = function
    if word.given and not (word.given == "VERB" and word.upos == "AUX"):
        word.upos = word.given
    elif by_spelling(word.form) == "PUNCT":
        word.relation, word.upos = "punct", "PUNCT"


cdef Word _below(Word word, Word argument):
    """If the argument was a function word too, its own complement has taken its place."""
    while argument.head is not word:
        argument = argument.head
        assert argument is not None
    return argument


cdef list _arguments(Word word):
    """In the order in which the word took them."""
    cdef Word other
    found = [
        (other.step, other)
        for other in word.dependents
        if other.role == ARGUMENT and other.phrase is not FIXED
    ]
    found.sort()
    return [other for _, other in found]


cdef tuple _complement(Word word, list arguments):
    """What a function word gives way to, and its `Function`; `None` for any other word."""
    cdef Word argument, best = None
    if word.is_coordinator or (word.given == "CCONJ" and modified(word.supertag)):
        return arguments[0], _COORDINATOR
    for argument in arguments:
        if function_of(word.supertag, word.given, argument.phrase):
            if best is None or _claim(word, argument) > _claim(word, best):
                best = argument
    if best is None:
        return None
    is_subject = len(arguments) == 1 and best.position < word.position
    if is_subject and is_clausal(word.supertag) and _is_plain_nominal(best):
        return None
    return best, function_of(word.supertag, word.given, best.phrase)


cdef tuple _claim(Word word, Word argument):
    """The argument with the greatest becomes the complement."""
    if not is_clausal(word.supertag):
        return is_clausal(argument.phrase), _is_noun(argument)
    # In "is Ann a cook" as in "Ann is a cook" or "Ann a cook is", the predicate comes last.
    is_marked_predicate = not (_is_plain_nominal(argument) or is_prepositional(argument.phrase))
    return is_marked_predicate, argument.position


cdef bint _is_noun(Word argument) except -1:
    return target(argument.phrase).name == "N"


cdef bint _is_plain_nominal(Word argument) except -1:
    return is_nominal(argument.phrase) and argument.phrase is not PREDICATE
