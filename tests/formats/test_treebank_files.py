import gzip
import re
from pathlib import Path

import pytest
from format_samples import OWLS, OWLS_AUTO, leaf, node, run, written

from ccgctx._util.errors import InputError
from ccgctx.formats.dictionaries import read_dictionary
from ccgctx.text.analysis import Analysis
from ccgctx.treebank import extract_dictionary, read_sentences, read_supertagged, read_treebank

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the corpora in ../shared")

PROLOG = r"""
ccg(1,{note}
 ba(s:dcl,
  lx(np, n, t(n, 'Owls', {tags})),
  rp(s:dcl\np,
   fa((s:dcl\np), t((s:dcl\np)/ np:nb, hunt, {tags}), lx(np, n, t(n,mice,{tags}))),
   t({stop}, '.', {tags})))).
"""
DIRECTIVES = "% a parser wrote this\n:- op(601, xfx, (\\)).\n:- multifile ccg/2, id/2.\n"
SAME_DERIVATION = {
    "ccgbank.auto": f"ID=wsj_0001.1 PARSER=GOLD NUMPARSE=1\n{OWLS_AUTO} \n",
    "easyccg.auto": f"ID=1\n{OWLS_AUTO.replace('_ _', 'POS POS').replace(') )', '))')}\n",
    "easyccg-extended.auto": "ID=1\n"
    + r"(<T S[dcl] ba 1 2> (<T NP lex 0 1> (<L N Owls owl NNS O O N>) ) (<T S[dcl]\NP rp 0 2> "
    + r"(<T S[dcl]\NP fa 0 2> (<L (S[dcl]\NP)/NP hunt hunt VB O O (S[dcl]\NP)/NP>) "
    + r"(<T NP lex 0 1> (<L N mice mouse NNS O O N>) ) ) (<L . . . . O O .>) ) )",
    "depccg.auto": f"ID=1, Prob=-0.5\n{OWLS_AUTO}\n",
    "ud2ccg.auto": f"ID=a-1 PARSER=GOLD\n{OWLS_AUTO.replace(' N>', ' N{12}>')}\n",
    "windows.auto": f"\ufeffID=1\r\n{OWLS_AUTO}\r\n\r\n",
    "candc.pl": DIRECTIVES
    + PROLOG.format(note="", tags=r"'\'s', 'NN', 'I-NP', 'O'", stop="period")
    + "id(1, [1]).\n",
    "easyccg.pl": DIRECTIVES + PROLOG.format(note="", tags="'''s','NN','O','O'", stop="period"),
    "en.parse.tags": PROLOG.format(note="", tags="[lemma:')', verbnet:['A','B']]", stop="."),
    "tut.pro.txt": PROLOG.format(note="   %%% 'A-1'", tags=";,'%'", stop="'.'"),
}


def untagged(auto):
    return re.sub(r"(<L \S+) \S+ \S+", r"\1 _ _", auto)


@pytest.mark.parametrize("rename", ["{}", "{}.gz", "{}.out"])
@pytest.mark.parametrize("name", SAME_DERIVATION)
def test_derivations_from_each_tool(save, name, rename):
    path = save(rename.format(name), SAME_DERIVATION[name])
    assert [analysis.derivation for analysis in read_treebank(path)] == [OWLS]
    assert untagged(run("convert", path, "--format", "auto").stdout).splitlines()[1:] == [OWLS_AUTO]


def test_ccgbank_escapes_and_conjuncts(save):
    text = r"(<T NP[conj] 1 2> (<L conj CC CC -LRB- conj>) (<L NP CD CD 1\/2 NP_3>) )"
    (analysis,) = read_treebank(save("escapes.auto", text))
    assert analysis.derivation == node(r"NP\NP", leaf("conj", "("), leaf("NP", "1/2"))


def test_prolog_with_bare_commas_and_degrees(save):
    text = "ccg(1, gfc(n, 2, t(,, ',', []), t(n, ,, x))).\n"
    (analysis,) = read_treebank(save("bare.pl", text))
    assert analysis.derivation == node("N", leaf(",", ","), leaf("N", ","))


