"""The sampler's moves against exact posteriors."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from enumeration import all_trees, ambiguous_case, batch, fit_p_value, normalised, random_contexts
from scipy.special import gammaln
from scipy.stats import chi2

from ccgctx import Dictionary, Settings, mh
from ccgctx.chart.counts import Counts
from ccgctx.chart.inside import ChartGrammar
from ccgctx.chart.trees import NO_DEPENDENT, Trees
from ccgctx.chart.weights import Weights
from ccgctx.grammar.combinability import combinability
from ccgctx.grammar.tables import NO_CHILD
from ccgctx.learn import _subtrees
from ccgctx.learn.corpus import Corpus
from ccgctx.learn.pcfg import without_dead_rules
from ccgctx.learn.predicted_contexts import predicted_contexts
from ccgctx.learn.sampler import Sampler
from ccgctx.learn.step import step, with_missing_trees
from ccgctx.words.published import dirichlet as published

CHAINS = 3_000


def chain_fit(seed, moves, factors, log_weight):
    """How well many chains' last trees fit the PCFG times `log_weight` of an enumerated tree."""
    tables, weights, words, trees = ambiguous_case(seed, fewest=8, most=60)
    rng = np.random.default_rng(seed)
    sentences, grammar = batch([words] * CHAINS), ChartGrammar(tables, weights)
    current = with_missing_trees(Trees.none(tables, CHAINS), sentences, grammar, rng)
    for _ in range(60 // sum(moves)):
        current = step(current, sentences, grammar, factors, *moves, rng).trees
    counts = Counter(tuple(current.productions(chain)) for chain in range(CHAINS))
    target = [tree.log_weight(weights, words) + log_weight(tree) for tree in trees]
    return fit_p_value([counts[tree.productions] for tree in trees], normalised(target))


def context_fit(seed, moves):
    factor, table = random_contexts(np.random.default_rng(seed), scale=0.3)
    return chain_fit(seed, moves, [factor], lambda tree: sum(table[c] for c in tree.contexts()))


class ShortArcs:
    """A new tree factor needs one method, and nothing else needs to know of it."""

    def log_weights(self, trees, batch):
        head, dependent = trees.nodes["head"], trees.nodes["dependent"]
        return np.where(dependent == NO_DEPENDENT, 0, -0.8 * abs(head - dependent))


@pytest.mark.parametrize("seed", range(3))
def test_a_new_factor_joins_the_chain(seed):
    contexts, table = random_contexts(np.random.default_rng(seed), scale=0.3)

    def log_weight(tree):
        lengths = sum(abs(head - word) for word, head in enumerate(tree.heads))
        return -0.8 * lengths + sum(table[context] for context in tree.contexts())

    assert chain_fit(seed, (4, 6), [contexts, ShortArcs()], log_weight) > 1e-4
    assert chain_fit(seed, (4, 6), [contexts], log_weight) < 1e-12


@pytest.mark.parametrize("seed", range(4))
def test_subtree_proposals_are_reversible_under_the_pcfg(seed):
    """From trees and donors drawn from the PCFG, each move is as common as its reverse."""
    tables, weights, words, trees = ambiguous_case(seed, fewest=8, most=30)
    sentences, grammar = batch([words] * 40_000), ChartGrammar(tables, weights)
    seeds = np.random.default_rng(seed).integers(2**63, size=(2, 40_000), dtype=np.uint64)
    own, donor = (grammar.draw(sentences, row)[0] for row in seeds)
    grafts = _subtrees.graft(own.nodes, own.start, donor.nodes, donor.start, tables.parent, seed)
    grafted = Trees(tables, *grafts)
    number = {tree.productions: index for index, tree in enumerate(trees)}
    moves, local = np.zeros((len(trees), len(trees))), 0
    for at in np.flatnonzero(grafted.parsed):
        new = number[tuple(grafted.productions(at))]
        moves[number[tuple(own.productions(at))], new] += 1
        local += grafted.productions(at) != donor.productions(at)
    for at in np.flatnonzero(grafted.parsed)[:200]:
        nodes = grafted.nodes[grafted.start[at] : grafted.start[at + 1]].tolist()
        assert nodes == list(trees[number[tuple(grafted.productions(at))]].nodes_with_heads())
    assert local > 100
    assert not moves.diagonal().any()
    pairs = np.triu(moves + moves.T) >= 10
    statistic = ((moves - moves.T)[pairs] ** 2 / (moves + moves.T)[pairs]).sum()
    assert chi2.sf(statistic, pairs.sum()) > 1e-4


def test_a_step_changes_nothing_that_it_is_given():
    tables, weights, words, _ = ambiguous_case(0)
    sentences, grammar = batch([words] * 50), ChartGrammar(tables, weights)
    current = grammar.draw(sentences)[0]
    before = current.nodes.copy()
    first, second = (
        step(current, sentences, grammar, [ShortArcs()], 3, 2, np.random.default_rng(1))
        for _ in "12"
    )
    assert current.nodes.tolist() == before.tolist() != first.trees.nodes.tolist()
    assert first.trees.nodes.tolist() == second.trees.nodes.tolist()
    changed = [first.trees.productions(at) != current.productions(at) for at in range(50)]
    assert first.changed.tolist() == changed
    assert first.counts.productions.sum() == len(first.trees.nodes)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("moves", [(1, 0), (10, 0), (1, 19)], ids=["one", "ten", "subtrees"])
def test_chain_matches_the_context_posterior(seed, moves):
    assert context_fit(seed, moves) > 1e-4


@pytest.mark.parametrize("seed", range(3))
def test_chain_misses_the_posterior_without_the_acceptance_step(seed, monkeypatch):
    def accept_all(_, proposed, rng):
        return mh.Chains(np.ones(proposed.shape, bool), np.zeros(len(proposed), np.intp))

    monkeypatch.setattr(mh, "run_chains", accept_all)
    assert context_fit(seed, (1, 0)) < 1e-12


def log_marginal(outcomes, pseudo_count, concentration):
    """Of (distribution, outcome) pairs, with each distribution's parameters integrated out."""

    def rising(base, count):
        return gammaln(base + count) - gammaln(base)

    totals = Counter(distribution for distribution, _ in outcomes)
    return sum(rising(pseudo_count(*key), n) for key, n in Counter(outcomes).items()) - sum(
        rising(concentration(distribution), n) for distribution, n in totals.items()
    )


@pytest.mark.parametrize("context", ["none", "combinable"])
def test_whole_sampler_matches_the_exact_posterior(context, monkeypatch):
    """The priors here are written out afresh from the paper's description."""
    # At the paper's 10,000 the word draws would hardly vary, and could be wrong unnoticed.
    word_concentration = 3
    monkeypatch.setattr(published, "CONSTANTS", published.Constants(word_concentration, 0.1))
    dictionary = Dictionary({"a": ["S", "S/S"], "b": ["S", r"S\S"]})
    sentences = [["a", "b"], ["a", "x"]]
    rules = ("forward-application", "backward-application", "merge")
    settings = Settings(**vars(Settings.of("paper")) | {"context": context, "rules": rules})
    settings = settings.changed(burn_in=10**6)
    sampler = Sampler(*Corpus.gather(dictionary, sentences, []).numbered(settings, map))
    tables, pcat = sampler.tables, np.exp(sampler.data.log_pcat)
    size = len(pcat)
    listed = {word: np.isin(tables.categories, list(dictionary[word])) for word in dictionary}
    share = pcat * (listed["a"] * 1 + listed["b"])
    mass = {
        "a": listed["a"] * (2.1 / 2 + 0.1),
        "b": listed["b"] * (1.1 / 2 + 0.1),
        "x": share / share.sum() + 0.1,
    }
    combines = combinability(tables.categories)

    def context_pseudo_count(distribution, tag):
        side, category = distribution
        return 1_000 * (1e5 if combines[(tag, category)[:: 1 - 2 * side]] else 1) / size

    def log_posterior(forest):
        rules = [tables.productions[p].tolist() for tree in forest for p in tree.productions]
        binary = [(parent, (left, right)) for parent, left, right in rules if right != NO_CHILD]
        emitted = [
            pair
            for tree, words in zip(forest, sentences, strict=True)
            for pair in zip(tree.supertags, words, strict=True)
        ]
        contexts = [((side, c), tag) for tree in forest for side, c, tag in tree.contexts()]
        return (
            log_marginal(
                [(0, tree.categories[0]) for tree in forest], lambda _, c: pcat[c], lambda _: 1
            )
            + log_marginal(
                [(rule[0], rule[1] == NO_CHILD) for rule in rules], lambda *_: 1, lambda _: 3
            )
            + log_marginal(binary, lambda _, pair: 100 * pcat[list(pair)].prod(), lambda _: 100)
            + log_marginal(
                emitted,
                lambda tag, word: word_concentration * mass[word][tag] / sum(mass.values())[tag],
                lambda _: word_concentration,
            )
            + log_marginal(
                contexts * (context != "none"),
                context_pseudo_count,
                lambda side: sum(context_pseudo_count(side, tag) for tag in range(size + 1)),
            )
        )

    choices = [all_trees(tables, np.array([mass[word] > 0 for word in s])) for s in sentences]
    forests = list(product(*choices))
    exact = normalised([log_posterior(forest) for forest in forests])
    state, visits, sweeps = sampler.start(), Counter(), 12_000
    for _ in range(sweeps):
        state = sampler.sweep(state)
        visits[tuple(tuple(trees.productions(0)) for trees in state.trees)] += 1
    sampled = np.array([visits[tuple(tree.productions for tree in f)] for f in forests]) / sweeps
    assert np.count_nonzero(exact > 0.02) >= 4
    assert np.abs(sampled - exact).sum() / 2 < 0.03
    # Only the parameter draws tie the two sentences together; without them the test would fail.
    joint = exact.reshape(len(choices[0]), -1)
    assert np.abs(np.outer(joint.sum(axis=1), joint.sum(axis=0)) - joint).sum() / 2 > 0.045


def test_predicted_contexts_match_enumeration():
    # Without recursion the grammar has finitely many trees, so their average is exact.
    dictionary = Dictionary({"a": ["A", "B/A", "C/B", r"C\A", r"(C\B)/A"]})
    rules = ("forward-application", "backward-application", "A -> B")
    settings = Settings(**vars(Settings.of("paper")) | {"rules": rules})
    tables = Corpus.gather(dictionary, [["a"]], []).numbered(settings, map)[1].tables
    rng = np.random.default_rng(0)
    uses, root = (
        rng.uniform(1, 3, len(tables.productions)),
        rng.dirichlet([1] * len(tables.categories)),
    )
    weights = Weights(np.log(uses / np.bincount(tables.parent, uses)[tables.parent]), np.log(root))
    roots, productions = np.zeros(len(tables.categories)), np.zeros(len(tables.productions))
    contexts = np.zeros((2, len(roots), tables.tag_count + 1))
    for length in range(1, 6):
        words = np.ones((length, tables.tag_count))
        for tree in all_trees(tables, words > 0):
            probability = np.exp(tree.log_weight(weights, words))
            roots[tree.categories[0]] += probability
            np.add.at(productions, list(tree.productions), probability)
            np.add.at(contexts, tuple(zip(*tree.contexts(), strict=True)), probability)
    assert roots.sum() == pytest.approx(1)
    rows, predicted = predicted_contexts(tables, Counts(productions, roots, None))
    assert rows.tolist() == list(range(2 * len(roots)))
    assert predicted == pytest.approx(np.concatenate(contexts), abs=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_dropping_dead_rules_keeps_every_tree_of_live_ones(seed):
    tables, weights, words, trees = ambiguous_case(seed, fewest=20)
    live = without_dead_rules(tables, weights, 0.2)
    for tree in trees:
        parts = [weights.root[tree.categories[0]], *weights.productions[list(tree.productions)]]
        expected = tree.log_weight(weights, words) if min(parts) > np.log(0.2) else -np.inf
        assert tree.log_weight(live, words) == expected
