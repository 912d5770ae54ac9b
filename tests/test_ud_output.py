"""From derivations to UD trees by rule, and the CoNLL-U that holds them."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_ud import TREEBANKS, random_trees, sentence

import ccgctx
from ccgctx import Analysis, Derivation, parse_category, ud_tree
from ccgctx.formats.conllu import read_conllu
from ccgctx.grammar.combinators import COORDINATION, functor_rules
from ccgctx.grammar.meanings import Meaning, Meanings
from ccgctx.text.ud_tree import UPOS
from ccgctx.ud import convert
from ccgctx.ud.from_ccg._names import RELATIONS

PREPOSITION = r"((S\NP)\(S\NP))/NP"


def parsed(text):
    """A parser's analysis, from words written as `form|category` or `form|category|label`."""
    cells = [[*token.replace("VP", r"(S\NP)").split("|"), ""] for token in text.split()]
    words = [cell[0] for cell in cells]
    dictionary = ccgctx.Dictionary()
    for word, category, label, *_ in cells:
        dictionary.add(word, category, meaning=Meaning(pos=label))
        dictionary.close(word)
    parser = ccgctx.train(dictionary, [words], preset="paper", burn_in=0, sweeps=1, threads=1)
    analysis = parser.parse(words)
    assert analysis.fallback is None
    return analysis


def shown(tree):
    return " ".join(f"{tag}/{head}/{name}" for head, name, tag in zip(*tree, strict=True))


def is_tree(heads):
    def root_above(word):
        for _ in heads:
            word = heads[word - 1] or word
        return word

    return heads.count(0) == 1 and all(
        heads[root_above(word) - 1] == 0 for word in range(1, len(heads) + 1)
    )


@pytest.mark.parametrize(
    "text",
    [
        rf"the|NP/N dogs|N slept|S\NP in|{PREPOSITION} Rome|NP",
        r"the|NP/N dogs|N slept|VP/PP in|PP/NP Rome|NP",
        rf"the|NP/NP dogs|NP slept|S\NP in|{PREPOSITION} Rome|NP",
        r"the|NP[nb]/N dogs|N slept|(S[dcl]\NP)/PP in|PP/NP Rome|NP",
    ],
)
def test_every_scheme_gives_the_same_tree(text):
    wanted = "DET/2/det NOUN/3/nsubj VERB/0/root ADP/5/case PROPN/3/obl"
    assert shown(ud_tree(parsed(text))) == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "we|NP are|VP/NP|cop the|NP/N cooks|N .|.",
            "PRON/4/nsubj AUX/4/cop DET/4/det NOUN/0/root PUNCT/4/punct",
        ),
        ("we|NP need|VP/NP|v cooks|NP", "PRON/2/nsubj VERB/0/root NOUN/2/obj"),
        (
            r"we|NP were|(S[dcl]\NP)/(S[pss]\NP) seen|S[pss]\NP",
            "PRON/3/nsubj:pass AUX/3/aux:pass VERB/0/root",
        ),
        (
            r"we|NP are|(S[dcl]\NP)/(S[adj]\NP) glad|S[adj]\NP",
            "PRON/3/nsubj AUX/3/cop ADJ/0/root",
        ),
        (
            r"we|NP want|(S[dcl]\NP)/(S[to]\NP) to|(S[to]\NP)/(S[b]\NP) sing|S[b]\NP",
            "PRON/2/nsubj VERB/0/root PART/4/mark VERB/2/xcomp",
        ),
        (
            r"Ana|NP quiere|VP/(S[inf]\NP)|v cantar|S[inf]\NP",
            "PROPN/2/nsubj VERB/0/root VERB/2/xcomp",
        ),
        (
            r"Ana|NP puede|VP/(S[inf]\NP)|modal cantar|S[inf]\NP",
            "PROPN/3/nsubj AUX/3/aux VERB/0/root",
        ),
        (
            r"the|NP/N dogs|N that|(N\N)/VP bark|S\NP",
            "DET/2/det NOUN/0/root PRON/4/nsubj VERB/2/acl:relcl",
        ),
        (
            r"we|NP know|(S[dcl]\NP)/S[em] that|S[em]/S[dcl] dogs|NP bark|S[dcl]\NP",
            "PRON/2/nsubj VERB/0/root SCONJ/5/mark NOUN/5/nsubj VERB/2/ccomp",
        ),
        (
            r"Mary|NP 's|(NP/N)\NP dogs|N",
            "PROPN/3/nmod:poss PART/1/case NOUN/0/root",
        ),
        (
            "milk|NP ,|conj eggs|NP and|conj bread|NP",
            "NOUN/0/root PUNCT/3/punct NOUN/1/conj CCONJ/5/cc NOUN/1/conj",
        ),
        (
            r"then|S/S ,|, Anna|N/N Smith|N (|LRB 30|N\N )|RRB left|S\NP",
            "ADV/8/advmod PUNCT/1/punct PROPN/8/nsubj PROPN/3/flat PUNCT/6/punct NUM/3/nummod "
            "PUNCT/6/punct VERB/0/root",
        ),
        (
            r"Anna|NP Smith|VP/VP left|S\NP very|(VP\VP)/(VP\VP) early|VP\VP",
            "PROPN/3/nsubj PROPN/1/flat VERB/0/root ADV/5/advmod ADV/3/advmod",
        ),
        (r"Anna|NP Mary|NP gördü|VP\NP", "PROPN/3/nsubj PROPN/3/obj VERB/0/root"),
        (
            r"Ali|NP gelince|(S/S)\NP|v Anna|NP okudu|S\NP",
            "PROPN/2/nsubj VERB/4/advcl PROPN/4/nsubj VERB/0/root",
        ),
        (r"chodail|S/NP[nom] sé|NP", "VERB/0/root PRON/1/nsubj"),
        (
            r"dúirt|(S/S)/NP[nom]|v sé|NP go|S/S|comp chodail|S",
            "VERB/0/root PRON/1/nsubj SCONJ/4/mark VERB/1/xcomp",
        ),
        (
            r"he|NP keeps|VP/(S[ng]\NP)|v sleeping|S[ng]\NP",
            "PRON/2/nsubj VERB/0/root VERB/2/xcomp",
        ),
        (
            r"Anna|NP kitabı|NP okumak|(S[inf]\NP)\NP istiyor|VP\(S[inf]\NP)|v",
            "PROPN/4/nsubj NOUN/3/obj VERB/4/xcomp VERB/0/root",
        ),
        (
            r"neko|NP sakana|NP taberu|VP\NP",
            "NOUN/3/nsubj NOUN/3/obj VERB/0/root",
        ),
    ],
)
def test_constructions(text, wanted):
    assert shown(ud_tree(parsed(text))) == wanted


