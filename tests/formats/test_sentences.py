"""Names, words and annotation survive from reader to writer, and like is scored against like."""

import io
import json
from collections import Counter
from dataclasses import replace

import pytest
from format_samples import OWLS, OWLS_AUTO, derivations, leaf, node, run, seeded, written
from hypothesis import given
from hypothesis import strategies as st

import ccgctx
from ccgctx import Analysis, InputError, Sentence, read_input, read_sentences, read_treebank
from ccgctx.formats.output import OUTPUT_FORMATS
from ccgctx.text.inputs import as_sentence
from ccgctx.treebank import TREEBANK_FORMATS

READABLE = [format for format in OUTPUT_FORMATS if format in TREEBANK_FORMATS]
UD = """# newdoc id = d1
# sent_id = owls-1
# text = We can't see At least.
# gloss = a note
1	We	we	PRON	PRP	Case=Nom	4	nsubj	4:nsubj	_
2-3	can't	_	_	_	_	_	_	_	_
2	ca	can	AUX	MD	_	4	aux	4:aux	_
3	n't	not	PART	RB	_	4	advmod	4:advmod	_
4	see	see	VERB	VB	_	0	root	0:root	Gloss=look
4.1	it	it	PRON	PRP	_	_	_	4:obj	_
5	At least	_	NOUN	NN	_	4	obj	4:obj	SpaceAfter=No
6	.	.	PUNCT	.	_	4	punct	4:punct	_

# sent_id = owls-2
1	We	we	PRON	PRP	_	2	nsubj	_	_
2	sleep	sleep	VERB	VB	_	0	root	_	_
3	in	in	ADP	IN	_	4	case	_	_
4	Rome	Rome	PROPN	NNP	_	2	obl	_	_

"""
CYCLE = "1\ta\t_\tNOUN\t_\t_\t2\tobj\t_\t_\n2\tb\t_\tNOUN\t_\t_\t1\tobj\t_\t_\n\n"


@pytest.fixture(scope="module")
def model(save):
    """Knows just the sentences of `UD`."""
    source = save("training.conllu", UD)
    path = source.with_name("ud.model")
    ccgctx.train({}, trees=read_treebank(source), burn_in=1, sweeps=2).save(path)
    return path


def rows(conllu):
    return [line.split("\t") for line in conllu.splitlines() if line and line[0] != "#"]


# Each piece means something to one format or another.
PIECES = [*"a1é猫 ~%;,()<>|\\/'\"#*=_", "e\u0301", "\t", "\xa0", "%20", "-LRB-", "-LAB-", "\\/"]
hard_text = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)
hard_words = hard_text.filter(str.strip) | st.sampled_from(["AI-LAB-2", "FAILED", "fail", "ID=1"])


@st.composite
def outputs(draw):
    """Analyses with distinct names, as a parser might give them."""
    analyses = []
    for name in draw(st.lists(hard_text | st.sampled_from("123"), max_size=3, unique=True)):
        derivation = draw(derivations).fold(
            lambda old, children: replace(
                old, children=tuple(children), word="" if children else draw(hard_words)
            )
        )
        places = st.sets(st.integers(1, len(derivation.words())))
        fallback = draw(st.sampled_from([None, "deletion", "fragments", "incomplete"]))
        for rank in range(1, draw(st.integers(1, 2)) + 1):
            analyses.append(Analysis(derivation, name, -2.5, fallback, rank, sorted(draw(places))))
    return analyses


@pytest.mark.parametrize("format", READABLE)
@seeded(80)
@given(analyses=outputs())
def test_whatever_we_write_we_read_back(save, format, analyses):
    path = save("round-trip.out", written(analyses, format))
    assert [
        (each.id, each.words, each.supertags, each.rank, each.score, each.fallback, each.unlisted)
        for each in read_sentences(path)
    ] == [
        (a.id, a.derivation.words(), a.derivation.supertags(), a.rank, -2.5, a.fallback, a.unlisted)
        for a in analyses
    ]
    if format != "supertags":
        assert list(read_treebank(path)) == analyses
    best = [(each.id, each.derivation.words()) for each in analyses if each.rank == 1]
    assert [(each.id, each.words) for each in read_input(path)] == best


