"""Learning the default word model from the sampled trees."""

from __future__ import annotations

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ccgctx import _trees
from ccgctx.archive import arrays_under, prefixed
from ccgctx.chart import WordWeights
from ccgctx.sparse import Rows
from ccgctx.words.lexicon import Lexicon
from ccgctx.words.network import Examples, Network, Schedule
from ccgctx.words.protocol import Arrays, Course, Lesson, WordDraw
from ccgctx.words.spelling import Features, glance
from ccgctx.words.tagger import WINDOW, TaggerWords, profiles, weigh_tokens, windows
from ccgctx.words.vocabulary import UNKNOWN

UNITS = 64
SCHEDULE = Schedule(rate=0.05, input_dropout=0.0, hidden_dropout=0.2)
STEPS = 40_000
"""The most tokens that the tagger sees in one sweep."""
EPOCH = 0.5
GLANCES = 400
TRAINING_SHARE = 1e-3
LEARNING_SWEEPS = 100
MEMORY = 0.5


class TaggerLearner:
    """Its state is the tagger's weights and how often the trees use each dictionary entry."""

    def __init__(self, course: Course) -> None:
        self._course = course
        vocabulary, text = course.vocabulary, course.text
        self._rng = np.random.default_rng([course.settings.seed, 0])
        self._lexicon = Lexicon(course, self._rng)
        counts: Counter[str] = Counter()
        glances = [glance(word) for word in vocabulary.words]
        for names, frequency in zip(glances, vocabulary.frequency.tolist(), strict=True):
            for name in names:
                counts[name] += frequency
        self._glances = Features.commonest(counts, GLANCES, 5)
        self._glance_rows = self._glances.rows(glances)
        self._windows = windows(text.token_word, text.token_start, len(vocabulary.words))
        self._is_listed = vocabulary.listed.sizes[text.token_word] > 0
        self._seen: tuple[Arrays | None, _View] = None, None

    def start(self) -> Arrays:
        return {}

    def learn(self, state: Arrays, lesson: Lesson) -> Arrays:
        course, listed = self._course, self._course.vocabulary.listed
        if lesson.sweep > LEARNING_SWEEPS:
            return state
        entries = _trees.find_entries(course.text.token_word, lesson.supertags, listed.start, listed.column)
        taken = np.bincount(entries + 1, minlength=len(listed.column) + 1)[1:].astype(np.float64)
        learned = {"taken": MEMORY * state.get("taken", taken) + (1 - MEMORY) * taken}
        if course.settings.words != "tagger" or lesson.sweep < FIRST:
            return learned
        candidates, prior, features = self._view(learned)
        if weights := arrays_under("tagger", state):
            tagger = Network(**weights)
        else:
            width = 1 + len(self._glances) + len(prior)
            tagger = Network.random(len(WINDOW), width, UNITS, prior, lesson.rng)
        # Only listed words teach: an unknown word's supertag came from its neighbours already.
        chosen = np.flatnonzero(self._is_listed & (lesson.supertags != UNKNOWN))
        nothing = np.zeros(len(self._windows), dtype=np.float32)
        examples = Examples(features, self._windows, Rows.of_columns(lesson.supertags), nothing)
        steps = min(int(EPOCH * len(chosen)) + 1, STEPS)
        tagger = tagger.trained(examples, chosen, steps, SCHEDULE, lesson.rng, course.map)
        return learned | prefixed("tagger", vars(tagger))

    def draw(self, state: Arrays, lesson: Lesson | None, live: NDArray[np.bool_]) -> WordDraw:
        candidates, prior, features = self._view(state)
        weights = arrays_under("tagger", state)

        def weigh(part: int) -> WordWeights:
            tokens = self._course.parts[part]
            logits = Network(**weights).logits(features, self._windows[tokens]) if weights else None
            words = candidates.take(self._course.text.token_word[tokens])
            return weigh_tokens(words, prior, logits, TRAINING_SHARE if lesson else START_SHARE)

        return WordDraw(np.zeros(len(live)), weigh)

    def finish(self, state: Arrays, learned: Rows) -> TaggerWords:
        candidates, prior, _ = self._view(state)
        guesser = self._lexicon.guesser
        arrays = {
            "prior": prior,
            "spellings": guesser.spellings.names,
            "glances": self._glances.names,
            **prefixed("candidates", vars(candidates)),
            **prefixed("guesser", vars(guesser.network)),
            **prefixed("tagger", arrays_under("tagger", state)),
        }
        return TaggerWords(self._course.vocabulary, arrays)

    def _view(self, state: Arrays) -> tuple[Rows, NDArray[np.float32], Rows]:
        """Each word's distribution, each supertag's prior, and each word's profile."""
        taken = state.get("taken", 0.0)
        if self._seen[0] is not taken:
            vocabulary = self._course.vocabulary
            candidates = self._lexicon.distributions(taken)
            tokens = (vocabulary.frequency + 0.2)[candidates.row] * candidates.value
            prior = np.bincount(candidates.column, tokens, len(vocabulary.tags)) + 0.01
            features = profiles(self._glance_rows, len(self._glances), candidates)
            self._seen = taken, (candidates, (prior / prior.sum()).astype(np.float32), features)
        return self._seen[1]
FIRST=2
START_SHARE=.02
