"""Training the guesser on the dictionary's words, and asking it about every word of the text."""

from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.grammar.dictionary import loose_key
from ccgctx.text.vocabulary import UNKNOWN, Vocabulary
from ccgctx.words.learned._network import Layers
from ccgctx.words.learned.closed_classes import log_openness, rarity
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.entries import kept_to_entries
from ccgctx.words.learned.entry_counts import EntryCounts
from ccgctx.words.learned.guesser import Guesser, likeliest, own_word_features, with_other_casing
from ccgctx.words.learned.neighbours import Neighbours
from ccgctx.words.learned.network import Inputs, Network, Recipe, every_class
from ccgctx.words.learned.spelling import Features, spelling
from ccgctx.words.protocol import TrainingSet

RECIPE = Recipe(members=4, units=128, rate=0.1, input_dropout=0.45, hidden_dropout=0.3)
ROUNDS = (RECIPE._replace(members=1), 3), (RECIPE, 8)
"""Recipes and epochs. The second round sees a word's neighbours through the first's guesses."""
EPOCH_WORDS = (2_000, 30_000)
"""An epoch has the dictionary's words, but at least and at most so many."""
MOST_PASSES = 4
"""Over a small dictionary in one epoch."""
DOUBT_WORDS = 30
"""The usual supertags count as much as the guesser would after learning from so many words."""
_BLOCK_GUESSES = 250_000  # words times supertags, in memory at once


def train_guesser(
    data: TrainingSet, counts: EntryCounts, rng: np.random.Generator
) -> tuple[Guesser, Rows]:
    """The guesser, and its guess for each word of the vocabulary."""
    vocabulary, listed, tags = data.vocabulary, data.vocabulary.listed, len(data.vocabulary.tags)
    known = int(np.count_nonzero(listed.sizes))
    known_words = dict.fromkeys(vocabulary.words[:known], 1)
    spellings = Features.commonest(known_words, spelling, most=20_000, least_count=3)
    other_casing = _other_casings(vocabulary)
    own = own_word_features(vocabulary, spellings, vocabulary.words, other_casing, CONSTANTS)
    usual = np.bincount(listed.column, 1 / listed.sizes[listed.row]).astype(np.float64) / known
    neighbours = Neighbours(data.text, vocabulary, usual)
    distributions = listed.with_values(np.sqrt(usual)[listed.column]).normalised()
    smoothing = (usual * DOUBT_WORDS / known).astype(np.float32)
    width = len(spellings) + tags + CONSTANTS.neighbour_features
    block_starts = range(0, len(listed), _BLOCK_GUESSES // tags)
    blocks = [slice(*ends) for ends in pairwise([*block_starts, len(listed)])]

    def teach(steps: int, layers: Layers, _: int, rng: np.random.Generator) -> None:
        words = rng.permutation(np.resize(rng.permutation(known), steps))
        examples = np.column_stack([words, np.zeros_like(words), words])
        layers.learn_classes(examples, every_class(tags), counts.given, counts.exposure)

    for recipe, epochs in ROUNDS:
        features = own.beside(neighbours.features(distributions, data.map), len(spellings) + tags)
        teacher = partial(
            teach, epochs * min(int(np.clip(known, *EPOCH_WORDS)), MOST_PASSES * known)
        )
        network = Network.trained(
            Inputs.of_rows(features), width, np.log(usual), recipe, teacher, rng, data.map
        )
        guesser = Guesser(
            vocabulary, spellings, network, log_openness(vocabulary), smoothing, CONSTANTS
        )
        guess = partial(_guess_block, guesser, features, counts.given, other_casing)
        guesses = Rows.stack(list(data.map(guess, blocks)))
        distributions = counts.distributions(guesses, counts(guesses))
    return guesser, guesses


def _guess_block(
    guesser: Guesser, features: Rows, given: Rows, other_casing: NDArray[np.int32], block: slice
) -> Rows:
    """The likeliest supertags of some words, and all that they list."""
    vocabulary = guesser.vocabulary
    listed = vocabulary.listed.section(block)
    is_unlisted = listed.sizes == 0
    rare = rarity(vocabulary.frequency[block]) * is_unlisted
    guesses = guesser.guess(vocabulary.words[block], features.section(block), rare)
    guesses[listed.row, listed.column] += 1e-12
    other = given.take(np.where(is_unlisted, other_casing[block], UNKNOWN)).normalised()
    guesses = with_other_casing(guesses, other, CONSTANTS)
    guesses = kept_to_entries(guesses, vocabulary.entry[block], vocabulary, CONSTANTS)
    kept = likeliest(guesses, CONSTANTS)
    kept[listed.row, listed.column] = True
    return Rows.of_dense(guesses, kept)


def _other_casings(vocabulary: Vocabulary) -> NDArray[np.int32]:
    """For each word, another spelling of it that the dictionary lists, or `UNKNOWN`."""
    other = vocabulary.without_patterns(vocabulary.entry)
    spellings: dict[str, list[int]] = {}
    for index in np.flatnonzero(vocabulary.listed.sizes).tolist():
        spellings.setdefault(loose_key(vocabulary.words[index]), []).append(index)
    for group in spellings.values():
        # Words are sorted, so the last of a group is the one in lower case.
        other[group[:-1]] = group[-1]
        other[group[-1]] = group[-2] if len(group) > 1 else UNKNOWN
    return other
