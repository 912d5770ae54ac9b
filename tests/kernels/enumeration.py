"""The oracle: every tree of a small grammar, listed one by one, and generated cases to list."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from scipy.stats import chisquare

from ccgctx._util.sparse import Rows, offsets
from ccgctx.chart.batch import Batch, Brackets
from ccgctx.chart.contexts import ContextFactor, as_bits
from ccgctx.chart.trees import NODE, Trees
from ccgctx.chart.weights import Weights, WordWeights
from ccgctx.grammar.category import Atom
from ccgctx.grammar.tables import NO_CHILD, Tables
from ccgctx.text.vocabulary import Text


@dataclass(frozen=True)
class Tree:
    """Nodes in pre-order, each (production, start, end)."""

    tables: Tables
    nodes: tuple

    @property
    def productions(self):
        return tuple(production for production, _, _ in self.nodes)

    @property
    def categories(self):
        return [int(self.tables.parent[production]) for production in self.productions]

    @property
    def supertags(self):
        first = self.tables.first_terminal
        return tuple(production - first for production in self.productions if production >= first)

    @property
    def heads(self):
        """Each word's head; the root word heads itself."""
        heads = list(range(len(self.supertags)))
        stack = []
        for production, start, _ in reversed(self.nodes):
            if self.tables.arity[production] == 0:
                stack.append(start)
            elif self.tables.arity[production] == 2:
                pair = stack.pop(), stack.pop()
                side = self.tables.head_side[production]
                heads[pair[1 - side]] = pair[side]
                stack.append(pair[side])
        return tuple(heads)

    def nodes_with_heads(self):
        """A span's head is its one word whose own head lies outside it."""
        heads = self.heads

        def head_of(start, end):
            inside = range(start, end)
            return next(word for word in inside if heads[word] == word or heads[word] not in inside)

        for index, (production, start, end) in enumerate(self.nodes):
            head, dependent = head_of(start, end), -1
            if self.tables.arity[production] == 2:
                split = self.nodes[index + 1][2]
                [dependent] = {head_of(start, split), head_of(split, end)} - {head}
            yield production, start, end, head, dependent

    def contexts(self):
        """(side, category, neighbouring supertag) for both sides of every node."""
        edge = self.tables.tag_count
        tags = (edge, *self.supertags, edge)
        for category, (_, start, end) in zip(self.categories, self.nodes, strict=True):
            yield 0, category, tags[start]
            yield 1, category, tags[end + 1]

    def log_weight(self, weights, words):
        lexical = np.log(words[np.arange(len(words)), self.supertags]).sum()
        rules = weights.productions[list(self.productions)].sum()
        return weights.root[self.categories[0]] + rules + lexical


def all_trees(tables, allowed):
    """Every tree over a sentence whose word i may take supertag t where `allowed[i, t]`."""

    @cache
    def build(category, start, end):
        found = []
        for production, (parent, left, right) in enumerate(tables.productions.tolist()):
            if parent != category:
                continue
            node = ((production, start, end),)
            if left == NO_CHILD:
                found += [node] * bool(end - start == 1 and allowed[start, category])
            elif right == NO_CHILD:
                found += [node + child for child in build(left, start, end)]
            else:
                for split in range(start + 1, end):
                    pairs = product(build(left, start, split), build(right, split, end))
                    found += [node + first + second for first, second in pairs]
        return found

    roots = range(len(tables.categories))
    return [Tree(tables, nodes) for root in roots for nodes in build(root, 0, len(allowed))]


def random_grammar(rng, size=4, tag_count=3, binary=7):
    """Arbitrary rules and weights, with a chain of two unary rules."""
    triples = sorted(rng.permutation(list(product(range(size), repeat=3)))[:binary].tolist())
    low, middle, high = rng.permutation(size)[:3].tolist()
    unary = [(middle, low, NO_CHILD), (high, middle, NO_CHILD)]
    terminals = [(tag, NO_CHILD, NO_CHILD) for tag in range(tag_count)]
    productions = np.array(triples + unary + terminals, dtype=np.int32)
    head_side = rng.integers(2, size=len(productions), dtype=np.int8)
    tables = Tables([Atom(f"C{index}") for index in range(size)], tag_count, productions, head_side)
    return tables, Weights(-rng.exponential(size=len(productions)), -rng.exponential(size=size))


def random_sentence(rng, tables, length):
    """Each word's weight under each supertag; about a third are zero."""
    words = rng.uniform(0.1, 1, (length, tables.tag_count)).astype(np.float32)
    dropped = rng.random(words.shape) < 0.5
    dropped[np.arange(length), rng.integers(tables.tag_count, size=length)] = False
    return np.where(dropped, np.float32(0), words)


def ambiguous_case(seed, length=4, fewest=5, most=300):
    """A grammar, a sentence and its trees, of which there are enough to be interesting."""
    rng = np.random.default_rng(seed)
    while True:
        tables, weights = random_grammar(rng)
        words = random_sentence(rng, tables, length)
        trees = all_trees(tables, words > 0)
        if fewest <= len(trees) <= most:
            return tables, weights, words, trees


def batch(sentences, brackets=()):
    """The sentences as the chart takes them."""
    table = np.concatenate(sentences)
    rows = Rows.of_dense(table, table > 0)
    token_start = offsets([len(sentence) for sentence in sentences])
    text = Text(["word"], np.zeros(len(table), dtype=np.int32), token_start)
    return Batch(
        text,
        WordWeights.of_tokens(rows),
        Brackets.of([brackets] * len(sentences)),
        np.empty((len(table), 0), np.int8),
    )


def as_arrays(trees):
    """As the samples of one sentence."""
    nodes = np.array([node for tree in trees for node in tree.nodes_with_heads()], dtype=NODE)
    start = offsets([len(tree.nodes) for tree in trees])
    return Trees(trees[0].tables, nodes, start, len(trees))


def random_contexts(rng, scale):
    """A context factor for `random_grammar`, and its weights as a dense table."""
    combinable, is_learned = rng.random((2, 8, 4)) < 0.5
    defaults = rng.normal(scale=scale, size=(2, 4)).astype(np.float32)
    table = np.where(combinable, defaults[1], defaults[0])
    table[is_learned] = rng.normal(scale=scale, size=is_learned.sum())
    factor = ContextFactor(Rows.of_dense(table, is_learned), as_bits(combinable), defaults)
    return factor, table.reshape(2, 4, 4)


def normalised(log_weights):
    return np.exp(np.array(log_weights) - np.logaddexp.reduce(log_weights))


def fit_p_value(observed, probabilities):
    """Pearson's test, with the rarest outcomes pooled so that it applies."""
    expected = np.array(probabilities) * np.sum(observed)
    order = np.argsort(expected)
    rare = max(np.count_nonzero(expected < 5), np.searchsorted(expected[order].cumsum(), 5) + 1)
    cuts = [0, *range(rare, len(order))]
    pooled = (np.add.reduceat(np.array(counts)[order], cuts) for counts in (observed, expected))
    return chisquare(*pooled).pvalue
