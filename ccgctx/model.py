"""A trained model, and its file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import arrays_under, prefixed, read_archive, require, write_archive
from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath
from ccgctx._util.sparse import Rows
from ccgctx.chart.counts import Counts
from ccgctx.chart.weights import Weights
from ccgctx.grammar.category import parse_category
from ccgctx.grammar.tables import Tables
from ccgctx.report import Report, SweepReport
from ccgctx.settings import Settings
from ccgctx.text.vocabulary import Vocabulary
from ccgctx.words import word_model
from ccgctx.words.protocol import WordModel

KIND = "ccgctx model"
VERSION = 1


@dataclass(frozen=True)
class Model:
    settings: Settings
    tables: Tables
    vocabulary: Vocabulary
    learned: Rows
    """How often each word took each supertag, summed over the pooled sweeps."""
    words: WordModel
    counts: Counts
    """Of an average pooled sweep."""
    weights: Weights
    contexts: NDArray[np.float32] | None
    """Log context weights, if parsing uses them."""
    report: Report

    def save(self, path: StrPath) -> None:
        header = {
            "settings": self.settings.to_dict(),
            "report": vars(self.report),
            "categories": [category.text for category in self.tables.categories],
            "tag_count": self.tables.tag_count,
            "words": self.vocabulary.words,
        }
        arrays: dict[str, NDArray[Any]] = {
            "productions": self.tables.productions,
            "head_side": self.tables.head_side,
            "frequency": self.vocabulary.frequency,
            **prefixed("listed", vars(self.vocabulary.listed)),
            **prefixed("learned", vars(self.learned)),
            **prefixed("words", self.words.arrays),
            **prefixed("counts", vars(self.counts)),
            **prefixed("weights", vars(self.weights)),
            **({} if self.contexts is None else {"contexts": self.contexts}),
        }
        write_archive(path, KIND, VERSION, header, arrays)

    @classmethod
    def load(cls, path: StrPath) -> Model:
        """The kernels trust their indices, so every array is checked here first."""
        header, arrays = read_archive(path, KIND, VERSION)
        try:
            return cls._checked(header, arrays)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"a damaged {KIND} file: {error}", path) from error

    @classmethod
    def _checked(cls, header: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> Model:
        settings = Settings.from_dict(header["settings"])
        categories = [parse_category(text) for text in header["categories"]]
        tables = Tables(categories, header["tag_count"], arrays["productions"], arrays["head_side"])
        tables.check()
        size, tags, words = len(categories), tables.tag_count, header["words"]
        listed, learned = (Rows(**arrays_under(name, arrays)) for name in ("listed", "learned"))
        learned.check(len(words), tags)
        vocabulary = Vocabulary(words, arrays["frequency"], listed, categories[:tags])
        vocabulary.check()
        counts = Counts(**arrays_under("counts", arrays))
        weights = Weights(**arrays_under("weights", arrays))
        productions, context_shape = (len(tables.productions),), (2, size, tags + 1)
        require(counts.productions, np.float64, productions, 0)
        require(counts.roots, np.float64, (size,), 0)
        require(counts.contexts, np.float32, context_shape, 0)
        require(weights.productions, np.float64, productions, high=1e-6)
        require(weights.root, np.float64, (size,), high=1e-6)
        if (contexts := arrays.get("contexts")) is not None:
            require(contexts, np.float32, context_shape)
        report = header["report"]
        return cls(
            settings,
            tables,
            vocabulary,
            learned,
            word_model(settings, vocabulary, learned, arrays_under("words", arrays)),
            counts,
            weights,
            contexts,
            Report(
                int(report["gold_trees"]),
                {reason: int(count) for reason, count in report["left_out"].items()},
                [SweepReport(int(used), *map(float, rest)) for used, *rest in report["history"]],
            ),
        )
