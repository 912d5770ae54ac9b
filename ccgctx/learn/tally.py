"""How often each word took each supertag over the pooled sweeps."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.text.vocabulary import UNKNOWN

_MOST_WAITING = 4_000_000


@dataclass(frozen=True)
class Tally:
    """Merging sparse counts costs more than a short sweep, so sweeps wait and merge together."""

    token_word: NDArray[np.int32]
    counted: Rows
    waiting: tuple[NDArray[np.int32], ...] = ()

    def plus(self, supertags: NDArray[np.int32]) -> Tally:
        tally = Tally(self.token_word, self.counted, (*self.waiting, supertags))
        if len(tally.waiting) * len(supertags) > _MOST_WAITING:
            return Tally(self.token_word, tally.total())
        return tally

    def total(self) -> Rows:
        if not self.waiting:
            return self.counted
        # Most tokens keep their supertag from sweep to sweep: count runs, not sweeps.
        tags = np.column_stack(self.waiting)
        starts_run = np.ones(tags.shape, dtype=np.bool_)
        starts_run[:, 1:] = tags[:, 1:] != tags[:, :-1]
        firsts = np.flatnonzero(starts_run)
        lengths, run_tags = np.diff(firsts, append=tags.size), tags.ravel()[firsts]
        tagged = run_tags != UNKNOWN
        return Rows.tally(
            np.concatenate([self.counted.row, self.token_word[firsts[tagged] // tags.shape[1]]]),
            np.concatenate([self.counted.column, run_tags[tagged]]),
            np.concatenate([self.counted.value, lengths[tagged]]),
            len(self.counted),
        )
