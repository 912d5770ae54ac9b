"""Values that are copied into strings keep the user's text, and leave the form valid."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccgctx.feedback import Example, render, tokenize
from ccgctx.feedback.notation import Notation
from ccgctx.feedback.strings import restore_strings
from ccgctx.feedback.tokens import QUOTE_MARKS
from ccgctx.feedback.vocabulary import Reading


def copied(value, request, quote='"', escapes=True):
    """What a parser that copies the value's tokens out of the request shows."""
    words = [token for token in tokenize(value) if token not in QUOTE_MARKS and token.strip()]
    return render(restore_strings((f"{quote}…", *words, f"…{quote}"), [request], escapes=escapes))


@pytest.mark.parametrize(
    "value",
    ['he said "hi"', '"hi" he said', r"C:\temp\new", "a\\", "5:30, ok? yes", "Guns N' Roses"],
)
def test_a_copied_value_is_valid_json_and_reads_as_it_was_typed(value):
    assert json.loads(copied(value, f"tell Bob {value} now")) == value


def test_a_stop_that_the_parser_passed_over_is_put_back():
    assert copied("St John", "when does St. John open") == '"St. John"'


def test_quotation_marks_around_a_whole_value_are_not_part_of_it():
    assert copied("Heroes", 'play "Heroes" now') == '"Heroes"'


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab \\\"',", max_size=10), st.text("ab \\\"',", max_size=10), st.booleans())
def test_no_value_breaks_out_of_its_string(value, request, found):
    form = tokenize(copied(value, request + value * found))
    assert [token for token in form if token in QUOTE_MARKS] == [form[0], form[-1]]


@pytest.mark.parametrize(
    ("request_", "form", "written"),
    [
        ("find Ada", "f('Ada')", r"'O\'Hara\\x'"),
        ("find O'Neil", "f('O''Neil')", r"'O''Hara\x'"),
        (r"find \d", r"f('\d')", r"'O''Hara\x'"),
        (r"find \d", r"f('\\d')", r"'O\'Hara\\x'"),
    ],
)
def test_the_training_forms_decide_how_to_escape(request_, form, written):
    notation = Notation.of([(Reading.of(Example(request_)).request, tokenize(form))])
    assert copied(r"O'Hara\x", r"find O'Hara\x", "'", notation.escapes) == written
