"""Nesting, slots and simulated corrections, in several notations."""

import json
import random

import numpy as np
import pytest

from ccgctx.feedback import Example, render, tokenize
from ccgctx.feedback.notation import Notation
from ccgctx.feedback.slots import Inventory, Slot, differ_in_order_only
from ccgctx.feedback.synthesis.rows import Synthesis
from ccgctx.feedback.tokens import is_balanced
from ccgctx.feedback.vocabulary import Reading


def json_pair(slot):
    return ": ".join(map(json.dumps, slot))


NOTATIONS = {
    "lisp": lambda intent, slots: f"({intent} {' '.join(f'({n} {v})' for n, v in slots)})",
    "top": lambda intent, slots: f"[IN:{intent} {' '.join(f'[SL:{n} {v}]' for n, v in slots)}]",
    "keywords": lambda intent, slots: f"{intent}({', '.join(f'{n}={v!r}' for n, v in slots)})",
    "terms": lambda intent, slots: f"{intent}({', '.join(f'{n}({v})' for n, v in slots)})",
    "bare": lambda intent, slots: f"{intent} ( {' '.join(f'{n} {v}' for n, v in slots)} )",
    "json": lambda intent, slots: f'{{"{intent}": {{{", ".join(map(json_pair, slots))}}}}}',
}


@pytest.fixture(params=NOTATIONS)
def write(request):
    return NOTATIONS[request.param]


@pytest.fixture
def pairs(write):
    rng, rows = random.Random(0), []
    for _ in range(20):
        who, room = rng.choice(["Adele", "Bob Dylan", "Queen"]), rng.choice(["hall", "living room"])
        rows += [
            (f"play {who} in the {room}", write("Play", [("artist", who), ("room", room)])),
            (f"play {who}", write("Play", [("artist", who)])),
            (f"ring {who} now", write("Call", [("person", who)])),
        ]
    return [(Reading.of(Example(utterance)), tokenize(form)) for utterance, form in rows]


@pytest.fixture
def notation(pairs):
    return Notation.of([(reading.request, form) for reading, form in pairs])


def test_only_the_nesting_shown_is_admitted(notation, write):
    def admits(intent, *slots):
        return notation.admits(tokenize(write(intent, slots)), {"room", "Sade", "den", "Play"})

    assert admits("Play", ("room", "den"), ("artist", "Sade"))
    assert admits("Play", ("room", "den"))
    assert not admits("Call", ("room", "den"))
    assert not admits("Play", ("artist", "Sade"), ("room", ""))
    # Without marks between slots, a second "room" may be a word of the first one's value.
    assert admits("Play", ("room", "den room"))
    if write is not NOTATIONS["bare"]:
        assert not admits("Play", ("room", "den"), ("room", "hall"))


def test_forms_that_are_all_unlike_show_no_nesting():
    pairs = [(("a",), tokenize(f"f{i} ( g{i} ( a ) )")) for i in range(20)]
    assert Notation.of(pairs).admits(tokenize("g1 ( f2 , f2 )"), ())


def test_a_log_adds_new_names_but_not_its_mistakes():
    def pairs(*forms):
        return [(("x", "y"), tokenize(form)) for form in forms]

    gold = pairs("( A ( a x ) )", "( B ( b x ) )") * 5
    confirmed, rejected = pairs("( A ( a x ) ( a y ) ( b y ) )"), pairs("( B ( a x ) ( new y ) )")
    notation = Notation.of(gold).extended(gold, confirmed, rejected)
    forms = ["( A ( b x ) )", "( B ( new x ) )", "( A ( a x ) ( a y ) )", "( B ( a x ) )"]
    assert [notation.admits(tokenize(form), ()) for form in forms] == [True, True, False, False]


