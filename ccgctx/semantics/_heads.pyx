# cython: boundscheck=True
"""Follows head words through a derivation to the slots that they fill. See `frames.py`."""

cimport cython

from ccgctx.semantics.frames import WORD, coordinator_frame, unary_frame, word_frame
from ccgctx.semantics.polymorphism import is_polymorphic
from ccgctx.semantics.steps import Operation, join_of

cdef object COMPOSE = Operation.COMPOSE, COORDINATE = Operation.COORDINATE, MERGE = Operation.MERGE
cdef Py_ssize_t OWN_WORD = WORD, NO_PORT = -1


@cython.final
@cython.no_gc
cdef class _Port:
    """One use of a `frames.Port`. Ports name each other by their places in the graph."""

    cdef tuple sources
    cdef bint is_gap
    cdef Py_ssize_t place, frame_start
    cdef Py_ssize_t word  # of its frame, counted from 1
    cdef Py_ssize_t supplier  # that a receiving port was joined to
    cdef Py_ssize_t seen_from  # the port from which the last search came here


@cython.final
cdef class _Graph:
    """The ports of all the frames in one derivation, in the order of their making.

    A phrase is the list of its category's ports, in prefix order.
    """

    cdef list ports

    def __init__(self):
        self.ports = []

    cdef list add(self, frame, Py_ssize_t word):
        """The phrase of a new frame."""
        cdef Py_ssize_t start = len(self.ports)
        cdef _Port port
        for written in frame[0]:
            port = _Port.__new__(_Port)
            port.sources, port.is_gap = written[0], written[1]
            port.place, port.frame_start, port.word = len(self.ports), start, word
            port.supplier = port.seen_from = NO_PORT
            self.ports.append(port)
        return self.ports[start:]

    cdef list compose(
        self, list functor, list other, Py_ssize_t wanted, Py_ssize_t degree, bint modifies=False
    ):
        """Join the functor's argument, its last `wanted` ports, to the core of `other`.

        What composition builds is headed as its result is, unless it `modifies` that result.
        """
        cdef Py_ssize_t place, start = len(functor) - wanted
        cdef _Port mine, theirs
        for place in range(wanted):
            mine, theirs = functor[start + place], other[degree + place]
            if mine.sources is None:
                mine.supplier = theirs.place
            else:
                theirs.supplier = mine.place
        if degree == 0:
            return functor[1:start]
        head = functor[0 if modifies else 1]
        return [head] * degree + functor[1:start] + other[degree + wanted :]

    cdef list apply(self, frame, list phrase):
        return self.compose(self.add(frame, 0), phrase, len(phrase), 0)

    cdef dict heads(self, _Port start):
        """Each word that reaches a receiving port, and whether it came through a gap."""
        cdef dict found = {}
        cdef list pending = [(start, False)]
        cdef _Port port, supplier
        cdef Py_ssize_t source
        while pending:
            port, is_far = <tuple>pending.pop()
            if port.supplier == NO_PORT:
                continue
            supplier = self.ports[port.supplier]
            if supplier.seen_from == start.place:
                continue
            supplier.seen_from = start.place
            is_far = is_far or supplier.is_gap
            for source in supplier.sources:
                if source == OWN_WORD:
                    found.setdefault(supplier.word, is_far)
                else:
                    pending.append((self.ports[supplier.frame_start + source], is_far))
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
