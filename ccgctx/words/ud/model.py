"""Three small networks that say what a treebank would: a word's UPOS, its head, its relation.

Each sees the words through their *profiles*: a little of the spelling, and the likely UPOS tags.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, arrays_under, require
from ccgctx._util.sparse import Rows
from ccgctx.grammar.category import Category
from ccgctx.text.ud_tree import UPOS
from ccgctx.text.vocabulary import UNKNOWN, Text, Vocabulary
from ccgctx.words.learned.attachments import arc_log_probabilities, output_count
from ccgctx.words.learned.constants import Constants
from ccgctx.words.learned.network import Inputs, Network
from ccgctx.words.learned.spelling import Features, brief_spelling, spelling
from ccgctx.words.ud.inputs import Reader, log_softmax

TAGS = sorted(UPOS)


class Votes(NamedTuple):
    """How much the derivation counts beside the networks' log probabilities."""

    tag: float
    """Of the log probability of a UPOS tag given the supertag."""
    arc: float
    """For an arc that the rules read from the derivation."""
    relation: float
    """Of the log probability of a relation given the one that the rules read."""
    rules: float
    """For any tag, arc or relation that the rules read. It is large if the trees were few."""
    correction: float
    """Against whatever contradicts a correction of the user's."""


class UDModel:
    """Raises `ValueError` unless the arrays are as the kernels will assume."""

    def __init__(
        self, vocabulary: Vocabulary, vector_width: int, stored: Mapping[str, Any], arrays: Arrays
    ) -> None:
        self.constants, self.arrays, self._vocabulary = stored, arrays, vocabulary
        self.relations: list[str] = stored["relations"]
        if {"root", "punct"} - {*self.relations} or any(
            name.split() != [name] for name in self.relations
        ):
            raise ValueError("the relations are malformed")
        self.votes = Votes(*(float(stored["votes"][name]) for name in Votes._fields))
        constants = Constants(**stored["profiles"])
        self._spellings = Features(arrays["spellings"], spelling, constants)
        brief = Features(arrays["brief_spellings"], brief_spelling, constants)
        self.reader = Reader.of(brief, constants)
        self._guesser, self._tagger, self._arcs, self._labeller = (
            Network(**arrays_under(name, arrays))
            for name in ("guesser", "tagger", "arcs", "labeller")
        )
        self._word_tags = Rows(**arrays_under("word_tags", arrays))
        self._word_tags.check(len(vocabulary.words), len(TAGS))
        self._classes = classes = arrays["distance_class"]
        require(classes, np.int32, (len(classes) | 1,), 0)
        self._guesser.check(len(self._spellings), len(TAGS))
        self._tagger.check(self.reader.profiler.input_rows(vector_width), len(TAGS))
        self._arcs.check(self.reader.profiler.input_rows(vector_width), output_count(classes))
        self._labeller.check(self.reader.arc_rows(vector_width), len(self.relations))

        self._tag_votes, self._relation_votes = arrays["tag_votes"], arrays["relation_votes"]
        self._supertag_number = {tag: number for number, tag in enumerate(vocabulary.tags)}
        self._ruled_number = {name: number for number, name in enumerate(stored["ruled"])}
        # The last row of each, for what training never saw, holds zeros.
        require(self._tag_votes, np.float32, (len(vocabulary.tags) + 1, len(TAGS)))
        shape = len(self._ruled_number) + 1, len(self.relations)
        require(self._relation_votes, np.float32, shape)

    def tag_scores(self, text: Text, vectors: NDArray[np.int8]) -> NDArray[np.float32]:
        """Shape (tokens, tags): log probabilities."""
        rows = self._vocabulary.numbers(text.words)
        new = np.flatnonzero(rows == UNKNOWN)
        tags = self._word_tags.take(rows).dense(len(TAGS))
        features = self._spellings.of_words(text.words[word] for word in new.tolist())
        tags[new] = np.exp(log_softmax(self._guesser, Inputs.of_rows(features)))
        return log_softmax(self._tagger, self.reader.tokens(text, tags[text.token_word], vectors))

    def arc_scores(self, text: Text, tokens: Inputs) -> NDArray[np.float32]:
        """As `arc_log_probabilities`."""
        return arc_log_probabilities(self._arcs, tokens, text, self._classes)

    def relation_scores(self, arcs: Inputs) -> NDArray[np.float32]:
        """Shape (tokens, relations): log probabilities."""
        return log_softmax(self._labeller, arcs)

    def tag_votes(self, supertags: Sequence[Category]) -> NDArray[np.float32]:
        return self._tag_votes[[self._supertag_number.get(tag, -1) for tag in supertags]]

    def relation_votes(self, ruled: Sequence[str]) -> NDArray[np.float32]:
        return self._relation_votes[[self._ruled_number.get(name, -1) for name in ruled]]
