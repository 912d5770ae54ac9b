"""Simulated users, who read a deployed parser's output and say in words what is wrong with it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from ccgctx._util.errors import InputError
from ccgctx.feedback.data import Example
from ccgctx.feedback.experiment.tagger import Frame, Slot, Tagger
from ccgctx.feedback.tokens import name_words, render

_T = TypeVar("_T")
Wordings = Mapping[str, Sequence[str]]

# Shares of all feedback. The first two are the noise that the paper found in its data.
CORRECTS_RIGHT_PARSE = 0.04
CONFIRMS_WRONG_PARSE = 0.01
CONFIRMS_RIGHT_PARSE = 0.05
MAX_CORRECTIONS = 3
_FOLDS = 5

# {name} and {value} are what the user meant; {old_name} and {old_value} what the parser had.
# The last wordings of a kind are vague, as people are: they leave out the name or the value.
WORDINGS: Wordings = {
    "intent": (
        "I wanted to {name}",
        "this is a {name} request",
        "don't {old_name}, {name}",
        "I asked you to {name}, not to {old_name}",
        "I never asked you to {old_name}",
    ),
    "name": (
        "{value} is the {name}",
        "{value} is a {name}, not a {old_name}",
        "the {name} is {value}",
        "by {value} I meant the {name}",
        "treat {value} as the {name} instead of the {old_name}",
        "{value} isn't the {old_name}, it's the {name}",
        "use {value} for the {name}",
        "the {old_name} should be the {name}",
        "I meant {name} rather than {old_name}",
        "{value} is not a {old_name}",
    ),
    "value": (
        "the {name} is {value}",
        "the {name} should be {value}, not {old_value}",
        "I said {value}, not {old_value}",
        "change {old_value} to {value}",
        "it's {value}",
        "make the {name} {value}",
        "instead of {old_value} use {value}",
        "you got the {name} wrong",
    ),
    "both": (
        "{value} is the {name}",
        "the {name} is {value}",
        "{old_value} is not the {old_name}, {value} is the {name}",
        "I meant the {name} {value}",
        "it should be {value} as the {name}",
        "replace the {old_name} with the {name} {value}",
        "I said {value}",
    ),
    "missing": (
        "you missed the {name} {value}",
        "{value} is the {name}",
        "add {value} as the {name}",
        "the {name} should be {value}",
        "I also said {value}, that's the {name}",
        "it needs the {name} {value} too",
        "you left out {value}",
        "you forgot the {name}",
    ),
    "extra": (
        "{old_value} is not a {old_name}",
        "drop {old_value}",
        "I didn't give a {old_name}",
        "leave out the {old_name} {old_value}",
        "ignore the word {old_value}",
        "there is no {old_name} {old_value}",
        "remove the {old_name}",
    ),
}
_OPENINGS = ("", "", "", "no, ", "No. ", "not quite, ", "almost, but ", "sorry, ", "actually ")
_JOINTS = (" and ", ", and ", ". Also ", "; ", ", plus ", ". ")
_ENDINGS = ("", "", ".", ".", " please", "!")
_CONFIRMATIONS = ("yes", "that's right", "correct", "yes, thanks", "exactly", "looks good")
_NOTHING = Slot("", ())


class Simulated(NamedTuple):
    example: Example
    """The row, with its gold `parse` and now `predicted`, `feedback` and `confirmed`."""
    corrections: int
    """How many corrections the feedback makes."""


class _Mistake(NamedTuple):
    kind: str
    meant: Slot
    parsed: Slot


def simulate_feedback(
    examples: Sequence[Example],
    others: Sequence[Example],
    seed: int = 0,
    wordings: Wordings = WORDINGS,
) -> tuple[list[Simulated], list[Simulated]]:
    """Give every row a predicted parse and simulated feedback on it.

    The deployed parser learns from `examples` alone, and never parses a row that it learned from.
    """
    if len(examples) < _FOLDS:
        raise InputError(f"simulating feedback needs at least {_FOLDS} seed examples")
    rng = np.random.default_rng(seed)
    taggers = [
        Tagger([row for i, row in enumerate(examples) if i % _FOLDS != fold], rng)
        for fold in range(_FOLDS)
    ]

    def simulate(rows: Sequence[Example]) -> list[Simulated]:
        top = [taggers[i % _FOLDS].candidates(row.utterance)[:3] for i, row in enumerate(rows)]
        pairs = list(zip(rows, top, strict=True))
        found = sum(Frame.of(row.parse) in frames for row, frames in pairs)
        boost = len(rows) / max(found, 1)
        return [_interact(row, frames, boost, wordings, rng) for row, frames in pairs]

    return simulate(examples), simulate(others)


def _interact(
    row: Example,
    candidates: list[Frame],
    boost: float,
    wordings: Wordings,
    rng: np.random.Generator,
) -> Simulated:
    """Only rows whose candidates hold the right parse can show it; `boost` makes up for that."""
    gold = Frame.of(row.parse)
    fallback = Frame(gold.intent, gold.slots[:-1] if gold.slots else (Slot("name", ("it",)),))
    wrong = _pick([frame for frame in candidates if _mistakes(gold, frame)] or [fallback], rng)
    right = boost * (gold in candidates)
    chances = [CONFIRMS_WRONG_PARSE, right * CORRECTS_RIGHT_PARSE, right * CONFIRMS_RIGHT_PARSE]
    meant, shown = [(wrong, wrong), (wrong, gold), (gold, gold), (gold, wrong)][
        np.cumsum(chances).searchsorted(rng.random())
    ]
    row = replace(row, predicted=render(shown.form), confirmed=meant == shown)
    if row.confirmed:
        return Simulated(replace(row, feedback=_pick(_CONFIRMATIONS, rng)), 0)

    mistakes = _mistakes(meant, shown)
    # Nobody dictates a whole form: if all of it is wrong, something goes unsaid.
    all_wrong = sum(mistake.kind != "extra" for mistake in mistakes) > len(meant.slots)
    said = min(MAX_CORRECTIONS, max(len(meant.slots), 1) if all_wrong else len(mistakes))
    clauses = [_word(mistakes[i], wordings, rng) for i in rng.permutation(len(mistakes))[:said]]
    text = "".join(_pick(_JOINTS if i else _OPENINGS, rng) + c for i, c in enumerate(clauses))
    return Simulated(replace(row, feedback=text + _pick(_ENDINGS, rng)), said)


def _mistakes(meant: Frame, parsed: Frame) -> list[_Mistake]:
    mistakes = []
    if meant.intent != parsed.intent:
        mistakes.append(_Mistake("intent", Slot(meant.intent, ()), Slot(parsed.intent, ())))
    extra = [slot for slot in parsed.slots if slot not in meant.slots]
    for slot in meant.slots:
        if slot in parsed.slots:
            continue
        # A value that was cut in pieces is one mistake, however many slots the pieces fill.
        pieces = [other for other in extra if set(other.value) & set(slot.value)]
        extra = [other for other in extra if other not in pieces]
        old = max(pieces, key=lambda other: other.name == slot.name, default=_NOTHING)
        kind = "name" if old.value == slot.value else "value" if old.name == slot.name else "both"
        mistakes.append(_Mistake(kind if pieces else "missing", slot, old))
    return mistakes + [_Mistake("extra", _NOTHING, slot) for slot in extra]


def _word(mistake: _Mistake, wordings: Wordings, rng: np.random.Generator) -> str:
    name, old_name = name_words(mistake.meant.name), name_words(mistake.parsed.name)
    # Names are often cut to one word, though never to one that fits both.
    if (own := [word for word in name if word not in old_name]) and rng.random() < 1 / 3:
        name = (_pick(own, rng),)
    return _pick(wordings[mistake.kind], rng).format(
        name=" ".join(name),
        value=render(mistake.meant.value),
        old_name=" ".join(old_name),
        old_value=render(mistake.parsed.value),
    )


def _pick(items: Sequence[_T], rng: np.random.Generator) -> _T:
    return items[int(rng.integers(len(items)))]
