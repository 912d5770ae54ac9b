"""Building a dependency tree, and the lifting that makes it projective."""

from collections.abc import Iterable, Sequence

from ccgctx.ud._word import Word

LIFTED = "lifted"
"""The relation of a word that lost its own head; it becomes a plain modifier."""


class UnconvertibleError(Exception):
    """The sentence gets no derivation, for the reason in the message."""


def link(words: Sequence[Word], heads: Iterable[int]) -> Word:
    """Attach each word to its head, counted from 1, and return the root."""
    for word, head in zip(words, heads, strict=True):
        if not 0 <= head <= len(words):
            raise UnconvertibleError("the heads do not form one tree")
        word.attach(words[head - 1] if head else None)
    roots = [word for word in words if word.head is None]
    if not roots or len(roots[0].subtree()) != len(words):
        raise UnconvertibleError("the heads do not form one tree")
    return roots[0]


def make_projective(words: Sequence[Word]) -> bool:
    """Move words to their head's head, shortest arcs first, until no arcs cross.

    Returns whether any word moved.
    """
    moved = False
    while crossing := [word for word in words if _crosses(word)]:
        moved = True
        for word in sorted(crossing, key=lambda word: len(_between(word))):
            while word.head is not None and _crosses(word):
                word.attach(word.head.head)
                word.relation = "punct" if word.relation == "punct" else LIFTED
    return moved


def lift(word: Word) -> bool:
    """Move a word to its head's head, with the words beyond it, so that no arcs cross.

    A complement never leaves its function word, which moves instead. Returns whether any did.
    """
    while (head := word.head) and head.head:
        side = head.right() if word.position > head.position else head.left()
        movers = side[side.index(word) :]
        if head.complement not in movers:
            for mover in movers:
                mover.attach(head.head)
                mover.relation = "punct" if mover.relation == "punct" else LIFTED
            return True
        word = head
    return False


def _between(word: Word) -> range:
    first, last = sorted((word.position, (word.head or word).position))
    return range(first + 1, last)


def _crosses(word: Word) -> bool:
    """Whether the arc to `word` passes over a word that its head does not dominate."""
    between = _between(word)
    if word.head is None or not between:
        return False
    return not {other.position for other in word.head.subtree()}.issuperset(between)