@pytest.mark.parametrize("format", READABLE)
def test_equal_sentences_stay_two_sentences(save, model, format):
    parser = ccgctx.Parser.load(model)
    analyses = [parser.parse("We sleep"), parser.parse("We sleep"), *[Analysis(OWLS, "1")] * 2]
    found = read_sentences(save("twice.out", written(analyses, format)))
    assert [(each.id, each.rank) for each in found] == [("1", 1), ("2", 1), ("1.2", 1), ("1.3", 1)]


def test_a_folder_of_documents_gets_names_from_its_paths(save):
    for document in ("p00/d1", "p00/d2"):
        path = save(f"pmb/{document}/en.parse.tags", "ccg(1, t(np, 'Hi', [lemma:'hi'])).\n")
    converted = save("pmb.auto", run("convert", path.parents[2], "--format", "auto").stdout)
    found = [(each.id, each.rank) for each in read_treebank(converted)]
    assert found == [("p00-d1-en.1", 1), ("p00-d2-en.1", 1)]


def test_a_folder_uses_or_names_every_treebank_in_it(save):
    for name in ("a.auto", "b.auto.txt", "c.auto~", "d.auto.bz2"):
        text = "BZh9" if name.endswith("bz2") else f"(<L N _ _ {name[0]} N>)\n"
        folder = save(f"mixed/{name}", text).parent
    save("mixed/README", "Trees\n")
    result = run("convert", folder, "--format", "tokens")
    assert result.stdout == "a\nb\n"
    assert "but not c.auto~, d.auto.bz2;" in result.stderr


@pytest.mark.parametrize(
    ("written_word", "word"), [("AI-LAB-2", "AI-LAB-2"), ("-LAB-", "<"), ("-LAB-b-RAB-", "<b>")]
)
def test_angle_brackets_in_other_tools_auto(save, written_word, word):
    (sentence,) = read_sentences(save("angle.auto", f"(<L N _ _ {written_word} N>)"))
    assert sentence.words == [word]


def test_unlisted_words_are_marked_in_pictures():
    analysis = Analysis(OWLS, "1", unlisted=[2])
    for format in ("text", "html"):
        assert "* unlisted category" in written([analysis], format)
        assert "hunt*" in written([analysis], format)
        assert "mice*" not in written([analysis], format)
    assert json.loads(written([analysis], "jsonl"))["unlisted"] == [2]


@pytest.mark.parametrize("by_way_of", [None, "jsonl", "conllu"])
def test_parsing_conllu_keeps_all_but_heads_and_relations(save, model, by_way_of):
    path = save("input.conllu", UD)
    if by_way_of:
        path = save("between.out", run("parse", model, path, "--format", by_way_of).stdout)
    output = run("parse", model, "-", "--format", "conllu", input=path.read_bytes()).stdout
    assert output.startswith(UD[: UD.index("1\tWe")])
    assert "# sent_id = owls-2\n# text = We sleep in Rome\n" in output
    for ours, theirs in zip(rows(output), rows(UD), strict=True):
        assert [*ours[:6], ours[8]] == [*theirs[:6], theirs[8]]
        assert ours[9].startswith(theirs[9].strip("_"))
        assert ours[9].count("Supertag=") == ours[0].isdigit()
    assert [row[6] for row in rows(output)[-4:]] == ["2", "0", "2", "3"]


