"""Makes heads of the function words that CCG treats as functors.

UD hangs them below content words. Left there, a noun would need a different category for each
thing that its phrase modifies, and the function word would say nothing.
"""

import unicodedata
from itertools import dropwhile, takewhile

from ccgctx.ud._word import Word

ARGUMENTS = ("nsubj", "obj", "iobj", "csubj", "ccomp", "xcomp")
_NOMINAL_TAGS = ("NOUN", "PROPN", "PRON", "NUM", "DET", "SYM", "X")
_MARKERS = ("case", "mark")
# A verb in one of these relations is a mere word, not the head of a clause.
_WORD_LEVEL = (*_MARKERS, "aux", "cop", "amod", "compound", "fixed", "flat", "goeswith")
# What belongs to the clause, not to the noun, when a noun is the predicate.
_CLAUSAL = (*ARGUMENTS, "aux", "cop", "expl", "obl", "advcl", "advmod", "parataxis")


def is_clause(word: Word) -> bool:
    is_verb = word.upos in ("VERB", "AUX") and word.relation not in _WORD_LEVEL
    has_complement = word.upos in ("ADJ", "VERB") and bool(word.having("obl", "advcl"))
    return is_verb or has_complement or bool(word.having(*ARGUMENTS, "cop", "aux"))


def is_nominal(word: Word) -> bool:
    return word.upos in _NOMINAL_TAGS and not is_clause(word)


def promote_function_words(root: Word) -> Word:
    """Rearrange the projective tree under `root`, keeping it projective; return its new root."""
    for promote in (_promote_copula, _promote_marker, _promote_coordinator):
        for word in root.subtree():
            promote(word)
        root = root.head or root
    return root


def _promote_copula(predicate: Word) -> None:
    copulas = predicate.having("cop")
    if not copulas or not (predicate.upos in _NOMINAL_TAGS or predicate.having("case")):
        return
    copula = min(copulas, key=lambda word: abs(word.position - predicate.position))
    near, far = predicate.left(), predicate.right()
    if copula in far:
        near, far = far, near
    # Between the two, the copula takes only a run next to itself: "is *not* the very best".
    between = reversed(near[: near.index(copula)])
    movers = list(takewhile(lambda word: word.relation in _CLAUSAL, between))
    movers += [word for word in far if word.relation in (*_CLAUSAL, "mark") or _is_new_clause(word)]
    _take_over(copula, predicate, movers)
    copula.upos = "AUX"
    predicate.relation, predicate.is_predicate = "obj", True


def _is_new_clause(word: Word) -> bool:
    return word.relation == "conj" and is_clause(word)


def _promote_marker(word: Word) -> None:
    """A preposition, postposition or subordinator heads the modifier that it introduces."""
    head = word.head
    if head is None or word.complement is not None or word.relation in (*ARGUMENTS, "punct"):
        return
    if word.relation == "conj" and head.complement in (None, word):
        return
    before = [other for other in word.left() if other.relation in _MARKERS]
    after = [other for other in word.right() if other.relation in _MARKERS]
    # With markers on both sides, the one next to a modified noun is what links the two.
    links_forward = is_nominal(head) and word.position < head.position
    markers = (after or before) if links_forward else (before or after)
    if markers:
        marker = markers[-1]
        # In "in Rome and in Milan" the conjuncts are the whole phrases.
        conjuncts = [other for other in word.having("conj") if other.having(*_MARKERS)]
        _introduce(marker, word, conjuncts if marker in before else [])


def _promote_coordinator(conjunct: Word) -> None:
    """A conjunction, or failing that a comma, heads the conjunct after it."""
    if conjunct.relation != "conj" or conjunct.head is None or conjunct.is_coordinator:
        return
    if conjunct.position < conjunct.head.position:
        return
    before = conjunct.left()
    joiners = [word for word in before if word.relation == "cc"]
    joiners = joiners or [word for word in before[-1:] if word.is_punctuation and _is_comma(word)]
    if joiners:
        _introduce(joiners[-1], conjunct, [])
        joiners[-1].is_coordinator = True


def _is_comma(word: Word) -> bool:
    return len(word.form) == 1 and "COMMA" in unicodedata.name(word.form, "")


def _introduce(function_word: Word, word: Word, movers: list[Word]) -> None:
    """Make `word` the complement of `function_word`, with no other dependent between them."""
    precedes = function_word.position < word.position
    inner = function_word.right() if precedes else function_word.left()
    _take_over(function_word, word, movers)
    for dependent in dropwhile(lambda other: other.relation == "fixed", inner):
        dependent.attach(word)
    function_word.complement = word


def _take_over(function_word: Word, word: Word, movers: list[Word]) -> None:
    """Put `function_word` in the place of its head, `word`, and give it the `movers`.

    On each side, all that lie beyond one that moves go with it, or arcs would cross.
    """
    for side in (word.left(), word.right()):
        moving = False
        for dependent in side:
            moving = moving or dependent is function_word or dependent in movers
            if moving and dependent is not function_word:
                dependent.attach(function_word)
    function_word.attach(word.head)
    word.attach(function_word)
    function_word.relation = word.relation
