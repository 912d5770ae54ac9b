"""The chart and its readers against exhaustive enumeration."""

from collections import Counter
from itertools import islice
from math import comb, log

import numpy as np
import pytest
from enumeration import (
    Tree,
    all_trees,
    ambiguous_case,
    as_arrays,
    batch,
    fit_p_value,
    normalised,
    random_contexts,
    random_grammar,
    random_sentence,
)

from ccgctx.chart.counts import Counts
from ccgctx.chart.inside import Beam, ChartGrammar
from ccgctx.chart.trees import Trees, decode
from ccgctx.chart.weights import Weights
from ccgctx.decode._consensus import Consensus
from ccgctx.decode.nbest import KBest
from ccgctx.grammar.category import Atom
from ccgctx.grammar.tables import NO_CHILD, Tables

SEEDS = range(12)


@pytest.mark.parametrize("seed", SEEDS)
def test_totals_and_viterbi_scores_match_enumeration(seed):
    rng = np.random.default_rng(seed)
    tables, weights = random_grammar(rng)
    lengths = [1, 1, 2, 3, 3, 3, 3, 3, 3, 3, 4, 4, 5, 2]
    sentences = [random_sentence(rng, tables, length) for length in lengths]
    samples, totals = ChartGrammar(tables, weights).draw(batch(sentences))
    best, best_scores = ChartGrammar(tables, weights, viterbi=True).draw(batch(sentences))
    for index, words in enumerate(sentences):
        scores = {
            tree.productions: tree.log_weight(weights, words)
            for tree in all_trees(tables, words > 0)
        }
        values = [-np.inf, *scores.values()]
        assert totals[index] == pytest.approx(np.logaddexp.reduce(values), abs=1e-4)
        assert best_scores[index] == pytest.approx(max(values), abs=1e-4)
        found = scores.get(tuple(best.productions(index)), -np.inf)
        assert found == pytest.approx(max(values), abs=1e-4)
        assert tuple(samples.productions(index)) in (scores or [()])


@pytest.mark.parametrize("count", [5, 16, 23, 48, 70])
def test_many_rules_and_wide_batches_match_the_textbook_recurrence(count):
    """Enough rules to fill several words of a set, and enough positions for each size of block."""
    rng = np.random.default_rng(count)
    tables, weights = random_grammar(rng, size=12, tag_count=8, binary=200)
    sentences = [random_sentence(rng, tables, 5) for _ in range(count)]
    _, totals = ChartGrammar(tables, weights).draw(batch(sentences))
    weight, (parent, left, right) = np.exp(weights.productions), tables.productions.T
    binary = tables.arity == 2

    def inside(words):
        cell = np.zeros(12)
        if len(words) == 1:
            cell[:8] = words[0] * weight[tables.first_terminal :]
        for split in range(1, len(words)):
            products = inside(words[:split])[left] * inside(words[split:])[right] * weight
            cell += np.bincount(parent[binary], products[binary], 12)
        for rule in np.flatnonzero(tables.arity == 1):
            cell[parent[rule]] += cell[left[rule]] * weight[rule]
        return cell

    expected = [np.log(inside(words) @ np.exp(weights.root)) for words in sentences]
    assert totals == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_spread_samples_are_each_exact_and_together_more_even(seed):
    tables, weights, words, trees = ambiguous_case(seed, fewest=20)
    grammar, sentences = ChartGrammar(tables, weights), batch([words] * 4_000)
    seeds = np.random.default_rng(seed).integers(2**63, size=4_000, dtype=np.uint64)
    spread, independent = (grammar.draw(sentences, seeds, 20, spread=s)[0] for s in (True, False))
    counts = Counter(tuple(spread.productions(20 * at + 19)) for at in range(4_000))
    exact = normalised([tree.log_weight(weights, words) for tree in trees])
    assert fit_p_value([counts[tree.productions] for tree in trees], exact) > 1e-4

    def variance(drawn):
        """Of the number of times that a sentence's samples use each production."""
        uses = (drawn.nodes["production"] == each for each in range(len(tables.productions)))
        return sum(drawn.sums(used.astype(float)).sum(axis=1).var() for used in uses)

    assert variance(spread) < variance(independent) / 2


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("bracket", [None, (1, 3)])
def test_sample_frequencies_match_enumeration(seed, bracket):
    tables, weights, words, trees = ambiguous_case(seed, fewest=20)
    if bracket:
        crossing = {(0, 2), (2, 4)}
        trees = [tree for tree in trees if not crossing & {node[1:] for node in tree.nodes}]
    drawn, totals = ChartGrammar(tables, weights).draw(
        batch([words], [bracket] if bracket else []),
        seeds=np.array([seed], dtype=np.uint64),
        samples=10_000,
    )
    scores = [tree.log_weight(weights, words) for tree in trees]
    assert totals[0] == pytest.approx(np.logaddexp.reduce([-np.inf, *scores]), abs=1e-4)
    if len(trees) > 1:
        counts = Counter(tuple(drawn.productions(sample)) for sample in range(10_000))
        observed = [counts[tree.productions] for tree in trees]
        assert sum(observed) == 10_000
        assert fit_p_value(observed, normalised(scores)) > 1e-4