def test_a_repeated_identifier_is_an_n_best_list_only_for_the_same_words(save):
    text = f"ID=1, Prob=-1\n{OWLS_AUTO}\nID=1, Prob=-2\n{OWLS_AUTO}\nID=1\n(<L N _ _ x N>)\n"
    found = [(each.id, each.rank, each.score) for each in read_treebank(save("n.auto", text))]
    assert found == [("1", 1, -1), ("1", 2, -2), ("1", 1, None)]


def test_folders_are_read_in_order_with_empty_and_unrelated_files(save):
    for name in ("10/a.auto", "2/a.auto.gz", "2/.hidden.auto"):
        save(f"sections/{name}", f"(<L N _ _ {name} N>)\n")
    save("sections/2/empty.auto", "")
    folder = save("sections/README", "Sections\n").parent
    assert [each.words for each in read_sentences(folder)] == [["2/a.auto.gz"], ["10/a.auto"]]
    save("sections/p00/en.parse.tags", "")
    save("sections/p01/en.parse.tags", SAME_DERIVATION["en.parse.tags"])
    assert "holds both auto and prolog" in run("convert", folder).stderr
    assert "mice\tN" in run("dictionary", folder, "--input-format", "prolog").stdout


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.stagged", "# made by a|tagger\n#\n\n#|#|N/N ||SYM|N\n"),
        ("a.txt", "#|#|N/N ||SYM|N\n"),
        (
            "a.conll",
            "### made by a script\n# newdoc id = p01/d1\n# tok:gold\tsem:gold\tcat:gold\n"
            "# raw sent = # |\n#\tIST\tn/n\n|\tCON\tn\n",
        ),
    ],
)
def test_supertags_without_derivations(save, name, text):
    path = save(name, text)
    assert [(each.words, each.heads) for each in read_sentences(path)] == [(["#", "|"], None)]
    assert run("dictionary", path).stdout == "#\tN/N\n|\tN\n"
    assert '"supertag_accuracy": 100.0' in run("score", path, path, "--json").stdout
    assert "supertags but no derivations" in run("convert", path).stderr


