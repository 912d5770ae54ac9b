"""The names of what a word's spelling shows, in any script."""

ALWAYS = "bias"


def spelling(word, constants):
    """All that the guesser sees of a spelling: `Dogs` gives `shape Aa`, `-gs`, `+do` and so on."""
    cdef str lower = word.lower()
    cdef int size, letters = len(lower), length = min(len(word), constants.longest_length)
    cdef int suffixes = min(letters, constants.longest_suffix)
    cdef int prefixes = min(letters, constants.longest_prefix)
    return [
        ALWAYS,
        _shape(str(word), constants.longest_shape),
        f"length {length}",
        *["-" + lower[letters - size:] for size in range(1, suffixes + 1)],
        *["+" + lower[:size] for size in range(1, prefixes + 1)],
    ]


def brief_spelling(word, constants):
    """The little that the tagger sees: the shape, the ending and the word itself."""
    cdef str lower = word.lower()
    cdef str ending = lower[max(len(lower) - constants.short_suffix, 0):]
    cdef str name = lower[:constants.longest_word]
    return [ALWAYS, _shape(str(word), constants.longest_shape), "-" + ending, "=" + name]


def columns_of(dict column, describe, constants, word):
    """The word's features that have a `column`. Those are bytes, so that rows are cheap to join."""
    return b"".join([column.get(name, b"") for name in describe(word, constants)])


cdef str _shape(str word, int longest):
    """Each run of capitals, other letters or digits is one character."""
    cdef str shape = "shape "
    cdef Py_UCS4 character, kind, last = 0
    cdef int runs = 0
    for character in word:
        if character.isupper():
            kind = "A"
        elif character.isalpha():
            kind = "a"
        elif character.isdigit():
            kind = "0"
        else:
            kind = character
        if runs < longest and (runs == 0 or kind != last):
            shape, last, runs = shape + kind, kind, runs + 1
    return shape
