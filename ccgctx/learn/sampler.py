"""One sweep: draw the parameters given the trees, then take a step in every shard."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import Arrays
from ccgctx._util.sparse import Rows, offsets
from ccgctx.chart.counts import Counts
from ccgctx.chart.factors import TreeFactor
from ccgctx.chart.inside import Beam, ChartGrammar, merits
from ccgctx.chart.trees import Trees
from ccgctx.chart.weights import Weights, WordWeights
from ccgctx.grammar.tables import Tables
from ccgctx.learn.attachments import AttachmentLearner
from ccgctx.learn.contexts import PublishedContexts, RelativeContexts
from ccgctx.learn.pcfg import RulePrior, without_dead_rules
from ccgctx.learn.roots import CompleteRoots, PublishedRoots
from ccgctx.learn.step import Step, step, supertag_shares, with_missing_trees
from ccgctx.learn.tally import Tally
from ccgctx.model.report import MIDDLE_LENGTHS, SweepReport
from ccgctx.words.learned.learner import WordModelLearner
from ccgctx.words.protocol import Sample, TrainingSet, WordLearner
from ccgctx.words.published.dirichlet import PublishedLearner

Result = TypeVar("Result")


@dataclass(frozen=True)
class State:
    """All that carries over from one sweep to the next. It is replaced, never changed."""

    trees: Sequence[Trees]
    """Of each shard."""
    counts: Counts
    """Of those trees and the gold ones."""
    supertags: NDArray[np.int32]
    posteriors: Rows
    """See `Sample`."""
    words: Arrays
    attachments: Arrays
    """The states of their learners."""
    history: tuple[SweepReport, ...]
    pooled: Counts
    tally: Tally

    @property
    def parsed(self) -> int:
        return sum(int(trees.parsed.sum()) for trees in self.trees)


class _Parameters(NamedTuple):
    """What a sweep draws or estimates from the trees, before it moves them."""

    words: Arrays
    attachments: Arrays
    """The new states of their learners."""
    weigh: Callable[[int], WordWeights]
    grammar: ChartGrammar
    factors: Sequence[TreeFactor]


def _factor_learners(
    data: TrainingSet, tables: Tables
) -> tuple[RelativeContexts | PublishedContexts | None, AttachmentLearner | None]:
    settings = data.settings
    contexts = RelativeContexts if settings.context_factor == "relative" else PublishedContexts
    return (
        None if settings.context == "none" else contexts(tables, data.log_pcat, settings),
        AttachmentLearner(data) if settings.attachments else None,
    )


class Sampler:
    def __init__(self, data: TrainingSet, gold: Trees) -> None:
        self.data, self.shards, self.tables = data, data.shards[: data.raw_shards], gold.tables
        settings, tables, log_pcat = data.settings, self.tables, data.log_pcat
        self.gold_counts = Counts.of(gold)
        firsts = offsets([len(shard.text.lengths) for shard in data.shards[data.raw_shards :]])
        self._gold = [gold.take(np.arange(first, stop)) for first, stop in pairwise(firsts)]
        self.rules = RulePrior(tables, log_pcat, settings.rule_prior == "per-parent")
        self.roots = (
            CompleteRoots(tables, log_pcat, self.gold_counts.roots)
            if settings.root_prior == "complete"
            else PublishedRoots(log_pcat)
        )
        # The factors get ready on the pool, while the word model's first stages leave it idle.
        factors = data.map(partial(_factor_learners, data), [tables])
        self.words: WordLearner = (
            PublishedLearner(data) if settings.words == "published" else WordModelLearner(data)
        )
        self.contexts, self.attachments = next(factors)
        self._no_rows = Rows.stack([])
        self._seconds = np.arange(data.raw_shards, dtype=np.float64)

    def start(self) -> State:
        """The first trees, from the prior means. A sentence that has no parse gets none."""
        grammar = self._unpruned_grammar(self.gold_counts)
        draw = self.words.draw({}, None, np.ones(self.tables.tag_count, dtype=np.bool_))

        def first_trees(index: int, rng: np.random.Generator) -> Trees:
            batch = self.data.batch(index, draw.weigh(index))
            trees = with_missing_trees(Trees.none(self.tables, len(batch)), batch, grammar, rng)
            return self._retried(trees, index, grammar, {}, rng)

        trees = self._in_every_shard(first_trees, 0)
        nothing = Counts.of(Trees.none(self.tables, 0))
        tally = Tally(self.data.text.token_word, Rows.tally([], [], [], len(self.data.text.words)))
        tags = self._shard_supertags(trees)
        posteriors = Rows.stack([self._posteriors([own]) for own in tags])
        counts, supertags = self.count(trees), self._with_gold(tags)
        return State(trees, counts, supertags, posteriors, {}, {}, (), nothing, tally)

    def sweep(self, state: State) -> State:
        settings, number = self.data.settings, len(state.history) + 1
        words, attachments, weigh, grammar, factors = self._parameters(state, number)
        # By the end of the burn-in, the word model may allow what it did not at first.
        retry = self._unpruned_grammar(state.counts) if number == settings.burn_in + 1 else None

        def move(index: int, rng: np.random.Generator) -> tuple[Step, Rows]:
            trees, batch = state.trees[index], self.data.batch(index, weigh(index))
            if retry:
                trees = self._retried(trees, index, retry, words, rng)
            moved = step(
                trees, batch, grammar, factors, settings.proposals, settings.local_moves, rng
            )
            return moved._replace(visited=moved.visited[-1:]), self._posteriors(moved.visited)

        moves = self._in_every_shard(move, number)
        steps = [each for each, _ in moves]
        state = replace(
            state,
            trees=[each.trees for each in steps],
            counts=Counts.sum([self.gold_counts, *(each.counts for each in steps)]),
            supertags=self._with_gold([each.visited[-1] for each in steps]),
            posteriors=Rows.stack([posteriors for _, posteriors in moves]),
            words=words,
            attachments=attachments,
            history=(*state.history, _report(steps, self.data.text.lengths)),
        )
        if number <= settings.burn_in:
            return state
        pooled = Counts.sum([state.pooled, state.counts])
        return replace(state, pooled=pooled, tally=state.tally.plus(state.supertags))

    def _parameters(self, state: State, number: int) -> _Parameters:
        settings, tables = self.data.settings, self.tables
        # Every stream is named by its place, so neither threads nor resuming can change it.
        sweep_rng = np.random.default_rng([settings.seed, number])
        starts_round = self._is_round(number, settings.tagger_rounds)
        sample = Sample(starts_round, state.supertags, state.posteriors, sweep_rng)
        words = self.words.learn(state.words, sample)

        at_prior = number == 1 and settings.first_sweep == "prior"
        counts, rng = (self.gold_counts, None) if at_prior else (state.counts, sweep_rng)
        least = 0 if at_prior else settings.least_rule_weight
        weights = without_dead_rules(tables, self.weights(counts, rng), least)
        is_live = weights.productions > -np.inf
        live_categories = np.bincount(tables.parent, is_live, len(weights.root)) > 0
        # On the pool, beside the words' draws, and so with a stream of its own.
        stream = rng and np.random.default_rng(rng.integers(2**63))
        contexts = self.data.map(partial(self._context_factors, counts, live_categories), [stream])
        draw = self.words.draw(
            words, None if at_prior else sample, is_live[tables.first_terminal :]
        )
        attachments = state.attachments
        if self.attachments and self._is_round(number, settings.attachment_rounds):
            attachments = self.attachments.learn(
                [*state.trees, *self._gold],
                lambda shard: self.data.batch(shard, draw.weigh(shard)),
                sweep_rng,
            )
        productions = weights.productions.copy()
        productions[tables.first_terminal :] += draw.log_factor
        beam = Beam(merits(tables, counts.productions), settings.beam) if settings.beam else None
        grammar = ChartGrammar(tables, Weights(productions, weights.root), beam=beam)
        factors = [*next(contexts), *self._attachment_factors(attachments)]
        return _Parameters(words, attachments, draw.weigh, grammar, factors)

    def weights(self, counts: Counts, rng: np.random.Generator | None = None) -> Weights:
        """A posterior draw of the PCFG or, without `rng`, its posterior mean."""
        return Weights(
            self.rules.log_weights(counts, rng), self.roots.log_weights(counts.roots, rng)
        )

    def factors(self, counts: Counts, attachments: Arrays) -> list[TreeFactor]:
        """At their posterior means."""
        everything = np.ones(len(counts.roots), dtype=np.bool_)
        contexts = self._context_factors(counts, everything, None)
        return [*contexts, *self._attachment_factors(attachments)]

    def count(self, trees: Sequence[Trees]) -> Counts:
        return Counts.sum([self.gold_counts, *map(Counts.of, trees)])

    def supertags(self, trees: Sequence[Trees]) -> NDArray[np.int32]:
        """Of every token of the training text; `UNKNOWN` where its sentence has no tree."""
        return self._with_gold(self._shard_supertags(trees))

    def _shard_supertags(self, trees: Sequence[Trees]) -> list[NDArray[np.int32]]:
        pairs = zip(trees, self.shards, strict=True)
        return [own.token_supertags(shard.text.token_start) for own, shard in pairs]

    def _with_gold(self, supertags: Sequence[NDArray[np.int32]]) -> NDArray[np.int32]:
        """Each raw shard's supertags, and then the gold trees'."""
        gold = self.data.gold_supertags
        sampled = np.concatenate([*supertags, gold[sum(map(len, supertags)) :]])
        return np.where(sampled < 0, gold, sampled)  # a correction holds where there is no tree

    def _posteriors(self, visited: Sequence[NDArray[np.int32]]) -> Rows:
        return supertag_shares(visited) if self.words.reads_posteriors else self._no_rows

    def _context_factors(
        self, counts: Counts, live: NDArray[np.bool_], rng: np.random.Generator | None
    ) -> list[TreeFactor]:
        """For trees of the `live` categories, and those that were counted."""
        counted = counts.contexts.sizes[: len(live)] > 0
        return [self.contexts.factor(counts, live | counted, rng)] if self.contexts else []

    def _attachment_factors(self, state: Arrays) -> list[TreeFactor]:
        return [self.attachments.factor(state)] if self.attachments and state else []

    def _is_round(self, sweep: int, rounds: Sequence[int]) -> bool:
        """A run that ends before its first round has one in its last sweep."""
        last = self.data.settings.burn_in + self.data.settings.sweeps
        return sweep in rounds or sweep == last < min(rounds, default=0)

    def _unpruned_grammar(self, counts: Counts) -> ChartGrammar:
        viterbi = self.data.settings.start == "viterbi"
        return ChartGrammar(self.tables, self.weights(counts), viterbi=viterbi)

    def _retried(
        self,
        trees: Trees,
        index: int,
        grammar: ChartGrammar,
        words: Arrays,
        rng: np.random.Generator,
    ) -> Trees:
        """No sentence is left out merely because pruning lost its parse."""
        weights = None if trees.parsed.all() else self.words.unpruned(words, index)
        if weights is None:
            return trees
        return with_missing_trees(trees, self.data.batch(index, weights), grammar, rng)

    def _in_every_shard(
        self, job: Callable[[int, np.random.Generator], Result], sweep: int
    ) -> list[Result]:
        def timed(index: int) -> Result:
            began = time.thread_time()
            result = job(index, np.random.default_rng([self.data.settings.seed, sweep, index + 1]))
            self._seconds[index] = time.thread_time() - began
            return result

        # Starting with the slowest shards lets the threads end together; it changes no result.
        order = np.argsort(-self._seconds).tolist()
        by_shard = dict(zip(order, self.data.map(timed, order), strict=True))
        return [by_shard[index] for index in sorted(order)]


def _report(steps: Sequence[Step], lengths: NDArray[np.int64]) -> SweepReport:
    if not steps:
        return SweepReport(0, 0.0, 0.0, 0.0, 0.0)
    parts = [(each.trees.parsed, each.log_totals, each.acceptance, each.changed) for each in steps]
    parsed, log_totals, acceptance, changed = map(np.concatenate, zip(*parts, strict=True))
    lengths, offered = lengths[: len(parsed)], np.isfinite(log_totals)
    middle = parsed & (MIDDLE_LENGTHS[0] <= lengths) & (lengths <= MIDDLE_LENGTHS[1])
    return SweepReport(
        int(parsed.sum()),
        float(log_totals[offered].sum()),
        float(acceptance.sum() / max(offered.sum(), 1)),
        float(changed.sum() / max(parsed.sum(), 1)),
        float((changed & middle).sum() / max(middle.sum(), 1)),
    )
