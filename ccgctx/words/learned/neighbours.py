"""What stands beside each word throughout the raw text, as features for the guesser."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.text.vocabulary import Text, Vocabulary
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.network import windows
from ccgctx.words.protocol import Map

_TAGS = 40
_SIDE = CONSTANTS.neighbour_features // 2 - 1
_FREQUENT_WORDS = _SIDE - _TAGS - 1
_LEAST_SHARE = 0.005
_WORD_SCALE = 2.25


class Neighbours:
    """For each side: the share of each frequent word, of the edge, and of each common supertag."""

    def __init__(self, text: Text, vocabulary: Vocabulary, base: NDArray[np.float64]) -> None:
        size, frequency = len(vocabulary.words), vocabulary.frequency
        around = windows(text, (-1, 1), text.token_word, size)
        shares = 1 / frequency[text.token_word]
        self._sides = [Rows.tally(text.token_word, side, shares, size) for side in around.T]
        number: dict[str, int] = {}
        folded = np.array(
            [number.setdefault(word.lower(), len(number)) for word in vocabulary.words]
        )
        word_column = _ranks(np.bincount(folded, frequency))[folded]
        names = Rows.of_columns(np.append(word_column, _FREQUENT_WORDS))
        names = names.where(np.append(word_column < _FREQUENT_WORDS, True))
        self._names = names.with_values(names.value * _WORD_SCALE)
        self._tag_column = _ranks(base).astype(np.int32)
        self._trust = frequency / (frequency + 1)
        amounts = np.column_stack([self._trust, np.log1p(frequency) / 3]).astype(np.float32)
        self._amounts = Rows.of_dense(amounts, amounts > 0)

    def features(self, distributions: Rows, run: Map = map) -> Rows:
        tags = Rows(
            distributions.start, self._tag_column[distributions.column], distributions.value
        )
        tags = tags.where((tags.column < _TAGS) & (tags.value > _LEAST_SHARE))
        # One more row, for the edge, which has no supertag.
        tags = Rows(np.append(tags.start, tags.start[-1]), tags.column, tags.value)
        described = self._names.beside(tags, _FREQUENT_WORDS + 1)
        sides: Iterator[Rows] = run(partial(self._shares, described=described), self._sides)
        left, right = sides
        return left.beside(right, _SIDE).beside(self._amounts, 2 * _SIDE)

    def _shares(self, side: Rows, described: Rows) -> Rows:
        each = described.take(side.column)
        shares = Rows.tally(
            side.row[each.row], each.column, side.value[each.row] * each.value, len(side)
        )
        shares = shares.where(shares.value > _LEAST_SHARE)
        return shares.with_values(np.sqrt(shares.value) * self._trust[shares.row])


def _ranks(counts: NDArray[np.floating] | NDArray[np.intp]) -> NDArray[np.intp]:
    return np.argsort(np.argsort(-counts, kind="stable"))
