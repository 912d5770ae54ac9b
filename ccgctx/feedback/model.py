"""A trained pair of parsers: parse, revise, evaluate, save and load."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ccgctx._util.archive import Contents, read_archive, require, write_archive
from ccgctx._util.errors import CcgctxError, InputError
from ccgctx._util.files import StrPath
from ccgctx.feedback.confidence import Confidence
from ccgctx.feedback.data import MAX_TOKENS, Example
from ccgctx.feedback.notation import Notation
from ccgctx.feedback.parser import NeuralParser, build_network
from ccgctx.feedback.settings import SYSTEMS, Settings
from ccgctx.feedback.tokens import END, render, tokenize
from ccgctx.feedback.verdicts import Verdicts
from ccgctx.feedback.vocabulary import Numbering, Vocabulary
from ccgctx.feedback.word_vectors import RequestVectors
from ccgctx.words.encoder import EncoderRecord
from ccgctx.words.vectors import Pretrained

_KIND = "feedback model"
_VERSION = 2
# Format 1 did not store these settings. It had no other values for them, or lacked the feature.
_FIXED_IN_FORMAT_1 = {
    "longest_run": 4,
    "role_size": 8,
    "name_words": 4,
    "nearness": 0.8,
    "gate_scale": 4.0,
    "word_shapes": 64,
    "cursors": False,
    "well_formed": False,
    "revision_weight": 0.0,
    "tagging": 0.0,
    "recombined": 0.0,
    "simulated_rows": 0,
    "calibration_share": 0.0,
    "momentum_decay": 0.999,
    "threshold": 0.5,
}
_MAX_BEAM_WIDTH = 1_000


class Answer(NamedTuple):
    parse: str
    """The best form. It is empty if every form that could be found has been rejected."""
    confidence: float
    """The probability that it is right."""
    known: bool
    """Whether that reaches the threshold. If not, the form is only a guess."""


@dataclass(frozen=True)
class Model:
    system: str
    task_parser: NeuralParser
    feedback_parser: NeuralParser | None = None
    """Only the `full` system's reads feedback; `self-training` has none."""
    confidence: Confidence = field(default_factory=Confidence)

    @property
    def parsers(self) -> list[NeuralParser]:
        return [parser for parser in (self.task_parser, self.feedback_parser) if parser]

    @property
    def settings(self) -> Settings:
        return self.task_parser.settings

    def parse(self, examples: Sequence[Example | str]) -> list[str]:
        """The task parser's logical form for each utterance, however doubtful."""
        return [answer.parse for answer in self.answer(examples)]

    def answer(
        self,
        examples: Sequence[Example | str],
        verdicts: Verdicts | Iterable[Example] | None = None,
        threshold: float | None = None,
    ) -> list[Answer]:
        """Each utterance's form with its confidence: a confirmed one, and never a rejected one."""
        if isinstance(examples, str):
            raise InputError("expected a list of requests, not one string")
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold is a probability, from 0 to 1, not {threshold}")
        rows = [Example(row) if isinstance(row, str) else row for row in examples]
        verdicts, parser = Verdicts.of(verdicts), self.task_parser
        threshold = self.settings.threshold if threshold is None else threshold
        searched = parser.search(rows, barred=list(map(verdicts.rejected, rows)))
        answers = []
        for row, found in zip(rows, searched, strict=True):
            if form := verdicts.confirmed(row):
                answers.append(Answer(render(form), 1.0, True))
            elif found:
                chance = self.confidence.of(
                    parser.notation, parser.sources([row])[0].reading.request, found[0]
                )
                text = render(parser.finished(row, found[0].form))
                answers.append(Answer(text, chance, chance >= threshold))
            else:
                answers.append(Answer("", 0.0, False))
        return answers

    def revise(
        self, examples: Sequence[Example], verdicts: Verdicts | Iterable[Example] | None = None
    ) -> list[str]:
        """The best form for each example, given its feedback, on which both parsers agree.

        It is never the `predicted` or another rejected one, so it is empty if there is no other.
        """
        settings, verdicts = self.settings, Verdicts.of(verdicts)
        barred = [{tokenize(row.predicted), *verdicts.rejected(row)} for row in examples]
        parser = self.feedback_parser or self.task_parser
        count = settings.beam_width if settings.revision_weight else 1
        found = parser.search(examples, count, barred=barred)
        rows = [row for row, offers in zip(examples, found, strict=True) for _ in offers]
        scores = self.task_parser.score(rows, [offer.form for offers in found for offer in offers])
        opinions = iter(settings.revision_weight * scores.clip(min=-settings.revision_floor))
        # The task parser cannot write a word that an earlier correction brought, so it would
        # always vote to undo that.
        shown = self.task_parser.score(examples, [tokenize(row.predicted) for row in examples])
        products = [
            {form: score + has_a_say * next(opinions) for form, score in offers}
            for offers, has_a_say in zip(found, np.isfinite(shown), strict=True)
        ]
        best = [max(some, key=some.__getitem__, default=()) for some in products]
        return list(map(render, map(parser.finished, examples, best)))

    def save(self, path: StrPath) -> None:
        notation, encoder = self.task_parser.notation, self.task_parser.encoder
        header = {
            "system": self.system,
            "settings": asdict(self.settings),
            "parsers": [{"words": p.vocabulary.counts, "symbols": p.symbols} for p in self.parsers],
            "notation": {
                name: sorted(value) if isinstance(value, frozenset) else value
                for name, value in vars(notation).items()
            },
            "confidence": asdict(self.confidence),
            "encoder": encoder and asdict(encoder.pretrained.record),
        }
        arrays = {
            f"{number}/{name}": weights.cpu().numpy()
            for number, parser in enumerate(self.parsers)
            for name, weights in parser.network.state_dict().items()
        }
        if encoder:
            pretrained = encoder.pretrained
            arrays |= {"encoder.mean": pretrained.mean, "encoder.scale": pretrained.scale}
        write_archive(path, _KIND, _VERSION, header, arrays)

    @classmethod
    def load(cls, path: StrPath, device: str = "cpu") -> "Model":
        header, arrays = read_archive(path, _KIND, _VERSION, {1: _from_format_1})
        check_device(device)
        try:
            encoder = _restore_encoder(header, arrays, device) if header["encoder"] else None
            numbers = range(len(header["parsers"]))
            first, *others = (_restore(header, arrays, n, encoder, device) for n in numbers)
            second = others[0] if others else None
            system = SYSTEMS[SYSTEMS.index(header["system"])]
            return cls(system, first, second, Confidence(**header["confidence"]))
        except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"a damaged {_KIND} file", path) from error


