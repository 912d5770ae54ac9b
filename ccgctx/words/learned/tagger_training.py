"""Training a fresh tagger on anchored examples."""

import numpy as np

from ccgctx._util.packing import to_8_bits
from ccgctx._util.sparse import Rows
from ccgctx.words.learned._network import Layers
from ccgctx.words.learned.anchoring import Examples
from ccgctx.words.learned.network import Inputs, Network, Recipe, windows
from ccgctx.words.learned.profiles import Profiler
from ccgctx.words.protocol import TrainingSet

RECIPE = Recipe(members=2, units=128, rate=0.06, input_dropout=0.2, hidden_dropout=0.2)
EPOCHS = 7
STEPS = (20_000, 200_000)
"""The fewest and the most examples that each member learns from."""
# From the neighbours alone, the tagger repeats some of what the PCFG knows, and knows nothing of
# the word. With a good encoder it knows both. Each pair is without such an encoder, then with one.
TAGGER_POWERS = (0.6, 1.0)
WORD_POWERS = (1.0, 0.3)


def word_power(encoder_trust: float) -> float:
    return float(np.interp(encoder_trust, (0, 1), WORD_POWERS))


def train_tagger(
    data: TrainingSet,
    examples: Examples,
    distributions: Rows,
    profiler: Profiler,
    profiles: Rows,
    rng: np.random.Generator,
) -> Network:
    """A network whose scores are added to the log of each word's distribution, to its power."""
    total = examples.weight.sum()
    steps = int(np.clip(EPOCHS * total, *STEPS))
    times = rng.multinomial(steps, examples.weight / total, RECIPE.members)
    drawn = np.flatnonzero(times.any(axis=0))
    tags = data.vocabulary.listed.column[examples.entry]
    tokens, words = examples.token[drawn], data.text.token_word[examples.token[drawn]]
    around = windows(data.text, profiler.constants.window, data.text.token_word, len(distributions))
    inputs = Inputs(profiles, around[tokens], data.vectors[tokens])
    # Each example chooses among its own word's candidates.
    right = Rows.of_columns(distributions.find(words, tags[drawn]) - distributions.start[words])
    cases = np.column_stack([np.arange(len(drawn)), words, np.arange(len(drawn))])

    def teach(layers: Layers, member: int, rng: np.random.Generator) -> None:
        order = rng.permutation(np.repeat(np.arange(len(drawn)), times[member, drawn]))
        layers.learn_classes(cases[order], distributions, right, np.zeros(len(drawn), np.float32))

    usual = np.bincount(tags, examples.weight, profiler.tag_count) + 0.1
    log_prior = np.log(usual / usual.sum()).astype(np.float32)
    network = Network.trained(inputs, profiler.features, log_prior, RECIPE, teach, rng, data.map)
    # The word's distribution and the network each hold the prior, which must count only once.
    power = np.float32(np.interp(data.encoder_trust, (0, 1), TAGGER_POWERS))
    rest = np.float32(1 - profiler.constants.word_power)
    bias = power * (network.bias - log_prior) + rest * log_prior
    return Network(network.first, to_8_bits(power * network.second), bias)
