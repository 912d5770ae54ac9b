import io
from dataclasses import replace

import pytest
from format_samples import OWLS, OWLS_AUTO, leaf, node, written

from ccgctx import Derivation, parse_category
from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_DERIVATION_DEPTH
from ccgctx.formats.output import OUTPUT_FORMATS, write_analyses
from ccgctx.grammar.drawing.html import _levels
from ccgctx.text.analysis import Analysis

ANALYSIS = Analysis(OWLS, "7", -3.5)


def test_text():
    assert written([ANALYSIS], "text").splitlines() == [
        "Sentence 7, score -3.50",
        "Owls       hunt       mice  .",
        "----  --------------  ----  -",
        r" N    (S[dcl]\NP)/NP   N    .",
        "---U                  ---U",
        " NP                    NP",
        "      ------------------->",
        r"           S[dcl]\NP",
        "      ----------------------P",
        r"             S[dcl]\NP",
        "----------------------------<",
        "           S[dcl]",
        "",
    ]


def test_text_aligns_wide_characters_and_wide_categories():
    wide = node("S", node(r"S/(S\NP)", leaf("NP", "猫")), leaf(r"S\NP", "睡觉"))
    assert str(wide).splitlines()[:5] == [
        "   猫     睡觉",
        "--------  ----",
        r"   NP     S\NP",
        "-------T",
        r"S/(S\NP)",
    ]


def test_text_too_wide_for_a_terminal_is_an_outline():
    long = node("N", leaf("N/N", "a" * 60), leaf("N", "b" * 60))
    assert str(long).splitlines() == ["N  >", f"| N/N  {'a' * 60}", f"| N  {'b' * 60}"]


def test_text_spells_out_terminal_codes():
    assert str(leaf("N", "\x1b[2J")).startswith(r"\x1b[2J")


def test_auto():
    header = "ID=7 PARSER=CCGCTX NUMPARSE=1 SCORE=-3.5000"
    assert written([ANALYSIS], "auto") == f"{header}\n{OWLS_AUTO}\n"
    assert " -LRB- LRB>)" in written([Analysis(leaf("LRB", "("))], "auto")


def test_conllu():
    text = written([ANALYSIS, replace(ANALYSIS, rank=2)], "conllu")
    first, second, end = text.split("\n\n")
    assert first.splitlines()[:2] == ["# sent_id = 7", "# text = Owls hunt mice ."]
    assert second.startswith("# sent_id = 7-2\n")
    assert end == ""
    rows = [line.split("\t") for line in first.splitlines() if line[0] != "#"]
    assert [(row[1], row[6], row[7]) for row in rows] == [
        ("Owls", "2", "dep"),
        ("hunt", "0", "root"),
        ("mice", "2", "dep"),
        (".", "2", "dep"),
    ]


def test_prolog():
    derivation = node(r"NP\NP", leaf("conj", "a\\b"), node("NP", leaf("NP", "'s"), leaf(",", ",")))
    assert written([Analysis(derivation, "x")], "prolog").splitlines()[-7:] == [
        "ccg(1,",
        r" conj(np\np, np,",
        r"  t(conj, 'a\\b', 'a\\b', '_', 'O', 'O'),",
        "  rp(np,",
        r"   t(np, '\'s', '\'s', '_', 'O', 'O'),",
        "   t(comma, ',', ',', ',', 'O', 'O')))).",
        "",
    ]


def test_an_arc_clears_those_under_it():
    assert _levels([(4, 1), (3, 2), (4, 3), (4, 4), (4, 5)]) == [2, 1, 1, 0, 1]
    assert _levels([(1, 3), (2, 4)]) == [1, 2]


@pytest.mark.parametrize("format", OUTPUT_FORMATS)
class TestEveryFormat:
    def test_flags_fallbacks_and_names_the_line(self, format):
        if format == "tokens":
            assert written([ANALYSIS, replace(ANALYSIS, rank=2)], format) == "Owls hunt mice .\n"
            return
        if format == "marked":  # training text, which has no place for a name or a flag
            text = written([ANALYSIS, replace(ANALYSIS, rank=2)], format)
            assert text.startswith("[[Owls :: N]] [[hunt :: ")
            assert text.endswith("[[. :: .]]\n\n")
            assert text.count("Owls") == 1
            return
        if format == "logic":
            with pytest.warns(UserWarning, match="sentence 9876: no complete parse"):
                written([Analysis(OWLS, "9876", -54.25, "fragments")], format)
            return
        text = written([Analysis(OWLS, "9876", -54.25, "fragments")], format)
        assert all(part in text for part in ("9876", "-54.25", "fragments"))
        assert "fragments" not in written([ANALYSIS], format)

    def test_writes_each_sentence_before_asking_for_the_next(self, format):
        stream = io.StringIO()

        def analyses():
            for word in ("first", "second"):
                yield Analysis(leaf("N", word))
                assert word in stream.getvalue()

        write_analyses(analyses(), stream, format)

    def test_writes_the_deepest_derivation(self, format):
        derivation = leaf("N", "end")
        for _ in range(MAX_DERIVATION_DEPTH):
            derivation = node("N", leaf("N/N", "very"), derivation)
        assert written([Analysis(derivation)], format).count("very") >= MAX_DERIVATION_DEPTH


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(InputError, match="text, auto, conllu"):
        written([], "pdf")


def test_nltk_tree_and_graph():
    tree, graph = OWLS.to_nltk(), OWLS.to_dependency_graph()
    assert tree.label() == "S[dcl]"
    assert tree.pos()[1] == ("hunt", r"(S[dcl]\NP)/NP")
    assert str(graph.tree()) == "(hunt Owls mice .)"
    assert graph.to_conll(4).splitlines()[0] == "Owls\tN\t2\tdep"


def test_notebooks_get_a_fragment_with_its_style():
    for drawn in (OWLS._repr_html_(), ANALYSIS._repr_html_()):
        assert drawn.startswith("<style>")
        assert drawn.count("<path") == 4
        assert "<body" not in drawn
    assert "Sentence 7" in ANALYSIS._repr_html_()


def test_bare_derivations_are_written_and_a_single_one_is_refused():
    owls = Derivation(parse_category("NP"), (), "Owls")
    stream = io.StringIO()
    write_analyses([owls, owls], stream, "supertags")
    assert stream.getvalue() == "# ID=1\nOwls|_|NP\n# ID=2\nOwls|_|NP\n"
    with pytest.raises(InputError, match="a list of analyses"):
        write_analyses(owls, stream)
