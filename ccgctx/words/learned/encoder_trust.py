"""How much an encoder knows of the language at hand, tested on the dictionary's own words."""

import numpy as np

from ccgctx._util.sparse import Rows
from ccgctx.words.learned._network import Layers
from ccgctx.words.learned.network import Inputs, Network, Recipe, every_class, windows
from ccgctx.words.learned.spelling import brief_spellings
from ccgctx.words.protocol import TrainingSet

FULL_GAIN = 0.3
"""An encoder that gains this many nats a held-out word is trusted fully."""
RECIPE = Recipe(members=1, units=32, rate=0.06, input_dropout=0.3, hidden_dropout=0.2)
FOLDS = 4
MOST_WORDS = 3_000
STEPS = 10_000
WINDOW = (-1, 0, 1)


def encoder_trust(data: TrainingSet) -> float:
    """From 0, if the vectors tell nothing that the spelling does not, to 1."""
    return float(np.clip(_encoder_gain(data) / FULL_GAIN, 0, 1))


def _encoder_gain(data: TrainingSet) -> float:
    """How much better held-out words' entries are predicted from a token's vector and the
    spellings around it than from those spellings alone."""
    vocabulary, text, rng = data.vocabulary, data.text, np.random.default_rng(data.settings.seed)
    shuffled = rng.permutation(np.flatnonzero(vocabulary.listed.sizes[text.token_word]))
    _, first_of_word = np.unique(text.token_word[shuffled], return_index=True)
    tokens = rng.permutation(shuffled[first_of_word])[:MOST_WORDS]
    if len(tokens) < FOLDS:
        return 0.0
    entries = vocabulary.listed.take(text.token_word[tokens])
    targets = entries.with_values(np.ones(len(entries.column))).normalised()
    usual = np.bincount(targets.column, targets.value, len(vocabulary.tags)) + 0.01

    spellings = brief_spellings(vocabulary)
    edge = Rows.of_columns(np.array([len(spellings)]))
    features = Rows.stack([spellings.of_words(vocabulary.words), edge])
    around = windows(text, WINDOW, text.token_word, len(vocabulary.words))[tokens]
    vectors = data.vectors[tokens]

    def held_out_score(fold: int, width: int) -> float:
        inputs = Inputs(features, around, np.ascontiguousarray(vectors[:, :width]))
        is_held_out = np.arange(len(tokens)) % FOLDS == fold

        def teach(layers: Layers, _: int, rng: np.random.Generator) -> None:
            order = rng.choice(np.flatnonzero(~is_held_out), min(STEPS, 4 * len(tokens)))
            examples = np.column_stack([order, np.zeros_like(order), order])
            layers.learn_classes(
                examples, every_class(len(usual)), targets, np.zeros(len(tokens), np.float32)
            )

        stream, bias = (
            np.random.default_rng([data.settings.seed, fold]),
            np.log(usual / usual.sum()),
        )
        network = Network.trained(inputs, len(spellings) + 1, bias, RECIPE, teach, stream, map)
        [scores] = network.all_scores(inputs)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        listed = odds[targets.row, targets.column] / odds.sum(axis=1)[targets.row]
        return float(np.log(np.bincount(targets.row, listed) + 0.01)[is_held_out].sum())

    def gain(fold: int) -> float:
        return held_out_score(fold, vectors.shape[1]) - held_out_score(fold, 0)

    return float(sum(data.map(gain, range(FOLDS))) / len(tokens))
