import warnings
from pathlib import Path

import pytest
from format_samples import OWLS_AUTO, run

from ccgctx._util.errors import InputError, InputWarning
from ccgctx.formats.dictionaries import read_dictionary
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.parser import Parser

CLEAN = Dictionary({"the": "NP/N", "saw": ["N", r"(S\NP)/NP"]})
VERB = r"(S\NP)/NP"

SAME_DICTIONARY = {
    "repeated words": f"the\tNP/N\nsaw\tN\nsaw\t{VERB}\nsaw\tN\n",
    "several columns": f"the\tNP/N\nsaw\tN\t{VERB}\n",
    "spaces in a cell": f"the\tNP/N\nsaw\tN {VERB}\n",
    "commas in a cell": f"the\tNP/N\nsaw\tN, {VERB}\n",
    "bars in a cell": f"the\tNP/N\nsaw\tN | {VERB}\n",
    "padding": f"the   \t   NP/N\t\t\n  saw\t\tN  \nsaw\t{VERB}",
    "typed with spaces": "the  NP / N\nsaw N ( S \\ NP ) / NP\n",
    "as in a textbook": f"the := NP/N\nsaw := N, {VERB}\n",
    "typed with colons": f"the: NP/N\nsaw : N\nsaw: {VERB}\n",
    "a forgotten comma": f"the, NP/N\nsaw N\nsaw, {VERB}\n",
    "Italian heading": f"PAROLA;CATEGORIA\nthe;NP/N\nsaw;N;{VERB}\n",
    "other spellings": "the\tNP[nb]/N{12}\nsaw\tn\nsaw\t((s:X\\np)/np)\n",
    "commas": f"the,NP/N,\nsaw,N,{VERB}\n",
    "commas and spaces": f"the, NP/N\nsaw, N, {VERB}\n",
    "semicolons": f"the;NP/N\nsaw;N, {VERB}\n",
    "all quoted": f'"the","NP/N"\n"",""\n"saw","N; {VERB}"\n',
    "quoted and padded": f'"the" , NP/N\n"saw" , "N {VERB}" \n',
    "quoted with tabs": f'"the"\t"NP/N"\n""\t""\n"saw"\t"N {VERB}"\n',
    "Excel": f"\ufeffWord;Category\r\nthe;NP/N\r\n;\r\nsaw;N\r\nsaw;{VERB}\r\n;\r\n",
    "old Mac": f"the,NP/N\rsaw,N\rsaw,{VERB}\r",
    "title": f"sep=,\nMy words,\nSaved,2024-01-31\n,\nword,category\nthe,NP/N\nsaw,N {VERB}\n",
    "margin": f",,\n,word,category\n,the,NP/N\n,saw,N {VERB}\n",
    "other order": f"POS,Supertag,Token\nDT,NP/N,the\nNN,N,saw\nVB,{VERB},saw\n",
    "notes": f'word,category,pos,note\nthe,NP/N,DT,"two\nlines"\nsaw,N {VERB},NN,a tool\n',
    "numbered headings": f"word\tcategory 1\tcategory 2\nthe\tNP/N\nsaw\tN\t{VERB}\n",
    "columns past the heading": f"word,category,\nthe,NP/N,\nsaw,N,{VERB}\n",
    "joined tables": f"the\tNP/N\nword\tcategory\nsaw\tN\nword\tcategory\nsaw\t{VERB}\n",
    "unfilled rows": f"word\tcategory\tnote\nthe\tNP/N\t9\nowl\t\t4\nsaw\tN {VERB}\t2\n",
    "comment": f"# nouns and verbs\nthe\tNP/N\nsaw\tN\t{VERB}\n",
    "comments": f"# Nouns and verbs\n# NOUNS\n#\n#Dets\nthe\tNP/N # det\nsaw\tN\t{VERB}\t# a, b\n",
    "comments among spaces": f"# NOUNS\n# ---\n#1 and/or\nthe NP/N # det\nsaw N {VERB} #(two)\n",
    "comments among commas": f"# Nouns, verbs\nthe,NP/N,# det\nsaw,N,{VERB}\n# owl,N\n",
    "an entry commented out": f"# owl\tN\n# NP\nthe\tNP/N\nsaw\tN\t{VERB}\n",
    "C&C's header": f"# made by these command(s):\n#   bin/train -m /a/s\n\nthe NP/N\nsaw N {VERB}",
    "a commented header": f"# word\tPOS\tcategory\nthe\tDT\tNP/N\nsaw\tNN\tN {VERB}\n",
    "commas between categories": f"the NP/N, NP/N\nsaw N, {VERB}\n",
    "NLTK without spaces": f"the=>NP/N\nsaw=>N\nsaw=>{VERB}\n",
    "NLTK": ":- S, NP, N # atoms\nIV :: S\\NP\nthe => NP/N {\\x.x}\nsaw => N\nsaw => IV/NP\n",
}


