"""Learning the default word model from the first sweeps' trees."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays, arrays_under, prefixed
from ccgctx._util.sparse import Rows
from ccgctx.chart.weights import WordWeights
from ccgctx.text.vocabulary import UNKNOWN
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.model import TaggerWords, profiles, weigh_tokens, windows
from ccgctx.words.learned.network import Examples, Network, Schedule
from ccgctx.words.learned.spelling import Features, brief_spelling
from ccgctx.words.learned.word_types import WordTypes
from ccgctx.words.protocol import Sample, TrainingSet, WordDraw

UNITS = 128
SCHEDULE = Schedule(rate=0.07, input_dropout=0.15, hidden_dropout=0.2)
STEPS = 40_000
"""The most tokens that the tagger learns from in one sweep."""
FIRST_TAGGER_SWEEP = 3
LAST_LEARNING_SWEEP = 10
BRIEF_SPELLINGS = 700
# Supertags this much less likely than a token's best stay out of the first chart, and later ones.
START_SHARE, TRAINING_SHARE = 0.02, 5e-4


@dataclass
class _View:
    """What follows from one state."""

    state: Arrays
    candidates: Rows
    priors: NDArray[np.float32]
    profiles: Rows
    weights: dict[int, WordWeights] = field(default_factory=dict)


class TaggerLearner:
    """Its state is the tagger, and running means of how often each entry and supertag is used."""

    def __init__(self, data: TrainingSet) -> None:
        self._data = data
        vocabulary, text = data.vocabulary, data.text
        self._types = WordTypes(data, np.random.default_rng(data.settings.seed))
        counts: Counter[str] = Counter()
        brief_spellings = [brief_spelling(word, CONSTANTS) for word in vocabulary.words]
        for names, frequency in zip(brief_spellings, vocabulary.frequency.tolist(), strict=True):
            for name in names:
                counts[name] += frequency
        self._brief_spellings = Features.commonest(counts, BRIEF_SPELLINGS, 5)
        self._spelling_rows = self._brief_spellings.rows(brief_spellings)
        self._windows = windows(text, CONSTANTS.window)
        self._is_listed = vocabulary.listed.sizes[text.token_word] > 0
        self._view = self._new_view({})

    def learn(self, state: Arrays, sample: Sample) -> Arrays:
        # Self-training drifts if it never stops; the later sweeps sample under fixed word weights.
        if sample.sweep > LAST_LEARNING_SWEEP:
            return state
        data, vocabulary = self._data, self._data.vocabulary
        uses = {
            "entries": vocabulary.listed.count(data.text.token_word, sample.supertags),
            "supertags": np.bincount(sample.supertags + 1, minlength=len(vocabulary.tags) + 1)[1:],
        }
        learned = {name: (state.get(name, now) + now) / 2 for name, now in uses.items()}
        view = self._view = self._new_view(learned)
        # However short the run, its last sweep has a tagger.
        first = min(FIRST_TAGGER_SWEEP, data.settings.burn_in + data.settings.sweeps)
        if data.settings.words == "tagger" and sample.sweep >= first:
            learned |= prefixed("tagger", vars(self._retrained(state, view, sample)))
        return learned

    def _retrained(self, state: Arrays, view: _View, sample: Sample) -> Network:
        if weights := arrays_under("tagger", state):
            tagger = Network(**weights)
        else:
            width = len(self._brief_spellings) + view.priors.shape[1] + 1
            tagger = Network.random(len(CONSTANTS.window), width, UNITS, view.priors[0], sample.rng)
        # Only listed words teach: an unknown word's supertag came from its neighbours already.
        chosen = np.flatnonzero(self._is_listed & (sample.supertags != UNKNOWN))
        exposure = np.zeros(len(self._windows), dtype=np.float32)
        targets = Rows.of_columns(sample.supertags)
        examples = Examples(view.profiles, self._windows, targets, exposure)
        steps = min(len(chosen), STEPS)
        return tagger.trained(examples, chosen, steps, SCHEDULE, sample.rng, self._data.map)

    def draw(self, state: Arrays, sample: Sample | None, live: NDArray[np.bool_]) -> WordDraw:
        view = self._view_of(state)

        def weigh(shard: int) -> WordWeights:
            if shard not in view.weights:
                share = TRAINING_SHARE if state else START_SHARE
                view.weights[shard] = self._weigh(view, shard, share)
            return view.weights[shard]

        return WordDraw(np.zeros(len(live)), weigh)

    def unpruned(self, state: Arrays, shard: int) -> WordWeights:
        return self._weigh(self._view_of(state), shard, CONSTANTS.candidate_share)

    def _weigh(self, view: _View, shard: int, share: float) -> WordWeights:
        tokens, logits = self._data.shard_tokens[shard], None
        if tagger := arrays_under("tagger", view.state):
            logits = Network(**tagger).logits(view.profiles, self._windows[tokens])
        candidates = view.candidates.take(self._data.text.token_word[tokens])
        return weigh_tokens(candidates, view.priors, logits, share, CONSTANTS)

    def finish(self, state: Arrays, learned: Rows) -> TaggerWords:
        view, guesser = self._view_of(state), self._types.guesser
        arrays = {
            "priors": view.priors,
            "spellings": guesser.spellings.names,
            "brief_spellings": self._brief_spellings.names,
            **prefixed("candidates", vars(view.candidates)),
            **prefixed("guesser", vars(guesser.network)),
            **prefixed("tagger", arrays_under("tagger", state)),
        }
        return TaggerWords(self._data.vocabulary, CONSTANTS._asdict(), arrays)

    def _view_of(self, state: Arrays) -> _View:
        if self._view.state is not state:
            self._view = self._new_view(state)
        return self._view

    def _new_view(self, state: Arrays) -> _View:
        vocabulary = self._data.vocabulary
        candidates = self._types.distributions(state.get("entries"))
        tokens = (vocabulary.frequency + 0.2)[candidates.row] * candidates.value
        implied = np.bincount(candidates.column, tokens, len(vocabulary.tags)) + 0.01
        implied /= implied.sum()
        used = state.get("supertags", implied)
        in_trees = used + 0.2 * max(used.sum(), 1) * implied
        priors = np.array([implied, in_trees / in_trees.sum()], dtype=np.float32)
        seen = profiles(
            self._spelling_rows, len(self._brief_spellings), candidates, len(implied), CONSTANTS
        )
        return _View(state, candidates, priors, seen)
