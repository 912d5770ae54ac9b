"""Which UPOS tags each word of the vocabulary is likely to take, before its sentence is seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Integers, Rows
from ccgctx.words.learned._network import Layers
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.neighbours import Neighbours
from ccgctx.words.learned.network import Inputs, Network, Recipe, every_class
from ccgctx.words.learned.spelling import Features, spelling
from ccgctx.words.protocol import Map, TrainingSet
from ccgctx.words.ud.inputs import likely_tags, log_softmax
from ccgctx.words.ud.model import TAGS

RECIPE = Recipe(members=1, units=64, rate=0.1, input_dropout=0.3, hidden_dropout=0.2)
EPOCHS = 20
MOST_STEPS = 100_000
FOLDS = 3
GUESS_WORTH = 0.5
"""A word's guessed distribution counts as so many of its tagged tokens."""
OTHER_CASING = 0.5
"""What a token of the word in another casing counts as."""


class WordTags(NamedTuple):
    spellings: Features
    guesser: Network
    """From the spelling alone, for a word outside the vocabulary."""
    tags: NDArray[np.float32]
    """Shape (words, tags): a distribution for each word of the vocabulary."""
    held_out: NDArray[np.float32]
    """The same for each tagged token, as if it had not been seen. A tagger that learned from
    `tags` would trust them far more than they deserve in new text."""


def guess_words(
    data: TrainingSet, token_word: NDArray[np.int32], tags: Integers, rng: np.random.Generator
) -> WordTags:
    """From some tokens' `tags`, the words' spellings, and their neighbours in the raw text."""
    words = data.vocabulary.words
    counts = np.zeros((len(words), len(TAGS)), dtype=np.float32)
    np.add.at(counts, (token_word, tags), 1)
    number: dict[str, int] = {}
    folded = np.array([number.setdefault(word.lower(), len(number)) for word in words])
    any_casing = np.zeros_like(counts)
    np.add.at(any_casing, folded, counts)
    evidence = counts + OTHER_CASING * (any_casing[folded] - counts)
    entries = np.argwhere(counts)
    epochs = int(np.clip(MOST_STEPS // len(entries), 2, EPOCHS))

    def guess(features: Rows, width: int, entries: Integers) -> tuple[Network, NDArray[np.float32]]:
        inputs = Inputs.of_rows(features)
        network = train_classifier(inputs, width, entries, len(TAGS), RECIPE, epochs, rng, data.map)
        return network, np.exp(log_softmax(network, inputs))

    tagged = dict.fromkeys((words[word] for word in entries[:, 0].tolist()), 1)
    spellings = Features.commonest(tagged, spelling, most=3_000, least_count=2)
    spelled = spellings.of_words(words)
    guesser, guesses = guess(spelled, len(spellings), entries)
    first = _mixed(evidence, guesses)
    neighbours = Neighbours(data.text, data.vocabulary, counts.sum(axis=0, dtype=np.float64))
    around = neighbours.features(likely_tags(first, CONSTANTS))
    features = spelled.beside(around, len(spellings))
    width = len(spellings) + CONSTANTS.neighbour_features

    # A tagged word gets the guess of the one network that has not seen it; others get the mean.
    folds = np.where(counts.any(axis=1), rng.permutation(len(number))[folded] % FOLDS, -1)
    guesses = np.zeros_like(counts)
    for fold in range(FOLDS):
        _, own = guess(features, width, entries[folds[entries[:, 0]] != fold])
        guesses += own * np.where(folds < 0, 1 / FOLDS, folds == fold)[:, None]
    others = evidence[token_word]
    others[np.arange(len(tags)), tags] -= 1
    return WordTags(
        spellings, guesser, _mixed(evidence, guesses), _mixed(others, guesses[token_word])
    )


def _mixed(counts: NDArray[np.floating], guesses: NDArray[np.float32]) -> NDArray[np.float32]:
    totals = counts.sum(axis=1, keepdims=True) + GUESS_WORTH
    return np.asarray((counts + GUESS_WORTH * guesses) / totals, dtype=np.float32)


def train_classifier(
    inputs: Inputs,
    features: int,
    examples: Integers,
    classes: int,
    recipe: Recipe,
    epochs: int,
    rng: np.random.Generator,
    run: Map,
) -> Network:
    """Each row of `examples` is a token of `inputs` and its class."""
    size = len(examples)
    cases = np.column_stack([examples[:, 0], np.zeros(size, np.int64), np.arange(size)])
    options, targets = every_class(classes), Rows.of_columns(examples[:, 1])

    def teach(layers: Layers, _: int, rng: np.random.Generator) -> None:
        order = np.concatenate([rng.permutation(size) for _ in range(epochs)])
        layers.learn_classes(cases[order], options, targets, np.zeros(size, np.float32))

    return Network.trained(inputs, features, np.zeros(classes), recipe, teach, rng, run)
