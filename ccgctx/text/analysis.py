"""One derivation of one sentence, as parsers and readers hand it to writers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.drawing import html
from ccgctx.grammar.drawing.text import visible
from ccgctx.grammar.meanings import Meanings
from ccgctx.text.sentence import Fallback, Sentence
from ccgctx.text.ud_tree import Hints, UDTree

__all__ = ["Analysis", "Annotated", "Fallback", "annotated_sentence"]

UNLISTED_MARK = "*"


@dataclass(frozen=True, slots=True, init=False)
class Analysis:
    """One derivation of one sentence."""

    derivation: Derivation
    sentence: Sentence = field(compare=False, repr=False)
    """The sentence as it came in: any supertags and heads in it are the input's."""
    id: str = field(init=False)
    """The sentence's name, or `1` if it has none."""
    score: float | None
    """Natural log of the derivation's weight under the model."""
    fallback: Fallback | None
    """What the parser settled for, if it found no complete derivation."""
    rank: int
    """Place in the sentence's n-best list."""
    unlisted: tuple[int, ...]
    """The words, counted from 1, that took a category which their dictionary entry lacks."""
    meanings: Meanings | None = field(compare=False, repr=False)
    """Any co-indexation and semantics that its words and unary rules were given."""
    hints: Hints | None = field(compare=False, repr=False)
    """From the parser's dictionary, for `ud_tree`."""
    ud: UDTree | None = field(compare=False, repr=False)
    """From a parser that learned from UD trees. `ud_tree` gives one for any analysis."""

    def __init__(
        self,
        derivation: Derivation,
        sentence: Sentence | str = "",
        score: float | None = None,
        fallback: Fallback | None = None,
        rank: int = 1,
        unlisted: Iterable[int] = (),
        meanings: Meanings | None = None,
        hints: Hints | None = None,
        ud: UDTree | None = None,
    ) -> None:
        """In place of a sentence, its name will do."""
        if isinstance(sentence, str):
            sentence = Sentence(derivation.words(), id=sentence)
        assign = object.__setattr__  # the class is frozen
        assign(self, "derivation", derivation)
        assign(self, "sentence", sentence)
        assign(self, "id", sentence.id or "1")
        assign(self, "score", score)
        assign(self, "fallback", fallback)
        assign(self, "rank", rank)
        assign(self, "unlisted", tuple(unlisted))
        assign(self, "meanings", meanings)
        assign(self, "hints", hints)
        assign(self, "ud", ud)

    @classmethod
    def of(cls, read: Sentence) -> Analysis:
        """The analysis that a sentence was read with."""
        assert read.derivation is not None
        remarks = read.score, read.fallback, read.rank, read.unlisted, read.meanings
        return cls(read.derivation, read, *remarks)

    @property
    def caption(self) -> str:
        text = f"Sentence {visible(self.id)}"
        if self.rank != 1:
            text += f", rank {self.rank}"
        if self.score is not None:
            text += f", score {self.score:.2f}"
        if self.fallback:
            text += f", fallback: {self.fallback}"
        if self.unlisted:
            text += f", {UNLISTED_MARK} unlisted category"
        return text

    def marked_words(self) -> list[str]:
        """The words to draw: each with an unlisted category has a mark after it."""
        words = self.derivation.words()
        for place in set(self.unlisted):
            words[place - 1] += UNLISTED_MARK
        return words

    def marked(self) -> Derivation:
        """The derivation with those words."""
        if not self.unlisted:
            return self.derivation
        words = iter(self.marked_words())
        return self.derivation.fold(
            lambda node, below: Derivation(
                node.category, tuple(below), "" if below else next(words)
            )
        )

    def _repr_html_(self) -> str:
        return html.STYLE + html.draw_section(self.marked(), self.caption, bool(self.fallback))


Annotated = Sentence | Analysis | Derivation


def annotated_sentence(source: Annotated) -> Sentence:
    """The sentence, with the supertags and heads that its derivation gives it."""
    if isinstance(source, Sentence):
        if source.derivation is None or (source.supertags and source.heads):
            return source
        source = Analysis.of(source)
    elif isinstance(source, Derivation):
        source = Analysis(source)
    _, supertags, heads = source.derivation.columns()
    return replace(
        source.sentence,
        supertags=supertags,
        heads=heads,
        derivation=source.derivation,
        score=source.score,
        fallback=source.fallback,
        rank=source.rank,
        unlisted=source.unlisted,
        meanings=source.meanings,
    )
