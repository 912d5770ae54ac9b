"""Tokens, rows and the log."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccgctx._util.errors import InputError
from ccgctx.feedback import (
    Example,
    Mention,
    append_to_log,
    read_examples,
    read_log,
    read_utterances,
    render,
    tokenize,
    write_examples,
)
from ccgctx.feedback.tokens import is_balanced
from ccgctx.feedback.word_vectors import read_vectors

LOG_ROW = {"utterance": "u", "predicted": "( a )", "feedback": "no, b"}


@pytest.mark.parametrize(
    "text",
    [
        "SELECT T1.name FROM t AS T1 WHERE a != -1.5 AND b LIKE '%New  York (NY%'",
        "SELECT `a b`, c FROM t WHERE d = 'it''s' OR e = \"say \\\"hi\\\" \" OR f = ''",
        "( lambda $0 e ( and ( flight $0 ) ( from $0 boston:ci ) ) )",
        "( GetWeather ( timeRange feb. sixth, 2024 at three o'clock ) ( poi Hell's Kitchen ) )",
        'SELECT ?x WHERE { ?x <http://example.org/a#b> ?y; dbo:city "東京" }',
        "( शहर नई दिल्ली )",
    ],
)
def test_forms_print_as_they_were_written(text):
    assert render(tokenize(text)) == text
    assert is_balanced(tokenize(text))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab1 _-.,%$()'s\té", max_size=12), st.sampled_from("\"'`"))
def test_any_quoted_string_survives(body, quote):
    text = f"f ( {quote}{body.replace(quote, quote * 2)}{quote} )"
    assert render(tokenize(text)) == text
    assert is_balanced(tokenize(text))


def test_spacing_counts_only_inside_strings():
    assert tokenize("count(*)>=f(a,'b c')") == tokenize("count ( * )  >= f ( a , 'b c' )")
    assert len({tokenize(text) for text in ("'b c'", "'b  c'", "' b c'", "b c")}) == 4


def test_the_words_of_a_string_can_be_copied_from_an_utterance():
    assert {"Nancy", "Edwards"} <= set(tokenize("Nancy Edwards's?")) & set(
        tokenize("'%Nancy Edwards'")
    )


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("{", "JSON"),
        ("[" * 100_000, "JSON"),
        ("[]", "object"),
        *[
            (json.dumps(LOG_ROW | {key: value}), f'"{key}"')
            for key, value in [
                ("utterance", " "),
                ("utterance", 3),
                ("utterance", "\ud800"),
                ("utterance", "a " * 251),
                ("predicted", None),
                ("feedback", None),
                ("feedback", "'" * 5_001),
                ("confirmed", "false"),
                ("mentions", ["Ada"]),
                ("mentions", [{"text": "Ada"}]),
            ]
        ],
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_row_is_reported_with_file_line_and_key(tmp_path, line, named):
    path = tmp_path / "log.jsonl"
    path.write_text(f"{json.dumps(LOG_ROW)}\n\n{line}\n")
    with pytest.raises(InputError, match=f"log.jsonl, line 3: .*{named}"):
        read_log(path)


@pytest.mark.parametrize("parse", [None, "( a ]", "a )"])
def test_a_seed_row_needs_a_balanced_parse(tmp_path, parse):
    (tmp_path / "seed").write_text(json.dumps({"utterance": "u", "parse": parse}))
    with pytest.raises(InputError, match='line 1: "parse"'):
        read_examples(tmp_path / "seed")


def test_a_log_ignores_its_parse_key_and_unknown_keys(tmp_path):
    (tmp_path / "log").write_text(json.dumps(LOG_ROW | {"parse": ["("], "user": 7}))
    assert read_log(tmp_path / "log") == [Example(**LOG_ROW)]


def test_utterances_are_plain_lines_or_rows(tmp_path):
    row = {"utterance": "her mail", "mentions": [{"type": "person", "text": "Ada"}]}
    (tmp_path / "in").write_text(f"my mail\n{json.dumps(row)}\n")
    expected = [Example("my mail"), Example("her mail", (Mention("person", "Ada"),))]
    assert read_utterances(tmp_path / "in") == expected


def test_appending_keeps_a_last_line_that_was_left_open(tmp_path):
    path = tmp_path / "log"
    path.write_text(json.dumps(LOG_ROW))
    rows = [
        Example('é\u2028\n"x', (Mention("person", "Ada"),), predicted="a", confirmed=True),
        Example("a bare rejection", predicted="a"),
    ]
    for row in rows:
        append_to_log(path, row)
    assert read_log(path) == [Example(**LOG_ROW), *rows]
    write_examples(path, rows)
    assert read_log(path) == rows


def test_word_vectors(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("3 2\nMail 1 2\nmail 3 4\n. . . 5 6\n")
    assert {w: v.tolist() for w, v in read_vectors(path, {"mail"}).items()} == {"mail": [1, 2]}
    for bad in ("to 1", "to 1 x", "to 1 nan"):
        path.write_text(f"mail 1 2\n{bad}\n")
        with pytest.raises(InputError, match="line 2"):
            read_vectors(path, {"mail", "to"})
