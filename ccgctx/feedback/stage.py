"""One stage of training: some epochs over gold rows and, by Algorithm 1, over a log."""

import math
from collections.abc import Sequence

import numpy as np

from ccgctx._util.progress import Progress
from ccgctx.feedback.confidence import Confidence
from ccgctx.feedback.data import Example
from ccgctx.feedback.inference import Scored, infer_parses
from ccgctx.feedback.learner import Learner, Pair, split
from ccgctx.feedback.notation import Pairs
from ccgctx.feedback.parser import NeuralParser
from ccgctx.feedback.tokens import Form, is_balanced, tokenize
from ccgctx.feedback.vocabulary import Reading

_FEWEST_BATCHES = 8
_MOST_HELD_BACK = 400
_EPOCHS_HELD_BACK = 0.7


class Stage:
    """Trains parsers in place, over one fall of the learning rate."""

    def __init__(
        self,
        name: str,
        parsers: Sequence[NeuralParser],
        known: Sequence[Pair],
        log: Sequence[Example],
        epochs: int,
        rng: np.random.Generator,
        progress: Progress | None,
    ) -> None:
        self.name, self.parsers, self.known, self.log = name, parsers, known, log
        self.epochs, self.rng, self.progress = epochs, rng, progress
        self.settings = settings = parsers[0].settings
        self.labels: list[Scored | None] = [None] * len(log)
        self.skipped: list[int] = []
        """For each finished epoch, how many rows of the log got no label."""
        self.rows = len(log) + len(known)
        # A small set gets small batches, or it would get too few steps.
        self.batch_size = min(settings.batch_size, math.ceil(self.rows / _FEWEST_BATCHES))
        steps = epochs * self.rows / self.batch_size
        averaged_steps = np.clip(steps / _FEWEST_BATCHES, 1, settings.averaged_steps)
        corrected = sum(bool(row.feedback) for row in {*log, *(row for row, _ in known)})
        self.learners = [Learner(parser, averaged_steps, corrected, rng) for parser in parsers]

    def run(self) -> None:
        while len(self.skipped) < self.epochs:
            self._epoch(self.known)

    def calibrate(self) -> Confidence:
        """Run the first epochs without some of the gold rows, and score the parser on those."""
        parser, share = self.parsers[0], self.settings.calibration_share
        if not share:
            return Confidence()
        gold = [*dict.fromkeys(row.utterance for row, _ in self.known if row.parse)]
        count = min(int(share * self.rows), len(gold) // 2, _MOST_HELD_BACK)
        late = {gold[i] for i in self.rng.permutation(len(gold))[:count]}
        for _ in range(epochs := int(_EPOCHS_HELD_BACK * self.epochs)):
            self._epoch([pair for pair in self.known if pair[0].utterance not in late])
        held = [
            pair for pair in self.known if epochs and pair[0].parse and pair[0].utterance in late
        ]
        parses = [found[0] for found in parser.search([row for row, _ in held])]
        confidence = Confidence().calibrated(parses, [form for _, form in held])
        return confidence.familiar_with(parser.notation, requests(self.known))

    def surest(self) -> list[Pair]:
        """The log with its last labels, but for the least likely: most of those are wrong, as
        where a user has corrected a right parse."""
        pairs = [
            (row, label.form) for row, label in zip(self.log, self.labels, strict=True) if label
        ]
        rows, forms = [row for row, _ in pairs], [form for _, form in pairs]
        scores = np.sum([parser.score(rows, forms) for parser in self.parsers], axis=0)
        doubted = int(self.settings.doubted_share * len(pairs))
        return [pairs[i] for i in sorted(np.argsort(scores)[doubted:])]

    def _epoch(self, known: Sequence[Pair]) -> None:
        settings, log, epoch = self.settings, self.log, len(self.skipped)
        order = self.rng.permutation(len(log) + len(known)).tolist()
        proposals = settings.proposals if epoch + 1 < self.epochs else settings.last_proposals
        rounds = split(order, settings.rows_per_round)
        for number, chunk in enumerate(rounds):
            elapsed = (epoch + number / len(rounds)) / self.epochs
            latent = [i for i in chunk if i < len(log)]
            inferred = _label(self.parsers, [log[i] for i in latent], proposals, self.rng)
            for i, label in zip(latent, inferred, strict=True):
                self.labels[i] = label
            # A label once learned is seldom revised, so the doubtful ones wait for better parsers.
            found = [(log[i], label) for i in latent if (label := self.labels[i])]
            found.sort(key=lambda pair: -pair[1].log_probability)
            trust = np.interp(elapsed, [0, 1], [settings.first_trust, settings.last_trust])
            pairs = [(row, label.form) for row, label in found[: math.ceil(trust * len(latent))]]
            pairs += [known[i - len(log)] for i in chunk if i >= len(log)]
            rate = settings.learning_rate * (1 - elapsed if settings.decay else 1)
            for learner, share in zip(self.learners, (1, settings.feedback_rate), strict=False):
                learner.learn(pairs, self.batch_size, rate * share)
            if self.progress:
                done = epoch * self.rows + (number + 1) * self.rows // len(rounds)
                last = f", {self.skipped[-1]} rows skipped in the last" if log and epoch else ""
                self.progress(self.name, done, self.epochs * self.rows, f"epoch {epoch + 1}{last}")
        self.skipped.append(self.labels.count(None))


def _label(
    parsers: Sequence[NeuralParser],
    rows: Sequence[Example],
    proposals: int,
    rng: np.random.Generator,
) -> list[Scored | None]:
    if len(parsers) == 1:
        return [found[0] for found in parsers[0].search(rows)]

    def admits(row: Example, form: Form) -> bool:
        rejected = [tokenize(row.predicted)]
        return parsers[0].is_well_formed(row, form) and not parsers[0].is_among(row, form, rejected)

    inferred = iter(
        infer_parses(
            parsers[0],
            parsers[1],
            [row for row in rows if not row.confirmed],
            rng,
            proposals=proposals,
            task_weight=parsers[0].settings.task_weight,
            admits=admits,
        ).best
    )
    labels = [
        Scored(tokenize(row.predicted), 0.0) if row.confirmed else next(inferred) for row in rows
    ]
    return [label if label and label.form and is_balanced(label.form) else None for label in labels]


def requests(pairs: Sequence[Pair]) -> Pairs:
    return [(Reading.of(example).request, form) for example, form in pairs]
