"""The stages of training: on the seed set, on the log, and anew on the log's labels."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
import torch

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath
from ccgctx._util.progress import Progress
from ccgctx.feedback.confidence import Confidence
from ccgctx.feedback.data import Example
from ccgctx.feedback.learner import Pair
from ccgctx.feedback.model import Model, check_device
from ccgctx.feedback.notation import Notation
from ccgctx.feedback.parser import NeuralParser
from ccgctx.feedback.settings import DEFAULT, SYSTEMS, Settings
from ccgctx.feedback.stage import Stage, requests
from ccgctx.feedback.synthesis.wordings import wording_words
from ccgctx.feedback.tokens import Form, is_balanced, tokenize
from ccgctx.feedback.vocabulary import PARTS, Vocabulary
from ccgctx.feedback.word_vectors import RequestVectors, Vectors, read_vectors
from ccgctx.words.encoder import Encoder

_FEWEST_CORRECTIONS = 256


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
    pretrained: StrPath | Encoder | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
) -> Training:
    """Learn from `examples`, which have gold parses, and then from the feedback in `log`.

    `vectors` names a word-vector text file, whose dimension becomes the embedding size.
    `pretrained` names a Hugging Face encoder, or its folder, which then reads every request.
    """
    if system not in SYSTEMS:
        raise InputError(f"unknown system {system!r}; choose from {', '.join(SYSTEMS)}")
    check_device(device)
    _gold(examples)
    table = None
    if vectors is not None:
        rows = [*examples, *(_visible(row, system) for row in log)]
        table = read_vectors(vectors, Vocabulary().extended(rows, PARTS).words)
        settings = replace(settings, embedding_size=len(next(iter(table.values()))))
    encoder = load_encoder(pretrained, examples, device, progress)

    start = Start(tuple(examples), settings, seed, device, encoder)
    task_parser = start.task_parser(table, progress)
    second = None
    if system != "self-training":
        second = start.second_parser(task_parser, system == "full", table, progress)
    model = Model(system, task_parser, second)
    if not (log and settings.retrain):
        model = replace(model, confidence=start.confidence(table, progress))
    if not log:
        return Training(model, [], [])
    return learn_from_log(model, examples, log, seed=seed, vectors=table, progress=progress)


def load_encoder(
    pretrained: StrPath | Encoder | None,
    examples: Sequence[Example],
    device: str,
    progress: Progress | None = None,
) -> RequestVectors | None:
    if pretrained is None:
        return None
    encoder = pretrained if isinstance(pretrained, Encoder) else Encoder(pretrained, device)
    return RequestVectors.fitted(encoder, examples, progress)


@dataclass(frozen=True)
class Start:
    """The first stage of `train`. Each parser has its own random stream, so every system starts
    from the same task parser."""

    examples: tuple[Example, ...]
    settings: Settings
    seed: int = 0
    device: str = "cpu"
    encoder: RequestVectors | None = None

    def task_parser(
        self, vectors: Vectors | None = None, progress: Progress | None = None
    ) -> NeuralParser:
        with _seeded(self.seed, 0) as rng:
            stage = self._stage("task parser", vectors, rng, progress)
            stage.run()
            return stage.parsers[0]

    def confidence(
        self, vectors: Vectors | None = None, progress: Progress | None = None
    ) -> Confidence:
        """Calibrated with another task parser, so that the first can learn every example."""
        with _seeded(self.seed, 3) as rng:
            return self._stage("calibration", vectors, rng, progress).calibrate()

    def _stage(
        self,
        name: str,
        vectors: Vectors | None,
        rng: np.random.Generator,
        progress: Progress | None,
    ) -> Stage:
        parser, gold = self._ready(self._blank(), False, vectors), _gold(self.examples)
        return Stage(name, [parser], gold, [], self.settings.seed_epochs, rng, progress)

    def second_parser(
        self,
        task_parser: NeuralParser | None,
        reads_feedback: bool,
        vectors: Vectors | None = None,
        progress: Progress | None = None,
    ) -> NeuralParser:
        """With cursors, the feedback parser starts from what the task parser knows of requests."""
        settings, gold, epochs = self.settings, _gold(self.examples), self.settings.seed_epochs
        with _seeded(self.seed, 1) as rng:
            origin = task_parser if reads_feedback and settings.has_cursors else None
            parser = self._ready(origin or self._blank(), reads_feedback, vectors)
            if reads_feedback and settings.simulated_rows:
                # However few the forms, there are as many wordings to learn.
                gold *= math.ceil(_FEWEST_CORRECTIONS / len(gold))
                if not any(row.feedback for row in self.examples):
                    # With no real wording to go by, it takes longer to become sure of any.
                    epochs *= 2
            Stage("feedback parser", [parser], gold, [], epochs, rng, progress).run()
            return parser

    def _blank(self) -> NeuralParser:
        notation = Notation.of(requests(_gold(self.examples)))
        if not self.settings.well_formed:
            notation = Notation(notation.symbols, notation.parent_inside)
        return NeuralParser(Vocabulary(), self.settings, notation, self.encoder, device=self.device)

    def _ready(
        self, parser: NeuralParser, reads_feedback: bool, vectors: Vectors | None
    ) -> NeuralParser:
        parser = copy(parser)
        parser.settings = self.settings
        return _extended(parser, self.examples, parser.notation, vectors, reads_feedback)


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
    rows, gold, settings = [*examples, *log], _gold(examples), model.settings
    shown = [(row, form) for row in log if is_balanced(form := tokenize(row.predicted)) and form]
    notation = model.task_parser.notation.extended(
        requests(gold),
        requests([pair for pair in shown if pair[0].confirmed]),
        requests([pair for pair in shown if not pair[0].confirmed]),
    )
    if model.task_parser.encoder:
        model.task_parser.encoder.prepare(rows, progress)
    with _seeded(seed, 2) as rng:
        parsers = [_extended(parser, rows, notation, vectors) for parser in model.parsers]
        stage = Stage("log", parsers, gold, log, settings.log_epochs, rng, progress)
        stage.run()
        labels = [label.form if label else None for label in stage.labels]
        confidence = model.confidence
        if settings.retrain:
            encoder, device = parsers[0].encoder, parsers[0].device
            blank = NeuralParser(Vocabulary(), settings, notation, encoder, device=device)
            known = gold + stage.surest()
            parsers[0] = _extended(blank, rows, notation, vectors)
            epochs = retraining_epochs(settings, len(known))
            again = Stage("task parser again", parsers[:1], known, [], epochs, rng, progress)
            confidence = again.calibrate()
            again.run()
    second = parsers[1] if len(parsers) > 1 else None
    return Training(Model(model.system, parsers[0], second, confidence), labels, stage.skipped)


def retraining_epochs(settings: Settings, rows: int) -> int:
    return math.ceil(settings.seed_epochs * settings.scarcity(rows))


def _extended(
    parser: NeuralParser,
    rows: Sequence[Example],
    notation: Notation,
    vectors: Vectors | None,
    reads_feedback: bool = False,
) -> NeuralParser:
    simulates = (reads_feedback or parser.reads_feedback) and parser.settings.simulated_rows
    words = wording_words() if simulates else []
    return parser.extended(rows, notation, vectors, words, reads_feedback=reads_feedback)


def _gold(examples: Sequence[Example]) -> list[Pair]:
    if not examples or not all(tokenize(example.parse) for example in examples):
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
    # The optimiser's moments decay into numbers so small that arithmetic on them crawls.
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(int(rng.integers(2**63)))
            yield rng
    finally:
        torch.set_flush_denormal(False)
