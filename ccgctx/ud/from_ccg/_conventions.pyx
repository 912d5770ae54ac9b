"""Where UD's guidelines fix a shape that a derivation leaves open."""

from ccgctx.ud._word cimport ARGUMENT, CONJUNCT, MODIFIER, Word

import unicodedata


def flatten_lists(list words):
    """In "tea, milk and eggs" the first conjunct heads both the others."""
    cdef Word word, head
    for word in words:
        head = word.head
        if word.role == CONJUNCT and head is not None and head.role == CONJUNCT:
            is_last = head.dependents[len(head.dependents) - 1] is word
            if is_last and _coordinator(head) in ("", _coordinator(word)):
                word.attach(head.head)


cdef str _coordinator(Word conjunct):
    cdef Word other
    for other in conjunct.dependents:
        if other.upos == "CCONJ":
            return other.form
    return ""


def flatten_names(list words):
    """The first word of a name heads the others, and all that depended on them."""
    cdef Word word
    cdef list name = []
    for word in [*words, None]:
        if word is not None and word.upos == "PROPN":
            name.append(word)
        elif name:
            _flatten_name(name)
            name = []


cdef _flatten_name(list name):
    cdef Word word, dependent, first = name[0]
    tops = [word for word in name if word.head not in name]
    if len(name) < 2 or not tops or sum([word.role == ARGUMENT for word in tops]) > 1:
        return
    cdef Word top = _highest(tops)
    first.role, first.phrase, first.relation = top.role, top.phrase, top.relation
    first.attach(top.head)
    for word in name[1:]:
        for dependent in list(word.dependents):
            dependent.attach(first)
        word.attach(first)
        word.relation = "flat"


def free_auxiliaries(list words):
    """In "did not sleep", whatever modifies the auxiliary goes to the verb."""
    cdef Word word, dependent
    for word in words:
        if word.role == MODIFIER and word.upos == "AUX" and word.supertag.is_modifier:
            for dependent in list(word.dependents):
                dependent.attach(word.head)


cdef Word _highest(list words):
    """The first of those nearest the root."""
    cdef Word word, highest = words[0]
    for word in words:
        if _depth(word) < _depth(highest):
            highest = word
    return highest


cdef int _depth(Word word) except -1:
    cdef int depth = 0
    while word.head is not None:
        word, depth = word.head, depth + 1
    return depth


def attach_punctuation(list tokens):
    """A pair of marks goes to what it encloses, the last mark to the root, and any other to the
    dependent phrase that it sets off."""
    cdef Word mark, opening, owner
    cdef list words = [mark for mark in tokens if mark.upos != "PUNCT"]
    cdef list marks = [mark for mark in tokens if mark.upos == "PUNCT"]
    if not marks or not words:
        return
    for mark in marks:
        if mark.dependents:
            _give_way(mark)
    cdef int number, before
    opened, placed, set_off, root = [], {}, set(), _highest(words)
    for number, mark in enumerate(marks):
        before = mark.position - 1 - number  # how many words
        if opened and _closes(mark, opened[len(opened) - 1][0]):
            opening, start = opened.pop()
            placed[opening] = _highest(words[start:before] or [placed[opening]])
            placed[mark] = placed[opening]
            continue
        owner = _phrase_set_off(words, before, set_off) or root
        placed[mark] = owner
        if mark.form in "\"'" or unicodedata.category(mark.form[0]) in ("Ps", "Pi"):
            opened.append((mark, before))
        elif owner.position > mark.position:
            set_off.add(owner)
    for mark in marks:
        mark.attach(placed[mark])


cdef _give_way(Word mark):
    """A mark heads nothing, so the nearest word below it, if any, takes its place."""
    cdef Word other, heir = None
    cdef list below = list(mark.dependents)
    for other in below:
        if other.upos == "PUNCT":
            below += other.dependents
        elif heir is None or _is_nearer(other, heir, mark):
            heir = other
    if heir is None:
        return
    heir.attach(mark.head)
    heir.role, heir.phrase = mark.role, mark.phrase
    for other in [mark, *below]:
        if other is not heir:
            other.attach(heir)


cdef bint _is_nearer(Word word, Word rival, Word mark) noexcept:
    """Of two at one distance, the later counts as nearer."""
    return abs(word.position - mark.position) <= abs(rival.position - mark.position)


cdef bint _closes(Word mark, Word opening) except -1:
    kinds = unicodedata.category(opening.form[0]), unicodedata.category(mark.form[0])
    return kinds in (("Ps", "Pe"), ("Pi", "Pf"), ("Ps", "Pi")) or (
        kinds[0] == "Po" and mark.form == opening.form
    )


cdef Word _phrase_set_off(list words, int before, set set_off):
    """By a mark that has so many `words` before it, if any. Earlier marks opened `set_off`."""
    if before == 0 or before == len(words):
        return None
    cdef list ending = _phrases_at(words[before - 1], 1), starting = _phrases_at(words[before], -1)
    cdef Word phrase
    if starting and (<Word>starting[0]).role == CONJUNCT:
        return starting[0]
    for phrase in ending:
        if phrase in set_off and phrase.role != CONJUNCT:
            return phrase
    for phrase in ending[:1]:
        if phrase.head is not None and phrase.head.position > phrase.position:
            return phrase
    return (starting or ending or [None])[0]


cdef list _phrases_at(Word word, int side):
    """The heads of the phrases that end (`side` 1) or start (-1) with the word, largest first."""
    cdef list heads = []
    cdef Word head = word
    while head is not None and head.upos != "PUNCT" and _edge(head, side) == word.position:
        heads.insert(0, head)
        head = head.head
    return heads


cdef int _edge(Word head, int side) except -1:
    """The position of the phrase's last or first word, marks aside."""
    cdef Word word
    cdef int edge = head.position
    for word in head.dependents:
        if word.upos != "PUNCT":
            edge = side * max(side * edge, side * _edge(word, side))
    return edge