def test_any_treebank_is_input_for_parsing_training_and_suggesting(save, model, tmp_path):
    wanted = [(each.id, each.words) for each in read_sentences(save("input.conllu", UD))]
    for format in READABLE:
        text = run("convert", "--format", format, input=UD).stdout
        output = run("parse", model, save("input.txt", text), "--format", "jsonl").stdout
        assert [
            (each["id"], each["words"]) for each in map(json.loads, output.splitlines())
        ] == wanted
    path = save("input.conllu", UD)
    assert [tokens for _, tokens in ccgctx.read_text(path)] == [words for _, words in wanted]
    assert "nsubj" not in run("suggest", model, path).stdout
    options = "--burn-in", 1, "--sweeps", 1, "-o", tmp_path / "model"
    words = save("words.tsv", run("dictionary", path).stdout)
    assert run("train", "--dictionary", words, "--text", path, *options).exit_code == 0
    assert "nsubj" not in ccgctx.Parser.load(tmp_path / "model").model.vocabulary.words


@pytest.mark.parametrize(
    "line",
    ["% of what ?", "# 1 fan", "ID=7 is mine", "Home|News|Contact", ":- ) smile", '{ "hi" }'],
)
def test_text_that_only_resembles_a_treebank_is_text(save, line):
    found = read_input(save("corpus.pl", f"{line}\nWe sleep\n"))
    assert [each.words for each in found] == [line.split(), ["We", "sleep"]]


def test_conllu_from_text_has_true_forms_and_spaces(model):
    text = "We see At  least, cafe\u0301 and 3~5."
    output = run("parse", model, "--format", "conllu", input=text).stdout
    assert "# text = We see At least, café and 3~5.\n" in output
    assert [row[1] for row in rows(output)][:5] == ["We", "see", "At least", ",", "café"]
    assert "SpaceAfter=No" in rows(output)[2][9]
    assert "_" not in [row[3] for row in rows(output)]


def test_conllu_from_a_treebank_has_spaces_for_joiners():
    words = ["At~least", "22~May", "3~5", "a.org/~b", "~"]
    analyses = [Analysis(leaf("N", word)) for word in words]
    forms = [row[1] for row in rows(written(analyses, "conllu"))]
    assert forms == ["At least", "22 May", *words[2:]]


def test_corrections_to_our_conllu_outrank_its_derivation(save):
    text = written([Analysis(OWLS)], "conllu").replace("Supertag=N\n", "Supertag=NP\n", 1)
    path = save("corrected.conllu", text)
    assert "Owls\tNP\n" in run("dictionary", path).stdout
    assert "dictionary and score can read it" in run("convert", path).stderr


@pytest.mark.parametrize(
    "text",
    [
        "1\tWe\t_\t_\t_\t_\t_\t_\t_\t_\n2\tsleep\t_\t_\t_\t_\t_\t_\t_\t_\n",
        "# global.columns = ID FORM UPOS PARSEME:MWE\n1\tWe\tPRON\t*\n2\tsleep\tVERB\t1:VID\n",
        "0.1\tx\t_\t_\t_\t_\t_\t_\t_\t_\n1\tWe\t\t\t\t\t2\tdep\t_\t_\n2\tsleep\t\t\t\t\t0\troot\t\t\n",
        "# ID=1\n# log probability=-1.0\n1\tWe\twe\tPRP\tPRP\t_\t2\tNP\t_\t(<T S 1 2> "
        "(<L NP PRP PRP We NP>)\n2\tsleep\t_\tVB\tVB\t_\t0\tS\\NP\t_\t"
        "(<L S\\NP VB VB sleep S\\NP>) )\n",
    ],
    ids=["no heads", "plus", "empty cells", "depccg"],
)
def test_variants_of_conllu(save, model, text):
    output = run("parse", model, save("variant.txt", text), "--format", "conllu").stdout
    assert [row[1] for row in rows(output) if row[0].isdigit()] == ["We", "sleep"]
    assert {len(row) for row in rows(output)} == {10}
    assert ("PARSEME:MWE=1:VID" in output) == ("VID" in text)


