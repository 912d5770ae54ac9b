"""Entries that say more than a word and a category."""

import io

import pytest

import ccgctx
from ccgctx import Dictionary, InputError, parse_category, read_dictionary

N, NP = parse_category("N"), parse_category("NP")


@pytest.fixture
def read(tmp_path):
    def read_files(*texts):
        paths = [tmp_path / f"{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, "utf-8")
        return read_dictionary(*paths)

    return read_files


def test_parts_of_speech_reach_the_parses_of_a_saved_model(read, tmp_path):
    sheet = read(
        "Word;POS;Category\nthe;det;NP/N\nowl;n;N\nsaw;n;N\nsaw;vt;(S\\NP)/NP\n<*s>;plural;N\n"
    )
    ccgctx.train(sheet, ["the owl saw the saw"]).save(tmp_path / "model")
    analysis = ccgctx.Parser.load(tmp_path / "model").parse("The saw saw the cats")
    assert [word.pos for word in analysis.meanings.words] == ["det", "n", "vt", "det", "plural"]


@pytest.mark.parametrize(
    "text",
    [
        "owl\tN NP only\ncat\tN\n",
        "owl Only N NP\ncat N\n",
        "owl,N,NP,only\ncat,N\n",
        'word,category\nowl,"N, NP (only)"\ncat,N\n',
        "owl\tN\nowl\tNP\ncat\tN\nowl\tonly\n",
    ],
)
def test_only_marks_a_word_complete(read, text):
    dictionary = read(text)
    assert dictionary == Dictionary({"owl": ["N", "NP"], "cat": "N"})
    assert dictionary.complete == {"owl"}


def test_a_complete_entry_overrules_earlier_files(read):
    dictionary = read("owl N PP\nonly N/N\n", "owl NP only 4\n", "owl N\n")
    assert dictionary == Dictionary({"owl": {NP: 4, N: 0}, "only": "N/N"})
    assert (dictionary.entry_count, len(dictionary.categories)) == (3, 3)


def test_only_needs_a_category(read):
    with pytest.raises(InputError, match="line 2: 'owl' is marked 'only', but has no category"):
        read("cat N\nowl only\n")


def test_all_of_it_is_written_and_copied(read):
    dictionary = read("word,pos,category\nowl,noun,N NP only\n<number>,num,N/N\n")
    ccgctx.write_dictionary(dictionary, stream := io.StringIO())
    for again in read(stream.getvalue()), Dictionary(dictionary):
        assert (again, again.complete, again.meanings) == (dictionary, {"owl"}, dictionary.meanings)
    assert Dictionary({"owl": ["N", "only"]}).complete == {"owl"}


@pytest.mark.parametrize(
    ("word", "entry"),
    [
        ("nación", "<*ción>"),
        ("nacio\u0301n", "<*ción>"),
        ("avión", "<*ón>"),
        ("ción", "<*ón>"),
        ("Canción", "canción"),
        ("Concepción", "<capitalised>"),
        ("deshacer", "<des*>"),
        ("gesagt", "<ge*t>"),
        ("get", None),
        ("1.200,5", "<number>"),
        ("२०२४", "<number>"),
        ("2nd", None),
    ],
)
def test_the_closest_pattern_stands_for_an_unlisted_word(word, entry):
    spellings = "<*ción> <*ón> <des*> <ge*t> <number> <capitalised> canción"
    assert Dictionary(dict.fromkeys(spellings.split(), "N")).match(word) == entry


def test_words_that_look_like_patterns_are_words(read):
    words = ["-ción", "*ción", "*", "!", "<*>", "<unk>", "only"]
    dictionary = read("".join(f"{word}\tN\n" for word in words))
    assert (list(dictionary), dictionary.complete) == (words, set())
    assert dictionary.match("nación") is None