@pytest.fixture
def read_both_ways(save, tmp_path):
    """Reads a dictionary by the API and by `train`, which must agree."""

    def read(path):
        dictionary = read_dictionary(path)
        text, model = save("raw.txt", "\n".join(dictionary)), tmp_path / "model"
        quick = ["--preset", "paper", "--burn-in", 0, "--sweeps", 1, "--tokenized"]
        run("train", "--dictionary", path, "--text", text, "-o", model, *quick)
        assert Parser.load(model).dictionary == dictionary
        return dictionary

    return read


@pytest.mark.parametrize("layout", SAME_DICTIONARY)
def test_layouts(save, read_both_ways, layout):
    assert read_both_ways(save("words.txt", SAME_DICTIONARY[layout])) == CLEAN
    assert read_dictionary(save("words.csv.gz", SAME_DICTIONARY[layout])) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        '#\tN\n,\t,\n"\tLQU\n"\tRQU\nNA\tN\nnull\tN\n',
        '#\tN\n","\t","\n""""\tLQU\n""""\tRQU\nNA\tN\nnull\tN\n',
        '#,N\n",",","\n"""",LQU\n"""",RQU\nNA,N\nnull,N\n',
        '#,N\n,,,\n",LQU\n",RQU\n"NA",N\nnull,N\n',
        '#;N\n,;,\n"""";LQU RQU\nNA;N\nnull;N\n',
        '# N\n, ,\n" LQU RQU\nNA N\nnull N\n',
    ],
)
def test_words_that_look_like_syntax(save, read_both_ways, text):
    assert read_both_ways(save("odd.txt", text)) == Dictionary(
        {"#": "N", ",": ",", '"': ["LQU", "RQU"], "NA": "N", "null": "N"}
    )


@pytest.mark.parametrize("heading", ["", "word\tcategory\n"])
def test_ordinary_words_are_never_unescaped(save, heading):
    listed = ["'s", "'70", "=", "text:", "text:book", "word"]
    text = heading + "".join(f"{word}\tN\n" for word in listed)
    assert list(read_dictionary(save("plain.tsv", text))) == listed


@pytest.mark.parametrize(
    "text",
    [
        "owl   \t    N\t\t1200\n",
        "owl\tN\t1000\nowl\tN\t200\n",
        'word,count,category\nowl,"1,200",N\n',
        "word;category;count\nowl;N;1\xa0200\n",
        "word;category;count\nowl;N;1200,0\n",
        "word\tcategory\tfrequency\nowl\tN\t1200\n",
        "Word,Counts,Category\nowl,1200,N\n",
        "owl N 1200 # from the corpus\n",
        "owl   N   0.25   0.5   1200\n",
    ],
)
def test_counts(save, text):
    assert read_dictionary(save("counts.txt", text)) == Dictionary({"owl": {"N": 1200}})


@pytest.mark.parametrize("delimiter", "\t,;")
def test_quoted_cells_may_hold_line_breaks_and_tabs(save, delimiter):
    text = '"New\nYork",NP\n"hot\tdog",N\nNew~York,NP\n'.replace(",", delimiter)
    assert list(read_dictionary(save("sheet.txt", text))) == ["New~York", "hot~dog"]
    with pytest.raises(InputError, match="line 5: malformed"):
        read_dictionary(save("sheet.txt", f"{text}owl{delimiter}N/\n"))


