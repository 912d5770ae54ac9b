"""The attachment factor: how well each word fits its head."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, arrays_under, prefixed, require
from ccgctx._util.sparse import offsets
from ccgctx.chart.batch import Batch
from ccgctx.chart.trees import Trees
from ccgctx.grammar.tables import Tables
from ccgctx.text.vocabulary import Text
from ccgctx.words.learned import _attachments
from ccgctx.words.learned.constants import Constants
from ccgctx.words.learned.network import Inputs, Network, windows
from ccgctx.words.learned.profiles import Profiler
from ccgctx.words.learned.spelling import Features, brief_spelling


def token_inputs(batch: Batch, profiler: Profiler, tag_frequency: NDArray[np.float32]) -> Inputs:
    weights, text = batch.words.by_token(), batch.text
    shares = weights.with_values(weights.value * tag_frequency.take(weights.column)).normalised()
    words, token_word = np.unique(text.token_word, return_inverse=True)
    spellings = profiler.spellings.of_words([text.words[word] for word in words.tolist()])
    profiles = profiler.profiles(spellings.take(token_word), shares)
    rows = np.arange(len(token_word), dtype=np.int32)
    return Inputs(
        profiles, windows(text, profiler.constants.window, rows, len(rows)), batch.vectors
    )


@dataclass(frozen=True, eq=False)
class AttachmentFactor:
    """The product of P(a word's head | the sentence) over the words, raised to a power."""

    profiler: Profiler
    tag_frequency: NDArray[np.float32]
    """Turns a token's weights under its supertags back into their probabilities."""
    network: Network
    distance_class: NDArray[np.int32]
    power: float

    def log_weights(self, trees: Trees, batch: Batch) -> NDArray[np.float32]:
        if self not in batch.worked_out:
            batch.worked_out[self] = np.float32(self.power) * self.log_probabilities(batch)
        arcs = batch.worked_out[self]
        return _attachments.weigh_nodes(
            trees.nodes, trees.start, trees.samples, batch.text.token_start, arcs
        )

    def log_probabilities(self, batch: Batch) -> NDArray[np.float32]:
        inputs = token_inputs(batch, self.profiler, self.tag_frequency)
        return arc_log_probabilities(self.network, inputs, batch.text, self.distance_class)

    @property
    def constants(self) -> Mapping[str, Any]:
        return {"power": self.power, "profiles": self.profiler.constants._asdict()}

    @property
    def arrays(self) -> Arrays:
        return {
            "spellings": self.profiler.spellings.names,
            "tag_frequency": self.tag_frequency,
            "distance_class": self.distance_class,
            **prefixed("network", vars(self.network)),
        }

    @classmethod
    def restore(
        cls, stored: Mapping[str, Any], arrays: Arrays, tables: Tables, vector_width: int
    ) -> AttachmentFactor:
        """Raises `ValueError` unless the arrays are as the kernels will assume."""
        constants, classes = Constants(**stored["profiles"]), arrays["distance_class"]
        spellings = Features(arrays["spellings"], brief_spelling, constants)
        profiler = Profiler(spellings, tables.tag_count, constants)
        require(arrays["tag_frequency"], np.float32, (tables.tag_count,), 1e-15, 1)
        require(classes, np.int32, (len(classes) | 1,), 0)
        network = Network(**arrays_under("network", arrays))
        network.check(profiler.input_rows(vector_width), output_count(classes))
        return cls(profiler, arrays["tag_frequency"], network, classes, float(stored["power"]))


def output_count(distance_class: NDArray[np.int32]) -> int:
    return _attachments.FIRST_DISTANCE_OUTPUT + int(distance_class.max()) + 1


def arc_log_probabilities(
    network: Network, inputs: Inputs, text: Text, distance_class: NDArray[np.int32]
) -> NDArray[np.float32]:
    """For each token in turn, of each word of its sentence as its head; itself if the root."""
    lengths = np.repeat(text.lengths, text.lengths)
    start = offsets(lengths)
    scores = np.zeros(start[-1], dtype=np.float32)
    for outputs in network.all_scores(inputs):
        _attachments.add_arc_scores(outputs, text.token_start, distance_class, scores)
    scores /= len(network.first)
    scores -= np.repeat(np.maximum.reduceat(scores, start[:-1]), lengths)
    scores -= np.repeat(np.log(np.add.reduceat(np.exp(scores), start[:-1])), lengths)
    return scores
