"""All that training yields and parsing needs."""

from __future__ import annotations

from collections import UserDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import Rows
from ccgctx.chart.counts import Counts
from ccgctx.chart.factors import TreeFactor
from ccgctx.chart.weights import Weights
from ccgctx.grammar.category import Category
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.meanings import Meanings, UnaryMeaning
from ccgctx.grammar.rules import RuleSet
from ccgctx.grammar.tables import Tables
from ccgctx.model.report import Report
from ccgctx.settings import Settings
from ccgctx.text.fusion import Fusions
from ccgctx.text.ud_tree import Hints
from ccgctx.text.vocabulary import Vocabulary
from ccgctx.words.protocol import WordModel

if TYPE_CHECKING:  # most models have neither, and start sooner without importing them
    from ccgctx.words.ud.model import UDModel
    from ccgctx.words.vectors import Pretrained


@dataclass(frozen=True)
class Model:
    settings: Settings
    tables: Tables
    vocabulary: Vocabulary
    pretrained: Pretrained | None
    words: WordModel
    weights: Weights
    merits: NDArray[np.float32]
    """Of each category, for pruning."""
    factors: Sequence[TreeFactor]
    ud: UDModel | None
    fusions: Fusions | None
    """These two are learned from UD trees, if there were any."""

    # The rest is for inspection.
    learned: Rows
    """How often each word took each supertag, summed over the pooled sweeps."""
    counts: Counts
    """Of an average pooled sweep."""
    report: Report

    def meanings(self, derivation: Derivation) -> Meanings | None:
        """What the dictionary and the rules say of the derivation's meaning, if anything."""
        if not (self.vocabulary.meanings or self._unary_meanings):
            return None
        return Meanings(self.vocabulary.dictionary.meanings_in(derivation), self._unary_meanings)

    @cached_property
    def hints(self) -> Hints:
        return _LazyHints(self.vocabulary)

    @cached_property
    def _unary_meanings(self) -> tuple[UnaryMeaning, ...]:
        return RuleSet.from_lines(line for line in self.settings.rules if "{" in line).semantics


class _LazyHints(UserDict[tuple[str, Category], str]):
    """Every analysis carries these, but only UD output reads them."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    @cached_property
    def data(self) -> dict[tuple[str, Category], str]:  # type: ignore[override]
        from ccgctx.ud.from_ccg.hints import function_words

        return function_words(self._vocabulary)

    def get(self, key: tuple[str, Category], default: Any = None) -> Any:
        return self.data.get(key, default)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.data,)
