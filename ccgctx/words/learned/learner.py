"""Learning the default word model, in rounds, from the dictionary and the sampled trees."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, arrays_under, prefixed
from ccgctx._util.packing import to_16_bits
from ccgctx._util.sparse import Rows
from ccgctx.chart.weights import WordWeights
from ccgctx.words.learned.anchoring import Examples, anchored_examples
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.entry_counts import EntryCounts
from ccgctx.words.learned.guesser_training import train_guesser
from ccgctx.words.learned.model import LearnedWords
from ccgctx.words.learned.network import Network
from ccgctx.words.learned.profiles import Profiler
from ccgctx.words.learned.spelling import brief_spellings
from ccgctx.words.learned.tagger import Tagger, token_weights
from ccgctx.words.learned.tagger_training import train_tagger, word_power
from ccgctx.words.protocol import Sample, TrainingSet, WordDraw

OWN_OPINION = 0.2
"""The last tagger's share in a token's posterior; the rest is the sampled trees'."""
MEMORY = 0.3
"""The share of earlier rounds in the running means."""
PRIOR_POWER = 0.9
"""Of a supertag's frequency in the trees, by which a token's probability is divided."""
# Supertags this much less likely than a token's best stay out of the first chart, and later ones.
START_SHARE, TRAINING_SHARE = 0.02, 5e-4


@dataclass
class _Round:
    """What follows from one state."""

    state: Arrays
    entry_counts: NDArray[np.float64]
    distributions: Rows
    profiles: Rows
    tag_weights: NDArray[np.float32]
    tagger: Tagger
    weights: dict[int, WordWeights] = field(default_factory=dict)
    """Of the shards that have been asked for."""


class WordModelLearner:
    """Its state is the tagger, and running means of how often each entry and supertag is used."""

    reads_posteriors = True

    def __init__(self, data: TrainingSet) -> None:
        self._data, vocabulary = data, data.vocabulary
        self._counts = EntryCounts(data)
        rng = np.random.default_rng(data.settings.seed)
        self._guesser, self._guesses = train_guesser(data, self._counts, rng)
        constants = CONSTANTS._replace(word_power=word_power(data.encoder_trust))
        self._profiler = Profiler(brief_spellings(vocabulary), len(vocabulary.tags), constants)
        self._spellings = self._profiler.spellings.of_words(vocabulary.words)
        self._round = self._new_round({})

    def learn(self, state: Arrays, sample: Sample) -> Arrays:
        # Self-training drifts if it never stops; the other sweeps sample under fixed word weights.
        if state and not sample.starts_round:
            return state
        data, posteriors, tags = self._data, sample.posteriors, self._profiler.tag_count
        words = data.text.token_word[posteriors.row]
        gold = np.bincount(data.gold_supertags + 1, minlength=tags + 1)[1:]
        uses = {
            "entries": data.vocabulary.listed.count(words, posteriors.column, posteriors.value),
            "supertags": np.bincount(posteriors.column, posteriors.value, tags) + gold,
        }
        means = {
            name: MEMORY * state.get(name, now) + (1 - MEMORY) * now for name, now in uses.items()
        }
        if data.settings.words != "tagger" or not sample.starts_round:
            return means
        current = self._new_round(means)
        examples = self._examples(
            current, self._with_own_opinion(posteriors, self._round_of(state))
        )
        if not len(examples.token):
            return means
        network = train_tagger(
            data, examples, current.distributions, self._profiler, current.profiles, sample.rng
        )
        state = means | prefixed("tagger", vars(network))
        self._round = replace(current, state=state, tagger=Tagger(self._profiler, network))
        return state

    def draw(self, state: Arrays, sample: Sample | None, live: NDArray[np.bool_]) -> WordDraw:
        current = self._round_of(state)
        return WordDraw(np.zeros(len(live)), lambda shard: self._training_weights(current, shard))

    def unpruned(self, state: Arrays, shard: int) -> WordWeights:
        return self._weigh(self._round_of(state), shard, CONSTANTS.candidate_share)

    def finish(self, state: Arrays, learned: Rows) -> LearnedWords:
        data, last, guesser = self._data, self._round_of(state), self._guesser
        distributions = last.distributions.with_values(to_16_bits(last.distributions.value))
        arrays = {
            "tag_weights": last.tag_weights,
            "log_openness": guesser.log_openness,
            "smoothing": guesser.smoothing,
            "spellings": guesser.spellings.names,
            "brief_spellings": self._profiler.spellings.names,
            **prefixed("distributions", vars(distributions)),
            **prefixed("guesser", vars(guesser.network)),
            **prefixed("tagger", arrays_under("tagger", state)),
        }
        return LearnedWords(
            data.vocabulary, data.vectors.shape[1], self._profiler.constants._asdict(), arrays
        )

    def _with_own_opinion(self, posteriors: Rows, last: _Round) -> Rows:
        def opinion(shard: int) -> Rows:
            rows = self._training_weights(last, shard).rows
            rows = rows.with_values(rows.value * last.tag_weights[rows.column])
            return rows.where(rows.value > 0.01)

        if not self._data.raw_shards:
            return posteriors
        own = Rows.stack(list(self._data.map(opinion, range(self._data.raw_shards))))
        parts = (own, OWN_OPINION), (posteriors, 1 - OWN_OPINION)
        return Rows.sum([rows.with_values(share * rows.value) for rows, share in parts])

    def _examples(self, current: _Round, posteriors: Rows) -> Examples:
        data, listed, distributions = (
            self._data,
            self._data.vocabulary.listed,
            current.distributions,
        )
        shares = distributions.value[distributions.find(listed.row, listed.column)]
        return anchored_examples(
            listed,
            data.text.token_word,
            posteriors,
            data.gold_supertags,
            current.entry_counts,
            shares,
        )

    def _training_weights(self, current: _Round, shard: int) -> WordWeights:
        if shard not in current.weights:
            share = TRAINING_SHARE if current.state else START_SHARE
            current.weights[shard] = self._weigh(current, shard, share)
        return current.weights[shard]

    def _weigh(self, current: _Round, shard: int, share: float) -> WordWeights:
        text, tokens = self._data.shards[shard].text, self._data.shards[shard].tokens
        probabilities = current.tagger.probabilities(
            text, self._data.vectors[tokens], current.distributions, current.profiles
        )
        return WordWeights.of_tokens(token_weights(probabilities, current.tag_weights, share))

    def _round_of(self, state: Arrays) -> _Round:
        if self._round.state is not state:
            self._round = self._new_round(state)
        return self._round

    def _new_round(self, state: Arrays) -> _Round:
        vocabulary = self._data.vocabulary
        counts = self._counts(self._guesses, state.get("entries"))
        distributions = self._counts.distributions(self._guesses, counts)
        tokens = (vocabulary.frequency + 0.2)[distributions.row] * distributions.value
        implied = np.bincount(distributions.column, tokens, len(vocabulary.tags)) + 0.01
        implied /= implied.sum()
        # Dividing by the trees' own frequencies keeps the PCFG from feeding on its favourites.
        used = state.get("supertags", implied)
        in_trees = used + 0.2 * max(used.sum(), 1) * implied
        tag_weights = ((in_trees / in_trees.sum()) ** PRIOR_POWER).astype(np.float32)
        weights = arrays_under("tagger", state)
        tagger = Tagger(self._profiler, Network(**weights) if weights else None)
        profiles = self._profiler.profiles(self._spellings, distributions)
        return _Round(state, counts, distributions, profiles, tag_weights, tagger)
