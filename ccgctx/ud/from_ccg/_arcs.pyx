"""The dependencies that a derivation itself makes, with what each dependent is to its head."""

cimport cython

from ccgctx.ud._word cimport ARGUMENT, CONJUNCT, FRAGMENT, MODIFIER, PUNCTUATION, Role, Word

from functools import lru_cache

from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.heads import explain
from ccgctx.ud.from_ccg.shapes import arity, is_clausal, target


cdef enum Joining:
    FUNCTOR
    COORDINATION
    ABSORPTION
    NO_RULE


@cython.final
cdef class Phrase:
    """`seekers` has, for each argument that the phrase still seeks, innermost first, the word that
    seeks it. After composition that need not be the head."""

    cdef object category
    cdef Word head
    cdef tuple seekers
    cdef bint is_unary


def read_arcs(derivation, given, bint is_labelled):
    """`is_labelled` says that the `given` tags are a dictionary's, and so speak of categories."""
    cdef list words = [], phrases = []
    cdef Phrase phrase
    cdef Word word
    cdef int step, children, sought
    for step, node in enumerate(derivation.nodes()):
        category, children = node.category, len(node.children)
        if children == 0:
            word = Word(len(words) + 1, node.word)
            word.supertag = word.phrase = category
            word.given = str(given[len(words)])
            words.append(word)
            phrase = Phrase.__new__(Phrase)
            phrase.head, phrase.seekers = word, ()
        else:
            phrase = phrases.pop()
        if children == 2:
            phrase = _join(category, phrases.pop(), phrase, step, is_labelled)
        phrase.category, phrase.is_unary, sought = category, children == 1, arity(category)
        if len(phrase.seekers) != sought:
            phrase.seekers = (phrase.head,) * sought
        phrases.append(phrase)
    return words


@lru_cache(maxsize=65_536)
def _joining(parent, left, right):
    """The kind of rule, the side of its functor or else of its head, and its degree."""
    rule, side = explain(parent, left, right)
    if rule.combinator in (Combinator.APPLICATION, Combinator.COMPOSITION):
        return FUNCTOR, rule.functor_side, rule.degree
    if rule.combinator is Combinator.COORDINATION:
        return COORDINATION, 0, 0
    return ABSORPTION if rule.combinator is Combinator.PUNCTUATION else NO_RULE, side, 0


cdef Phrase _join(parent, Phrase left, Phrase right, int step, bint is_labelled):
    """Returns the head's phrase."""
    cdef int joining, side, degree
    joining, side, degree = _joining(parent, left.category, right.category)
    cdef Phrase main = right if side else left, other = left if side else right
    if joining == FUNCTOR:
        return _apply(main, other, degree, step, is_labelled)
    cdef Role role = PUNCTUATION if joining == ABSORPTION else FRAGMENT
    if joining == COORDINATION:
        main.head.is_coordinator, role = True, ARGUMENT
    _link(other.head, main.head, role, other.category, step)
    return main


cdef Phrase _apply(Phrase functor, Phrase other, int degree, int step, bint is_labelled):
    """Composition passes on `degree` of the other's arguments."""
    cdef Word word = functor.head, seeker = functor.seekers[len(functor.seekers) - 1]
    category = functor.category
    is_full_verb = is_labelled and word.given == "VERB"
    is_type_raised = category.is_type_raised
    if (is_type_raised or category.is_modifier) and not (is_full_verb and _governs(word, category)):
        if is_type_raised and functor.is_unary:
            _link(word, other.head, ARGUMENT, category.argument.argument, step)
        elif word.is_coordinator and not is_type_raised:
            _link(word, other.head, CONJUNCT, category, step)
        else:
            _link(word, other.head, MODIFIER, category, step)
        return other
    if seeker.supertag.is_modifier:
        seeker = word
    _link(other.head, seeker, ARGUMENT, category.argument, step)
    passed = other.seekers[len(other.seekers) - degree:]
    functor.seekers = functor.seekers[:len(functor.seekers) - 1] + passed
    return functor


cdef bint _governs(Word verb, category) except -1:
    r"""A full verb of the shape `(S\NP)/(S[inf]\NP)` only looks like a modifier.

    But one that takes its other arguments on the far side, as the converb `(S/S)\NP` does, is one.
    """
    results = list(verb.supertag.results())
    return (
        category in results
        and all([earlier.slash == category.slash for earlier in results[:results.index(category)]])
        and is_clausal(category.argument)
        and target(category.argument).feature not in ("adj", "pt", "pss")
    )


cdef _link(Word dependent, Word head, Role role, phrase, int step):
    dependent.role, dependent.phrase, dependent.step = role, phrase, step
    dependent.attach(head)
