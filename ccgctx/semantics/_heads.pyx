# cython: boundscheck=True
"""Follows head words through a derivation to the slots that they fill. See `frames.py`."""

from ccgctx.semantics.frames import WORD, coordinator_frame, unary_frame, word_frame
from ccgctx.semantics.polymorphism import is_polymorphic
from ccgctx.semantics.steps import Operation, join_of

cdef object COMPOSE = Operation.COMPOSE, COORDINATE = Operation.COORDINATE, MERGE = Operation.MERGE
cdef Py_ssize_t OWN_WORD = WORD


cdef class _Graph:
    """The ports of all the frames in one derivation, numbered in the order of their making.

    A phrase is the list of its category's ports, in prefix order.

    ports    each port's `frames.Port`
    offsets  the number of the first port of its frame
    words    the word of its frame, counted from 1
    links    the supplying port that each receiving port was joined to, or `None`
    """

    cdef list ports, offsets, words, links

    def __init__(self):
        self.ports, self.offsets, self.words, self.links = [], [], [], []

    cdef list add(self, frame, word):
        """The phrase of a new frame."""
        cdef list phrase = []
        offset = len(self.ports)
        for port in frame[0]:
            phrase.append(len(self.ports))
            self.ports.append(port)
            self.offsets.append(offset)
            self.words.append(word)
            self.links.append(None)
        return phrase

    cdef list compose(
        self, list functor, list other, Py_ssize_t wanted, Py_ssize_t degree, bint modifies=False
    ):
        """Join the functor's argument, its last `wanted` ports, to the core of `other`.

        What composition builds is headed as its result is, unless it `modifies` that result.
        """
        cdef Py_ssize_t place, start = len(functor) - wanted
        for place in range(wanted):
            mine, theirs = functor[start + place], other[degree + place]
            if self.ports[mine][0] is None:
                self.links[mine] = theirs
            else:
                self.links[theirs] = mine
        if degree == 0:
            return functor[1:start]
        head = functor[0 if modifies else 1]
        return [head] * degree + functor[1:start] + other[degree + wanted :]

    cdef list apply(self, frame, list phrase):
        return self.compose(self.add(frame, 0), phrase, len(phrase), 0)

    cdef dict heads(self, port):
        """Each word that reaches a receiving port, and whether it came through a gap."""
        cdef dict found = {}
        cdef list pending = [(port, False)]
        cdef set seen = set()
        cdef Py_ssize_t source, offset
        while pending:
            port, is_far = pending.pop()
            supplier = self.links[port]
            if supplier is None or supplier in seen:
                continue
            seen.add(supplier)
            supply = self.ports[supplier]
            is_far = is_far or supply[1]
            offset = self.offsets[supplier]
            for source in supply[0]:
                if source == OWN_WORD:
                    found.setdefault(self.words[supplier], is_far)
                else:
                    pending.append((offset + source, is_far))
        return found


def fill_slots(derivation, indices, bint is_written):
    """(functor, category, slot, argument, is long-range) for each filled slot, in that order.

    indices     (words,) each word's own co-indexation or `None`; or `None` for them all
    is_written  whether supertags may still hold `var`; if one does, the answer is `None`
    """
    cdef _Graph graph = _Graph()
    cdef list phrases = [], open_slots = [], filled = [], main, other
    cdef tuple children
    cdef Py_ssize_t word = 0, side
    for node in derivation.nodes():
        children, category = node.children, node.category
        if not children:
            if is_written and category.has_variables and is_polymorphic(category):
                return None
            frame = word_frame(category, None if indices is None else indices[word])
            word += 1
            main = graph.add(frame, word)
            for slot, port in frame[1]:
                open_slots.append((word, category, slot, main[port]))
        elif len(children) == 1:
            main = graph.apply(unary_frame(category, children[0].category), phrases.pop())
        else:
            join = join_of(category, children[0].category, children[1].category)
            operation, side, degree, changed_to = join[0], join[1], join[2], join[3]
            main = phrases.pop(len(phrases) - 2 + side)
            other = phrases.pop()
            own = children[side].category
            if changed_to is not None:
                main, own = graph.apply(unary_frame(changed_to, own), main), changed_to
            if operation is COMPOSE:
                modifies = degree and category.is_modifier
                main = graph.compose(main, other, 2 * own.argument.size - 1, degree, modifies)
            elif operation is COORDINATE or operation is MERGE:
                main = graph.apply(coordinator_frame(own), main)
                if operation is MERGE:
                    main = graph.compose(main, other, len(other), 0)
        phrases.append(main)
    for functor, category, slot, port in open_slots:
        heads = graph.heads(port)
        for argument in sorted(heads) if len(heads) > 1 else heads:
            if argument != functor:
                filled.append((functor, category, slot, argument, heads[argument]))
    return filled
