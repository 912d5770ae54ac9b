import re
from collections import Counter
from pathlib import Path

from ccgctx.formats.dictionaries import read_dictionary
from ccgctx.grammar.heads import explain
from ccgctx.grammar.rules import RuleSet
from ccgctx.treebank import read_text, read_treebank

EXAMPLE = Path(__file__).parents[1] / "corpora" / "english"
GOLD = [analysis.derivation for analysis in read_treebank(EXAMPLE / "gold.auto")]
RAW = [tuple(tokens) for _, tokens in read_text(EXAMPLE / "raw.txt")]


def test_the_default_rules_license_every_gold_step():
    rules = RuleSet.load("default")
    assert len(GOLD) == 100
    for derivation in GOLD:
        assert derivation.category.text in ("S[dcl]", "S[q]", "S[wq]")
        for node in derivation.nodes():
            children = [child.category for child in node.children]
            assert not children or rules.licenses(node.category, *children), node


def test_head_marks_follow_the_head_rule():
    def marks(node):
        if not node.children:
            return []
        categories = [child.category for child in node.children]
        own = explain(node.category, *categories).head if len(categories) == 2 else 0
        return [own, *(mark for child in node.children for mark in marks(child))]

    written = re.findall(r"<T \S+ (\d) \d>", (EXAMPLE / "gold.auto").read_text())
    assert list(map(int, written)) == [mark for derivation in GOLD for mark in marks(derivation)]


def test_gold_sentences_are_held_out_and_nothing_repeats():
    sentences = RAW + [tuple(derivation.words()) for derivation in GOLD]
    assert len(RAW) > 400
    assert len(set(sentences)) == len(sentences)


def test_the_dictionary_lacks_words_and_categories():
    dictionary = read_dictionary(EXAMPLE / "dictionary.tsv")

    def status(leaf):
        word = dictionary.find(leaf.word)
        return "unknown" if word is None else leaf.category in dictionary[word]

    counts = Counter(status(leaf) for derivation in GOLD for leaf in derivation.leaves())
    assert counts["unknown"] >= 10
    assert counts[False] >= 3
    assert counts[True] > 0.9 * counts.total()
    assert sum(dictionary.find(word) is None for sentence in RAW for word in sentence) > 100


def test_the_gold_sentences_show_the_main_constructions():
    used = {tag.text for derivation in GOLD for tag in derivation.supertags()}
    assert used >= {
        "N/N",
        "conj",
        "PP/NP",
        r"(NP\NP)/NP",
        r"((S\NP)\(S\NP))/NP",
        r"(NP\NP)/(S[dcl]\NP)",
        r"(NP\NP)/(S[dcl]/NP)",
        "S[wq]/(S[q]/NP)",
    }
