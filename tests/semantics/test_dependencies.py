import io
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from trees import links, tree

import ccgctx
from ccgctx.semantics.coindexation import default_indices, format_indices, read_indices

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT.parent / "shared" / "dependencies"
PERSUADED = r"((S[dcl]\NP)/(S[to]\NP))/NP"
PROMISED = rf"Ann:NP [ [ promised:{PERSUADED} Bo:NP ] [ to:TO go:BARE ] ]"

CONSTRUCTIONS = {
    "determiner and adjective": (
        "[ the:DET [ [ very:(N/N)/(N/N) old:N/N ] dog:N ] ] sleeps:IV",
        "the.1.dog very.2.old old.1.dog sleeps.1.dog",
    ),
    "preposition": (
        r"Ann:NP [ sleeps:IV [ near:((S\NP)\(S\NP))/NP Bo:NP ] ]",
        "sleeps.1.Ann near.2.sleeps near.3.Bo",
    ),
    "auxiliary and negation": (
        "Ann:NP [ [ does:AUX not:ADV > AUX ] go:BARE ]",
        "does.1.Ann does.2.go not.2.does go.1.Ann*",
    ),
    "object control": (
        PROMISED.replace("promised", "asked"),
        "asked.1.Ann asked.2.to asked.3.Bo to.1.Bo* to.2.go go.1.Bo*",
    ),
    "causative": (
        r"[ let:((S[b]\NP)/(S[b]\NP))/NP Bo:NP ] go:BARE",
        "let.2.go let.3.Bo go.1.Bo*",
    ),
    "relative clause through control": (
        r"book:N [ that:(N\N)/(S[dcl]/NP) [ [ Mary:NP > SUBJECT ] "
        "[ wants:WANTS [ to:TO read:BARE_TV ] ] ] ]",
        "that.1.book that.2.wants wants.1.Mary wants.2.to to.1.Mary* to.2.read "
        "read.1.Mary* read.2.book*",
    ),
    "whose": (
        r"man:NP [ [ whose:((NP\NP)/(S[dcl]\NP))/N dog:N ] barks:IV ]",
        "whose.1.man whose.2.barks whose.3.dog barks.1.dog*",
    ),
    "tough adjective": (
        r"it:NP [ easy:(S[adj]\NP)/((S[to]\NP)/NP) read:(S[to]\NP)/NP ]",
        "easy.1.it easy.2.read read.2.it*",
    ),
    "question": (
        r"what:S[wq]/(S[q]/NP) [ [ do:(S[q]/(S[b]\NP))/NP you:NP ] like:BARE_TV ]",
        "what.1.do do.1.like do.2.you like.1.you* like.2.what*",
    ),
    "reduced relative": (r"book:N [ written:S[pss]\NP > N\N ]", "written.1.book*"),
    "gerund": (r"[ swimming:S[ng]\NP > NP ] helps:IV", "helps.1.swimming"),
    "conjoined subjects and verbs": (
        "[ Ann:NP [ and:conj Bo:NP ] ] [ sing:IV [ or:conj hum:IV ] ]",
        "sing.1.Ann sing.1.Bo hum.1.Ann hum.1.Bo",
    ),
    "right node raising": (
        "[ [ [ Ann:NP > SUBJECT ] likes:TV ] "
        "[ and:conj [ [ Bo:NP > SUBJECT ] hates:TV ] ] ] tea:NP",
        "likes.1.Ann likes.2.tea hates.1.Bo hates.2.tea",
    ),
    "featureless": (
        r"[ il:NP/NP cane:NP ] [ ha:(S\NP)/(S\NP) dormito:S\NP ]",
        "il.1.cane ha.2.dormito dormito.1.cane",
    ),
    "relative clause before its noun": (
        r"[ 读:S\NP 的:(NP/NP)\(S\NP) ] 人:NP",
        "读.1.人* 的.1.人 的.2.读",
    ),
    "verb-final control": (
        r"Ali:NP [ Can:NP [ gitmeye:S[inf]\NP zorladı:((S\NP)\NP)\(S[inf]\NP) ] ]",
        "zorladı.1.Ali zorladı.2.Can zorladı.3.gitmeye gitmeye.1.Can*",
    ),
    "fragments": (
        "[ [ Ann:NP sleeps:IV ] [ the:DET dog:N ] > S[dcl] ]",
        "sleeps.1.Ann the.1.dog",
    ),
    "a comma that changes a type": (
        r"dog:NP [ ,:, barking:S[ng]\NP > NP\NP ]",
        "barking.1.dog*",
    ),
    "category variable": (
        r"Ann:NP [ [ sees:TV too:var\var ] Bo:NP ]",
        "sees.1.Ann sees.2.Bo too.3.sees",
    ),
}


@pytest.mark.parametrize("name", CONSTRUCTIONS)
def test_construction(name):
    text, expected = CONSTRUCTIONS[name]
    assert links(tree(text)) == set(expected.split())


