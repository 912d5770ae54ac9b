"""One sweep: draw the parameters, then propose and accept or reject a tree for each sentence."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx import mh
from ccgctx._util.sparse import Rows
from ccgctx.chart import _trees
from ccgctx.chart.counts import Counts
from ccgctx.chart.inside import Beam, ChartGrammar
from ccgctx.chart.trees import Trees
from ccgctx.chart.weights import Weights, WordWeights
from ccgctx.grammar.tables import Tables
from ccgctx.learn.contexts import context_prior
from ccgctx.learn.pcfg import RulePrior, without_dead_rules
from ccgctx.learn.shards import Shard
from ccgctx.learn.tally import Tally
from ccgctx.report import MIDDLE_LENGTHS, SweepReport
from ccgctx.words import word_learner
from ccgctx.words.protocol import Arrays, Course, Lesson, WordDraw

# A drawn weight this small is far below the precision of the floats that it would be added to.
NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class State:
    """All that carries over from one sweep to the next. It is replaced, never changed."""

    trees: Trees
    words: Arrays
    history: tuple[SweepReport, ...]
    pooled: Counts
    tally: Tally
    counts: Counts
    """Of the current trees and the gold ones."""
    supertags: NDArray[np.int32]


class Outcome(NamedTuple):
    """Of a step, for each sentence."""

    log_totals: NDArray[np.float64]
    acceptance: NDArray[np.float64]
    changed: NDArray[np.bool_]


def step(
    current: Trees,
    shard: Shard,
    grammar: ChartGrammar,
    words: WordWeights,
    contexts: NDArray[np.float32] | None,
    proposals: int,
    rng: np.random.Generator,
    chosen: NDArray[np.intp] | None = None,
) -> Outcome:
    """Move a shard's trees, in place, towards the PCFG times the context factor."""
    seeds = rng.integers(2**64, size=len(shard.token_start) - 1, dtype=np.uint64)
    proposed, log_totals = grammar.draw(
        shard.token_start, words, seeds, proposals, shard.brackets, chosen
    )
    chains = mh.run_chains(
        current.context_scores(grammar.tables, contexts)[:, 0],
        proposed.context_scores(grammar.tables, contexts),
        rng,
    )
    changed = _trees.adopt(current.nodes, proposed.nodes, current.slots, chains.final)
    return Outcome(log_totals, chains.accepted.mean(axis=1), changed)