@pytest.mark.parametrize("length", [63, 64, 65, 129, 200, 250])
def test_long_sentences_do_not_underflow(length):
    # With the one rule X -> X X, a sentence has a Catalan number of equally heavy trees.
    productions = np.array([(0, 0, 0), (0, NO_CHILD, NO_CHILD)], dtype=np.int32)
    tables = Tables([Atom("X")], 1, productions, np.zeros(2, dtype=np.int8))
    weights = Weights(np.log([1e-6, 1e-3]), np.zeros(1))
    sentence = batch([np.full((length, 1), 1e-20, dtype=np.float32)])
    one_tree = (length - 1) * log(1e-6) + length * log(1e-23)
    catalan = comb(2 * length - 2, length - 1) // length
    trees, totals = ChartGrammar(tables, weights).draw(sentence)
    assert totals[0] == pytest.approx(one_tree + log(catalan), abs=0.01)
    assert len(trees.productions(0)) == 2 * length - 1
    _, best = ChartGrammar(tables, weights, viterbi=True).draw(sentence)
    assert best[0] == pytest.approx(one_tree, abs=0.1)


@pytest.mark.parametrize("seed", SEEDS)
def test_pruned_charts_sample_real_trees_whatever_the_batch(seed):
    rng = np.random.default_rng(seed)
    tables, weights = random_grammar(rng, binary=20)
    sentences = [random_sentence(rng, tables, length) for length in [7] * 6 + [20] * 2]
    beam = Beam(rng.uniform(0.01, 1, 4).astype(np.float32), 0.3)
    grammar = ChartGrammar(tables, weights, beam=beam)
    together, totals = grammar.draw(batch(sentences), samples=20)
    _, unpruned = ChartGrammar(tables, weights).draw(batch(sentences))
    assert (totals <= unpruned + 1e-4).all()
    assert (totals < unpruned - 1e-3).any()
    for index, words in enumerate(sentences):
        alone, total = grammar.draw(batch([words]), samples=20)
        assert total[0] == totals[index]
        for sample in range(20 if total[0] > -np.inf else 0):
            productions = alone.productions(sample)
            assert productions == together.productions(20 * index + sample)
            tags = [p - tables.first_terminal for p in productions if p >= tables.first_terminal]
            assert words[np.arange(len(words)), tags].all()


@pytest.mark.parametrize("seed", SEEDS)
def test_kbest_lists_each_analysis_once_at_its_best_score(seed):
    tables, weights, words, trees = ambiguous_case(seed)
    best_score = {}
    for tree in trees:
        analysis = tree.supertags, tree.heads
        score = tree.log_weight(weights, words)
        best_score[analysis] = max(score, best_score.get(analysis, -np.inf))
    descent = ChartGrammar(tables, weights, viterbi=True).descent(batch([words]))
    by_productions = {tree.productions: tree for tree in trees}
    listed = [by_productions[tuple(p)] for p in islice(KBest(tables, descent, 0, 4), 1_000)]
    assert Counter((tree.supertags, tree.heads) for tree in listed) == Counter(best_score.keys())
    scores = [tree.log_weight(weights, words) for tree in listed]
    assert scores == pytest.approx(sorted(best_score.values(), reverse=True), abs=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_sampled_nodes_carry_their_heads_and_survive_a_round_trip(seed):
    tables, weights, words, trees = ambiguous_case(seed)
    by_productions = {tree.productions: tree for tree in trees}
    drawn, _ = ChartGrammar(tables, weights).draw(batch([words]), samples=50)
    listed = [by_productions[tuple(drawn.productions(sample))] for sample in range(50)]
    assert drawn.nodes.tolist() == as_arrays(listed).nodes.tolist()
    derivations = [decode(tables, tree.productions, "abcd") for tree in listed]
    assert Trees.encode(tables, derivations).nodes.tolist() == drawn.nodes.tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_consensus_has_the_most_expected_correct_heads(seed):
    tables, _, _, trees = ambiguous_case(seed)
    rng = np.random.default_rng(seed)
    # With each tree sampled once, the posterior is that of the terms: here, one for each arc.
    arcs = rng.normal(size=(5, 4))
    samples = as_arrays(trees)
    terms = arcs[samples.nodes["dependent"], samples.nodes["head"]].astype(np.float32)
    probabilities = normalised(samples.sums(terms)[0])
    heads, tags = (np.array([getattr(t, name) for t in trees]) for name in ("heads", "supertags"))
    roots = np.array([tree.categories[0] for tree in trees])

    def gain(tree):
        right = (heads == tree.heads).sum(axis=1) + 0.1 * (tags == tree.supertags).sum(axis=1)
        return probabilities @ (right + 0.5 * (roots == tree.categories[0]))

    consensus = Consensus(tables.productions, tables.first_terminal, 0.1, 0.5, 1e-9)
    nodes, _ = consensus.choose(samples.nodes, samples.start, samples.samples, terms)
    tree = Tree(tables, tuple(node[:3] for node in nodes.tolist()))
    assert tree in trees
    assert gain(tree) == pytest.approx(max(map(gain, trees)), abs=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_context_scores_and_counts_cover_every_node(seed):
    _, _, words, trees = ambiguous_case(seed)
    factor, table = random_contexts(np.random.default_rng(seed), scale=1)
    arrays = as_arrays(trees)
    expected = [sum(table[context] for context in tree.contexts()) for tree in trees]
    scores = arrays.sums(factor.log_weights(arrays, batch([words])))
    assert scores[0] == pytest.approx(expected, abs=1e-4)

    first = as_arrays(trees[:1])
    counts = Counts.of(first)
    assert tuple(first.supertags()) == trees[0].supertags
    assert counts.roots.tolist() == np.eye(4)[trees[0].categories[0]].tolist()
    assert Counter(dict(enumerate(counts.productions))) == Counter(trees[0].productions)
    contexts = counts.contexts.dense(4).reshape(2, 4, 4)
    assert Counter(dict(np.ndenumerate(contexts))) == Counter(trees[0].contexts())
