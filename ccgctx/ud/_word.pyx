"""A word of a mutable dependency tree, on its way from UD to CCG or back."""

cimport cython


@cython.final
cdef class Word:
    """Its `position` counts from 1, and its `dependents` are in sentence order.

    On the way to CCG, `relation` has no subtype, and:

    complement    for a marker or coordinator that was made a head, the word that it took over from
    is_predicate  whether a copula took over from it

    On the way to UD, `upos` and `relation` are empty until some rule settles them, and:

    given         the UPOS tag that the dictionary or the treebank suggests, if any
    phrase        the category of its phrase; for an argument, as the head sought it
    role, step    as what, and at which of the derivation's nodes, that phrase joined its head
    """

    def __init__(self, int position, form, upos="", relation=""):
        # Cython's `str` takes no subclass, such as a word of a fused token.
        self.form, self.upos, self.relation = str(form), str(upos), str(relation)
        self.position, self.dependents = position, []

    cpdef attach(self, Word head):
        cdef Py_ssize_t place
        if self.head is not None:
            self.head.dependents.remove(self)
        self.head = head
        if head is not None:
            place = len(head.dependents)
            while place and (<Word>head.dependents[place - 1]).position > self.position:
                place -= 1
            head.dependents.insert(place, self)

    cdef bint has(self, str relation) except -1:
        cdef Word word
        for word in self.dependents:
            if word.relation == relation:
                return True
        return False

    def having(self, *relations):
        return [word for word in self.dependents if word.relation in relations]

    def left(self):
        """The dependents before this word, nearest first."""
        return [word for word in reversed(self.dependents) if word.position < self.position]

    def right(self):
        """The dependents after this word, nearest first."""
        return [word for word in self.dependents if word.position > self.position]

    def subtree(self):
        """This word and all below it, heads before their dependents."""
        pending, found = [self], []
        while pending:
            found.append(word := pending.pop())
            pending += word.dependents
        return found

    @property
    def is_punctuation(self):
        return self.relation == "punct" and all([word.is_punctuation for word in self.dependents])
