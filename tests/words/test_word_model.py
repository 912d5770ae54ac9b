"""The parts of the default word model, each on input small enough to check by eye."""

import numpy as np
import pytest

from ccgctx import Dictionary, Settings, parse_category, train, word_categories
from ccgctx._util.sparse import Rows
from ccgctx.learn.corpus import Corpus
from ccgctx.text.vocabulary import Text
from ccgctx.words.learned import anchoring
from ccgctx.words.learned.closed_classes import log_openness, looks_closed
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.entry_counts import EntryCounts, family
from ccgctx.words.learned.guesser_training import train_guesser
from ccgctx.words.learned.network import windows
from ccgctx.words.learned.spelling import brief_spelling, spelling
from ccgctx.words.learned.tagger import token_weights


def numbered(dictionary, sentences, trees=()):
    corpus = Corpus.gather(Dictionary(dictionary), [s.split() for s in sentences], trees)
    return corpus.numbered(Settings.of(), map)[0]


def by_entry(vocabulary, values):
    listed = vocabulary.listed
    entries = zip(listed.row, listed.column, values, strict=True)
    return {(vocabulary.words[w], str(vocabulary.tags[t])): value for w, t, value in entries}


def even_guesses(vocabulary):
    table = np.full((len(vocabulary.words), len(vocabulary.tags)), 1 / len(vocabulary.tags), "f")
    return Rows.of_dense(table, table > 0)


def test_spellings():
    assert spelling("Dogs", CONSTANTS) == [
        *("bias", "shape Aa", "length 4", "-s", "-gs", "-ogs", "-dogs", "+d", "+do", "+dog")
    ]
    assert brief_spelling("3.5km", CONSTANTS) == ["bias", "shape 0.0a", "-km", "=3.5km"]


def test_a_window_stops_at_its_sentence():
    text = Text.of([["a", "b"], ["c"]])
    assert windows(text, (-1, 1), text.token_word, 9).tolist() == [[9, 1], [0, 9], [9, 9]]


def test_token_weights_divide_by_the_prior_and_drop_the_unlikely():
    table = np.array([[0.9, 0.099, 0.001]], dtype=np.float32)
    weights = token_weights(Rows.of_dense(table, table > 0), np.array([0.5, 0.1, 0.4], "f"), 0.01)
    assert weights.dense(3)[0] == pytest.approx([1.8, 0.99, 0])


def test_a_frequent_words_odd_entry_stands_for_about_one_token():
    data = numbered({"of": ["A", "B"], "owl": ["A", "B"]}, ["of"] * 500 + ["owl"])
    uses = np.array([500.0, 0, 1, 0])
    counts = by_entry(data.vocabulary, EntryCounts(data)(even_guesses(data.vocabulary), uses))
    assert counts["of", "A"] == pytest.approx(500, rel=0.02)
    assert 1 <= counts["of", "B"] < 2
    assert 1 <= counts["owl", "B"] < counts["owl", "A"] < 2


def test_the_users_counts_are_kept_and_gold_tokens_add_to_them():
    gold = train({"of": "A"}, ["of"]).parse("of").derivation
    data = numbered({"of": {"A": 7, "B": 3, "C": 0}}, ["of"] * 500, [gold] * 2)
    counts = EntryCounts(data)(even_guesses(data.vocabulary), np.array([0.0, 0, 500]))
    assert counts == pytest.approx([9, 3, 0.3], abs=0.01)


def test_a_mark_is_taken_for_punctuation_first():
    data = numbered({",": [",", "conj"]}, [","] * 800)
    counts = by_entry(data.vocabulary, EntryCounts(data)(even_guesses(data.vocabulary)))
    assert counts == pytest.approx({(",", ","): 655, (",", "conj"): 145}, abs=1)


def test_a_coordinator_keeps_a_share_that_the_guesser_would_deny_it():
    data = numbered({"and": ["conj", "NP"]}, ["and"] * 1_000)
    listed, tags = data.vocabulary.listed, data.vocabulary.tags
    guesses = listed.with_values(
        np.array([1e-6 if str(tags[t]) == "conj" else 1 for t in listed.column])
    )
    counts = by_entry(data.vocabulary, EntryCounts(data)(guesses))
    assert counts["and", "conj"] > 250


def test_a_family_with_many_members_gets_more_for_each():
    prepositions, verb = [r"(N\N)/NP", r"(S\S)/NP", r"(NP\NP)/NP"], r"(S\NP)/NP"
    assert len({family(parse_category(text)) for text in prepositions}) == 1
    data = numbered({"in": [*prepositions, verb]}, ["in"] * 800)
    counts = by_entry(data.vocabulary, EntryCounts(data)(even_guesses(data.vocabulary)))
    assert min(counts["in", text] for text in prepositions) > 1.5 * counts["in", verb]