def test_dependency_trees_are_converted_before_they_are_scored(save, model):
    gold = save("gold.conllu", CYCLE + UD)
    converted = save("gold.auto", run("convert", gold, "--format", "auto").stdout)
    parsed = save("parsed.auto", run("parse", model, gold, "--format", "auto").stdout)
    wanted = json.loads(run("evaluate", model, converted, "--json").stdout)
    assert wanted["dependency_accuracy"] == 100
    for command in (("evaluate", model, gold), ("score", gold, parsed), ("score", gold, converted)):
        figures = json.loads(run(*command, "--json").stdout)
        (note,) = figures.pop("notes")
        assert figures["uas"] >= figures["las"] > 0
        assert figures | dict.fromkeys(("uas", "las", "upos_accuracy")) == wanted
        assert "converted to CCG" in note
        assert "1 of 3, count only in UAS" in note
        assert note in run(*command).stdout
    both = json.loads(run("score", gold, gold, "--json").stdout)
    assert (both["sentences"], both["supertag_accuracy"], "notes" in both) == (3, None, False)
    reverse = ccgctx.score(read_sentences(converted), read_sentences(save("ud.conllu", UD)))
    assert (reverse.dependency_accuracy, len(reverse.notes)) == (100, 1)


def test_an_incomplete_root_counts_as_covered():
    predicted = [Analysis(OWLS, fallback=kind) for kind in ("incomplete", "deletion")]
    assert ccgctx.score([OWLS, OWLS], predicted).coverage == 50


def stock(number):
    """As C&C writes it. EasyCCG leaves out the backslash before a quote."""
    return rf"""ccg({number},
 ba('S[dcl]',
  lex('N','NP',
   lf({number},1,'N')),
  rp('S[dcl]\NP',
   fa('S[dcl]\NP',
    lf({number},2,'(S[dcl]\NP)/NP'),
    lex('N','NP',
     lf({number},3,'N'))),
   lf({number},4,'.')))).

w({number}, 1, 'Owls', 'owl', 'NNS', 'I-NP', 'O', 'N').
w({number}, 2, 'hunt', 'hunt', 'VBP', 'I-VP', 'O', '(S[dcl]\NP)/NP').
w({number}, 3, 'mice', 'mouse', 'NNS', 'I-NP', 'O', 'N').
w({number}, 4, '.', '.', '.', 'O', 'O', '.').
"""


@pytest.mark.parametrize(("atom", "word"), [("'n't'", "n't"), (r"'\'s'", "'s"), ("','", ",")])
def test_stock_prolog(save, atom, word):
    text = ":- multifile w/8, ccg/2, id/2.\n" + stock(1) + stock(2).replace("'mice'", atom)
    first, second = read_treebank(save("stock.out", text))
    assert first.derivation == OWLS
    assert first.sentence.column("lemma") == ["owl", "hunt", "mouse", "."]
    assert second.sentence.words == ["Owls", "hunt", word, "."]
    assert "t(n, 'Owls', 'owl', 'NNS', 'I-NP', 'O')" in written([first], "prolog")
    assert "Owls|NNS|N" in written([first], "supertags")
    assert rows(written([first], "conllu"))[0][1:5] == ["Owls", "owl", "X", "NNS"]


def test_the_meaning_banks_tags_are_kept(save):
    text = "ccg(1, t(np, 'Kim', [lemma:'kim', from:0, pos:'NNP', verbnet:['Agent','Co-Theme']]))."
    wanted = {"lemma": ["kim"], "from": ["0"], "pos": ["NNP"], "verbnet": ["[Agent,Co-Theme]"]}
    for format in ("prolog", "jsonl"):
        output = run("convert", "--format", format, input=text).stdout
        assert [each.columns for each in read_sentences(save("tags.out", output))] == [wanted]


def test_depccgs_two_step_rules_are_one_node(save):
    comma, kim = "t(comma, ',', ',', ',', 'O', 'O')", "t(np, 'Kim', 'kim', 'NNP', 'O', 'O')"
    text = (
        f"ccg(1, lx((s/s), np, lp(np, {comma}, {kim}))).\n"
        f"ccg(2, conj(np, np\\np, conj(np\\np, np, {comma}, {kim}))).\n"
    )
    children = leaf(",", ","), leaf("NP", "Kim")
    found = [each.derivation for each in read_treebank(save("depccg.pl", text))]
    assert found == [node("S/S", *children), node("NP", *children)]