def test_a_comma_is_a_category_only_for_punctuation(save):
    found = read_dictionary(save("marks.tsv", ",\tconj , N/N\nand\tconj , N/N\n"))
    assert found == Dictionary({",": ["conj", ",", "N/N"], "and": ["conj", "N/N"]})


def test_nltk_coordinators_and_families(save, read_both_ways):
    text = ":- S, NP\n  VP :: S\\NP\n  and => var\\.,var/.,var\n  fast => VP\\VP\n  # => NP\n"
    assert read_both_ways(save("g.lexicon", text)) == Dictionary(
        {"and": "conj", "fast": r"(S\NP)\(S\NP)", "#": "NP"}
    )


def test_files_merge_and_may_be_unfilled(save):
    first, second = save("1.tsv", "the\tNP/N\nsaw\tN\n"), save("2.csv", f"saw,{VERB}\n")
    assert read_dictionary(first, second, save("3.csv", "word,category\nowl,\n")) == CLEAN


def test_another_encoding(save):
    path = save("wide.txt", "café\tN\n".encode("utf-16"))
    assert list(read_dictionary(path, encoding="utf-16")) == ["café"]
    with pytest.raises(InputError, match=r"wide\.txt, line 1: .*--encoding"):
        read_dictionary(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("the\tNP/N\n\nsaw\t(S\\NP/NP\n", r"line 3: malformed category '\(S\\NP/NP' at column 9"),
        ("the,NP/N\nsaw,S//NP\n", "line 2: malformed category 'S//NP' at column 3"),
        ("the\tNP/N\nowl\tN\nsaw\n", "line 3: 'saw' has no category"),
        ("the\tNP/N\n\tN\n", "line 2: 'N' has no word"),
        ("the\tNP/N\nowl\tN\ta bird\n", "line 2: 'a bird' looks like a heading or a note"),
        ("sana;luokka\nse;NP/N\n", "line 1: 'luokka' looks like a heading"),
        ("The owls hunt at night .\n", "line 1: 'owls' looks like a heading or a note"),
        ("owl\t3\tN\n", "line 1: expected a category, not '3'"),
        ("owl\tN\t1.200\n", "line 1: the count 1.200 could have thousands or decimals"),
        ("owl\tN\t-1\n", "line 1: the count of 'owl' must be"),
        ("the\tNP/N\ndog\tNN\tN\n", "line 2: 'NN' looks like .* a part of speech"),
        ("the,DT,NP/N\n", "line 1: 'DT' looks like .* a part of speech"),
        ("a NP/N\nhot dog N\n", "line 2: 'dog' looks like .* more of the word"),
        ("word category\nNEW YORK NP\n", "line 2: 'YORK' looks like .* more of the word"),
        (":- S, NP\nowl => Noun\n", "line 2: 'Noun' is neither a family nor an atom"),
        ("\n", "no entries"),
    ],
)
def test_errors_name_the_place_and_the_cause(save, text, message):
    with pytest.raises(InputError, match=rf"bad\.txt\b.*{message}"):
        read_dictionary(save("bad.txt", text))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("a\tNP/NN", r"nothing yields NN; did you mean N\?"),
        ("ate\t(S\\NP)/PN", r"nothing yields PN; did you mean NP\?"),
        ("red\tNN/NN", "nothing yields NN"),
        ("a\tNPP/N", r"nothing takes NPP; did you mean [NP]P\?"),
        ("dog\tNOUN", "nothing takes NOUN$"),
        ("ran\tS[dlc]\\NP", r"S\[dlc\] has an unusual feature; did you mean dcl\?"),
    ],
)
def test_typing_errors_are_reported_with_their_line(save, entry, message):
    path = save("typed.tsv", f"owl\tN\nhunts\tS[dcl]\\NP\n{entry}\n")
    with pytest.warns(InputWarning, match=rf"typed\.tsv, line 3: {message}") as caught:
        assert len(read_dictionary(path)) == 3
    assert len(caught) == 1