def test_anchored_examples_share_out_each_entrys_count(monkeypatch):
    monkeypatch.setattr(anchoring, "FREQUENCY_POWER", 0)
    listed = Rows.tally([0, 0], [0, 1], 0, 2)  # word 0 lists supertags 0 and 1; word 1 nothing
    token_word = np.array([0, 0, 1, 0], dtype=np.int32)
    posteriors = Rows.tally([0, 0, 1, 1, 2], [0, 2, 0, 1, 0], [0.6, 0.4, 0.9, 0.1, 1], 3)
    gold = np.array([-1, -1, -1, 0], dtype=np.int32)
    examples = anchoring.anchored_examples(
        listed, token_word, posteriors, gold, np.array([11.0, 1]), np.array([0.5, 0.4])
    )
    weights = {(token, entry): weight for token, entry, weight in zip(*examples, strict=True)}
    # The gold token is one of entry 0's eleven. The word out of context claims a share of the rest.
    assert weights == pytest.approx({(0, 0): 3, (1, 0): 4.5, (1, 1): 0.2, (3, 0): 1})


@pytest.mark.parametrize(
    "text", ["conj", "NP/N", "PP/NP", r"(N\N)/NP", r"(S/S)\NP", r"(S\NP)/((S\NP)/NP)", r"S/(S\NP)"]
)
def test_function_words_categories_look_closed(text):
    assert looks_closed(parse_category(text))


@pytest.mark.parametrize(
    "text", ["N", "NP", "N/N", "N/PP", r"(S\NP)\NP", r"((S\NP)/(S[to]\NP))/NP", r"(S\NP)\(S\NP)"]
)
def test_content_words_categories_look_open(text):
    assert not looks_closed(parse_category(text))


def test_rare_listed_words_reopen_a_class():
    rare = {f"w{number}": "PP/NP" for number in range(20)}
    vocabulary = numbered({"the": "NP/N", "owl": "N", **rare}, ["the owl"] * 9).vocabulary
    openness = dict(zip(map(str, vocabulary.tags), np.exp(log_openness(vocabulary)), strict=True))
    assert openness == pytest.approx({"N": 1, "NP/N": 0.005, "PP/NP": 0.91}, abs=0.005)


STEMS = [first + second for first in ("ba", "ko", "mi", "ru", "te") for second in "lnprsd"]


def test_the_guesser_learns_endings_and_neighbours():
    dictionary = (
        {"the": "NP/N"} | {s + "on": "N" for s in STEMS} | {s + "it": r"S\NP" for s in STEMS}
    )
    sentences = [f"the {stem}on {stem}it" for stem in STEMS] + [
        "the zzz balit",
        "the balon qqq",
    ] * 3
    data = numbered(dictionary, [*sentences, "fofon", "fofit"])
    _, guesses = train_guesser(data, EntryCounts(data), np.random.default_rng(0))
    best = guesses.dense(3)[data.vocabulary.numbers(["fofon", "fofit", "zzz", "qqq"])].argmax(
        axis=1
    )
    assert [str(data.vocabulary.tags[tag]) for tag in best] == ["N", r"S\NP", "N", r"S\NP"]


def test_the_tagger_settles_what_the_grammar_leaves_open():
    # Either supertag parses anywhere, and only the word two places back tells them apart.
    dictionary = {"x": "S/M", "y": "S/M", "of": ["M/A", "M/B"], "both": ["A", "B"]}
    dictionary |= {f"{stem}a": "A" for stem in STEMS} | {f"{stem}b": "B" for stem in STEMS}
    sentences = [f"{cue} of {stem}{end}" for stem in STEMS for cue, end in ("xa", "yb")]
    parser = train(dictionary, sentences, context="none", attachments=False)
    last = [str(parser.parse(f"{cue} of both").derivation.supertags()[2]) for cue in "xy"]
    assert last == ["A", "B"]


def test_unknown_words_stay_out_of_closed_classes():
    """Most of a typed dictionary is function words."""
    dictionary = dict.fromkeys(STEMS[:12], "NP/N") | dict.fromkeys(STEMS[12:], r"(N\N)/NP")
    dictionary |= {"perro": "N", "casa": "N", "come": r"(S\NP)/NP"}
    sentences = [f"{a} perro {b} {a} casa come {a} casa" for a in STEMS[:12] for b in STEMS[12:]]
    parser = train(dictionary, sentences)
    for word in ("bax", "kot", "beben"):
        rows = word_categories(parser, word)
        assert sum(row.probability for row in rows if looks_closed(row.category)) < 0.2
    tree = parser.parse("bal perro kot ban casa").derivation
    assert str(tree.supertags()[2]) == r"(S\NP)/NP"


def test_however_short_the_run_it_trains_both_networks(example):
    model = train(*example[:2], burn_in=0, sweeps=1).model
    assert "tagger.first" in model.words.arrays
    assert len(model.factors) == 2


def test_a_stray_conj_among_many_entries_gets_no_such_share():
    data = numbered({"that": ["conj", "NP", "N", "S", "S/S"]}, ["that"] * 1_000)
    listed, tags = data.vocabulary.listed, data.vocabulary.tags
    guesses = np.array([1e-6 if str(tags[tag]) == "conj" else 0.25 for tag in listed.column])
    counts = by_entry(data.vocabulary, EntryCounts(data)(listed.with_values(guesses)))
    assert counts["that", "conj"] < 2