def test_argument_clusters_keep_their_own_slots():
    def cluster(person, thing):
        return (
            rf"[ [ {person}:NP > ((S\NP)/NP)\(((S\NP)/NP)/NP) ] "
            rf"[ {thing}:NP > (S\NP)\((S\NP)/NP) ] ]"
        )

    text = rf"gave:((S\NP)/NP)/NP [ {cluster('Ann', 'tea')} [ and:conj {cluster('Bo', 'jam')} ] ]"
    assert links(tree(text)) == {"gave.3.Ann", "gave.3.Bo", "gave.2.tea", "gave.2.jam"}


@pytest.mark.parametrize(
    "text",
    [
        r"((S[dcl]\NP{x})/(S[to]\NP{x}))/NP",
        r"((S[dcl]\NP_42)/(S[to]_43\NP_42:B)_43)/NP_44",
        r"(((S[dcl]{_}\NP{Y}<1>){_}/(S[to]{Z}<2>\NP{Y*}){Z}){_}/NP{W}<3>){_}",
    ],
)
def test_every_notation_for_indices(text):
    assert read_indices(text, ccgctx.parse_category(PERSUADED)) == (0, 1, 2, 1, 3)


@pytest.mark.parametrize(
    ("plain", "indexed"),
    [
        ("NP/N", "NP[nb]_48/N_48"),
        ("(N/N)/(N/N)", "(N_107/N_101)_107/(N_107/N_101)_107"),
        (r"((S\NP)\(S\NP))/NP", r"((S_1\NP_2)_1\(S_1\NP_2)_1)/NP_3"),
        (r"(NP\NP)/(S[dcl]/NP)", r"(NP_9\NP_9)/(S[dcl]_10/NP_9:U)_10"),
        (r"(S\NP)\(S\NP)", r"(S\NP{x})\(S\NP{x})"),
    ],
)
def test_the_shape_gives_ccgbanks_indices(plain, indexed):
    category = ccgctx.parse_category(plain)
    assert read_indices(indexed, category) == default_indices(category)


def test_indices_are_read_as_written(example):
    for category in filter(lambda category: category.depth, example.dictionary.categories):
        indices = default_indices(category)
        for pattern in ("{%d}", "_%d"):
            assert read_indices(format_indices(category, indices, pattern), category) == indices


@pytest.mark.parametrize("format", ["auto", "jsonl"])
def test_an_entrys_own_indices_reach_the_parse_and_its_file(trained, tmp_path, format):
    trained("default").save(tmp_path / "model")
    analysis = ccgctx.Parser.load(tmp_path / "model").parse("Anna promised Ben to sing.")
    assert "sing.1.Anna*" in links(analysis)
    assert "sing.1.Ben*" in links(analysis.derivation)
    with (tmp_path / "out").open("w") as stream:
        ccgctx.write_analyses([analysis], stream, format)
    assert links(*ccgctx.read_treebank(tmp_path / "out")) == links(analysis)


def test_the_writers_list_them():
    analysis = ccgctx.Analysis(tree("Ann:NP [ does:AUX go:BARE ]"), "7")
    rows, record = io.StringIO(), io.StringIO()
    ccgctx.write_analyses([analysis], rows, "dependencies")
    ccgctx.write_analyses([analysis], record, "jsonl")
    assert rows.getvalue().splitlines()[:2] == ["# ID=7", "# Ann does go"]
    assert rows.getvalue().endswith("3\tgo\tS[b]\\NP\t1\t1\tAnn\tlong-range\n\n")
    assert json.loads(record.getvalue())["dependencies"][-1] == {
        "functor": 3,
        "category": r"S[b]\NP",
        "slot": 1,
        "argument": 1,
        "long_range": True,
    }


def test_f1_counts_labels_and_leaves_out_punctuation():
    gold = tree(r"[ Ann:NP [ saw:TV [ Bo:NP [ near:(NP\NP)/NP Cy:NP ] ] ] ] .:S\S")
    found = tree(r"[ Ann:NP [ [ saw:TV Bo:NP ] [ near:((S\NP)\(S\NP))/NP Cy:NP ] ] ] .:.")
    scores = ccgctx.score([gold], [found])
    assert (scores.dependency_f1, scores.unlabelled_dependency_f1) == (50, 75)
    assert scores.precision_and_recall()["dependency_f1"] == (50, 50)
    failed = replace(ccgctx.Sentence(gold.words()), failed=True)
    assert ccgctx.score([gold, gold], [gold, failed]).dependency_f1 == pytest.approx(100 * 8 / 12)
    gain = ccgctx.compare(*(ccgctx.score([gold] * 12, [each] * 12) for each in (gold, found)))
    assert gain["dependency_f1"].difference == pytest.approx(50)
    assert gain["dependency_f1"].p_value < 0.01


def test_only_gold_with_indices_judges_an_entrys_own(trained):
    parsed = trained("default").parse("Anna promised Ben to sing.")
    assert ccgctx.score([parsed.derivation], [parsed]).dependency_f1 == 100
    assert ccgctx.score([parsed], [parsed.derivation]).dependency_f1 < 100


@pytest.mark.skipif(not REFERENCE.exists(), reason="needs the C&C tools' output")
def test_agreement_with_the_candc_tools():
    files = REFERENCE / "pmb-dev.auto", REFERENCE / "pmb-dev.jsonl"
    subprocess.run([sys.executable, ROOT / "benchmarks" / "dependencies.py", *files], check=True)
