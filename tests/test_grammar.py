"""Rule sets, their closure, combinability and the category prior."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccgctx import Derivation, Dictionary, InputError, parse_category
from ccgctx.grammar import closure
from ccgctx.grammar.category import CONJ, NP, Functor, N, unifies
from ccgctx.grammar.closure import derive
from ccgctx.grammar.combinability import combinability
from ccgctx.grammar.combinators import COORDINATION
from ccgctx.grammar.normal_form import normal_form
from ccgctx.grammar.rules import COMBINATORS, RuleSet
from ccgctx.grammar.tables import Tables
from ccgctx.learn.category_prior import log_category_prior
from ccgctx.learn.contexts import SIGMA, prior_parts
from ccgctx.text.vocabulary import Text, Vocabulary

PAPER, DEFAULT = RuleSet.load("paper"), RuleSet.load("default")
EVERYTHING = RuleSet.from_lines(COMBINATORS)

categories = st.recursive(
    st.sampled_from(["S", "S[dcl]", "S[b]", "NP", "N"]).map(parse_category),
    lambda inner: st.builds(Functor, inner, st.sampled_from("/\\"), inner),
    max_leaves=4,
)


def parents(rules, left, right):
    steps = rules.binary_steps(parse_category(left), parse_category(right))
    return {str(parent) for _, parent in steps}


@pytest.mark.parametrize(
    ("rules", "left", "right", "expected"),
    [
        (PAPER, "NP/N", "N", {"NP"}),
        (PAPER, "NP", r"S[dcl]\NP", {"S[dcl]"}),
        (PAPER, "S/S[b]", "S[dcl]", set()),
        (PAPER, "N", "N", {"N"}),
        (PAPER, ",", "NP", {"NP"}),
        (PAPER, "NP", "RRB", {"NP"}),
        (PAPER, "conj", "NP", {r"NP\NP"}),
        (PAPER, "S/NP", "NP/N", set()),
        (PAPER, r"S[dcl]\NP", r"(S\NP)\(S\NP)", {r"S\NP"}),
        (DEFAULT, r"S[dcl]\NP", r"(S\NP)\(S\NP)", {r"S[dcl]\NP"}),
        (DEFAULT, r"S/(S\NP)", r"(S[dcl]\NP)/NP", {"S[dcl]/NP"}),
        (DEFAULT, r"(S[b]\NP)/NP", r"(S\NP)\(S\NP)", {r"(S[b]\NP)/NP"}),
        (EVERYTHING, "A/B", r"B\C", {r"A\C"}),
        (EVERYTHING, r"B\C", r"A\B", {r"A\C"}),
        (EVERYTHING, "A/B", "(B/C)/D", {"(A/C)/D"}),
        (EVERYTHING, "A/B", "((B/C)/D)/E", set()),
    ],
)
def test_binary_rules(rules, left, right, expected):
    assert parents(rules, left, right) == expected


def test_the_papers_unary_rules_need_an_exact_match():
    assert not list(PAPER.unary_parents(parse_category(r"S\NP")))
    assert parse_category(r"NP\NP") in PAPER.unary_parents(parse_category(r"S[pss]\NP"))
    assert parse_category(r"NP\NP") in DEFAULT.unary_parents(parse_category(r"S[pss]\NP"))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.sets(categories, min_size=1, max_size=6))
def test_closure_matches_trying_every_pair(tags):
    def close(known, coordinated):
        while True:
            instances = {
                (parent, child) for child in known for parent in PAPER.unary_parents(child)
            }
            instances |= {
                (parent, left, right)
                for left, right in product(known, repeat=2)
                for rule, parent in PAPER.binary_steps(left, right)
                if rule is not COORDINATION or right in coordinated
            }
            if known >= (grown := known.union(*instances)):
                return known, instances
            known = grown

    tags = tags | {CONJ, parse_category(",")}
    base, _ = close(tags, set())
    assert derive(tags, PAPER) == close(base, base)[1]


def test_composition_of_degree_two_stops_two_arguments_past_the_dictionary():
    tags = map(parse_category, ["(A/A)/A", "A"])
    built = {str(instance[0]) for instance in derive(tags, EVERYTHING)}
    assert built == {"A", "A/A", "(A/A)/A", "((A/A)/A)/A", "(((A/A)/A)/A)/A"}


def test_the_budget_goes_first_to_what_a_word_seeks(monkeypatch):
    tags = [parse_category(text) for text in ["A/B", "B/C", "C/D", "E/(B/D)"]]

    def composed(budget):
        monkeypatch.setattr(closure, "composition_budget", lambda _: budget)
        return {str(parent) for parent, *_ in derive(tags, EVERYTHING)} - {"E"}

    assert composed(1) == {"B/D"}
    assert composed(100) == {"B/D", "A/C", "A/D"}


@pytest.mark.parametrize("step", [1, -1])
def test_needless_composition_is_rebracketed(step):
    def node(category, *children):
        text = category if step == 1 else category.replace("/", "\\")
        return Derivation(parse_category(text), children[::step])

    first, second, third, last = map(node, ["A/B", "B/C", "C/D", "D"])
    composed = node("A", node("A/D", node("A/C", first, second), third), last)
    tables = Tables.build(composed.supertags(), EVERYTHING)
    applied = node("A", first, node("B", second, node("C", third, last)))
    assert normal_form(composed, tables) == applied
    assert normal_form(applied, tables) is applied


def test_unary_chains_never_cycle():
    rules = RuleSet.from_lines(["A -> B", "B -> C", "C -> A"])
    tables = Tables.build([parse_category("A")], rules)
    tables.check()
    assert tables.longest_unary_chain == 2


def test_a_bad_rule_is_reported_with_its_line(tmp_path):
    path = tmp_path / "my.rules"
    path.write_text("# mine\nforward-application\nforward-aplication\n")
    with pytest.raises(InputError, match=r"my\.rules, line 3: 'forward-aplication'"):
        RuleSet.load(path)


def combines(left, right):
    known = [parse_category(text) for text in (left, right) if text]
    return combinability(known)[0 if left else -1, len(known) - 1 if right else -1]


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ("NP", r"S\NP", True),
        ("S/NP", "NP/N", True),
        ("NP", r"(S\NP)/NP", True),
        ("N", r"S\NP", True),
        (r"(S\NP)/NP", r"(S\NP)\(S\NP)", True),
        (r"(S/NP)\S", "NP/N", True),
        (None, "NP/N", True),
        (r"S\NP", None, True),
        ("NP", "NP", False),
        ("S/NP", r"NP\NP", False),
        ("NP/N", "NP", False),
        ("NP/N", r"NP\NP", False),
        (None, r"S\NP", False),
        (None, r"(S\NP)/NP", False),
        ("S/NP", None, False),
        (r"(S/NP)\S", None, False),
    ],
)
def test_combinability(left, right, expected):
    assert combines(left, right) == expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(categories, min_size=2, max_size=8, unique=True))
def test_combinability_matches_its_definition(known):
    def seeks(category, slash):
        return isinstance(category, Functor) and category.slash == slash

    def dropping(category, slash):
        return (
            [category, *dropping(category.result, slash)] if seeks(category, slash) else [category]
        )

    def fills(offer, wanted):
        return unifies(offer, wanted) or (offer is N and wanted is NP)

    def joins(left, right):
        forward = [right, right.result] if seeks(right, "/") else [right]
        composes = isinstance(left, Functor) and left.result not in (N, NP)
        backward = [left, left.result] if composes else [left]
        return (seeks(left, "/") and any(fills(offer, left.argument) for offer in forward)) or (
            seeks(right, "\\") and any(fills(offer, right.argument) for offer in backward)
        )

    table = combinability(known)
    for (i, left), (j, right) in product(enumerate(known), repeat=2):
        pairs = product(dropping(left, "\\"), dropping(right, "/"))
        assert table[i, j] == any(joins(*pair) for pair in pairs)


@pytest.fixture
def small_prior():
    dictionary = Dictionary({"a": ["A", "A/B"], "b": ["A/A", "B"], ".": "."})
    tables = Tables.build(dictionary.categories, EVERYTHING)
    text = Text.of([["a"] * 1_000], first_words=sorted(dictionary))
    vocabulary = Vocabulary.of(dictionary, text, dictionary.categories)
    return tables, log_category_prior(tables.categories, vocabulary)


def test_category_prior_follows_its_formula(small_prior):
    tables, log_pcat = small_prior
    a, b = 0.7 * 2_000 / 4_500, 0.7 * 1_500 / 4_500
    shapes = {"A": a, "B": b, "A/B": 0.15 * 0.8 * a * b, "A/A": 0.15 * (0.2 * a + 0.8 * a * a)}
    expected = {name: 0.9 * p / sum(shapes.values()) for name, p in shapes.items()} | {".": 0.1}
    found = dict(zip(map(str, tables.categories), np.exp(log_pcat), strict=True))
    assert found == pytest.approx(expected)


def prior_means(tables, log_pcat, context):
    base, combines = prior_parts(tables, log_pcat, context)
    return np.where(combines, SIGMA * base, base).reshape(2, len(tables.categories), -1)


def test_context_means_follow_the_four_settings(small_prior):
    tables, log_pcat = small_prior
    a, b, functor = (tables.number[parse_category(text)] for text in ("A", "B", "A/B"))
    assert (prior_means(tables, log_pcat, "uniform") == 1 / 5).all()
    combinable = prior_means(tables, log_pcat, "combinable")
    assert combinable[1, functor, [b, a, -1]] == pytest.approx([1e5 / 5, 1 / 5, 1 / 5])
    assert combinable[0, b, [functor, a, -1]] == pytest.approx([1e5 / 5, 1 / 5, 1e5 / 5])
    simple = prior_means(tables, log_pcat, "combinable-simple")
    assert simple[1, functor, [b, a]] == pytest.approx(np.exp(log_pcat[[b, a]]) * [1e5, 1])
