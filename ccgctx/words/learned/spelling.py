"""What a word's spelling shows, in any script, as numbered features."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows, offsets

ALWAYS = "bias"
_LONGEST_NAMED_WORD = 30


def spelling(word: str) -> list[str]:
    lower = word.lower()
    features = [ALWAYS, _shape(word), f"length {min(len(word), 8)}"]
    features += [f"-{lower[-size:]}" for size in range(1, min(len(lower), 4) + 1)]
    return features + [f"+{lower[:size]}" for size in range(1, min(len(lower), 3) + 1)]


def glance(word: str) -> list[str]:
    """The little that matters about a neighbour's spelling."""
    lower = word.lower()
    return [ALWAYS, _shape(word), f"-{lower[-2:]}", f"={lower[:_LONGEST_NAMED_WORD]}"]


def _shape(word: str) -> str:
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    return "shape " + "".join(kind for kind, _ in groupby(kinds))[:5]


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