def test_a_copula_is_known_by_its_other_entries():
    copula = [r"(S[dcl]\NP)/NP", r"(S[dcl]\NP)/(S[adj]\NP)", r"(S[dcl]\NP)/(S[ng]\NP)"]
    entries = {"we": "NP", "are": copula, "need": copula[0], "cooks": "NP"}
    parser = ccgctx.train(entries, ["we are cooks", "we need cooks"], threads=1)
    assert ud_tree(parser.parse("we are cooks")).heads == [3, 3, 0]
    assert ud_tree(parser.parse("we need cooks")).heads == [2, 0, 2]


def test_an_argument_goes_to_the_word_that_seeks_it_through_composition():
    def node(category, *children):
        word = children[0] if isinstance(children[0], str) else ""
        return Derivation(parse_category(category), () if word else children, word)

    verbs = node("S/NP", node("S[y]/S[x]", "said"), node("S[x]/NP", "ate"))
    assert ud_tree(Analysis(node("S", verbs, node("NP", "soup")))).heads == [0, 1, 2]


@pytest.mark.parametrize(
    "text",
    [
        "Ann/PROPN/4/nsubj is/AUX/4/cop in/ADP/4/case Rome/PROPN/0/root",
        "left/VERB/0/root because/ADP/4/case of/ADP/2/fixed rain/NOUN/1/obl",
        "rain/NOUN/4/obl ke/ADP/1/case liye/ADP/2/fixed left/VERB/0/root",
        "we/PRON/5/nsubj he/PRON/3/nsubj came/VERB/5/advcl then/ADV/5/advmod left/VERB/0/root",
        "came/VERB/0/root he/PRON/4/nsubj too/SCONJ/4/mark left/VERB/1/parataxis",
        "tea/NOUN/0/root ,/PUNCT/3/punct milk/NOUN/1/conj and/CCONJ/5/cc eggs/NOUN/1/conj",
    ],
)
def test_a_converted_tree_comes_back_from_its_categories_alone(text):
    (analysis,) = convert([sentence(text)]).analyses
    assert ud_tree(Analysis(analysis.derivation)).heads == analysis.sentence.heads


@pytest.mark.parametrize("path", TREEBANKS, ids=lambda path: path.stem)
def test_real_treebanks_come_back(path):
    trees = [tree for tree, _ in zip(read_conllu(path), range(200), strict=False)]
    right = sum(
        ours == theirs
        for analysis in convert(trees).analyses
        for ours, theirs in zip(
            ud_tree(Analysis(analysis.derivation)).heads, analysis.sentence.heads, strict=True
        )
    )
    assert right >= 0.97 * sum(len(tree.words) for tree in trees)


_WRITTEN = r"""NP N NP/N N/N S\NP (S\NP)/NP (N\N)/NP PP/NP (S\NP)/PP conj , . LRB S/(S\NP) S S/S FIX
(S\NP)/NP[pred] (N\N)/(S\NP) N\N NP\NP (NP/N)\NP (S[b]\NP)/(S[adj]\NP)"""
CATEGORIES = list(map(parse_category, _WRITTEN.split()))
_LEAVES = st.builds(
    Derivation,
    st.sampled_from(CATEGORIES),
    st.just(()),
    st.sampled_from(["a", "word", "Name", ",", "(", ")", '"', "5"]),
)