def test_sound_dictionaries_raise_no_doubt(save):
    root = Path(__file__).parents[2]
    shared = root.parent / "shared"
    real = [*root.glob("corpora/*/*.tsv"), *shared.glob("*/*dict*"), *shared.glob("*/*.lexicon")]
    sheet = "word,category,candidates,reason,frequency,example\nsing,VP,N,unknown,7,we sing\n"
    with warnings.catch_warnings(action="error"):
        for path in [*real, *shared.glob("corpora/*/dict-*.tsv")]:
            assert read_dictionary(path)
        # One file may yield what another takes, and `suggest`'s frequencies are not counts.
        merged = read_dictionary(save("1.tsv", "can\t(T\\NP)/VP\n"), save("2.csv", sheet))
    assert list(merged["sing"].values()) == [0]


def test_columns_that_are_not_read_are_named(save):
    path = save("wide.csv", "word,category,weight,notes,spare,\nowl,N,3,a bird,,x\n")
    with pytest.warns(InputWarning) as caught:
        assert read_dictionary(path) == Dictionary({"owl": "N"})
    named = [str(each.message).partition("line 1: ")[2].partition(" is ")[0] for each in caught]
    assert named == ["column 'weight'", "column 6"]


def test_features_on_a_family_are_dropped_as_in_nltk(save):
    path = save("g.lexicon", ":- S, NP, N\nDet :: NP/N\nthe => Det[sg]\nyes=>S\n")
    with pytest.warns(InputWarning, match=r"line 3: Det\[sg\] is read as Det"):
        assert read_dictionary(path) == Dictionary({"the": "NP/N", "yes": "S"})


def test_a_workbook_is_named_as_such(save):
    with pytest.raises(InputError, match="save the sheet as CSV"):
        read_dictionary(save("words.xlsx", b"PK\x03\x04"))


def test_lookup_falls_back_on_case_quotes_accents_and_brackets():
    entries = dict.fromkeys(["us", "US", "McCoy", "n't", "l’", "café", "-LRB-", "New York"], "N")
    find = Dictionary(entries).find
    assert [find(word) for word in ("US", "Us", "MCCOY", "N’T", "l'", "cafe\u0301", "(")] == [
        *("US", "us", "McCoy", "n't", "l’", "café", "(")
    ]
    assert find("new~york") == "New~York"
    assert find("cafe") is None


def test_the_dictionary_command(save, tmp_path):
    treebank = save("owls.auto", f"{OWLS_AUTO}\n{OWLS_AUTO}\n(<L N _ _ voles N>)\n")
    lines = [".\t.", "Owls\tN", "hunt\t(S[dcl]\\NP)/NP", "mice\tN"]
    assert run("dictionary", treebank).stdout.splitlines() == [*lines, "voles\tN"]
    output = tmp_path / "words.tsv"
    run("dictionary", treebank, "--tokens", 8, "--counts", "-o", output)
    assert output.read_text().splitlines() == [f"{line}\t2" for line in lines]
    assert "no sentence within 3 tokens" in run("dictionary", treebank, "--tokens", 3).stderr


@pytest.mark.parametrize("line", [r"and (X\X)/X", r"and (var\var)/var", r"and => X\X/X"])
def test_a_textbook_coordinator_is_conj(tmp_path, line):
    (tmp_path / "words").write_text(line)
    assert read_dictionary(tmp_path / "words") == Dictionary({"and": "conj"})


def test_a_modifier_does_not_yield_the_atom_that_it_modifies(tmp_path):
    (tmp_path / "words").write_text("runs S\\NP\nin (VP\\VP)/NP\n")
    with pytest.warns(InputWarning, match="line 2: nothing yields VP"):
        read_dictionary(tmp_path / "words")


def test_a_feature_bundle_needs_no_quotes_between_commas(tmp_path):
    (tmp_path / "words").write_text('she,NP[sg,fem],2\n"ran",S\\NP[num=sg, per=3]\n[,LRB\n],RRB\n')
    assert read_dictionary(tmp_path / "words") == Dictionary(
        {"she": {"NP[sg,fem]": 2}, "ran": r"S\NP[num=sg,per=3]", "[": "LRB", "]": "RRB"}
    )
