# cython: boundscheck=True, wraparound=True
"""The walks that every derivation goes through, on its way from the chart to a file."""

from ccgctx.grammar.heads import explain


cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* container)


cpdef list nodes(derivation):
    """Children before their parent, left to right."""
    cdef list pending = [derivation], visited = []
    while pending:
        node = pending.pop()
        visited.append(node)
        for child in node.children:
            pending.append(child)
    visited.reverse()
    return visited


def leaves(derivation):
    return [node for node in nodes(derivation) if not node.children]


def supertags(derivation):
    return [node.category for node in nodes(derivation) if not node.children]


def columns(derivation):
    """The words, their supertags, and their heads counted from 1."""
    cdef list words = [], supertags = [], heads = [], open_heads = []
    cdef Py_ssize_t head_side
    for node in nodes(derivation):
        children = node.children
        if not children:
            words.append(node.word)
            supertags.append(node.category)
            heads.append(0)
            open_heads.append(len(heads))
        elif len(children) == 2:
            head_side = explain(node.category, children[0].category, children[1].category)[1]
            dependent = open_heads.pop(-1 - head_side)
            heads[dependent - 1] = open_heads[-1]
    return words, supertags, heads


def nested(derivation, leaves, opening, closing):
    """As bracketed text. A branch opens with `opening(its category, *its children's)`."""
    cdef list parts = [], pending = [derivation]
    remaining = iter(leaves)
    while pending:
        node = pending.pop()
        children = () if node is None else node.children
        if not children:
            parts.append(closing if node is None else next(remaining))
        elif len(children) == 1:
            parts.append(opening(node.category, children[0].category))
            pending += (None, children[0])
        else:
            parts.append(opening(node.category, children[0].category, children[1].category))
            pending += (None, children[1], children[0])
    return "".join(parts)


def has_harmonic_composition(derivation):
    for node in nodes(derivation):
        children = node.children
        if len(children) == 2:
            rule = explain(node.category, children[0].category, children[1].category)[0]
            if rule.degree and not rule.is_crossed:
                return True
    return False


def build(node_type, list shapes, productions, words):
    """The derivation that has these `productions` in pre-order.

    shapes  each production's parent category and number of children
    """
    cdef list built = [], remaining = list(words)
    cdef Py_ssize_t arity
    allocate = node_type.__new__  # a call of `__init__` would take most of the time
    for production in reversed(productions):
        node = allocate(node_type)
        node.category, arity = <tuple?>shapes[production]
        if arity == 0:
            node.children, node.word = (), remaining.pop()
        elif arity == 1:
            node.children, node.word = (built.pop(),), ""
        else:
            node.children, node.word = (built.pop(), built.pop()), ""
        # A tree has no cycle, and searching a corpus of them for one takes a tenth of the time.
        PyObject_GC_UnTrack(<void*>node)
        if arity:
            children = node.children
            PyObject_GC_UnTrack(<void*>children)
        built.append(node)
    return built[0]
