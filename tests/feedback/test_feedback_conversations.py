"""A voice assistant's developer, who has 160 forms in seven intents and no feedback."""

import random
import re
from collections import Counter
from itertools import pairwise

import pytest

from ccgctx import feedback
from ccgctx._util.errors import InputError
from ccgctx.feedback import Example, tokenize


@pytest.fixture
def talk(assistant, tmp_path):
    """Each call starts the chat anew, with the same log, and returns what it said."""

    def talk(*turns):
        said, turns = [], list(turns)

        def ask(prompt):
            if not turns:
                raise EOFError
            return turns.pop(0)

        feedback.chat(assistant, tmp_path / "log.jsonl", ask, said.append)
        return said

    return talk


def parses(said):
    return [line.split(": ", 1)[1] for line in said if line.startswith(("parse:", "revised:"))]


def test_wrong_parses_are_fixed_though_no_seed_row_has_feedback(assistant):
    # The request, the wrong parse, the correction and the right parse.
    cases = """
        get the Fan going|TurnOff (device Fan)|no, turn it on|TurnOn (device Fan)
        I fancy Sade|Call (person Sade)|play it, Sade is an artist|Play (artist Sade)
        call Ines Costa|Call (person Ines)|her name is Ines Costa|Call (person Ines Costa)
        play Queen, hall|Play (artist Queen)|hall was my room|Play (artist Queen) (room hall)
        call Ada quickly|Call (person Ada) (time quickly)|scrap the time|Call (person Ada)
        buy green tea|Buy (item buy green tea)|just green tea|Buy (item green tea)
        rain in Rome|Weather (time Rome)|Rome happens to be a city|Weather (city Rome)
    """
    rows = [
        Example(request, (), f"({meant})", f"({shown})", why)
        for request, shown, why, meant in (case.split("|") for case in cases.strip().splitlines())
    ]
    assert feedback.evaluate(assistant, rows)["correction_accuracy"] > 100 * 4.5 / 7


def test_a_confirmed_parse_is_used_at_once_and_after_a_restart(talk):
    request = "play Adele in the garage"
    wrong, right, again = parses(talk(request, "no, the room is kitchen", "yes", request))
    assert wrong != right == again
    said = talk("Play Adele in the garage!")
    assert parses(said) == [right]
    assert "confidence: confirmed before" in said
    assert parses(talk(request, "no", "", request)).count(right) == 1


def test_a_rejected_parse_never_comes_back(talk):
    request = "stop the Lamp"
    shown = parses(talk(request, "no, turn it on", "the device is Lamp", "no", "no"))
    assert shown[:2] == ["( TurnOff ( device Lamp ) )", "( TurnOn ( device Lamp ) )"]
    assert len(set(shown)) == len(shown) == 5
    assert parses(talk(request))[0] not in shown[:4]


def test_a_rejected_parse_does_not_come_back_in_another_order(talk):
    shown = parses(talk("play Adele in the garage", *["no"] * 6))
    assert len({frozenset(re.findall(r"\( \w+[\w ]*", parse)) for parse in shown}) == 7


@pytest.mark.parametrize("room", ["kitchen", "conservatory", "guest wing"])
def test_a_correction_brings_a_new_word(talk, room):
    assert parses(talk("play Adele in the garage", f"no, the room is {room}")) == [
        "( Play ( artist Adele ) ( room garage ) )",
        f"( Play ( artist Adele ) ( room {room} ) )",
    ]


def test_a_second_correction_keeps_the_first(talk):
    said = talk("ring Ada at noon", "the person is Omar", "the time is nine")
    assert parses(said)[2] == "( Call ( person Omar ) ( time nine ) )"


def test_one_sentence_makes_two_corrections(talk):
    said = talk("ring Ada at noon", "the person is Omar and the time is nine")
    assert parses(said)[1] == "( Call ( person Omar ) ( time nine ) )"


