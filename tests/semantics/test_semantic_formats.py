import io
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from trees import tree

import ccgctx
from ccgctx import Analysis, InputError, Sentence

OWLS = tree("[ [ Owls:N > NP ] [ [ hunt:TV often:ADV > TV ] mice:NP ] ] .:.")
WORDS = ["50%", "a_b", r"\input", "{", "$#&^~", "[x]", "<b>", '"', "--", "猫", "é", "\x07"]
AWKWARD = tree("".join(f"[ {word}:N/N " for word in WORDS) + "end:N" + " ]" * len(WORDS))
TAGGED = Sentence(
    OWLS.words(),
    id="first one",
    columns={
        "lemma": ["owl", "hunt", "often", "mouse", "."],
        "pos": ["NNS", "VBP", "RB", "NNS", "."],
    },
)
BATCH = [
    Analysis(OWLS, TAGGED, -1.5),
    Analysis(OWLS, TAGGED, -2.5, rank=2),
    Analysis(AWKWARD, "2", fallback="fragments", unlisted=[3]),
]


def written(analyses, format):
    stream = io.StringIO()
    ccgctx.write_analyses(analyses, stream, format)
    return stream.getvalue()


@pytest.mark.parametrize("format", ["xml", "jigg"])
class TestXml:
    def test_round_trip(self, tmp_path, format):
        (tmp_path / "out.xml").write_text(written(BATCH, format), "utf-8")
        again = list(ccgctx.read_treebank(tmp_path / "out.xml"))
        assert again == BATCH
        assert again[0].sentence.columns == TAGGED.columns

    def test_nothing_is_well_formed(self, format):
        assert ElementTree.fromstring(written([], format)).find(".//ccg") is None

    @pytest.mark.parametrize(
        ("old", "new", "reason"),
        [
            ("</ccg>", "", "malformed XML"),
            ('"N"', '"N/"', "malformed category"),
            ('"Owls"', '""', "has no surf"),
            ("<ccg", '<!ENTITY a "b"><ccg', "entities"),
        ],
    )
    def test_damage_is_located(self, tmp_path, format, old, new, reason):
        (tmp_path / "out.xml").write_text(written(BATCH[:1], format).replace(old, new))
        with pytest.raises(InputError, match=rf"out.xml, line \d+: .*{reason}"):
            list(ccgctx.read_treebank(tmp_path / "out.xml"))


def test_jigg_is_as_ccg2lambda_wants_it():
    first, _ = ElementTree.fromstring(written(BATCH, "jigg")).iter("sentence")
    assert [token.get("base") for token in first.iter("token")] == TAGGED.columns["lemma"]
    best, _ = first.iter("ccg")
    assert (best[0].get("id"), best[0].get("category")) == (best.get("root"), "S[dcl=true]")
    assert {span.get("rule") for span in best} == {None, "rp", "ba", "fa", "bx", "lex"}
    assert '"NP[nb=true]/N"' in written([Analysis(tree("the:DET owl:N"))], "jigg")


def test_lemmas_from_the_input_reach_prolog_and_logic():
    assert "'mice', 'mouse', 'NNS'" in written(BATCH[:1], "prolog")
    assert written(BATCH[:1], "logic") == "exists x e.(owl(x) & hunt(e,x,mouse) & often(e))\n"


def test_latex_escapes_every_word():
    text = written(BATCH, "latex")
    assert r"50\% & a\_b & \textbackslash{}input" in text
    assert r"\input" not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_compiles_it(tmp_path):
    long = tree("[ long:N/N " * 249 + "end:N" + " ]" * 249)
    (tmp_path / "out.tex").write_text(written([*BATCH, Analysis(long)], "latex"), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "out.tex"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "out.pdf").stat().st_size > 1_000


def test_the_page_draws_each_dependency():
    page = written([Analysis(tree("Ann:NP [ does:AUX go:BARE ]"))], "html")
    assert (page.count('class="slot"'), page.count('class="slot far"')) == (2, 1)


def test_supertag_lists_probabilities(command, trained, tmp_path):
    trained("default").save(tmp_path / "model")
    (tmp_path / "text").write_text("\nThe zorp sleeps.\n")
    header, *rows = command("supertag", "model", "text").stdout.strip().splitlines()
    assert header == "# ID=2"
    assert rows[1].split("\t")[:3] == ["2", "zorp", "N"]
    for row in rows:
        assert sum(map(float, row.split("\t")[3::2])) == pytest.approx(1, abs=0.02)
