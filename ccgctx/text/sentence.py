"""An annotated sentence without its tree: all that dictionaries and scoring need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ccgctx.grammar.category import Category
from ccgctx.grammar.derivation import Derivation
from ccgctx.text.analysis import Analysis, Fallback


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words, with supertags and heads where the source has them."""

    words: Sequence[str]
    supertags: Sequence[Category] | None = None
    heads: Sequence[int] | None = None
    """Counting words from 1; the root has 0."""
    id: str = "1"
    fallback: Fallback | None = None
    rank: int = 1
    path: str | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)
    root: Category | None = None

    @classmethod
    def of(cls, source: Annotated, path: str | None = None) -> Sentence:
        """Flatten a derivation, finding its heads by the head rule."""
        if isinstance(source, Sentence):
            return source
        if isinstance(source, Derivation):
            source = Analysis(source)
        words, supertags, heads = source.derivation.columns()
        place = source.id, source.fallback, source.rank, path, source.line
        return cls(words, supertags, heads, *place, source.derivation.category)


Annotated = Sentence | Analysis | Derivation
