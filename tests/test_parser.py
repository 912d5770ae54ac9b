import itertools
import math
import os
import pickle
import subprocess
import sys

import pytest

import ccgctx
from ccgctx import InputError, train
from ccgctx.grammar.rules import RuleSet

TINY = {"the": "NP/N", "dog": "N", "barks": r"S[dcl]\NP", "bark": ["S[b]", "N"], "of": "PP/X"}


@pytest.fixture(scope="module")
def tiny():
    sentences = ["the dog barks", "bark bark barks"] * 5
    return train(TINY, sentences, preset="paper", burn_in=2, sweeps=2)


def test_derivations_use_only_the_models_rules(preset_parser, example):
    rules = RuleSet.from_lines(preset_parser.settings.rules)
    sentences = [analysis.derivation.words() for analysis in example.gold]
    analyses = list(preset_parser.parse_many(sentences))
    assert [analysis.derivation.words() for analysis in analyses] == sentences
    derived = [analysis.derivation for analysis in analyses if not analysis.fallback]
    assert len(derived) > 80
    for node in (node for tree in derived for node in tree.nodes() if node.children):
        assert rules.licenses(node.category, *(child.category for child in node.children))


@pytest.mark.parametrize(
    ("sentence", "root", "fallback", "heads"),
    [
        ("the dog barks", "S[dcl]", None, [3, 1, 0]),
        ("bark", "NP", None, [0]),
        ("of", "PP/X", "incomplete", [0]),
        ("of dog barks", "S[dcl]", "deletion", [2, 3, 0]),
        ("the dog barks of of of", "S[dcl]", "fragments", None),
    ],
)
def test_the_paper_backs_off_in_turn(tiny, sentence, root, fallback, heads):
    analysis = tiny.parse(sentence)
    tree = analysis.derivation
    assert (str(tree.category), analysis.fallback) == (root, fallback)
    assert tree.words() == sentence.split()
    assert tree.heads().count(0) == 1
    assert heads in (None, tree.heads())
    assert all(str(leaf.category) in TINY[leaf.word] for leaf in tree.leaves())
    assert all(len(node.children) <= 2 for node in tree.nodes())


def test_a_200_token_sentence_parses_without_a_fallback(preset_parser):
    tokens = ("the man saw the dog" + " in the old garden" * 48 + " near him .").split()
    analysis = preset_parser.parse(tokens)
    assert len(tokens) == 200
    assert (analysis.derivation.words(), analysis.fallback) == (tokens, None)
    assert math.isfinite(analysis.score)
    assert len(preset_parser.nbest(tokens, 2)) == 2


def test_nbest_gives_distinct_analyses_in_order(preset_parser):
    sentence = "the man saw the dog in the garden with a zebra ."
    first, *others = analyses = preset_parser.nbest(sentence, 8)
    assert first == preset_parser.parse(sentence)
    assert [analysis.rank for analysis in analyses] == list(range(1, 9))
    readings = {(*a.derivation.supertags(), *a.derivation.heads()) for a in analyses}
    assert len(readings) == 8
    assert all(a.score >= b.score - 1e-4 for a, b in itertools.pairwise(others))


def test_the_score_is_the_derivations_log_probability(tiny):
    model, tree = tiny.model, tiny.parse("the dog barks").derivation
    tables = model.tables
    rules = {tuple(rule): index for index, rule in enumerate(tables.productions.tolist())}
    expected = model.weights.root[tables.number[tree.category]]
    for node in tree.nodes():
        rule = [tables.number[part.category] for part in (node, *node.children)] + [-1, -1]
        expected += model.weights.productions[rules[tuple(rule[:3])]]
    # `the` and `barks` are alone in their categories; `dog` shares N with `bark`.
    mass = {"dog": 5.1 + 0.1, "bark": 10.1 / 2 + 0.1}
    expected += math.log((10_000 * mass["dog"] / sum(mass.values()) + 10) / (10_000 + 30))
    assert tiny.parse("the dog barks").score == pytest.approx(expected, abs=1e-5)


def test_parsing_reads_only_a_little_ahead(preset_parser):
    read = itertools.count()
    endless = (["the", "dog"] for _ in read)
    assert next(preset_parser.parse_many(endless, threads=2)).id == "1"
    assert next(read) < 10_000


def test_sentences_before_a_bad_one_are_still_delivered(preset_parser):
    analyses = preset_parser.parse_many(["the dog", ["dog"] * 251])
    assert next(analyses).derivation.words() == ["the", "dog"]
    with pytest.raises(InputError, match="line 2: 251 tokens"):
        next(analyses)


def test_a_parser_can_be_sent_to_another_process(preset_parser):
    copy = pickle.loads(pickle.dumps(preset_parser))
    assert copy.parse("the zebra sleeps") == preset_parser.parse("the zebra sleeps")


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_typed_line_is_answered_before_the_next(tiny, tmp_path):
    import select

    tiny.save(tmp_path / "model")
    keyboard, terminal = os.openpty()
    arguments = [sys.executable, "-m", "ccgctx", "parse", tmp_path / "model"]
    with subprocess.Popen(arguments, stdin=terminal, stdout=subprocess.PIPE) as process:
        os.write(keyboard, b"the dog barks\n")
        answered = select.select([process.stdout], [], [], 60)[0]
        os.write(keyboard, b"\x04")
        assert answered
        assert process.stdout.read().startswith(b"Sentence 1")


def test_parsing_imports_nothing_heavy(trained, tmp_path):
    trained("default").save(tmp_path / "model")
    program = (
        f"import sys, ccgctx, ccgctx.cli.parse; ccgctx.Parser.load({str(tmp_path / 'model')!r})"
        ".parse('a zebra sleeps.'); print(*{'scipy', 'nltk', 'torch', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""


def test_blame_names_the_word_that_lacks_a_category(tiny):
    assert ccgctx.blame(tiny, "the dog barks") == []
    assert ccgctx.blame(tiny, "the of barks") == [(2, "of", ccgctx.parse_category("N"))]
