"""Training on the seed set, then Algorithm 1: label the log, learn from the labels, repeat."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

import numpy as np
import torch

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath
from ccgctx._util.progress import Progress
from ccgctx.feedback.data import Example
from ccgctx.feedback.inference import Scored, infer_parses
from ccgctx.feedback.model import Model, check_device
from ccgctx.feedback.parser import NeuralParser
from ccgctx.feedback.settings import DEFAULT, SYSTEMS, Settings
from ccgctx.feedback.tokens import Form, is_balanced, tokenize
from ccgctx.feedback.vocabulary import PARTS, Vectors, Vocabulary, read_vectors

_T = TypeVar("_T")
_FEWEST_BATCHES = 8


@dataclass(frozen=True)
class Training:
    model: Model
    labels: list[Form | None]
    """What each log row was labelled in the last epoch; None if it was skipped."""
    skipped: list[int]
    """For each epoch over the log, the number of rows that got no label."""


def train(
    examples: Sequence[Example],
    log: Sequence[Example] = (),
    *,
    system: str = "full",
    settings: Settings = DEFAULT,
    seed: int = 0,
    vectors: StrPath | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
) -> Training:
    """Learn from `examples`, which have gold parses, and then from the feedback in `log`.

    `vectors` names a word-vector text file, whose dimension becomes the embedding size.
    """
    if system not in SYSTEMS:
        raise InputError(f"unknown system {system!r}; choose from {', '.join(SYSTEMS)}")
    check_device(device)
    table = None
    if vectors is not None:
        rows = [*examples, *(_visible(row, system) for row in log)]
        table = read_vectors(vectors, Vocabulary().extended(rows, PARTS).words)
        settings = replace(settings, embedding_size=len(next(iter(table.values()))))

    kinds = [False] if system == "self-training" else [False, system == "full"]
    parsers = [
        train_parser(examples, settings, seed, number, reads_feedback, device, table, progress)
        for number, reads_feedback in enumerate(kinds)
    ]
    model = Model(system, *parsers)
    if not log:
        return Training(model, [], [])
    return learn_from_log(model, examples, log, seed=seed, vectors=table, progress=progress)


def train_parser(
    examples: Sequence[Example],
    settings: Settings,
    seed: int,
    number: int,
    reads_feedback: bool,
    device: str,
    vectors: Vectors | None = None,
    progress: Progress | None = None,
) -> NeuralParser:
    """The first stage of `train`, for the task parser (`number` 0) or the feedback parser (1).

    Each has its own random stream, so every system starts from the same task parser.
    """
    with _seeded(seed, number) as rng:
        parser = NeuralParser(Vocabulary(), settings, reads_feedback=reads_feedback, device=device)
        parser = parser.extended(examples, vectors)
        stage = ("task parser", "feedback parser")[number]
        _fit([parser], _gold(examples), [], settings.seed_epochs, rng, stage, progress)
    return parser


def learn_from_log(
    model: Model,
    examples: Sequence[Example],
    log: Sequence[Example],
    *,
    seed: int = 0,
    vectors: Vectors | None = None,
    progress: Progress | None = None,
) -> Training:
    """The second stage of `train`, on a copy of `model`. `examples` stay in every epoch."""
    log = [_visible(row, model.system) for row in log]
    rows, known, epochs = [*examples, *log], _gold(examples), model.settings.log_epochs
    with _seeded(seed, 2) as rng:
        parsers = [parser.extended(rows, vectors) for parser in model.parsers]
        labels, skipped = _fit(parsers, known, log, epochs, rng, "log", progress)
        if log and model.settings.retrain:
            parsers[0] = model.task_parser.extended(rows, vectors)
            known += [(row, form) for row, form in zip(log, labels, strict=True) if form]
            _fit(parsers[:1], known, [], epochs, rng, "task parser again", progress)
    return Training(Model(model.system, *parsers), labels, skipped)


def _gold(examples: Sequence[Example]) -> list[tuple[Example, Form]]:
    if not examples or not all(example.parse for example in examples):
        raise InputError('training needs seed examples, each with a gold "parse"')
    return [(example, tokenize(example.parse)) for example in examples]


def _visible(row: Example, system: str) -> Example:
    """What a system may know of a log row. None may know its gold parse."""
    if system == "full":
        return replace(row, parse="")
    if system == "reject-predicted":
        return replace(row, parse="", feedback="")
    return Example(row.utterance, row.mentions)


@contextmanager
def _seeded(seed: int, stream: int) -> Iterator[np.random.Generator]:
    """Seed torch's global generator too, which dropout uses, and put it back afterwards."""
    rng = np.random.default_rng([seed, stream])
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(int(rng.integers(2**63)))
        yield rng