def around(middle):
    return f"ID=1\n{OWLS_AUTO}\n{middle}\nID=3\n{OWLS_AUTO}\n"


@pytest.mark.parametrize(
    "text",
    [
        around("ID=2\n(<L NP NN NN fail N>)"),
        around("ID=2"),
        around("ID=2, log probability=-inf\n(<L NP POS POS FAILED NP>)"),
        f"ID=1\n{OWLS_AUTO}\nID=2\n{OWLS_AUTO}\nID=3\n",
        stock(1) + stock(3),
        stock(1) + stock(2).partition("\n\n")[2] + stock(3),
        stock(1) + "ccg(2,\n t(np, 'FAILED', 'XX', 'XX', 'XX', 'XX')).\n" + stock(3),
    ],
)
def test_another_parsers_failure_is_one_wrong_sentence(save, text):
    predicted = save("failed.out", text)
    figures = json.loads(
        run("score", save("three.auto", f"{OWLS_AUTO}\n" * 3), predicted, "--json").stdout
    )
    assert figures["coverage"] == figures["labelled_accuracy"] == pytest.approx(200 / 3)
    result = run("dictionary", predicted)
    assert len(result.stdout.splitlines()) == 4
    assert "Left out 1 sentence" in result.stderr
    left_out = Counter()
    assert len(list(read_treebank(predicted, left_out=left_out))) == 2
    assert left_out.total() == 1


def test_brackets_reach_the_sentence_or_get_a_hint(save):
    path = save("marked.txt", "[[ We sleep ]] in Rome\n")
    (sentence,) = read_input(path, brackets=True)
    assert (sentence.words, sentence.spans) == (["We", "sleep", "in", "Rome"], [(0, 2)])
    with pytest.warns(UserWarning, match="line 1: .*--brackets"):
        list(read_input(path))


def test_parse_many_names_sentences_and_skips_blank_lines(model):
    given = [*io.StringIO("We sleep\n\nWe sleep\n"), Sentence(["We"], id="x"), Sentence(["We"])]
    parser = ccgctx.Parser.load(model)
    assert [each.id for each in parser.parse_many(given)] == ["1", "3", "x", "5"]
    with pytest.raises(InputError, match="an empty sentence"):
        parser.parse("")


def test_a_blank_line_among_supertags_is_a_failure(save):
    line = written([Analysis(OWLS)], "supertags").splitlines()[1]
    predicted = read_sentences(save("blank.stagged", f"{line}\n\n{line}\n"))
    assert ccgctx.score([OWLS] * 3, predicted).supertag_accuracy == pytest.approx(200 / 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\tWe\twe\tPRP\t2\tnsubj\n", "line 1: CoNLL-U has 10 columns"),
        ("# sent_id = 1\n1 We we PRON _ _ 0 root _ _\n", "line 2: CoNLL-U has 10 columns"),
        ('<?xml version="1.0"?>\n<root/>\n', "this is XML"),
    ],
)
def test_annotation_that_cannot_be_read_is_not_parsed_as_text(model, text, message):
    result = run("parse", model, input=text)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_an_input_comment_is_not_mistaken_for_ours(save, model):
    output = run("parse", model, "--format", "conllu", input=f"# rank = high\n{UD}").stdout
    assert "# input_rank = high" in output
    assert len(list(read_treebank(save("ranks.conllu", output)))) == 2


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        (Sentence(["Owls"], columns={"lemma": ["owl\n"]}), "a tab or a line break"),
        (Sentence("owls"), "words are a list"),
        (Sentence(["Owls", "hunt"], columns={"pos": ["NNS"]}), "'pos' has 1 values for 2 words"),
    ],
)
def test_a_misshapen_sentence_is_refused(sentence, reason):
    with pytest.raises(InputError, match=reason):
        as_sentence(sentence, str.split)