def conllu(*rows):
    """Each row is an index, form, part of speech, head and relation."""
    return "".join("{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(*row) for row in rows) + "\n"


DEPENDENCIES = "# sent_id = s1\n" + conllu(
    ("1-2", "They're", "_", "_", "_"),
    (1, "They", "PRON", 3, "nsubj"),
    (2, "'re", "AUX", 3, "aux"),
    (3, "counting", "VERB", 0, "root"),
    ("3.1", "up", "ADP", "_", "_"),
    (4, "10 000", "NUM", 3, "obj"),
)


def test_conllu_with_multiword_tokens_empty_nodes_and_spaces(save):
    path = save("gold.conllu", DEPENDENCIES.rstrip())
    (sentence,) = read_sentences(path)
    assert (sentence.id, sentence.heads, sentence.supertags) == ("s1", [3, 3, 0, 3], None)
    assert sentence.words == ["They", "'re", "counting", "10 000"]
    assert [each.derivation.words() for each in read_treebank(path)] == [sentence.words]
    assert "10~000\tNP\n" in run("dictionary", path).stdout
    predicted = save("predicted.auto", run("convert", path, "--format", "auto").stdout)
    assert '"dependency_accuracy": 100.0' in run("score", path, predicted, "--json").stdout


def test_sentences_that_cannot_be_converted_are_reported(save):
    cycle = conllu((1, "a", "NOUN", 2, "obj"), (2, "b", "NOUN", 1, "obj"))
    path = save("cycle.conllu", DEPENDENCIES + cycle)
    for command in ("convert", "dictionary"):
        assert "Left out 1 sentence: " in run(command, path).stderr
    with pytest.warns(UserWarning, match="Converted 1 of 2"):
        assert len(list(read_treebank(path))) == 1
    assert run("convert", save("only-cycle.conllu", cycle)).exit_code == 1


def test_our_own_conllu_keeps_its_supertags(save):
    path = save("ours.conllu", written([Analysis(OWLS)], "conllu"))
    assert [each.supertags for each in read_supertagged(path)] == [OWLS.supertags()]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.auto", f"ID=1\n{OWLS_AUTO[:-2]}", "line 2: the line ends before"),
        ("a.auto", f"{OWLS_AUTO} )", "line 1: a closing bracket too many"),
        ("a.auto", "(<T N 0 2> (<L N _ _ a N>) )", "line 1: a branch N claims 2 children"),
        ("a.auto", "(<T N 0 2> (<L N a N>) (<L N _ _ b N>) )", "line 1: a leaf must be"),
        ("a.auto", "\n(<L N/ _ _ a N/>)", "line 2: malformed category 'N/' at column 3"),
        ("a.pl", "ccg(1,\n t(n, 'a, x)).", "line 2: a quote is never closed"),
        ("a.pl", "ccg(1,\n fa(n,\n  t(n, a, x),\n", "line 3: the file ends inside"),
        ("a.pl", "ccg(1, fa(n, t(n, a), t(n, b), t(n, c))).", "line 1: .*one or two children"),
        ("a.stagged", "Owls|NNS hunt|VB", r"line 1: expected word\|POS\|category"),
        ("a.conllu", conllu((1, "a", "X", 0, "root"))[:-1] * 2, "line 2: expected word 2"),
        ("a.conllu", conllu((1, "a", "X", 2, "root")), "line 1: the head of 'a' lies outside"),
        ("a.conllu", "1 a _ X _ _ 0 root _ _\n", "line 1: CoNLL-U has 10 columns"),
        ("a.jsonl", '{"words": ["a"]}', "line 1: expected the lists"),
        ("a.txt", "Owls hunt mice.\n", "not a treebank in a known format"),
    ],
)
def test_errors_name_the_place_and_the_cause(save, name, text, message):
    path = save(name, text)
    with pytest.raises(InputError, match=f"{name}.*{message}") as error:
        list(read_sentences(path))
    result = run("score", path, path)
    assert (result.exit_code, result.stderr) == (1, f"Error: {error.value}\n")


def test_convert_reads_standard_input_and_compresses(tmp_path):
    output = tmp_path / "owls.auto.gz"
    run("convert", "--format", "auto", "-o", output, input=SAME_DERIVATION["candc.pl"])
    assert OWLS_AUTO in untagged(gzip.decompress(output.read_bytes()).decode())


def test_convert_never_damages_a_file(save):
    good, bad = save("kept/good.auto", OWLS_AUTO), save("kept/bad.auto", f"{OWLS_AUTO}\n(<T")
    assert "an input file" in run("convert", good, "-o", good).stderr
    assert run("convert", bad, "-o", good).exit_code == 1
    assert good.read_text() == OWLS_AUTO
    assert sorted(good.parent.iterdir()) == [bad, good]


@needs_shared
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("candc-boxer.pl", 5),
        ("ccg-tut.pro.txt", 2),
        ("ccgweb-italian.parse.tags", 50),
        ("easyccg-boxer.pl", 5),
        ("pmb-document.parse.tags", 2),
        ("pmb-layers.conll", 17),
        ("ud2ccg.auto", 20),
        ("depccg-cat-dict.txt", 4569),
        ("nltk-english.lexicon", 26),
        ("nltk-spanish.lexicon", 34),
        ("ud2ccg.lexicon", 150),
    ],
)
def test_files_written_by_other_tools(name, size):
    path = SHARED / "formats" / name
    if "dict" in name or "lexicon" in name:
        assert read_dictionary(path).entry_count == size
    else:
        assert len(list(read_sentences(path))) == size


@needs_shared
@pytest.mark.parametrize(
    ("source", "thousands"), [("pmb-en/source.stagged", 2), ("ud-en/source.auto", 25)]
)
def test_the_benchmark_dictionaries_are_reproduced(source, thousands):
    path = SHARED / "corpora" / source
    published = read_dictionary(path.with_name(f"dict-{thousands}k.tsv"))
    assert extract_dictionary(read_sentences(path), 1000 * thousands) == published
