"""A few small networks of one shape, whose scores are averaged. Each trains on its own thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.aligned import aligned_zeros
from ccgctx._util.archive import require
from ccgctx._util.packing import to_8_bits
from ccgctx._util.sparse import Rows, offsets
from ccgctx.text.vocabulary import Text
from ccgctx.words.learned._network import UNIT_MULTIPLE, Layers
from ccgctx.words.protocol import Map

_INITIAL_SPREAD = 0.05


class Inputs(NamedTuple):
    features: Rows
    windows: NDArray[np.int32]
    """Shape (tokens, places): the rows of `features` that each token sees."""
    vectors: NDArray[np.int8]
    """Shape (tokens, width): pretrained vectors; the width is 0 without an encoder."""

    @classmethod
    def of_rows(cls, features: Rows) -> Inputs:
        """Each token sees one row, and nothing else."""
        rows = np.arange(len(features), dtype=np.int32)[:, None]
        return cls(features, rows, np.empty((len(features), 0), dtype=np.int8))

    @classmethod
    def stack(cls, parts: Sequence[Inputs]) -> Inputs:
        """The tokens of all the parts in turn."""
        firsts = offsets([len(part.features) for part in parts]).tolist()
        return cls(
            Rows.stack([part.features for part in parts]),
            np.concatenate(
                [part.windows + first for part, first in zip(parts, firsts, strict=False)]
            ),
            np.concatenate([part.vectors for part in parts]),
        )


def windows(
    text: Text, places: Sequence[int], rows: NDArray[np.int32], edge: int
) -> NDArray[np.int32]:
    """For each token, the `rows` of the tokens at these places from it, or `edge` for none."""
    reach = max(map(abs, places))
    sentence = np.repeat(np.arange(len(text.lengths)), text.lengths)
    position = np.arange(len(rows)) + reach * (sentence + 1)
    padded = np.full(len(rows) + reach * len(text.token_start), edge, dtype=np.int32)
    padded[position] = rows
    return padded[position[:, None] + places]


def every_class(count: int) -> Rows:
    """One row of options that holds all the classes."""
    return Rows(np.array([0, count]), np.arange(count, dtype=np.int32), np.ones(count, np.float32))


class Recipe(NamedTuple):
    members: int
    units: int
    rate: float
    input_dropout: float
    hidden_dropout: float


@dataclass(frozen=True)
class Network:
    """The members' weights, stacked. See `Layers` for each member's."""

    first: NDArray[np.float32]
    second: NDArray[np.float32]
    bias: NDArray[np.float32]

    @classmethod
    def trained(
        cls,
        inputs: Inputs,
        features: int,
        bias: NDArray[np.floating],
        recipe: Recipe,
        teach: Callable[[Layers, int, np.random.Generator], None],
        rng: np.random.Generator,
        run: Map,
    ) -> Network:
        """From random weights and this `bias`, after `teach` has been called on every member."""
        rows = inputs.windows.shape[1] * features + inputs.vectors.shape[1]
        first, second = (
            aligned_zeros(recipe.members, size, recipe.units) for size in (rows, len(bias))
        )
        network = cls(first, second, np.tile(bias.astype(np.float32), (recipe.members, 1)))
        streams = rng.spawn(recipe.members)

        def train(member: int) -> None:
            stream = streams[member]
            for weights in (first[member], second[member]):
                weights[:] = _INITIAL_SPREAD * stream.standard_normal(weights.shape, np.float32)
            layers = Layers(first[member], second[member], network.bias[member], inputs)
            seed = int(stream.integers(2**63))
            layers.start_training(recipe.rate, recipe.input_dropout, recipe.hidden_dropout, seed)
            teach(layers, member, stream)

        list(run(train, range(recipe.members)))
        # This costs no accuracy, and makes a model's file a sixth of the size.
        first[:], second[:] = to_8_bits(first), to_8_bits(second)
        return network

    def check(self, input_rows: int, outputs: int) -> None:
        """Raise `ValueError` unless the weights have the shapes that the kernel will assume."""
        members, units = max(len(self.first), 1), self.first.shape[-1]
        units = max(units - units % UNIT_MULTIPLE, UNIT_MULTIPLE)
        require(self.first, np.float32, (members, input_rows, units), -1e9, 1e9)
        require(self.second, np.float32, (members, outputs, units), -1e9, 1e9)
        require(self.bias, np.float32, (members, outputs), -1e9, 1e9)

    def scores(self, inputs: Inputs, outputs: Rows) -> NDArray[np.float32]:
        """The mean score of each entry of `outputs`, which has a row for each token."""
        each = [layers.scores(outputs.start, outputs.column) for layers in self._members(inputs)]
        return np.asarray(np.mean(each, axis=0), dtype=np.float32)

    def all_scores(self, inputs: Inputs) -> Iterator[NDArray[np.float32]]:
        """Shape (tokens, outputs), for each member in turn."""
        return (layers.all_scores() for layers in self._members(inputs))

    def _members(self, inputs: Inputs) -> Iterator[Layers]:
        for weights in zip(self.first, self.second, self.bias, strict=True):
            yield Layers(*weights, inputs)
