"""Damaged input gives a result or an `InputError`; input past a limit is refused."""

import random
import re

import pytest
from format_samples import OWLS, leaf, node, written

from ccgctx._util import limits
from ccgctx._util.errors import InputError
from ccgctx.formats.dictionaries import read_dictionary
from ccgctx.formats.output import OUTPUT_FORMATS
from ccgctx.grammar.category import parse_category
from ccgctx.text.analysis import Analysis
from ccgctx.treebank import read_sentences, read_treebank

PIECES = [
    *"()[]{}<>,.;:'\"\\/|%#= \t\n-_0ßǰİ²",
    *[
        "(<T",
        "(<L",
        ">)",
        "t(",
        "ccg(",
        "[conj]",
        ":conj",
        "[NB]",
        "null",
        "[]",
        "1e999",
        "9" * 5000,
    ],
    *["\\x0\\", "\\xd800\\", "\\ud800", "RANK=", "SCORE=", "-LRB-", "=>", "::", "var"],
]


def damaged(text, copies):
    """Copies of `text` with a few pieces dropped, added, replaced or repeated."""
    rng = random.Random(0)
    original = re.findall(r"\w+|\W", text)
    for _ in range(copies):
        pieces = original.copy()
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(pieces) + 1)
            added = rng.choice([[], [rng.choice(PIECES)], [rng.choice(original)]])
            pieces[at : at + rng.choice([0, 1, 1, 2, 40])] = added
        yield "".join(pieces)


def outcomes(read, texts):
    """What `read` makes of the texts that it accepts; it must also refuse some."""
    accepted, refused = [], 0
    for text in texts:
        try:
            accepted.append(read(text))
        except InputError:
            refused += 1
    assert accepted
    assert refused
    return accepted


@pytest.mark.parametrize("text", [r"((S[dcl]\NP{1})/(s:b\np))[conj]", "N"])
def test_a_category_that_is_read_prints_as_itself(text):
    for category in outcomes(parse_category, damaged(text, 5000)):
        assert parse_category(category.text) is category


@pytest.mark.parametrize("format", ["auto", "prolog", "jsonl"])
def test_a_derivation_that_is_read_can_be_written(save, format):
    texts = damaged(written([Analysis(OWLS, "1", -1.0, "deletion", 2)], format), 800)
    for analyses in outcomes(lambda text: list(read_treebank(save("x", text), format)), texts):
        for output in OUTPUT_FORMATS:
            written(analyses, output).encode()


@pytest.mark.parametrize("format", ["conllu", "supertags", "layers"])
def test_damaged_sentences(save, format):
    layers = "# tok:gold\tcat:gold\nOwls\tn\nhunt\ts\\np\n"
    text = layers if format == "layers" else written([Analysis(OWLS, rank=2)], format)
    outcomes(lambda text: list(read_sentences(save("x", text), format)), damaged(text, 500))


@pytest.mark.parametrize(
    "text",
    [
        'word,category,count\n",",",",3\nowl,N N/N,"1,200"\n',
        '"\tLRB\n# a comment\nowl\tN\t2\n',
        "owl N ( S \\ NP ) 3\n",
        ":- S, NP\nVP :: S\\NP\nand => var\\.,var/.,var\nfly => VP {x}\n",
    ],
)
@pytest.mark.filterwarnings("ignore::ccgctx.InputWarning")
def test_damaged_dictionaries(save, text):
    outcomes(lambda text: read_dictionary(save("x", text)), damaged(text, 400))


@pytest.mark.parametrize("format", ["auto", "prolog", "jsonl"])
def test_derivation_depth(save, format):
    derivation = leaf("N", "a")
    for _ in range(limits.MAX_DERIVATION_DEPTH):
        derivation = node("N", derivation)
    deepest = [Analysis(derivation)]
    assert list(read_treebank(save("deep", written(deepest, format)))) == deepest
    with pytest.raises(InputError, match="more than 1,000 nodes deep"):
        list(read_treebank(save("deep", written([Analysis(node("N", derivation))], format))))


def test_line_length(save):
    with pytest.raises(InputError, match="line 2: over 5,000,000 characters"):
        read_dictionary(save("long.gz", "a\tN\n" + "a" * (limits.MAX_LINE_CHARACTERS + 1)))


@pytest.mark.filterwarnings("ignore::ccgctx.InputWarning")
def test_dictionary_categories(save):
    lines = [f"a\tN{number}\n" for number in range(limits.MAX_DICTIONARY_CATEGORIES + 1)]
    assert len(read_dictionary(save("wide", "".join(lines[1:])))["a"]) == len(lines) - 1
    with pytest.raises(InputError, match="over 5,000 categories"):
        read_dictionary(save("wide", "".join(lines)))


@pytest.mark.parametrize(("width", "unit"), [(1, "lines"), (1000, "entries")])
def test_dictionary_size(save, width, unit):
    line = "a\t" + "N " * width + "\n"
    with pytest.raises(InputError, match=f"over 1,000,000 {unit}"):
        read_dictionary(save("big", line * (limits.MAX_DICTIONARY_ENTRIES // width + 1)))


def test_a_damaged_archive(tmp_path, save):
    path = tmp_path / "cut.auto.gz"
    path.write_bytes(save("whole.gz", written([Analysis(OWLS)], "auto")).read_bytes()[:-20])
    with pytest.raises(InputError, match=r"cut\.auto\.gz"):
        list(read_treebank(path))
