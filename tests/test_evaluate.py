import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from ccgctx._util.errors import InputError
from ccgctx.analysis.evaluation import compare, score
from ccgctx.cli import cli
from ccgctx.grammar.category import parse_category
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.text.sentence import Sentence


def sentence(words, supertags, heads, **fields):
    return Sentence(words.split(), list(map(parse_category, supertags.split())), heads, **fields)


LONG = sentence("very " * 11 + "good", "N/N " * 11 + "N", [12] * 11 + [0])
GOLD = [sentence("Owls hunt -LRB- .", r"NP S\NP LRB .", [2, 0, 2, 2]), LONG]
PREDICTED = [sentence("Owls hunt ( .", r"N S\NP LRB .", [3, 0, 4, 2], fallback="deletion"), LONG]


def test_the_figures():
    assert score(GOLD, PREDICTED).to_dict() == pytest.approx(
        {
            "dependency_accuracy": 100 * 14 / 16,
            "dependency_accuracy_no_punctuation": 100 * 13 / 14,
            "supertag_accuracy": 100 * 15 / 16,
            "labelled_accuracy": 100 * 13 / 14,
            "root_accuracy": None,
            "dependency_f1": None,
            "unlabelled_dependency_f1": None,
            "uas": None,
            "las": None,
            "upos_accuracy": None,
            "coverage": 50,
            "sentences": 2,
            "tokens": 16,
        }
    )


def test_the_breakdowns():
    scores = score(GOLD, PREDICTED, Dictionary({"owls": "N", "very": "N/N"}))
    by_length, by_word = scores.by_length(), scores.by_word()
    assert {band: row["dependency_accuracy"] for band, row in by_length.items()} == {
        "1-10": 50,
        "11-20": 100,
    }
    assert (by_word["known"]["tokens"], by_word["unknown"]["dependency_accuracy"]) == (12, 75)
    assert scores.confusions() == [(parse_category("NP"), parse_category("N"), 1)]


def test_only_the_first_of_an_n_best_list_counts():
    ranked = [PREDICTED[0], replace(GOLD[0], rank=2), LONG]
    assert score(GOLD, ranked).to_dict() == score(GOLD, PREDICTED).to_dict()


def test_a_missing_layer_gives_no_figure():
    untagged = [replace(each, supertags=None) for each in GOLD]
    scores = score(untagged, PREDICTED)
    assert (scores.supertag_accuracy, scores.dependency_accuracy) == (None, 87.5)
    assert "supertag_accuracy" not in scores.intervals()
    with pytest.raises(InputError, match="nothing to score"):
        score(untagged, [replace(each, heads=None) for each in GOLD])


def system(outcomes):
    """Scores for two-word sentences, each wholly right or wholly wrong."""
    right, wrong = sentence("a b", "N/N N", [2, 0]), sentence("a b", r"N N\N", [0, 1])
    return score([right] * len(outcomes), [right if good else wrong for good in outcomes])


def test_intervals_resample_sentences_not_tokens():
    # For 400 independent trials at one half, 1.96 standard errors are 4.9 points; for 800, 3.5.
    interval = system([1, 0] * 200).intervals()["dependency_accuracy"]
    assert interval == pytest.approx((45.1, 54.9), abs=0.5)


def test_the_paired_test_matches_the_sign_test():
    shared = [1, 0] * 45
    first, second = system([1] * 8 + [0] * 2 + shared), system([0] * 8 + [1] * 2 + shared)
    result = compare(first, second)["dependency_accuracy"]
    assert result.difference == pytest.approx(6)
    assert result.p_value == pytest.approx(2 * (1 + 10 + 45) / 1024, abs=0.02)
    assert result.interval == pytest.approx((0, 12), abs=1)
    assert compare(first, first)["supertag_accuracy"] == (0, (0, 0), 1)
    with pytest.raises(InputError, match="same gold"):
        compare(first, system([1]))


def tree(*words, root="N"):
    first, second = (f"(<L N _ _ {word} N>)" for word in words)
    return f"(<T {root} 0 2> {first} {second} )\n"


@pytest.fixture
def run_score(tmp_path, monkeypatch):
    def run(gold, predicted, *options):
        (tmp_path / "gold.auto").write_text(gold)
        (tmp_path / "out.auto").write_text(predicted)
        return CliRunner().invoke(cli, ["score", "gold.auto", "out.auto", *options])

    monkeypatch.chdir(tmp_path)
    return run


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (
            tree("a", "b") + "\n" + tree("c", "x"),
            "out.auto, line 3: sentence 2 differs at token 2: "
            "predicted has 'x', gold (gold.auto, line 2) has 'd'",
        ),
        ("(<L N _ _ a N>)", "sentence 1 differs at token 2: predicted has nothing"),
        (tree("a", "b"), "gold.auto, line 2: sentence 2, 'c d', is missing from the predicted"),
        (
            tree("a", "b") + tree("c", "d") * 2,
            "line 3: sentence 3, 'c d', is missing from the gold",
        ),
    ],
)
def test_differing_files_name_the_first_difference(run_score, predicted, message):
    result = run_score(tree("a", "b") + tree("c", "d"), predicted)
    assert result.exit_code == 1
    assert message in result.stderr


def test_empty_files_are_not_a_perfect_score(run_score):
    assert "no gold sentences" in run_score("", "").stderr


def test_a_rule_that_no_grammar_has_is_still_scored(run_score):
    result = run_score(tree("a", "b") * 2, tree("a", "b", root="PP") + tree("a", "b"), "--json")
    assert json.loads(result.stdout)["dependency_accuracy"] == 50


def test_the_full_report(run_score, tmp_path):
    (tmp_path / "words.tsv").write_text("a\tN\n")
    options = ["--details", "--against", "gold.auto", "--dictionary", "words.tsv"]
    files = tree("a", "b"), tree("a", "b").replace("N _ _ a N", "N/N _ _ a N/N")
    report = " ".join(run_score(*files, *options).stdout.split())
    assert "Supertag accuracy 50.00% 95% interval 50.00 to 50.00" in report
    assert "known 1 100.00% 100.00% 0.00%" in report
    assert "1 N -> N/N" in report
    assert "Supertag accuracy -50.00" in report
    figures = json.loads(run_score(*files, *options, "--json").stdout)
    assert figures["comparison"]["supertag_accuracy"]["difference"] == -50


def test_labelled_accuracy_needs_head_and_supertag_and_roots_count_sentences():
    root, other = (Derivation(parse_category(text)) for text in ("S", "NP"))
    gold = [replace(each, derivation=root) for each in GOLD]
    wrong_tag = sentence("Owls hunt ( .", r"N S\NP , ,", [2, 0, 2, 2], derivation=other)
    scores = score(gold, [wrong_tag, gold[1]])
    assert scores.dependency_accuracy == 100
    assert (scores.labelled_accuracy, scores.root_accuracy) == (100 * 13 / 14, 50)
    assert scores.intervals()["root_accuracy"] == (0, 100)