def test_most_corrections_that_name_no_slot_or_add_one_are_understood(assistant):
    cases = """
        play Adele in the hall|make it Queen in the office|Play (artist Queen) (room office)
        play Adele|in the kitchen|Play (artist Adele) (room kitchen)
        play Adele|add the room attic|Play (artist Adele) (room attic)
        call Ada|at noon|Call (person Ada) (time noon)
        ring Ada at noon|no, Omar at nine|Call (person Omar) (time nine)
        wake me at noon|I said seven|Alarm (time seven)
    """
    rows = [
        Example(request, (), f"({meant})", *assistant.parse([request]), why)
        for request, why, meant in (case.split("|") for case in cases.strip().splitlines())
    ]
    assert feedback.evaluate(assistant, rows)["correction_accuracy"] > 100 * 3.5 / 6


def test_a_foreign_request_gets_doubt_and_a_familiar_one_none(talk):
    assert any("do not know" in line for line in talk("what is the capital of France"))
    assert not any("do not know" in line for line in talk("play Ella Fitzgerald in the hall"))


def test_no_parse_has_a_shape_that_the_seed_lacks(assistant, assistant_seed):
    def names(parse):
        return [name for before, name in pairwise(tokenize(parse)) if before == "("]

    shown = [names(row.parse) for row in assistant_seed]
    allowed = {(intent, slot) for intent, *slots in shown for slot in slots}
    rng, words = random.Random(1), " ".join(row.utterance for row in assistant_seed).split()
    requests = ["play Adele in the garage in the kitchen in the hall", "room room artist", "?"]
    requests += [" ".join(rng.choices(words, k=7)) for _ in range(30)]
    first = assistant.parse(requests)
    rows = [
        Example(request, predicted=parse, feedback="add the room hall and the city Lima")
        for request, parse in zip(requests, first, strict=True)
    ]
    for intent, *slots in map(names, first + assistant.revise(rows)):
        assert {(intent, slot) for slot in slots} <= allowed
        assert max(Counter(slots).values()) == 1


def test_a_torn_row_costs_only_itself(talk, tmp_path):
    right = parses(talk("call Ada", "no", "yes"))[-1]
    log = tmp_path / "log.jsonl"
    log.write_text('{"utterance": "cal\n' + log.read_text())
    said = talk("call Ada")
    assert "line 1" in said[0]
    assert feedback.Verdicts.read(log, said.append).confirmed(Example("call Ada")) == tokenize(
        right
    )
    assert parses(said) == [right]


@pytest.mark.parametrize("tear", [b'{"utterance": "play Zo\xc3', b"\0" * 40])
def test_a_tear_at_the_end_does_not_lock_the_user_out(talk, tmp_path, tear):
    right = parses(talk("call Ada", "no", "yes"))[-1]
    (log := tmp_path / "log.jsonl").write_bytes(log.read_bytes() + tear)
    assert parses(talk("call Ada")) == [right]


@pytest.mark.parametrize("content", ['{"utterance": "a"}\n'.encode("utf-16"), b"PK\3\4"])
def test_a_file_that_is_no_log_is_left_as_it_is(talk, tmp_path, content):
    (tmp_path / "log.jsonl").write_bytes(content)
    with pytest.raises(InputError, match="not a log"):
        talk()
    assert (tmp_path / "log.jsonl").read_bytes() == content


def test_everyday_answers_and_commands_are_not_corrections(talk, tmp_path):
    turns = ["call Ada", "Yes please!", "call Omar", "/forget", "That's right, thanks"]
    turns += ["call Mei Lund", "/quit", "👍", "Never mind."]
    shown = parses(talk(*turns, "call Luis", "no thanks", "/undo", "ok", "call Luis"))
    assert shown[3] == shown[5] == shown[6] != shown[4]
    verdicts = [(r.confirmed, r.feedback) for r in feedback.read_log(tmp_path / "log.jsonl")]
    assert verdicts == [(True, ""), (True, ""), (False, ""), (True, "")]


def test_a_recognisers_capital_and_stop_change_nothing(assistant):
    plain, *others = assistant.answer(["play Adele", "Play Adele.", "play Adele?"])
    assert others == [pytest.approx(plain)] * 2
