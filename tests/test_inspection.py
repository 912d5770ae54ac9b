"""`inspect` and `suggest`."""

import csv

import pytest

import ccgctx
from ccgctx import parse_category, train

DICTIONARY = {"the": "NP/N", "dog": ["N", "PP/X"], "cat": "N", "barks": r"S[dcl]\NP", "Kim": "NP"}
TEXT = ["the dog barks"] * 6 + ["the cat barks", "Kim barks"] * 3


@pytest.fixture(scope="module")
def paper():
    return train(DICTIONARY, TEXT, preset="paper", burn_in=2, sweeps=4)


def test_a_words_categories(paper):
    noun, unused = ccgctx.word_categories(paper, "dog")
    assert (str(noun.category), noun.listed, noun.uses) == ("N", True, 6)
    assert (str(unused.category), unused.uses) == ("PP/X", 0)
    assert noun.probability > 0.99


def test_a_categorys_rules_and_contexts(paper):
    profile = ccgctx.category_profile(paper, "NP")
    assert profile.uses == 12
    assert profile.rules == [("NP/N  N", 0.75), ("(a word)", 0.25)]
    assert (profile.words, profile.left) == ([("Kim", 1)], [("<S>", 1)])
    assert profile.right == [(r"S[dcl]\NP", 1)]


def test_entries_that_the_text_never_supported(paper):
    assert ccgctx.unsupported_entries(paper) == [("dog", parse_category("PP/X"), 6)]


def test_the_inspect_command(paper, command):
    paper.save("model")
    assert "Used 12 raw sentences." in command("inspect", "model").stdout
    assert "zebra  (not in the dictionary)" in command("inspect", "model", "zebra").stdout
    assert "75.0%  NP/N  N" in command("inspect", "model", "--category", "np").stdout
    assert "PP/X" in command("inspect", "model", "--unsupported").stdout
    assert len(command("inspect", "model", "--curves").stdout.splitlines()) == 7
    assert "word 2, 'the'" in command("inspect", "model", "--sentence", "the the barks").stdout
    assert "no category Q" in command("inspect", "model", "--category", "Q").stderr


def test_an_incomplete_root_is_blamed_on_a_word(paper):
    assert paper.parse("the").fallback == "incomplete"
    assert [blamed.word for blamed in ccgctx.blame(paper, "the")] == ["the"]


def test_inspecting_a_sentence_obeys_its_brackets(paper, command):
    paper.save("model")
    fitting = command("inspect", "model", "--sentence", "[[ the dog ]] barks").stdout
    crossing = command("inspect", "model", "--sentence", "the [[ dog barks ]]").stdout
    assert "parses without a fallback" in fitting
    assert "lacks a category" in crossing
    assert "'['" not in crossing


def test_inspecting_a_sentence_names_its_unlisted_categories(command):
    train(DICTIONARY, TEXT).save("model")
    output = command("inspect", "model", "--sentence", "the Kim barks").stdout
    assert "word 2, 'Kim', takes the unlisted N" in output


def test_suggestions_rank_unknown_words_and_find_missing_categories(paper):
    text = ["the zebra barks"] * 9 + ["the yak barks"] + ["the Kim barks"] * 2 + TEXT
    found = {suggestion.word: suggestion for suggestion in ccgctx.suggest(paper, text)}
    assert found.keys() == {"zebra", "yak", "Kim"}
    assert found["zebra"].gain > found["yak"].gain
    assert (found["zebra"].frequency, found["zebra"].example) == (9, "the zebra barks")
    assert (found["Kim"].known, found["Kim"].example) == (True, "the Kim barks")
    assert {str(suggestion.candidates[0]) for suggestion in found.values()} == {"N"}


