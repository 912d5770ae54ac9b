"""Learning the attachment factor from the heads of the sampled and the gold trees."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, arrays_under, prefixed
from ccgctx._util.sparse import offsets
from ccgctx.chart.batch import Batch
from ccgctx.chart.trees import Trees
from ccgctx.words.learned import _attachments
from ccgctx.words.learned._network import Layers
from ccgctx.words.learned.attachments import AttachmentFactor, output_count, token_inputs
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.network import Inputs, Network, Recipe
from ccgctx.words.learned.profiles import Profiler
from ccgctx.words.learned.spelling import brief_spellings
from ccgctx.words.protocol import TrainingSet

RECIPE = Recipe(members=2, units=64, rate=0.015, input_dropout=0.1, hidden_dropout=0.1)
WINDOW = (-2, -1, 0, 1, 2)
TOKENS = 100_000
"""How many each network learns from; twice that with gold trees."""
MOST_EPOCHS = 3
GOLD_WORTH = 10
"""How many sampled trees a gold one is worth."""
DISTANCE_BOUNDS = (1, 2, 3, 4, 5, 6, 8, 11, 15, 21, 30)
"""The least distance of each class."""


def distance_classes() -> NDArray[np.int32]:
    """For each offset of a head from its dependent, as far as the last bound on either side."""
    reach = np.arange(-DISTANCE_BOUNDS[-1], DISTANCE_BOUNDS[-1] + 1)
    classes = np.sign(reach) * np.searchsorted(DISTANCE_BOUNDS, abs(reach), side="right")
    return np.asarray(classes - classes.min(), dtype=np.int32)


class AttachmentLearner:
    """Its state is named arrays, at first none."""

    def __init__(self, data: TrainingSet) -> None:
        self._data, vocabulary = data, data.vocabulary
        constants = CONSTANTS._replace(window=WINDOW)
        self._profiler = Profiler(brief_spellings(vocabulary), len(vocabulary.tags), constants)
        self._distance_class = distance_classes()

    def learn(
        self, trees: Sequence[Trees], batch_of: Callable[[int], Batch], rng: np.random.Generator
    ) -> Arrays:
        """A fresh network. `trees` are each shard's."""
        tags = np.concatenate([part.supertags() for part in trees])
        frequency = np.bincount(tags, minlength=len(self._data.vocabulary.tags)) + 1
        state = {"tag_frequency": (frequency / frequency.sum()).astype(np.float32)}
        draws = self._draw_sentences(trees, rng)
        if not any(drawn.any() for drawn in draws):
            return {}

        def examples(part: int) -> tuple[Inputs, NDArray[np.int64], NDArray[np.int32]]:
            chosen = np.flatnonzero(draws[part])
            batch = batch_of(part).take(chosen)
            inputs = token_inputs(batch, self._profiler, state["tag_frequency"])
            return inputs, batch.text.lengths, trees[part].take(chosen).heads()

        parts = [part for part, drawn in enumerate(draws) if drawn.any()]
        inputs, lengths, heads = zip(*self._data.map(examples, parts), strict=True)
        token_start = offsets(np.concatenate(lengths))
        times = np.concatenate([drawn[drawn > 0] for drawn in draws])
        sentences, all_heads = np.repeat(np.arange(len(times)), times), np.concatenate(heads)

        def teach(layers: Layers, _: int, rng: np.random.Generator) -> None:
            order = rng.permutation(sentences)
            _attachments.learn_heads(layers, order, token_start, all_heads, self._distance_class)

        bias = np.zeros(output_count(self._distance_class))
        network = Network.trained(
            Inputs.stack(inputs), self._profiler.features, bias, RECIPE, teach, rng, self._data.map
        )
        return state | prefixed("network", vars(network))

    def factor(self, state: Arrays) -> AttachmentFactor:
        network = Network(**arrays_under("network", state))
        power = self._data.settings.attachment_power
        return AttachmentFactor(
            self._profiler, state["tag_frequency"], network, self._distance_class, power
        )

    def _draw_sentences(
        self, trees: Sequence[Trees], rng: np.random.Generator
    ) -> list[NDArray[np.int64]]:
        """How often each tree is learned from, so that they come to `TOKENS` or a few passes."""
        worths = [1 if shard < self._data.raw_shards else GOLD_WORTH for shard in range(len(trees))]
        tokens = [len(part.supertags()) for part in trees]
        budget = min(TOKENS * (2 if worths[-1] > 1 else 1), MOST_EPOCHS * np.dot(worths, tokens))
        rate = budget / max(np.dot(worths, tokens), 1)
        return [
            (part.parsed * worth * rate + rng.random(len(part))).astype(np.int64)
            for part, worth in zip(trees, worths, strict=True)
        ]
