"""Gradient steps for one parser: its rows, real and made up, and its losses."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import copy, deepcopy
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ccgctx.feedback.data import Example
from ccgctx.feedback.networks.paper import IMPOSSIBLE
from ccgctx.feedback.notation import NAME, NOT_COPIED, VALUE, Notation
from ccgctx.feedback.parser import NeuralParser, pad
from ccgctx.feedback.synthesis.rows import Synthesis
from ccgctx.feedback.synthesis.wordings import Cues
from ccgctx.feedback.tokens import Form
from ccgctx.feedback.vocabulary import Source

_T = TypeVar("_T")
Pair = tuple[Example, Form]


class Learner:
    """Steps a copy of a parser, and keeps the parser itself at a running average of the copy.

    The average labels the log. A parser in mid-descent labels it badly, and learns those errors.
    """

    def __init__(
        self, parser: NeuralParser, averaged_steps: float, corrected: int, rng: np.random.Generator
    ) -> None:
        """`corrected` is how many of the rows to come have real feedback."""
        self.averaged_steps, self.rng = averaged_steps, rng
        self.student = copy(parser)
        self.student.network = deepcopy(parser.network).to(parser.device).train()
        self.settings = settings = parser.settings
        simulated = settings.simulated_rows / max(settings.simulated_rows + corrected, 1)
        self.made_up = simulated if parser.reads_feedback else settings.recombined
        self.cues: Cues = {}
        self.averages = list(parser.network.parameters())
        self.weights = list(self.student.network.parameters())
        self.optimizer = torch.optim.AdamW(
            self.weights,
            betas=(0.9, settings.momentum_decay),
            weight_decay=settings.weight_decay,
            fused=True,
        )

    def learn(self, pairs: Sequence[Pair], batch_size: int, rate: float) -> None:
        self.optimizer.param_groups[0]["lr"] = rate
        # Rows of like length waste less on padding.
        rows = sorted(self._rows(pairs), key=lambda row: sum(map(len, (row[1], *row[0].tokens))))
        batches = split(rows, batch_size)
        for number in self.rng.permutation(len(batches)):
            self._step(batches[number])

    def _rows(self, pairs: Sequence[Pair]) -> list[tuple[Source, Form]]:
        parser = self.student
        sources = parser.sources([example for example, _ in pairs])
        rows = [(source, form) for source, (_, form) in zip(sources, pairs, strict=True)]
        if self.settings.look_ahead:
            self.cues = _cues(parser.notation, rows)
        if self.made_up:
            synthesis = Synthesis(
                parser.notation, [(s.reading, f) for s, f in rows], self.rng, self.cues
            )
            make = synthesis.corrected if parser.reads_feedback else synthesis.recombined
            for i, chance in enumerate(self.rng.random(len(rows))):
                if chance < self.made_up or (parser.reads_feedback and not pairs[i][0].feedback):
                    reading, form = make(i)
                    rows[i] = parser.numbering.source(reading), form
        if parser.reads_feedback:
            hidden = self.rng.random(len(rows)) < self.settings.predicted_dropout
            for i in np.flatnonzero(hidden).tolist():
                source, form = rows[i]
                rows[i] = parser.numbering.source(source.reading._replace(predicted=())), form
        return rows

    def _step(self, batch: Sequence[tuple[Source, Form]]) -> None:
        self.optimizer.zero_grad()
        (self._loss(batch) / len(batch)).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.weights, self.settings.clip_norm, foreach=True)
        self.optimizer.step()
        with torch.no_grad():
            for average, weight in zip(self.averages, self.weights, strict=True):
                average.lerp_(weight, 1 / self.averaged_steps)

    def _loss(self, batch: Sequence[tuple[Source, Form]]) -> Tensor:
        """The summed negative log likelihood of the tokens that can be written.

        Two more terms teach the alignment of form and request, which the likelihood alone takes
        far more examples to find.
        """
        parser, settings = self.student, self.settings
        steps, attention, request = parser.force(*zip(*batch, strict=True))
        loss = -steps.masked_fill(steps < IMPOSSIBLE / 2, 0).sum()
        if not (settings.look_ahead or settings.tagging):
            return loss
        ahead, tags = (
            parser.tensor(pad(rows, NOT_COPIED))
            for rows in zip(*(self._alignment(*row) for row in batch), strict=True)
        )
        looked = (attention.gather(2, ahead.clamp(min=0)[..., None])[..., 0] + 1e-6).log()
        looked = looked * (ahead != NOT_COPIED)
        logits = parser.network.tags(request).flatten(0, 1)
        tagging = cross_entropy(logits, tags.flatten(), ignore_index=NOT_COPIED, reduction="sum")
        return loss - settings.look_ahead * looked.sum() + settings.tagging * tagging

    def _alignment(self, source: Source, form: Form) -> tuple[list[int], list[int]]:
        """For each step, the next word to be copied; for each word, the name that it is under.

        After the last value the next word is the utterance's end. A word that is not copied has
        symbol zero, the form's end. A name without a value is tied to the word that cues it.
        """
        notation, symbols = self.student.notation, self.student.vocabulary.symbols
        words = source.reading.request
        copied, kinds = notation.align(words, form), list(map(notation.kind, form))
        tags = [0] * len(words)
        for at, name in notation.names_over(form, copied).items():
            tags[at] = symbols.get(name, NOT_COPIED)
        ahead = [len(source.reading.utterance)]
        for kind, at in zip(reversed(kinds), reversed(copied), strict=True):
            ahead.append(at if at != NOT_COPIED or kind == VALUE else ahead[-1])
        ahead.reverse()
        for step in _bare_names(kinds, copied):
            cues = self.cues.get(form[step], {})
            free = [at for at, word in enumerate(words) if word in cues and at not in copied]
            ahead[step] = cue = max(free, key=lambda at: cues[words[at]], default=NOT_COPIED)
            if cue != NOT_COPIED:
                tags[cue] = symbols.get(form[step], 0)
        return ahead, tags


def _bare_names(kinds: list[str], copied: list[int]) -> list[int]:
    """The places of names that have no value, such as `true`, other than the form's first."""
    worded = [i for i, kind in enumerate(kinds) if kind in (NAME, VALUE)]
    return [
        step
        for step, after in pairwise([*worded[1:], len(kinds)])
        if kinds[step] == NAME and copied[step] == NOT_COPIED and VALUE not in kinds[after:][:1]
    ]


def _cues(notation: Notation, rows: Sequence[tuple[Source, Form]]) -> Cues:
    """For each name, the words that go with it, as "on" with `true`, by Dice's coefficient."""
    together: dict[str, Counter[str]] = defaultdict(Counter)
    names: Counter[str] = Counter()
    words: Counter[str] = Counter()
    for source, form in rows:
        said = set(source.reading.utterance).difference(form)
        words.update(said)
        for name in notation.symbols.intersection(form):
            names[name] += 1
            together[name].update(said)
    return {
        name: {w: dice for w, n in some.items() if (dice := 2 * n / (names[name] + words[w])) > 0.5}
        for name, some in together.items()
    }


def split(items: list[_T], size: int) -> list[list[_T]]:
    """The fewest runs of at most `size` items, as even as can be."""
    runs = math.ceil(len(items) / size)
    return [items[len(items) * i // runs : len(items) * (i + 1) // runs] for i in range(runs)]
