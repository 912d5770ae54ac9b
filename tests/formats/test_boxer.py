"""What Boxer needs of our Prolog. `benchmarks/interop.py` asks Boxer itself."""

import re

import pytest
from format_samples import OWLS, leaf, node, written

from ccgctx import Analysis, read_treebank

SOUNDLY = node(r"S\NP", leaf(r"S[b]\NP", "sleep"), leaf(r"(S\NP)\(S\NP)", "soundly"))
CASES = {
    "features reach a modifier": (
        node(r"S[dcl]\NP", leaf(r"(S[dcl]\NP)/(S[b]\NP)", "can"), SOUNDLY),
        r"t((s:b\np)\(s:b\np), 'soundly'",
    ),
    "and a raised subject": (
        node("S[q]/NP", node(r"S/(S\NP)", leaf("NP", "we")), leaf(r"(S[q]\NP)/NP", "see")),
        r"tr(s:q/(s:q\np),",
    ),
    "and a variable": (
        node("S[q]/NP", leaf("(S[X]/NP)/S[X]", "so"), leaf("S[q]", "what")),
        "t((s:q/np)/s:q, 'so'",
    ),
    "a degree": (
        node("(S/NP)/PP", leaf("S/S", "so"), leaf("(S/NP)/PP", "put")),
        "gfc((s/np)/pp, 2,",
    ),
    "a tag for the full stop": (OWLS, "t(period, '.', '.', '.', "),
    "merge": (node("NP", leaf("NP", "Kim"), leaf("NP", "Lee")), "fa(np, lx(np/np, np,"),
    "other": (node("S", leaf("NP", "Kim"), leaf("PP", "in")), "fa(s, lx(s/pp, np,"),
    "one mark at a time": (
        node("NP", leaf("NP", "Kim"), node(".", leaf(".", "!"), leaf("RQU", "'"))),
        "rp(np, rp(np, t(np,",
    ),
    "a mark that changes a type": (node("S/S", leaf("NP", "Kim"), leaf(",", ",")), "rtc(s/s,"),
    "a particle": (leaf("PR", "up"), "t(pp, 'up'"),
    "an operator as an atom": (leaf("DYNAMIC/S[mod]", "x"), "t('dynamic'/s:'mod',"),
}


@pytest.mark.parametrize(("derivation", "wanted"), CASES.values(), ids=CASES)
def test_boxer_gets_its_own_terms_and_we_get_ours_back(save, derivation, wanted):
    text = written([Analysis(derivation)], "prolog")
    assert wanted in " ".join(text.split())
    assert [each.derivation for each in read_treebank(save("boxer.pl", text))] == [derivation]


def test_sentences_are_numbered():
    analyses = [Analysis(OWLS, name) for name in ("3", "wsj.1", "2", "9")]
    text = written([*analyses, Analysis(OWLS, "9", rank=2)], "prolog")
    assert re.findall(r"ccg\((.*),", text) == ["3", "4", "5", "9", "9"]


def test_an_edited_term_outranks_the_comment(save):
    text = written([Analysis(SOUNDLY)], "prolog").replace("s:b", "s:ng")
    (analysis,) = read_treebank(save("edited.pl", text))
    assert analysis.derivation.category.text == r"S[ng]\NP"
