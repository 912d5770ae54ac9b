"""The simulator's deployed parser: an averaged perceptron that tags words with slots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ccgctx._util.errors import InputError
from ccgctx.feedback.data import Example
from ccgctx.feedback.tokens import Form, is_balanced, tokenize

_EPOCHS = 5
_BEAM_WIDTH = 8
_OUTSIDE = ("outside", "")
Tag = tuple[str, str]


class Slot(NamedTuple):
    name: str
    value: Form


class Frame(NamedTuple):
    """A logical form of the shape `( Intent ( slot some words ) ... )`."""

    intent: str
    slots: tuple[Slot, ...]

    @property
    def form(self) -> Form:
        slots = [token for name, value in self.slots for token in ("(", name, *value, ")")]
        return ("(", self.intent, *slots, ")")

    @classmethod
    def of(cls, parse: str) -> "Frame":
        form, slots, depth, start = tokenize(parse), [], 0, 0
        for position, token in enumerate(form):
            depth += (token == "(") - (token == ")")
            if token == "(" and depth == 2:
                start = position
            elif token == ")" and depth == 1:
                slots.append(Slot(form[start + 1], form[start + 2 : position]))
        frame = cls("".join(form[1:2]), tuple(slots))
        if frame.form != form:
            raise InputError(
                f"feedback can be simulated only for forms like ( Intent ( slot words ) ): {parse}"
            )
        return frame


def _gold_tags(example: Example) -> list[Tag]:
    """The intent, then a tag for each word. A value that the utterance lacks tags nothing."""
    words, frame = tokenize(example.utterance), Frame.of(example.parse)
    tags, cursor = [_OUTSIDE] * len(words), 0
    for name, value in frame.slots:
        for start in [*range(cursor, len(words)), *range(cursor)]:
            if value and words[start : start + len(value)] == value:
                cursor = start + len(value)
                tags[start:cursor] = [("begin", name)] + [("inside", name)] * (len(value) - 1)
                break
    return [("intent", frame.intent), *tags]


def _features(words: Form) -> list[list[str]]:
    lower = ["", *map(str.casefold, words), ""]
    return [[f"has {word}" for word in dict.fromkeys(lower)]] + [
        [
            f"word {lower[i + 1]}",
            f"before {lower[i]}",
            f"after {lower[i + 2]}",
            f"suffix {word[-3:]}",
            f"shape {word.istitle()} {word.isupper()} {word.isalpha()} {i == 0}",
        ]
        for i, word in enumerate(words)
    ]


class Tagger:
    def __init__(self, examples: Sequence[Example], rng: np.random.Generator) -> None:
        tagged = [(_features(tokenize(row.utterance)), _gold_tags(row)) for row in examples]
        self.tags = sorted({_OUTSIDE, *(tag for _, tags in tagged for tag in tags)})
        names = sorted({name for features, _ in tagged for some in features for name in some})
        # The first rows of the weights are for the tags that came before.
        self.numbers = {name: len(self.tags) + number for number, name in enumerate(names)}
        self.is_intent = np.array([role == "intent" for role, _ in self.tags])
        decisions = []
        for features, tags in tagged:
            path = [self.tags.index(tag) for tag in tags]
            for i, some in enumerate(features):
                history = {path[0], path[i - 1]} if i else set()
                decisions.append(([*history, *self._known(some)], path[i]))

        weights, late = np.zeros((2, len(self.tags) + len(names), len(self.tags)))
        order = np.concatenate([rng.permutation(len(decisions)) for _ in range(_EPOCHS)])
        for time, number in enumerate(order):
            active, right = decisions[number]
            if (guess := weights[active].sum(0).argmax()) != right:
                for tag, change in ((right, 1), (guess, -1)):
                    weights[active, tag] += change
                    late[active, tag] += change * time / len(order)
        self.weights = weights - late

    def _known(self, features: list[str]) -> list[int]:
        return [self.numbers[name] for name in features if name in self.numbers]

    def candidates(self, utterance: str) -> list[Frame]:
        """Distinct frames from a beam search, the best first."""
        words = tokenize(utterance)
        paths: list[tuple[int, ...]] = [()]
        totals = np.zeros(1)
        for i, features in enumerate(_features(words)):
            scores = self.weights[self._known(features)].sum(0, keepdims=True)
            if i:
                scores = scores + self.weights[[path[0] for path in paths]]
            if i > 1:
                scores += self.weights[[path[-1] for path in paths]]
            scores[:, self.is_intent == (i > 0)] = -np.inf
            scores += totals[:, None] - np.logaddexp.reduce(scores, axis=1, keepdims=True)
            best = np.argsort(-scores, axis=None, kind="stable")[:_BEAM_WIDTH]
            best = best[np.isfinite(scores.flat[best])]
            paths = [(*paths[k // len(self.tags)], k % len(self.tags)) for k in best.tolist()]
            totals = scores.flat[best]
        frames = dict.fromkeys(self._frame(words, path) for path in paths)
        return [frame for frame in frames if all(is_balanced(s.value) for s in frame.slots)]

    def _frame(self, words: Form, path: tuple[int, ...]) -> Frame:
        slots: list[Slot] = []
        for word, before, number in zip(words, path, path[1:], strict=False):
            role, name = self.tags[number]
            if role == "inside" and self.tags[before][1] == name and slots:
                slots[-1] = Slot(name, (*slots[-1].value, word))
            elif name:
                slots.append(Slot(name, (word,)))
        return Frame(self.tags[path[0]][1], tuple(slots))
