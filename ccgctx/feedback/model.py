"""A trained pair of parsers: parse, revise, evaluate, save and load."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ccgctx._util.archive import Contents, read_archive, write_archive
from ccgctx._util.errors import CcgctxError, InputError
from ccgctx._util.files import StrPath
from ccgctx.feedback.data import MAX_TOKENS, Example
from ccgctx.feedback.network import Network
from ccgctx.feedback.parser import NeuralParser
from ccgctx.feedback.settings import SYSTEMS, Settings
from ccgctx.feedback.tokens import END, render, tokenize
from ccgctx.feedback.vocabulary import Vocabulary

_KIND = "feedback model"
_VERSION = 2
# Format 1 did not store these settings, which then could have no other values.
_FIXED_IN_FORMAT_1 = {
    "longest_run": 4,
    "role_size": 8,
    "name_words": 4,
    "nearness": 0.8,
    "gate_scale": 4.0,
    "word_shapes": 64,
}
_MAX_BEAM_WIDTH = 1_000


@dataclass(frozen=True)
class Model:
    system: str
    task_parser: NeuralParser
    feedback_parser: NeuralParser | None = None
    """Only the `full` system's reads feedback; `self-training` has none."""

    @property
    def parsers(self) -> list[NeuralParser]:
        return [parser for parser in (self.task_parser, self.feedback_parser) if parser]

    @property
    def settings(self) -> Settings:
        return self.task_parser.settings

    def parse(self, examples: Sequence[Example | str]) -> list[str]:
        """The task parser's logical form for each utterance."""
        rows = [Example(row) if isinstance(row, str) else row for row in examples]
        return [render(found[0].form) for found in self.task_parser.search(rows)]

    def revise(self, examples: Sequence[Example]) -> list[str]:
        """The feedback parser's best form for each example, other than its `predicted`."""
        revised = []
        parser = self.feedback_parser or self.task_parser
        for row, found in zip(examples, parser.search(examples, 2), strict=True):
            others = [scored for scored in found if scored.form != tokenize(row.predicted)]
            revised.append(render((others or found)[0].form))
        return revised

    def save(self, path: StrPath) -> None:
        header = {
            "system": self.system,
            "settings": asdict(self.settings),
            "parsers": [{"words": p.vocabulary.counts, "symbols": p.symbols} for p in self.parsers],
        }
        arrays = {
            f"{number}/{name}": weights.cpu().numpy()
            for number, parser in enumerate(self.parsers)
            for name, weights in parser.network.state_dict().items()
        }
        write_archive(path, _KIND, _VERSION, header, arrays)

    @classmethod
    def load(cls, path: StrPath, device: str = "cpu") -> "Model":
        header, arrays = read_archive(path, _KIND, _VERSION, {1: _from_format_1})
        check_device(device)
        try:
            parsers = [_restore(header, arrays, n, device) for n in range(len(header["parsers"]))]
            return cls(SYSTEMS[SYSTEMS.index(header["system"])], *parsers)
        except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"a damaged {_KIND} file", path) from error


def _restore(
    header: dict[str, Any], arrays: dict[str, NDArray[Any]], number: int, device: str
) -> NeuralParser:
    settings = Settings(**header["settings"])
    if settings.name_words > MAX_TOKENS:
        raise ValueError("a size that no array bounds is out of range")
    stored = header["parsers"][number]
    vocabulary = Vocabulary(stored["words"], stored["symbols"])
    reads_feedback = number == 1 and header["system"] == "full"
    # Sizes are checked against the arrays before any memory is spent on them.
    with torch.device("meta"):
        expected = Network(vocabulary, settings, 1 + reads_feedback).state_dict()
    weights = {name: arrays[f"{number}/{name}"] for name in expected}
    if (
        any(w.shape != expected[n].shape or not np.isfinite(w).all() for n, w in weights.items())
        or END not in vocabulary.symbols
        or settings.max_form_tokens > MAX_TOKENS
        or settings.beam_width > _MAX_BEAM_WIDTH
    ):
        raise ValueError("header and arrays disagree")
    parser = NeuralParser(vocabulary, settings, reads_feedback=reads_feedback, device=device)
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

    If some rows correct a wrong parse, also `correction_accuracy`, on `corrections` rows.
    """
    if not examples or not all(row.parse for row in examples):
        raise InputError('evaluation needs examples, each with a gold "parse"')
    right = exact_matches(examples, model.parse(examples))
    scores = {"accuracy": 100 * sum(right) / len(right), "examples": len(right)}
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
    return header | {"settings": _FIXED_IN_FORMAT_1 | header["settings"]}, arrays
