import pytest

from ccgctx.grammar.category import parse_category
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.heads import explain


@pytest.mark.parametrize(
    ("categories", "rule", "head"),
    [
        ("S  S  .", "rp", 0),
        (",  ,  .", "rp", 0),
        ("NP  LRB  NP", "lp", 1),
        (r"NP\NP  conj  NP", "conj", 0),
        (r"NP\NP  ,  NP", "conj", 0),
        ("NP  NP/N  N", "fa", 0),
        (r"S[dcl]  NP  S[dcl]\NP", "ba", 1),
        ("N  N/N  N", "fa", 1),
        (r"S[dcl]\NP  S[dcl]\NP  (S\NP)\(S\NP)", "ba", 0),
        (r"S[dcl]\NP  (S[dcl]\NP)/(S[b]\NP)  S[b]\NP", "fa", 0),
        (r"S[dcl]/NP  S/(S\NP)  (S[dcl]\NP)/NP", "fc", 1),
        ("PP/N  PP/NP  NP/N", "fc", 0),
        (r"(S\NP)/NP  (S\NP)/NP  (S\NP)\(S\NP)", "bxc", 0),
        ("(PP/N)/S  PP/NP  (NP/N)/S", "gfc", 0),
        ("NP  NP  NP", "merge", 1),
        ("NP  PP  NP", "other", 1),
        ("S  NP  PP", "other", 0),
    ],
)
def test_the_head_rule(categories, rule, head):
    step = explain(*map(parse_category, categories.split()))
    assert (step.rule.label, step.head) == (rule, head)


def test_equivalent_derivations_give_the_same_dependencies():
    def node(category, *children):
        return Derivation(parse_category(category), children)

    subject, verb, object_ = node("NP"), node(r"(S\NP)/NP"), node("NP")
    applied = node("S", subject, node(r"S\NP", verb, object_))
    composed = node("S", node("S/NP", node(r"S/(S\NP)", subject), verb), object_)
    assert applied.heads() == composed.heads() == [2, 0, 2]
