"""What the UD networks see of a token, and of the arc to its head."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.text.ud_tree import UPOS, UDTree
from ccgctx.text.vocabulary import Text
from ccgctx.words.learned.constants import Constants
from ccgctx.words.learned.network import Inputs, Network, windows
from ccgctx.words.learned.profiles import Profiler
from ccgctx.words.learned.spelling import Features

# An arc is seen through these rows. Like the layout of any stored array, they are part of the
# model file's format.
_ARC_PLACES = ("dependent", "head", "first child", "last child", "shape")
_FARTHEST = 6
_SHAPE_FEATURES = 2 * _FARTHEST + 1 + 3 * len(UPOS)


@dataclass(frozen=True)
class Reader:
    profiler: Profiler

    @classmethod
    def of(cls, spellings: Features, constants: Constants) -> Reader:
        # Columns that no profile uses make room for an arc's shape, however few the spellings.
        return cls(Profiler(spellings, _SHAPE_FEATURES, constants))

    def tokens(self, text: Text, tags: NDArray[np.float32], vectors: NDArray[np.int8]) -> Inputs:
        """`tags` has a distribution for each token."""
        spellings = self.profiler.spellings.of_words(text.words).take(text.token_word)
        likely = likely_tags(tags, self.profiler.constants)
        rows = np.arange(len(tags), dtype=np.int32)
        around = windows(text, self.profiler.constants.window, rows, len(rows))
        return Inputs(self.profiler.profiles(spellings, likely), around, vectors)

    def arcs(self, tokens: Inputs, tags: NDArray[np.float32], heads: NDArray[np.int64]) -> Inputs:
        """`heads` are as from `text_heads`."""
        count, width = tags.shape
        own, best = np.arange(count), tags.argmax(axis=1)
        below = np.flatnonzero(heads != own)
        first, last = np.full(count, count), np.full(count, -1)
        np.minimum.at(first, heads[below], below)
        np.maximum.at(last, heads[below], below)
        # The offset of the head; the tags of the children on each side, and of the siblings.
        shape = np.zeros((count, _SHAPE_FEATURES), dtype=np.float32)
        shape[own, np.clip(heads - own, -_FARTHEST, _FARTHEST) + _FARTHEST] = 1
        children = np.zeros((count, 2, width), dtype=np.float32)
        np.add.at(children, (heads[below], (below > heads[below]).astype(int), best[below]), 1)
        siblings = children[heads].sum(axis=1) * (heads != own)[:, None]
        siblings[below, best[below]] -= 1
        shape[:, -3 * width :] = np.hstack([children.reshape(count, -1), siblings / 2]).clip(0, 1)
        places = (
            own,
            np.where(heads == own, count, heads),
            np.where(first < own, first, count),
            np.where(last > own, last, count),
            count + 1 + own,
        )
        return Inputs(
            Rows.stack([tokens.features, Rows.of_dense(shape, shape > 0)]),
            np.column_stack(places).astype(np.int32),
            np.hstack([tokens.vectors, tokens.vectors[heads]]),
        )

    def arc_rows(self, vector_width: int) -> int:
        """Of the first layer of a network that sees arcs."""
        return len(_ARC_PLACES) * self.profiler.features + 2 * vector_width


def likely_tags(tags: NDArray[np.float32], constants: Constants) -> Rows:
    return Rows.of_dense(tags, tags > constants.profile_share)


def text_heads(trees: Sequence[UDTree], text: Text) -> NDArray[np.int64]:
    """Of all the trees' words, counting from the text's first token; a root is its own."""
    heads = np.fromiter(chain.from_iterable(tree.heads for tree in trees), np.int64)
    first = np.repeat(text.token_start[:-1], text.lengths)
    return np.where(heads > 0, first + heads - 1, np.arange(len(heads)))


def log_softmax(network: Network, inputs: Inputs) -> NDArray[np.float32]:
    """Shape (tokens, classes)."""
    return normalised(np.mean(list(network.all_scores(inputs)), axis=0))


def normalised(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each row as log probabilities."""
    scores = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)), np.float32)
