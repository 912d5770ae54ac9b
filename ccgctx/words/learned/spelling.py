"""What a word's spelling shows, in any script, as numbered features."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows, offsets
from ccgctx.text.vocabulary import Vocabulary
from ccgctx.words.learned._spelling import ALWAYS, brief_spelling, columns_of, spelling
from ccgctx.words.learned.constants import CONSTANTS, Constants

__all__ = ["Features", "brief_spelling", "brief_spellings", "spelling"]

Describe = Callable[[str, Constants], list[str]]

_INT32 = Struct("=i")


class Features:
    """A numbering of some of the features that `describe` names; others are ignored."""

    def __init__(self, names: NDArray[np.str_], describe: Describe, constants: Constants) -> None:
        if names.dtype.kind != "U" or names.ndim != 1 or not len(names):
            raise ValueError("feature names must be a list of strings")
        self.names, self._describe, self._constants = names, describe, constants
        packed = dict(zip(names.tolist(), map(_INT32.pack, range(len(names))), strict=True))
        self._columns = lru_cache(maxsize=100_000)(partial(columns_of, packed, describe, constants))

    @classmethod
    def commonest(
        cls,
        words: Mapping[str, int],
        describe: Describe,
        most: int,
        least_count: int,
    ) -> Features:
        """`words` says how many times each word counts."""
        counts: Counter[str] = Counter()
        for word, times in words.items():
            for name in describe(word, CONSTANTS):
                counts[name] += times
        kept = {name for name, count in counts.most_common(most) if count >= least_count}
        return cls(np.array(sorted(kept | {ALWAYS})), describe, CONSTANTS)

    def __reduce__(self) -> tuple[Any, ...]:
        return Features, (self.names, self._describe, self._constants)

    def __len__(self) -> int:
        return len(self.names)

    def of_words(self, words: Iterable[str]) -> Rows:
        rows = list(map(self._columns, words))
        columns = np.frombuffer(bytearray().join(rows), np.int32)
        sizes = np.fromiter(map(len, rows), np.int64, len(rows)) // columns.itemsize
        return Rows(offsets(sizes), columns, np.ones(len(columns), np.float32))


def brief_spellings(vocabulary: Vocabulary) -> Features:
    """Those that are common in the training text."""
    frequencies = dict(zip(vocabulary.words, vocabulary.frequency.tolist(), strict=True))
    return Features.commonest(frequencies, brief_spelling, most=700, least_count=5)