def _joined(left, right, category):
    rules = [COORDINATION, *functor_rules(2)]
    built = (rule.combine(left.category, right.category) for rule in rules)
    return Derivation(next(filter(None, built), category), (left, right))


@settings(max_examples=250, derandomize=True, deadline=None)
@given(
    st.recursive(
        _LEAVES, lambda trees: st.builds(_joined, trees, trees, st.sampled_from(CATEGORIES))
    )
    | random_trees()
    .map(lambda tree: convert([tree]).analyses)
    .filter(len)
    .map(lambda a: a[0].derivation),
    st.sampled_from([None, -1.0]),
    st.lists(st.sampled_from(["", "", "v", "cop", "cc", "prep", "punct", "pn"]), min_size=1),
)
def test_any_derivation_gives_one_well_formed_tree(derivation, score, labels):
    count = len(derivation.words())
    meanings = Meanings(tuple(Meaning(pos=label) for label in (labels * count)[:count]))
    heads, relations, upos = ud_tree(Analysis(derivation, score=score, meanings=meanings))
    assert is_tree(heads)
    assert [name == "root" for name in relations] == [head == 0 for head in heads]
    assert {*upos} <= UPOS
    assert {*relations} <= {*RELATIONS}


TREEBANK = """\
# newdoc id = d
# sent_id = s-1
# text = The man saw adog.
1\tThe\tthe\tX\tDT\tDefinite=Def\t4\tdep\t4:dep\t_
2\tman\tman\tX\tNN\t_\t4\tnsubj\t4:nsubj\tGloss=man
3\tsaw\tsee\tX\tVBD\t_\t4\tdep\t4:dep\t_
3.1\tsaw\t_\t_\t_\t_\t_\t_\t4:dep\t_
4-5\tadog\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
4\ta\ta\tVERB\tDT\t_\t0\troot\t0:root\t_
5\tdog\tdog\tX\tNN\t_\t4\tobj\t4:obj\t_
6\t.\t.\tX\t.\t_\t4\tpunct\t4:punct\t_

"""


def table(text):
    return [line.split("\t") for line in text.splitlines() if line[:1].isdigit()]


@pytest.fixture
def files(trained, tmp_path):
    trained("default").save(tmp_path / "model")
    (tmp_path / "gold.conllu").write_text(TREEBANK)


def test_conllu_keeps_all_that_is_not_predicted(command, files):
    output = command("parse", "model", "gold.conllu", "--format", "ud").stdout
    assert output.splitlines()[:3] == TREEBANK.splitlines()[:3]
    given_rows = [row for row in table(TREEBANK) if "." not in row[0]]
    for ours, theirs in zip(table(output), given_rows, strict=True):
        assert [ours[at] for at in (0, 1, 2, 4, 5, 9)] == [theirs[at] for at in (0, 1, 2, 4, 5, 9)]
        assert ours[8] == "_"
    predicted = [(row[3], row[6], row[7]) for row in table(output) if row[0].isdigit()]
    assert predicted[1:3] == [("NOUN", "3", "nsubj"), ("VERB", "0", "root")]


def test_unparsed_conllu_keeps_its_tags_and_they_change_no_head(trained):
    parser = trained("default")
    words = ["The", "man", "saw", "a", "dog"]
    tagged = ccgctx.Sentence(words, columns={"upos": ["X", "_", "AUX", "X", "X"]})
    outputs = []
    for each in (words, tagged):
        ccgctx.write_analyses([parser.parse(each)], stream := io.StringIO(), "ud")
        outputs.append(table(stream.getvalue()))
    assert [row[3] for row in outputs[1]] == ["X", "NOUN", "AUX", "X", "X"]
    assert [row[6:8] for row in outputs[0]] == [row[6:8] for row in outputs[1]]


def test_evaluate_and_score_agree_on_uas_and_las(command, files, tmp_path):
    reports = [command("evaluate", "model", "gold.conllu", "--json")]
    for name in ("ud", "auto"):
        output = command("parse", "model", "gold.conllu", "--format", name, "--nbest", 2).stdout
        (tmp_path / "out").write_text(output)
        reports.append(command("score", "gold.conllu", "out", "--json"))
    for report in reports:
        figures = json.loads(report.stdout)
        assert (figures["uas"], figures["las"], figures["upos_accuracy"]) == (0, 0, 0)
    assert "UAS" in command("evaluate", "model", "gold.conllu").stdout


def test_las_needs_the_relation_but_not_its_subtype():
    gold = sentence("a/X/2/nsubj:pass b/X/0/root c/X/2/obj d/X/2/obl")
    ours = sentence("a/X/2/nsubj b/VERB/0/root c/X/2/iobj d/X/3/obl")
    scores = ccgctx.score([gold], [ours])
    assert (scores.uas, scores.las, scores.upos_accuracy) == (75, 50, 75)
    assert ccgctx.compare(ccgctx.score([gold], [gold]), scores)["las"].difference == 50
