import csv
import io
import json
import pickle
from html.parser import HTMLParser

import pytest
from format_samples import AWKWARD, batches, categories, leaf, node, seeded, words, written
from hypothesis import given
from hypothesis import strategies as st

from ccgctx.formats.dictionaries import read_dictionary
from ccgctx.formats.dictionary_output import write_dictionary, write_worksheet
from ccgctx.grammar.dictionary import Dictionary, word_key
from ccgctx.text.analysis import Analysis, annotated_sentence
from ccgctx.treebank import read_sentences, read_treebank

EVERY_AWKWARD_WORD = [
    Analysis(node("NP", leaf("NP/N", word), leaf("N", word)), str(number))
    for number, word in enumerate(AWKWARD, 1)
]


def check_round_trip(save, format, batch):
    path = save("by-content.out", written(batch, format))
    if format in ("auto", "prolog", "jsonl"):
        assert list(read_treebank(path)) == batch
        return
    for found, wanted in zip(read_sentences(path), map(annotated_sentence, batch), strict=True):
        assert (found.words, found.supertags) == (wanted.words, wanted.supertags)
        assert (found.id, found.rank, found.fallback) == (wanted.id, wanted.rank, wanted.fallback)
        assert found.heads == (wanted.heads if format == "conllu" else None)


@pytest.mark.parametrize("format", ["auto", "prolog", "jsonl", "conllu", "supertags"])
class TestTreebanks:
    @seeded(60)
    @given(batch=batches())
    def test_generated(self, save, format, batch):
        check_round_trip(save, format, batch)

    def test_every_awkward_word(self, save, format):
        check_round_trip(save, format, EVERY_AWKWARD_WORD)

    @pytest.mark.parametrize("word", ["10 000", "a\tb", "a\nb", "a\u2028b", "a\xa0b", "-LRB-"])
    def test_spaces_and_bracket_names_stay_the_same_word(self, save, format, word):
        text = written([Analysis(leaf("N", word))], format)
        (sentence,) = read_sentences(save("spaces.out", "\n".join(text.splitlines())))
        assert [word_key(found) for found in sentence.words] == [word_key(word)]


def test_nltk_reads_brackets_as_the_same_tree():
    from nltk.tree import Tree

    batch = [Analysis(node("S", leaf(r"S/(S\NP)", word), leaf("N", word))) for word in AWKWARD]
    for word, line in zip(AWKWARD, written(batch, "brackets").splitlines(), strict=True):
        escaped = word.replace("(", "-LRB-").replace(")", "-RRB-")
        children = [Tree(r"S/<S\NP>", [escaped]), Tree("N", [escaped])]
        assert Tree.fromstring(line) == Tree(f"ID={AWKWARD.index(word) + 1}", [Tree("S", children)])


def test_html_shows_every_word_as_text():
    class Page(HTMLParser):
        def handle_starttag(self, tag, attrs):
            tags.append(tag)

        def handle_data(self, data):
            if tags and tags[-1] in shown and data.strip():
                shown[tags[-1]].append(data)

    tags, shown = [], {"b": [], "text": []}
    Page().feed(written([*EVERY_AWKWARD_WORD, Analysis(leaf("N", "x"), "<script>")], "html"))
    doubled = [word for word in AWKWARD for _ in range(2)]
    assert shown["b"] == shown["text"] == [*doubled, "x"]
    assert "script" not in tags


@seeded(40)
@given(batches())
def test_json_columns_agree_with_the_derivation(batch):
    for analysis, line in zip(batch, written(batch, "jsonl").splitlines(), strict=True):
        record, derivation = json.loads(line), analysis.derivation
        assert record["heads"] == derivation.heads()
        rules = [branch.rule for branch in derivation.nodes() if branch.children]
        assert [branch["rule"] for branch in record["branches"]] == rules
        assert pickle.loads(pickle.dumps(analysis)) == analysis


entries = st.dictionaries(
    words,
    st.dictionaries(categories, st.sampled_from([0, 1, 1234, 1.234]), min_size=1, max_size=2),
    min_size=1,
    max_size=4,
)


@seeded(200)
@given(entries=entries)
@pytest.mark.filterwarnings("ignore::ccgctx.InputWarning")
def test_dictionaries(save, entries):
    stream = io.StringIO()
    write_dictionary(Dictionary(entries), stream)
    assert read_dictionary(save("written.tsv", stream.getvalue())) == Dictionary(entries)


@pytest.mark.parametrize("delimiter", "\t,;")
def test_worksheets_hold_nothing_that_a_spreadsheet_would_change(save, delimiter):
    risky = ["=", "-", "+", "@", "=1+1", "007", "1/2", "Mar-1", "1E5", "TRUE", "false", "'s", "'70"]
    all_words = [*risky, *AWKWARD]
    rows = [(word, "N N/N", 3, "=HYPERLINK(1)") for word in all_words] + [("unfilled", "", 1, "")]
    stream = io.StringIO()
    write_worksheet(rows, stream, ["note", "example"], delimiter)
    table = list(csv.reader(io.StringIO(stream.getvalue()), delimiter=delimiter))
    assert [row[0] for row in table[1 : len(risky) + 1]] == [f"text:{word}" for word in risky]
    assert table[1][2:] == ["3", "text:=HYPERLINK(1)"]
    found = read_dictionary(save("worksheet.csv", stream.getvalue()))
    assert found == Dictionary({word: ["N", "N/N"] for word in all_words})
