"""Algorithm 2 with parsers that are tables, so that the right answer can be written down."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from ccgctx.feedback import Example, Scored, infer_parses

TASK = {"a": 0.5, "b": 0.3, "c": 0.15, "d": 0.05}
FEEDBACK = {"a": 0.15, "b": 0.2, "c": 0.25, "d": 0.3, "e": 0.1}


class TableParser:
    def __init__(self, table):
        self.table = table
        self.entries = [Scored((form,), np.log(p)) for form, p in table.items()]

    def sample(self, examples, count, rng):
        draws = rng.choice(len(self.table), (len(examples), count), p=list(self.table.values()))
        return [[self.entries[i] for i in row] for row in draws]

    def score(self, examples, forms):
        return np.array([np.log(self.table[f]) if f in self.table else -np.inf for (f,) in forms])


def infer(rows, task=TASK, feedback=FEEDBACK, **options):
    rng = np.random.default_rng(0)
    return infer_parses(TableParser(task), TableParser(feedback), rows, rng, **options)


@pytest.mark.parametrize(("rejected", "weight"), [("", 1.0), ("a", 1.0), ("b", 0.3)])
def test_the_chain_matches_the_exact_product(rejected, weight):
    result = infer([Example("u", predicted=rejected)] * 4_000, task_weight=weight)
    product = {f: p**weight * FEEDBACK[f] for f, p in TASK.items() if f != rejected}
    seen = Counter(form for (form,) in result.last)
    assert set(seen) == set(product)
    expected = [4_000 * p / sum(product.values()) for p in product.values()]
    assert chisquare([seen[form] for form in product], expected).pvalue > 0.001


def test_finds_the_mode_of_the_product_though_neither_parser_prefers_it():
    result = infer(
        [Example("u")] * 200, {"a": 0.55, "b": 0.4, "c": 0.05}, {"a": 0.1, "b": 0.4, "c": 0.5}
    )
    assert {best.form for best in result.best} == {("b",)}


@pytest.mark.parametrize("proposals", [1, 100])
def test_never_returns_the_rejected_parse(proposals):
    result = infer([Example("u", predicted=" a ")] * 500, proposals=proposals)
    found = {best.form for best in result.best if best}
    assert found == ({("b",)} if proposals > 1 else {("b",), ("c",), ("d",)})


def test_each_row_has_its_own_rejected_parse():
    result = infer([Example("u", predicted="a"), Example("u", predicted="b")], proposals=200)
    assert [best.form for best in result.best] == [("b",), ("a",)]


def test_gives_no_label_when_nothing_is_accepted():
    result = infer([Example("u", predicted="a")], feedback={"a": 0.5, "unknown": 0.5})
    assert result.best == [None]
    assert result.acceptance_rate == 0
