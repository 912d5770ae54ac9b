"""The one type that carries a sentence from a reader, through the parser, to a writer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from ccgctx.grammar.category import Category
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.meanings import Meanings

Fallback = Literal["deletion", "fragments", "incomplete"]
"""`incomplete` is a true derivation whose root still seeks something to its right."""

BLANK = "_"
"""A token's place in a column that says nothing of it."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words as they were written, with whatever came with them.

    Annotation is kept a column at a time, so plain text pays for nothing but its words.
    """

    words: Sequence[str]
    supertags: Sequence[Category] | None = None
    heads: Sequence[int] | None = None
    """Counting words from 1; the root has 0."""
    id: str = ""
    """Its name in a treebank, or its line in a text. Empty if it has none."""
    _: KW_ONLY
    spans: Sequence[tuple[int, int]] = ()
    """Brackets that no constituent may cross: (start, end), from 0 and without the end."""
    corrections: Sequence[tuple[int, Category]] = ()
    """Words, counted from 0, that must have these categories."""
    derivation: Derivation | None = field(default=None, repr=False)
    meanings: Meanings | None = field(default=None, compare=False, repr=False)
    """Any co-indexation and semantics that came with the derivation."""

    text: str = field(default="", repr=False)
    """The sentence before it was split into words, if that is known."""
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    """A value for each word, under `lemma`, `pos`, `upos`, `features`, `relation`, `deps`, `misc`,
    `chunk`, `entity`, or the name that the file gave the column."""
    comments: Sequence[str] = field(default=(), repr=False)
    """CoNLL-U's comment lines, as written."""
    other_rows: Sequence[tuple[int, str]] = field(default=(), repr=False)
    """CoNLL-U's lines for multiword tokens and empty nodes, each after so many words."""

    # If a parser wrote the supertags and heads, what it said of them. See `Analysis`.
    score: float | None = field(default=None, repr=False)
    fallback: Fallback | None = field(default=None, repr=False)
    rank: int = field(default=1, repr=False)
    unlisted: tuple[int, ...] = field(default=(), repr=False)
    failed: bool = field(default=False, repr=False)
    """It gave up, and left only a mark in the sentence's place. The words may be missing."""

    path: str | None = field(default=None, compare=False, repr=False)
    line: int | None = field(default=None, compare=False, repr=False)

    def column(self, name: str) -> Sequence[str]:
        """A value for each word; `BLANK` where the sentence came without one."""
        return self.columns.get(name) or [BLANK] * len(self.words)

    @property
    def is_constrained(self) -> bool:
        return bool(self.spans or self.corrections)

    @property
    def is_dependency_tree(self) -> bool:
        """Whether its heads are a dependency treebank's, rather than those of CCG's head rule."""
        if self.heads is None or self.derivation is not None:
            return False
        if {*self.column("relation")} - {BLANK, "dep", "root"}:
            return True
        return self.supertags is None and {"relation", "upos"} <= self.columns.keys()
