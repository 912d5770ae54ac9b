"""A word as the tagger and the attachment network see it: its spelling and likely supertags."""

from dataclasses import dataclass

import numpy as np

from ccgctx._util.sparse import Rows
from ccgctx.words.learned.constants import Constants
from ccgctx.words.learned.spelling import Features


@dataclass(frozen=True)
class Profiler:
    spellings: Features
    tag_count: int
    constants: Constants

    @property
    def features(self) -> int:
        return len(self.spellings) + self.tag_count + 1

    def profiles(self, spellings: Rows, distributions: Rows) -> Rows:
        """A row for each word, and one more that stands for the edge of the sentence."""
        likely = distributions.where(distributions.value > self.constants.profile_share)
        rows = spellings.beside(likely.with_values(np.sqrt(likely.value)), len(self.spellings))
        return Rows.stack([rows, Rows.of_columns(np.array([self.features - 1]))])

    def input_rows(self, vector_width: int) -> int:
        """Of the first layer of a network that sees a window of profiles and a vector."""
        return len(self.constants.window) * self.features + vector_width
