# The word of a dependency tree, shared with the kernels that rearrange such trees.

cimport cython


cdef enum Role:  # what a phrase is to its head in a derivation
    FRAGMENT  # joined by no rule
    ARGUMENT
    MODIFIER
    CONJUNCT
    PUNCTUATION


@cython.final
cdef class Word:
    cdef readonly int position
    cdef readonly str form
    cdef public str upos, relation
    cdef readonly Word head
    cdef readonly list dependents
    cdef public bint is_coordinator

    cdef public Word complement
    cdef public bint is_predicate

    cdef object supertag, phrase
    cdef str given
    cdef Role role
    cdef int step

    cpdef attach(self, Word head)
    cdef bint has(self, str relation) except -1
