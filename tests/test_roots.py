"""Roots, brackets and unlisted categories: what makes a derivation hold up."""

from pathlib import Path

import pytest

import ccgctx
from ccgctx import Bracketed, InputError, parse_category, train
from ccgctx.grammar.roots import RootKind, root_kind, seeks_right
from ccgctx.words.learned.closed_classes import looks_closed

SHARED = Path(__file__).parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the benchmark corpora")
DICTIONARY = {
    "the": "NP/N",
    "red": "N/N",
    "apple": "N",
    "Kim": "NP",
    "sleeps": r"S\NP",
    "eats": r"(S\NP)/NP",
    "near": [r"(N\N)/NP", r"((S\NP)\(S\NP))/NP"],
    "fish": ["NP", "S"],
    ".": ".",
}


@pytest.fixture(scope="module")
def parser():
    text = ["Kim eats the red apple .", "the apple sleeps near Kim .", "Kim sleeps .", "fish"]
    return train(DICTIONARY, text * 20)


@pytest.mark.parametrize(
    ("text", "kind", "seeks"),
    [
        ("S[q]", RootKind.SENTENCE, False),
        (r"S[b]\NP", RootKind.SUBJECTLESS, False),
        (r"N\N", RootKind.MODIFIER, False),
        (r"S/(S\NP)", RootKind.TYPE_RAISED, True),
        (r"(S/NP)\NP", RootKind.INCOMPLETE, True),
    ],
)
def test_kinds_of_root(text, kind, seeks):
    assert (root_kind(parse_category(text)), seeks_right(parse_category(text))) == (kind, seeks)


@pytest.mark.parametrize(
    ("sentence", "root"),
    [("the red apple", "NP"), ("Kim .", "NP"), ("eats the apple .", r"S\NP"), ("Kim sleeps", "S")],
)
def test_a_complete_phrase_keeps_its_own_category(parser, sentence, root):
    first, *others = parser.nbest(sentence, 20)
    assert (str(first.derivation.category), first.fallback, first.unlisted) == (root, None, ())
    assert not any(other.derivation.category.is_type_raised for other in others)


def test_a_root_that_seeks_something_to_its_right_is_flagged():
    parser = train({"the": "NP/N"}, ["the"])
    assert parser.parse("the").fallback == "incomplete"
    assert parser.parse("the", roots="NP/N").fallback is None


def test_the_user_may_restrict_the_root(parser, command, tmp_path):
    assert [str(parser.parse("fish", roots=r).derivation.category) for r in ("NP", "S")] == [
        "NP",
        "S",
    ]
    assert str(parser.parse("Kim", roots=[r"S/(S\NP)"]).derivation.category) == r"S/(S\NP)"
    parser.save(tmp_path / "model")
    (tmp_path / "text").write_text("fish\nsleeps\n")
    result = command("parse", "model", "text", "--root", "NP", "--root", "N", "--format", "auto")
    (tmp_path / "out.auto").write_text(result.stdout)
    fish, clause = ccgctx.read_treebank(tmp_path / "out.auto")
    assert str(fish.derivation.category) == "NP"
    assert clause.unlisted or clause.fallback
    with pytest.raises(InputError, match="cannot derive the root VP"):
        parser.parse("fish", roots="VP")


def test_one_unknown_word_does_not_unseat_the_dictionary(trained):
    analysis = trained("default").parse("The owl that the farmer will see sleeps.")
    assert (str(analysis.derivation.category), analysis.unlisted) == ("S[dcl]", ())


def test_a_repair_is_marked(parser):
    analysis = parser.parse("Kim red the zebra .")
    supertags = analysis.derivation.supertags()
    listed = [
        {*map(str, ccgctx.Dictionary(DICTIONARY).get(w, ()))} for w in analysis.sentence.words
    ]
    repaired = [
        at + 1 for at, tag in enumerate(supertags) if listed[at] and str(tag) not in listed[at]
    ]
    assert list(analysis.unlisted) == repaired != []


@pytest.mark.parametrize(
    ("marked", "head"),
    [("Kim [[ eats the apple ]] near Kim", 2), ("Kim eats the [[ apple near Kim ]]", 4)],
)
def test_parsing_obeys_brackets(parser, marked, head):
    assert parser.parse(Bracketed.parse(marked)).derivation.heads()[4] == head


def test_even_fragments_obey_brackets():
    parser = train({"a": "A", "f": "B/A"}, ["f a"], preset="paper", rules="default", sweeps=1)
    analysis = parser.parse(Bracketed.parse("f a [[ f f f f f ]]"))
    assert analysis.fallback == "fragments"
    assert ["f"] * 5 in [node.words() for node in analysis.derivation.nodes()]


def test_brackets_may_nest_and_touch_but_not_cross(preset_parser):
    words = ["the", "old", "man", "slept"]
    nested = ccgctx.Sentence(words, spans=[(1, 3), (0, 3), (3, 4), (0, 4), (0, 3)])
    assert preset_parser.parse(nested).derivation.words() == words
    with pytest.raises(InputError, match="two brackets overlap"):
        preset_parser.parse(ccgctx.Sentence(words, spans=[(0, 4), (1, 3), (0, 2)]))


def test_no_sentence_is_left_out_for_pruning(example):
    harsh = ccgctx.Settings.of().changed(beam=0.9, least_rule_weight=0.1, burn_in=1, sweeps=1)
    parser = train(*example[:2], preset=harsh)
    underived = [a for a in parser.parse_many(example.sentences) if a.fallback]
    assert sum(parser.report.left_out.values()) <= len(underived)


@needs_shared
def test_real_english_gets_complete_roots():
    folder = SHARED / "corpora/pmb-en"
    dictionary = ccgctx.read_dictionary(folder / "dict-10k.tsv")
    parser = train(dictionary, ccgctx.read_text(folder / "raw.txt"))
    roots = {
        "a red apple": "NP",
        "John likes and Mary hates spinach.": "S[dcl]",
        '"I am tired," she said.': "S[dcl]",
        "Which book did Mary give to John?": "S[wq]",
        "Open the door.": r"S[b]\NP",
    }
    assert {text: str(parser.parse(text).derivation.category) for text in roots} == roots


@needs_shared
def test_real_spanish_content_words_stay_open():
    dictionary = ccgctx.read_dictionary(SHARED / "typed/es-dictionary.csv")
    parser = train(dictionary, (SHARED / "typed/es-raw.txt").read_text("utf-8").splitlines())
    for text in ("El alcalde del pueblo fue al mercado.", "Los niños comen pan y beben leche."):
        unknown = [x for x in parser.parse(text).derivation.leaves() if not dictionary.find(x.word)]
        assert len(unknown) >= 3
        assert not any(looks_closed(leaf.category) for leaf in unknown)
