"""The attachment factor against its formula, and in the chain against enumeration."""

import numpy as np
import pytest
from enumeration import ambiguous_case, as_arrays, batch
from scipy.special import log_softmax
from test_chain import chain_fit

from ccgctx._util.sparse import Rows, offsets
from ccgctx.words.learned import _attachments
from ccgctx.words.learned.attachments import AttachmentFactor, output_count, token_inputs
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.network import Inputs, Network, Recipe
from ccgctx.words.learned.profiles import Profiler
from ccgctx.words.learned.spelling import Features, brief_spelling

DISTANCE_CLASS = np.array([0, 1, 2, 3, 4], dtype=np.int32)


def random_factor(seed):
    rng, constants = np.random.default_rng(seed), CONSTANTS._replace(window=(-1, 0, 1))
    profiler = Profiler(Features(np.array(["bias"]), brief_spelling, constants), 3, constants)
    outputs = output_count(DISTANCE_CLASS)
    shapes = (2, profiler.input_rows(0), 32), (2, outputs, 32), (2, outputs)
    network = Network(*(rng.normal(scale=0.25, size=shape).astype("f") for shape in shapes))
    return AttachmentFactor(profiler, np.ones(3, "f"), network, DISTANCE_CLASS, 0.7)


def arc_scores(outputs):
    """The module's description, written out for one sentence."""
    seeks, offers, blocks, left, right, distance = np.split(outputs, [32, 64, 80, 96, 112], axis=1)
    scores = np.zeros((len(outputs), len(outputs)))
    for word, head in np.ndindex(scores.shape):
        scores[word, head] = distance[word, 2 + np.clip(head - word, -2, 2)]
        if head != word:
            between = blocks[min(word, head) + 1 : max(word, head)].sum(axis=0)
            cross = right[word] if head > word else left[word]
            scores[word, head] += seeks[word] @ offers[head] + 0.1 * cross @ between
    return scores


def tree_weight(factor, words):
    inputs = token_inputs(batch([words]), factor.profiler, factor.tag_frequency)
    scores = np.mean([arc_scores(each) for each in factor.network.all_scores(inputs)], axis=0)
    arcs = factor.power * log_softmax(scores, axis=1)
    return lambda tree: arcs[np.arange(len(words)), tree.heads].sum()


@pytest.mark.parametrize("seed", range(6))
def test_a_trees_weight_is_that_of_its_arcs(seed):
    _, _, words, trees = ambiguous_case(seed)
    factor, arrays = random_factor(seed), as_arrays(trees)
    found = arrays.sums(factor.log_weights(arrays, batch([words])))[0]
    assert found == pytest.approx(list(map(tree_weight(factor, words), trees)), abs=1e-3)
    assert arrays.heads().reshape(-1, 4).tolist() == [list(tree.heads) for tree in trees]


@pytest.mark.parametrize("seed", range(2))
def test_the_chain_matches_the_posterior_with_attachments(seed):
    factor, words = random_factor(seed), ambiguous_case(seed, fewest=8, most=60)[2]
    assert chain_fit(seed, (4, 8), [factor], tree_weight(factor, words)) > 1e-4
    assert chain_fit(seed, (4, 8), [], tree_weight(factor, words)) < 1e-12


def test_it_learns_heads_that_depend_on_what_lies_between():
    # Each word's head is the nearest word of kind 0 before it; the first word is the root.
    rng, length, count = np.random.default_rng(0), 8, 1_500
    kinds = rng.integers(3, size=(count, length))
    kinds[:, 0] = 3
    marks = np.maximum.accumulate(np.where(kinds == 0, np.arange(length), 0), axis=1)
    heads = np.column_stack([np.zeros(count), marks[:, :-1]]).astype(np.int32).ravel()
    inputs, token_start = Inputs.of_rows(Rows.of_columns(kinds.ravel())), offsets([length] * count)
    classes = np.array([0, 1, 2], dtype=np.int32)  # distance alone cannot tell

    def teach(layers, _, rng):
        order = rng.integers(count, size=6_000)
        _attachments.learn_heads(layers, order, token_start, heads, classes)

    bias, recipe = np.zeros(output_count(classes)), Recipe(1, 32, 0.015, 0, 0)
    [outputs] = Network.trained(inputs, 4, bias, recipe, teach, rng, map).all_scores(inputs)
    scores = np.zeros(count * length * length, dtype=np.float32)
    _attachments.add_arc_scores(outputs, token_start, classes, scores)
    assert (scores.reshape(-1, length).argmax(axis=1) == heads).mean() > 0.99
