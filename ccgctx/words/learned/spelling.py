"""What a word's spelling shows, in any script, as numbered features."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows, offsets
from ccgctx.words.learned.constants import Constants

ALWAYS = "bias"


def spelling(word: str, constants: Constants) -> list[str]:
    """All that the guesser sees of a spelling: `Dogs` gives `shape Aa`, `-gs`, `+do` and so on."""
    lower, length = word.lower(), min(len(word), constants.longest_length)
    suffixes = range(1, min(len(lower), constants.longest_suffix) + 1)
    prefixes = range(1, min(len(lower), constants.longest_prefix) + 1)
    return [
        ALWAYS,
        _shape(word, constants),
        f"length {length}",
        *(f"-{lower[-size:]}" for size in suffixes),
        *(f"+{lower[:size]}" for size in prefixes),
    ]


def brief_spelling(word: str, constants: Constants) -> list[str]:
    """The little that the tagger sees: the shape, the ending and the word itself."""
    lower = word.lower()
    ending, name = lower[-constants.short_suffix :], lower[: constants.longest_word]
    return [ALWAYS, _shape(word, constants), f"-{ending}", f"={name}"]


def _shape(word: str, constants: Constants) -> str:
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    return "shape " + "".join(kind for kind, _ in groupby(kinds))[: constants.longest_shape]


class Features:
    """A numbering of feature names; others are ignored."""

    def __init__(self, names: NDArray[np.str_]) -> None:
        if names.dtype.kind != "U" or names.ndim != 1 or not len(names):
            raise ValueError("feature names must be a list of strings")
        self.names = names
        self._number = {name: index for index, name in enumerate(names.tolist())}

    @classmethod
    def commonest(cls, counts: Counter[str], most: int, least_count: float) -> Features:
        kept = {name for name, count in counts.most_common(most) if count >= least_count}
        return cls(np.array(sorted(kept | {ALWAYS})))

    def __len__(self) -> int:
        return len(self.names)

    def rows(self, named: Iterable[Sequence[str]]) -> Rows:
        number = self._number
        rows = [[number[name] for name in names if name in number] for names in named]
        columns = np.array([column for row in rows for column in row], dtype=np.int32)
        return Rows(offsets([len(row) for row in rows]), columns, np.ones(len(columns), np.float32))
