"""Learning the default word model from the first sweeps' trees."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import arrays_under, prefixed
from ccgctx._util.sparse import Rows
from ccgctx.chart.weights import WordWeights
from ccgctx.text.vocabulary import UNKNOWN
from ccgctx.words.learned.lexicon import Lexicon
from ccgctx.words.learned.network import Examples, Network, Schedule
from ccgctx.words.learned.spelling import Features, glance
from ccgctx.words.learned.tagger import WINDOW, TaggerWords, profiles, weigh_tokens, windows
from ccgctx.words.protocol import Arrays, Course, Lesson, WordDraw

UNITS = 128
SCHEDULE = Schedule(rate=0.07, input_dropout=0.15, hidden_dropout=0.2)
STEPS = 40_000
"""The most tokens that the tagger learns from in one sweep."""
FIRST_TAGGER_SWEEP = 3
LAST_LEARNING_SWEEP = 10
GLANCES = 700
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

    def __init__(self, course: Course) -> None:
        self._course = course
        vocabulary, text = course.vocabulary, course.text
        self._lexicon = Lexicon(course, np.random.default_rng(course.settings.seed))
        counts: Counter[str] = Counter()
        glances = [glance(word) for word in vocabulary.words]
        for names, frequency in zip(glances, vocabulary.frequency.tolist(), strict=True):
            for name in names:
                counts[name] += frequency
        self._glances = Features.commonest(counts, GLANCES, 5)
        self._glance_rows = self._glances.rows(glances)
        self._windows = windows(text.token_word, text.token_start, len(vocabulary.words))
        self._is_listed = vocabulary.listed.sizes[text.token_word] > 0
        self._view = self._new_view({})

    def learn(self, state: Arrays, lesson: Lesson) -> Arrays:
        # Self-training drifts if it never stops; the later sweeps sample under fixed word weights.
        if lesson.sweep > LAST_LEARNING_SWEEP:
            return state
        course, vocabulary = self._course, self._course.vocabulary
        uses = {
            "entries": vocabulary.listed.count(course.text.token_word, lesson.supertags),
            "supertags": np.bincount(lesson.supertags + 1, minlength=len(vocabulary.tags) + 1)[1:],
        }
        learned = {name: (state.get(name, now) + now) / 2 for name, now in uses.items()}
        view = self._view = self._new_view(learned)
        if course.settings.words == "tagger" and lesson.sweep >= FIRST_TAGGER_SWEEP:
            learned |= prefixed("tagger", vars(self._retrained(state, view, lesson)))
        return learned

    def _retrained(self, state: Arrays, view: _View, lesson: Lesson) -> Network:
        if weights := arrays_under("tagger", state):
            tagger = Network(**weights)
        else:
            width = len(self._glances) + view.priors.shape[1] + 1
            tagger = Network.random(len(WINDOW), width, UNITS, view.priors[0], lesson.rng)
        # Only listed words teach: an unknown word's supertag came from its neighbours already.
        chosen = np.flatnonzero(self._is_listed & (lesson.supertags != UNKNOWN))
        exposure = np.zeros(len(self._windows), dtype=np.float32)
        targets = Rows.of_columns(lesson.supertags)
        examples = Examples(view.profiles, self._windows, targets, exposure)
        steps = min(len(chosen), STEPS)
        return tagger.trained(examples, chosen, steps, SCHEDULE, lesson.rng, self._course.map)

    def draw(self, state: Arrays, lesson: Lesson | None, live: NDArray[np.bool_]) -> WordDraw:
        view, tagger = self._view_of(state), arrays_under("tagger", state)

        def weigh(part: int) -> WordWeights:
            if part not in view.weights:
                tokens = self._course.parts[part]
                logits = None
                if tagger:
                    logits = Network(**tagger).logits(view.profiles, self._windows[tokens])
                candidates = view.candidates.take(self._course.text.token_word[tokens])
                share = TRAINING_SHARE if state else START_SHARE
                view.weights[part] = weigh_tokens(candidates, view.priors, logits, share)
            return view.weights[part]

        return WordDraw(np.zeros(len(live)), weigh)

    def finish(self, state: Arrays, learned: Rows) -> TaggerWords:
        view, guesser = self._view_of(state), self._lexicon.guesser
        arrays = {
            "priors": view.priors,
            "spellings": guesser.spellings.names,
            "glances": self._glances.names,
            **prefixed("candidates", vars(view.candidates)),
            **prefixed("guesser", vars(guesser.network)),
            **prefixed("tagger", arrays_under("tagger", state)),
        }
        return TaggerWords(self._course.vocabulary, arrays)

    def _view_of(self, state: Arrays) -> _View:
        if self._view.state is not state:
            self._view = self._new_view(state)
        return self._view

    def _new_view(self, state: Arrays) -> _View:
        vocabulary = self._course.vocabulary
        candidates = self._lexicon.distributions(state.get("entries"))
        tokens = (vocabulary.frequency + 0.2)[candidates.row] * candidates.value
        implied = np.bincount(candidates.column, tokens, len(vocabulary.tags)) + 0.01
        implied /= implied.sum()
        used = state.get("supertags", implied)
        in_trees = used + 0.2 * max(used.sum(), 1) * implied
        priors = np.array([implied, in_trees / in_trees.sum()], dtype=np.float32)
        seen = profiles(self._glance_rows, len(self._glances), candidates, len(implied))
        return _View(state, candidates, priors, seen)