def test_forms_divide_into_their_slots_and_are_written_back(notation, pairs):
    inventory = Inventory(notation, [(reading.request, form) for reading, form in pairs])
    assert list(map(inventory.write, inventory.items)) == [form for _, form in pairs]
    slots = [item for item in inventory.items[0] if isinstance(item, Slot)]
    assert [slot.name.removeprefix("SL:") for slot in slots] == ["artist", "room"]
    assert [pairs[0][0].request[s.start : s.span.stop] for s in slots] == [s.value for s in slots]


def test_only_the_order_of_differently_named_slots_is_no_difference(notation, write):
    def same(*slots):
        forms = (tokenize(write("Play", some)) for some in (slots[:2], slots[2:]))
        return differ_in_order_only(notation, ("Sade", "den"), *forms)

    assert same(("artist", "Sade"), ("room", "den"), ("room", "den"), ("artist", "Sade"))
    assert not same(("artist", "Sade"), ("room", "den"), ("artist", "den"), ("room", "Sade"))
    assert not same(("room", "Sade"), ("room", "den"), ("room", "den"), ("room", "Sade"))


def test_an_intent_that_is_a_value_is_no_slot_even_where_the_request_has_its_name():
    def pair(verb, intent, slot):
        form = json.dumps({"intent": intent, "slots": {slot: "Sade"}})
        return Reading.of(Example(f"{verb} Sade")).request, tokenize(form)

    pairs = [pair("play", "play", "artist"), pair("ring", "make_call", "person")] * 3
    notation = Notation.of(pairs)
    assert "play" in notation.symbols
    assert set(Inventory(notation, pairs).by_name) == {"artist", "person"}


def test_recombined_rows_are_right(notation, pairs, write):
    synthesis = Synthesis(notation, pairs, np.random.default_rng(0))
    rows = {synthesis.recombined(0) for _ in range(100)}
    assert len(rows) == 6
    for reading, form in rows:
        who, room = render(reading.utterance[1:]).split(" in the ")
        assert form == tokenize(write("Play", [("artist", who), ("room", room)]))


def test_simulated_corrections_differ_from_the_wrong_parse_and_can_be_written(notation, pairs):
    synthesis = Synthesis(notation, pairs, np.random.default_rng(0))
    brought = 0
    for number in range(300):
        reading, meant = synthesis.corrected(number % len(pairs))
        assert meant != reading.predicted
        assert is_balanced(meant)
        assert is_balanced(reading.predicted)
        new = set(meant) - {*reading.request, *reading.predicted, *notation.symbols}
        assert new <= set(reading.feedback)
        brought += bool(new)
    assert brought > 15


@pytest.mark.parametrize(
    "form",
    ["a", "SELECT a , b FROM t WHERE c > 'x y'", "( )", "( on )", "f ( ( x ) , , )", "x", "'"],
)
def test_any_form_can_be_simulated(form):
    pairs = [(Reading.of(Example("x y ( ,")), tokenize(form))]
    notation = Notation.of([(reading.request, form) for reading, form in pairs])
    synthesis = Synthesis(notation, pairs, np.random.default_rng(0))
    assert all(is_balanced(synthesis.corrected(0)[1]) for _ in range(50))
    assert synthesis.recombined(0)[1] == tokenize(form)


def test_json_with_the_intent_as_a_value_stays_valid_and_keeps_each_intents_slots():
    def form(intent, slots):
        return tokenize(f'{{"intent": "{intent}", "slots": {{{slots}}}}}')

    gold = [form("play", '"artist": "x y"'), form("timer", '"amount": 5')] * 5
    notation = Notation.of([(("x", "y", "5"), some) for some in gold])
    assert all(notation.admits(some, ()) for some in gold)
    wrong = ['"artist": "x"', '"amount": 5 y', '"amount": "5"']
    assert not any(notation.admits(form("timer", slots), ()) for slots in wrong)
    bracketed = form("play", '"artist": "x}"')
    assert notation.admits(bracketed, {"}"})
    assert not notation.admits(bracketed, ())
