import pickle

import pytest

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_CATEGORY_CHARACTERS, MAX_CATEGORY_DEPTH
from ccgctx.grammar.category import parse_category, unifies


@pytest.mark.parametrize(
    ("printed", "spellings"),
    [
        (r"S\NP", [r"s\np", r"(S\NP)", r" ( ( S ) \ NP ) ", r"S[X]\NP[nb]", r"(S{1}\NP{12}){1}"]),
        (r"S\NP", [r"s:X\np:nb", r"s:_G12\np", r"S[NB]\NP"]),
        (r"S[dcl]\NP", [r"s:dcl\np", r"S [ dcl ] \ NP", r"S[DCL]\NP"]),
        (r"(S\NP)/NP", [r"S\NP/NP"]),
        (r"S[dcl]\S[dcl]", ["S[dcl][conj]"]),
        (r"(S\NP)\(S\NP)", [r"S\NP[conj]", r"(S\NP)[conj]", r"s\np:conj"]),
        ("conj", ["CONJ"]),
        (",", ["comma"]),
        ("LRB", ["lrb", "-LRB-"]),
    ],
)
def test_spellings_of_one_category(printed, spellings):
    category = parse_category(printed)
    assert category.text == printed
    assert all(parse_category(spelling) is category for spelling in spellings)
    assert pickle.loads(pickle.dumps(category)) is category


@pytest.mark.parametrize(
    ("text", "column", "reason"),
    [
        ("", 1, "expected a category"),
        ("S/", 3, "expected a category"),
        ("S NP", 3, "expected a slash"),
        ("S|NP", 2, "expected a slash"),
        ("S[dcl", 2, "expected a slash"),
        ("(S/NP", 6, "expected a closing bracket"),
        ("S/NP)", 5, "this bracket closes nothing"),
    ],
)
def test_malformed(text, column, reason):
    with pytest.raises(InputError) as error:
        parse_category(text)
    assert str(error.value) == f"malformed category '{text}' at column {column}: {reason}"


def test_limits():
    assert parse_category("N" + "/N" * MAX_CATEGORY_DEPTH).depth == MAX_CATEGORY_DEPTH
    for text in ("N" + "/N" * (MAX_CATEGORY_DEPTH + 1), "(" * 10_000):
        with pytest.raises(InputError, match="nested more than"):
            parse_category(text)
    with pytest.raises(InputError, match="characters"):
        parse_category("N" * (MAX_CATEGORY_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("S[dcl]", "S", True),
        ("S[dcl]", "S[q]", False),
        ("N", "NP", False),
        (r"S[dcl]\NP", r"S\NP[thr]", True),
        (r"S[dcl]\NP[expl]", r"S\NP[thr]", False),
        (r"S\NP", "S/NP", False),
    ],
)
def test_unification(first, second, expected):
    first, second = parse_category(first), parse_category(second)
    assert unifies(first, second) == unifies(second, first) == expected


def test_punctuation():
    texts = [",", ".", "LRB", "RQU", "PUNCT", "conj", "N", "./."]
    assert [text for text in texts if parse_category(text).is_punctuation] == texts[:5]