class Sampler:
    def __init__(
        self, tables: Tables, course: Course, shards: Sequence[Shard], gold: Trees
    ) -> None:
        self.tables, self.course, self.shards = tables, course, shards
        settings, text = course.settings, course.text
        self.rules = RulePrior(tables, course.log_pcat, settings.rule_prior == "per-parent")
        self.contexts = context_prior(tables, course.log_pcat, settings)
        self.words = word_learner(course)
        raw_count = shards[-1].sentences.stop if shards else 0
        self.token_start, self.lengths = text.token_start[: raw_count + 1], text.lengths[:raw_count]
        self._seconds = np.arange(len(shards), dtype=np.float64)
        self.gold_counts = Counts.zeros(tables)
        supertags = course.gold_supertags.copy()
        self.gold_counts.add_trees(tables, gold, text.token_start[raw_count:], supertags)

    def count(self, trees: Trees) -> tuple[Counts, NDArray[np.int32]]:
        counts, supertags = self.gold_counts * 1, self.course.gold_supertags.copy()
        counts.add_trees(self.tables, trees, self.token_start, supertags)
        return counts, supertags

    def start(self) -> State:
        """The first trees, from the prior means. A sentence that has no parse gets none."""
        course = self.course
        trees = Trees.empty(self.tables, self.token_start)
        viterbi = course.settings.start == "viterbi"
        weights = self.rules.mean(self.gold_counts)
        draw = self.words.draw({}, None, np.ones(self.tables.tag_count, dtype=np.bool_))
        self._move(trees, 0, ChartGrammar(self.tables, weights, viterbi=viterbi), draw, None)
        nothing = Rows.tally([], [], [], len(course.vocabulary.words))
        tally = Tally(course.text.token_word, nothing)
        return State(trees, {}, (), Counts.zeros(self.tables), tally, *self.count(trees))

    def sweep(self, state: State) -> State:
        settings, tables = self.course.settings, self.tables
        number = len(state.history) + 1
        # Every stream is named by its place, so neither threads nor resuming can change it.
        rng = np.random.default_rng([settings.seed, number])
        lesson = Lesson(number, state.supertags, rng)
        words = self.words.learn(state.words, lesson)
        # The paper makes its first sweep at the prior means too.
        at_prior = number == 1 and settings.start == "viterbi"
        counts = self.gold_counts if at_prior else state.counts
        if at_prior:
            weights = without_dead_rules(tables, self.rules.mean(counts), 1e-37)
        else:
            least = max(NEGLIGIBLE, settings.beam / 10)
            weights = without_dead_rules(tables, self.rules.draw(counts, rng), least)
        live = np.bincount(tables.parent, weights.productions > -np.inf, len(weights.root)) > 0
        live |= counts.contexts[0].any(axis=1)
        contexts = None
        if self.contexts is not None:
            contexts = self.contexts.log_weights(counts, live, None if at_prior else rng)
        terminals = weights.productions[tables.first_terminal :]
        draw = self.words.draw(words, None if at_prior else lesson, terminals > -np.inf)
        terminals += draw.log_factor
        beam = Beam.of(tables, counts.productions, settings.beam) if settings.beam else None

        trees = Trees(state.trees.nodes.copy(), state.trees.slots)
        outcome = self._move(
            trees, number, ChartGrammar(tables, weights, beam=beam), draw, contexts
        )
        counts, supertags = self.count(trees)
        history = (*state.history, self._report(trees, outcome))
        state = State(trees, words, history, state.pooled, state.tally, counts, supertags)
        if number <= settings.burn_in:
            return state
        return replace(state, pooled=state.pooled + counts, tally=state.tally.plus(supertags))

    def final_weights(self, state: State) -> tuple[Weights, NDArray[np.float32] | None]:
        """The PCFG from the pooled counts, and the context weights if parsing uses them."""
        weights = self.rules.mean(state.pooled)
        if self.contexts is None or not self.course.settings.parse_samples:
            return weights, None
        mean = state.pooled * (1 / self.course.settings.sweeps)
        return weights, self.contexts.log_weights(mean, np.ones(len(weights.root), np.bool_), None)

    def _move(
        self,
        trees: Trees,
        number: int,
        grammar: ChartGrammar,
        draw: WordDraw,
        contexts: NDArray[np.float32] | None,
    ) -> Outcome:
        settings = self.course.settings
        proposals = 1 if contexts is None else settings.proposals

        def move_shard(index: int) -> Outcome:
            shard, began = self.shards[index], time.thread_time()
            current = trees.section(shard.sentences.start, shard.sentences.stop)
            rng = np.random.default_rng([settings.seed, number, index + 1])
            # Viterbi tried every rule and supertag, so what it could not parse never will be.
            only_parsed = number > 0 and settings.start == "viterbi"
            chosen = np.flatnonzero(current.parsed) if only_parsed else None
            words = draw.weigh(index)
            outcome = step(current, shard, grammar, words, contexts, proposals, rng, chosen)
            self._seconds[index] = time.thread_time() - began
            return outcome

        # Starting with the slowest shards lets the threads end together; it changes no result.
        order = np.argsort(-self._seconds).tolist()
        by_shard = dict(zip(order, self.course.map(move_shard, order), strict=True))
        outcomes = [by_shard[index] for index in sorted(order)]
        nothing = Outcome(np.empty(0), np.empty(0), np.empty(0, dtype=np.bool_))
        return Outcome(*map(np.concatenate, zip(nothing, *outcomes, strict=True)))

    def _report(self, trees: Trees, outcome: Outcome) -> SweepReport:
        parsed = trees.parsed
        middle = parsed & (MIDDLE_LENGTHS[0] <= self.lengths) & (self.lengths <= MIDDLE_LENGTHS[1])
        count = int(parsed.sum())
        return SweepReport(
            count,
            float(outcome.log_totals[np.isfinite(outcome.log_totals)].sum()),
            float(outcome.acceptance.sum() / max(count, 1)),
            float(outcome.changed.sum() / max(count, 1)),
            float(outcome.changed[middle].sum() / max(middle.sum(), 1)),
        )