@pytest.mark.parametrize(("name", "delimiter"), [("new.tsv", "\t"), ("new.csv", ",")])
def test_a_filled_in_table_comes_back_as_a_dictionary(name, delimiter, paper, command, tmp_path):
    words = ["=", "-", "=SUM(A1)", "007", '"', "été", "a,b"]
    paper.save("model")
    (tmp_path / "raw.txt").write_text("".join(f"{word} barks\n" for word in words), "utf-8")
    arguments = "suggest", "model", "raw.txt", "--tokenized", "-o", name
    command(*arguments)
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream, delimiter=delimiter)
    assert not any(cell.startswith(tuple("=-+@")) for row in rows for cell in row)
    with (tmp_path / name).open("w", encoding="utf-8", newline="") as stream:
        filled = [[word, "NP", *rest] for word, _, *rest in rows]
        csv.writer(stream, delimiter=delimiter).writerows([header, *filled])
    assert "exists already" in command(*arguments).stderr
    assert sorted(ccgctx.read_dictionary(name)) == sorted(words)


def test_supertags_keep_to_the_entries_where_the_parse_does():
    dictionary = {
        **{"the": "NP/N", "cake": "N", "Kim": "NP", "slept": r"S\NP"},
        **{"ate": r"(S\NP)/NP", "that": r"(N\N)/(S/NP)", "and": "conj"},
    }
    parser, phrase = train(dictionary, ["Kim ate the cake", "Kim slept"]), "the cake that Kim ate"
    listed = [[parse_category(dictionary[word])] for word in phrase.split()]
    assert [list(shares) for shares in parser.supertags(phrase)] == listed


def test_numerals_and_lookalikes_are_grouped_into_patterns(trained):
    text = [f"The dog barked {a}{b}dly ." for a in "smbr" for b in "aeo"]
    text += [f"The {a}{b}{a} slept ." for a in "qxzkj" for b in "aeiou"]
    text += [f"Anna bought {number} books ." for number in (3, 17, "2,500")]
    found = {each.word: each for each in ccgctx.suggest(trained("default"), text, 100)}
    assert {word for word in found if "<" in word} == {"<number>", "<*ly>"}
    assert (found["<number>"].frequency, found["<number>"].example) == (3, "3 17 2,500")
    assert "17" not in found
    assert str(found["<*ly>"].candidates[0]) == r"(S\NP)\(S\NP)"


def test_a_wrong_entry_is_offered(example):
    entries = {word: list(listed) for word, listed in example.dictionary.items()}
    parser = train(entries | {"house": r"S[dcl]\NP"}, example.sentences)
    rows = [each for each in ccgctx.suggest(parser, example.sentences) if each.doubted]
    [row] = [each for each in rows if each.word == "house"]
    assert (row.reason, str(row.candidates[0])) == (r"S[dcl]\NP is probably wrong", "N")
    assert len(rows) <= 3


def test_sentences_are_offered_once_and_come_back_as_training_text(trained, command, tmp_path):
    trained("default").save("model")
    lines = ["The dog slept.", "The zib zobbed a wug.", "The zib zobbed a wug.", "A wug zobbed."]
    (tmp_path / "raw.txt").write_text("\n".join(lines))
    command("suggest", "model", "raw.txt", "--sentences", "-n", 2, "-o", "check.txt")
    first, second = (tmp_path / "check.txt").read_text().split("\n\n")[:2]
    assert (first, second in lines, second == first) == (lines[1], True, False)

    (tmp_path / "check.txt").write_text("The [[zib :: N]] [[zobbed :: (S\\NP)/Z]] a wug.")
    marked = command("parse", "model", "check.txt", "--brackets", "--format", "marked").stdout
    (tmp_path / "checked.txt").write_text(marked)
    [sentence] = ccgctx.read_input("checked.txt", ccgctx.Tokenizer(), brackets=True)
    tags = [str(tag) for _, tag in sentence.corrections]
    assert (len(tags), tags[:3]) == (6, ["NP/N", "N", r"(S\NP)/Z"])
    again = command("suggest", "model", "raw.txt", "checked.txt", "--sentences", "--brackets")
    assert sorted(again.stdout.split("\n\n")) == ["", lines[3], lines[0]]
