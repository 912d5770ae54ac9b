"""Which of a word's entries are its usual ones: each entry's share of the word's tokens.

A dictionary without counts lists a preposition's one odd use beside its thousand ordinary ones. The
shares are settled in two steps: among families of categories, then within each family.
"""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Integers, Rows
from ccgctx.grammar.category import Category, Functor

# Each power says how much one clue counts towards a family's share.
GUESS_POWER = 0.7
VARIANTS_POWER = 0.7
"""A word that lists many members of a family is often of that family."""
SIZE_POWER = -0.7
SPREAD_POWER = -0.3
"""A family that few words list is likely to be what those words are for."""
PUNCTUATION_ODDS = 7.0
"""A mark is far more often mere punctuation than a coordinator or a modifier."""

# Left alone, a PCFG makes up for its coarseness by giving a frequent word's odd entry a job of its
# own. So the sampled trees do not have the last word: the clues keep these powers beside them.
TREES_POWER, CLUES_POWER = 0.9, 0.3
MEMBER_GUESS_POWER, MEMBER_SIZE_POWER = 0.5, -0.3
GUESS_TOKENS = 3.0
"""How many sampled tokens the guess is worth within a family."""


def family(category: Category) -> Hashable:
    r"""What `(NP\NP)/NP` and `(S\S)/NP` share: all but what they modify."""
    arguments = []
    while isinstance(category, Functor) and not category.is_modifier:
        arguments.append((category.slash, category.argument.bare))
        category = category.result
    return category.slash if isinstance(category, Functor) else category.bare, *arguments


class EntryShares:
    def __init__(self, listed: Rows, tags: Sequence[Category]) -> None:
        numbers: dict[Hashable, int] = {}
        tag_family = np.array([numbers.setdefault(family(tag), len(numbers)) for tag in tags])
        entry_family = tag_family[listed.column].astype(np.int32)
        # A group is one word's entries of one family.
        groups = Rows.count_pairs(listed.row, entry_family, len(listed))
        self._group, self._word = groups.find(listed.row, entry_family), groups.row
        self._size = np.array([tag.size for tag in tags], dtype=np.float64)[listed.column]
        smallest = np.full(len(groups.column), np.inf)
        np.minimum.at(smallest, self._group, self._size)
        spread = np.bincount(groups.column)[groups.column]
        self._clues = groups.value**VARIANTS_POWER * spread**SPREAD_POWER * smallest**SIZE_POWER
        is_punctuation = np.bincount(tag_family, [tag.is_punctuation for tag in tags]) > 0
        self._punctuation = np.where(is_punctuation[groups.column], PUNCTUATION_ODDS, 1)

    def __call__(
        self, guess: NDArray[np.float64], uses: NDArray[np.float64] | None
    ) -> NDArray[np.float64]:
        """From the guesser's probability of each entry and, once there are trees, its uses."""
        of_family = np.bincount(self._group, guess) ** GUESS_POWER * self._clues
        of_member = guess * self._size**MEMBER_SIZE_POWER
        if uses is not None:
            prior = _shares(of_family, self._word)
            family_uses = np.bincount(self._group, uses) + prior + 0.1
            of_family = family_uses**TREES_POWER * prior**CLUES_POWER
            of_member = (uses + GUESS_TOKENS * guess) * guess**MEMBER_GUESS_POWER
            of_member *= self._size**MEMBER_SIZE_POWER
        of_family = _shares(of_family * self._punctuation, self._word)
        return np.asarray(of_family[self._group] * _shares(of_member, self._group))


def _shares(weights: NDArray[np.floating], owner: Integers) -> NDArray[np.float64]:
    return np.asarray(weights / np.bincount(owner, weights)[owner], dtype=np.float64)