def _restore_encoder(
    header: dict[str, Any], arrays: dict[str, NDArray[Any]], device: str
) -> RequestVectors:
    mean, scale = arrays["encoder.mean"], arrays["encoder.scale"]
    require(mean, np.float32, (len(mean),))
    require(scale, np.float32, (len(mean),), 0)
    return RequestVectors(Pretrained(EncoderRecord(**header["encoder"]), mean, scale, device))


def _restore(
    header: dict[str, Any],
    arrays: dict[str, NDArray[Any]],
    number: int,
    encoder: RequestVectors | None,
    device: str,
) -> NeuralParser:
    settings = Settings(**header["settings"])
    if settings.name_words > MAX_TOKENS:
        raise ValueError("a size that no array bounds is out of range")
    stored, shown = header["parsers"][number], header["notation"]
    vocabulary = Vocabulary(stored["words"], stored["symbols"])
    sets = {name: frozenset(shown[name]) for name in ("symbols", "plain_starts")}
    notation = Notation(**shown | sets | {"facts": frozenset(map(tuple, shown["facts"]))})
    reads_feedback = number == 1 and header["system"] == "full"
    # Sizes are checked against the arrays before any memory is spent on them.
    with torch.device("meta"):
        numbering = Numbering(vocabulary, settings, reads_feedback)
        expected = build_network(numbering, encoder).state_dict()
    weights = {name: arrays[f"{number}/{name}"] for name in expected}
    if (
        any(w.shape != expected[n].shape or not np.isfinite(w).all() for n, w in weights.items())
        or END not in vocabulary.symbols
        or settings.max_form_tokens > MAX_TOKENS
        or settings.beam_width > _MAX_BEAM_WIDTH
    ):
        raise ValueError("header and arrays disagree")
    parser = NeuralParser(
        vocabulary, settings, notation, encoder, reads_feedback=reads_feedback, device=device
    )
    parser.network.load_state_dict({name: torch.from_numpy(w) for name, w in weights.items()})
    return parser


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        reason = str(error).splitlines()[0].split(". ")[0]
        raise CcgctxError(f"cannot use device {device!r}: {reason}") from error


def exact_matches(examples: Sequence[Example], parses: Sequence[str]) -> list[bool]:
    """Whether each parse has the tokens of its example's gold parse."""
    return [tokenize(row.parse) == tokenize(p) for row, p in zip(examples, parses, strict=True)]


def evaluate(model: Model, examples: Sequence[Example]) -> dict[str, float]:
    """Exact match in percent: `accuracy` of the task parser, on `examples` rows.

    `mean_confidence` should be near it. `unknown` is the share of rows under the threshold, and
    `accuracy_when_known` is on the others. If some rows correct a wrong parse, there is also
    `correction_accuracy`, on `corrections` rows.
    """
    if not examples or not all(row.parse for row in examples):
        raise InputError('evaluation needs examples, each with a gold "parse"')
    parses, confidences, known = zip(*model.answer(examples), strict=True)
    right = exact_matches(examples, parses)
    scores = {"accuracy": 100 * sum(right) / len(right), "examples": len(right)}
    scores["mean_confidence"] = 100 * sum(confidences) / len(right)
    scores["unknown"] = 100 * known.count(False) / len(right)
    if any(known):
        scores["accuracy_when_known"] = 100 * sum(compress(right, known)) / sum(known)
    wrong = [
        row
        for row in examples
        if row.feedback and not row.confirmed and tokenize(row.predicted) != tokenize(row.parse)
    ]
    if wrong:
        right = exact_matches(wrong, model.revise(wrong))
        scores |= {"correction_accuracy": 100 * sum(right) / len(right), "corrections": len(right)}
    return scores


def _from_format_1(contents: Contents) -> Contents:
    header, arrays = contents
    added: dict[str, Any] = {"notation": vars(Notation()), "confidence": {}, "encoder": None}
    settings = _FIXED_IN_FORMAT_1 | header["settings"]
    settings |= {"last_proposals": settings["proposals"], "feedback_dropout": settings["dropout"]}
    return header | added | {"settings": settings}, arrays