def _fit(
    parsers: Sequence[NeuralParser],
    known: Sequence[tuple[Example, Form]],
    log: Sequence[Example],
    epochs: int,
    rng: np.random.Generator,
    stage: str,
    progress: Progress | None,
) -> tuple[list[Form | None], list[int]]:
    """Train in place. Returns the log's last labels, and how many rows each epoch skipped."""
    settings, rows = parsers[0].settings, len(log) + len(known)
    labels: list[Scored | None] = [None] * len(log)
    skipped: list[int] = []
    done, total = 0, epochs * rows
    # A small set gets small batches, or it would get too few steps.
    batch_size = min(settings.batch_size, math.ceil(rows / _FEWEST_BATCHES))
    averaged_steps = np.clip(total / batch_size / _FEWEST_BATCHES, 1, settings.averaged_steps)
    learners = [_Learner(parser, averaged_steps, rng) for parser in parsers]
    for epoch in range(epochs):
        for chunk in _split(rng.permutation(rows).tolist(), settings.rows_per_round):
            latent = [i for i in chunk if i < len(log)]
            inferred = _label(parsers, [log[i] for i in latent], rng)
            for i, label in zip(latent, inferred, strict=True):
                labels[i] = label
            # A label once learned is seldom revised, so the doubtful ones wait for better parsers.
            found = [(log[i], label) for i in latent if (label := labels[i])]
            found.sort(key=lambda pair: -pair[1].log_probability)
            trust = np.interp(done, [0, total], [settings.first_trust, settings.last_trust])
            pairs = [(row, label.form) for row, label in found[: math.ceil(trust * len(latent))]]
            pairs += [known[i - len(log)] for i in chunk if i >= len(log)]
            rate = settings.learning_rate * (1 - done / total if settings.decay else 1)
            for learner, share in zip(learners, (1, settings.feedback_rate), strict=False):
                learner.learn(pairs, batch_size, rate * share)
            done += len(chunk)
            if progress:
                detail = f", {skipped[-1]} rows skipped in the last" if log and skipped else ""
                progress(stage, done, total, f"epoch {epoch + 1}{detail}")
        skipped.append(labels.count(None))
    return [label.form if label else None for label in labels], skipped


def _split(items: list[_T], size: int) -> list[list[_T]]:
    """The fewest runs of at most `size` items, as even as can be."""
    runs = -(-len(items) // size)
    return [items[len(items) * i // runs : len(items) * (i + 1) // runs] for i in range(runs)]


def _label(
    parsers: Sequence[NeuralParser], rows: Sequence[Example], rng: np.random.Generator
) -> list[Scored | None]:
    if len(parsers) == 1:
        return [found[0] for found in parsers[0].search(rows)]
    inferred = iter(
        infer_parses(
            parsers[0],
            parsers[1],
            [row for row in rows if not row.confirmed],
            rng,
            proposals=parsers[0].settings.proposals,
            task_weight=parsers[0].settings.task_weight,
        ).best
    )
    labels = [
        Scored(tokenize(row.predicted), 0.0) if row.confirmed else next(inferred) for row in rows
    ]
    return [label if label and label.form and is_balanced(label.form) else None for label in labels]


@lru_cache(maxsize=1 << 14)
def _without_predicted(row: Example) -> Example:
    return replace(row, predicted="")


class _Learner:
    """Steps a copy of a parser, and keeps the parser itself at a running average of the copy.

    The average labels the log. A parser in mid-descent labels it badly, and learns those errors.
    """

    def __init__(
        self, parser: NeuralParser, averaged_steps: float, rng: np.random.Generator
    ) -> None:
        self.averaged_steps, self.rng = averaged_steps, rng
        self.student = copy(parser)
        self.student.network = deepcopy(parser.network).to(parser.device).train()
        self.settings = settings = parser.settings
        self.averages = list(parser.network.parameters())
        self.weights = list(self.student.network.parameters())
        self.optimizer = torch.optim.AdamW(
            self.weights, weight_decay=settings.weight_decay, fused=True
        )

    def learn(self, pairs: Sequence[tuple[Example, Form]], batch_size: int, rate: float) -> None:
        self.optimizer.param_groups[0]["lr"] = rate
        # Forms of like length waste less on padding.
        batches = _split(sorted(pairs, key=lambda pair: len(pair[1])), batch_size)
        for number in self.rng.permutation(len(batches)):
            self._step(batches[number])

    def _step(self, batch: Sequence[tuple[Example, Form]]) -> None:
        self.optimizer.zero_grad()
        rows, forms = map(list, zip(*batch, strict=True))
        if self.student.reads_feedback:
            hidden = self.rng.random(len(rows)) < self.settings.predicted_dropout
            rows = [_without_predicted(r) if h else r for r, h in zip(rows, hidden, strict=True)]
        loss = self.student.loss(rows, forms)
        (loss / len(batch)).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.weights, self.settings.clip_norm)
        self.optimizer.step()
        with torch.no_grad():
            for average, weight in zip(self.averages, self.weights, strict=True):
                average.lerp_(weight, 1 / self.averaged_steps)
