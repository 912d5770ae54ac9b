"""One derivation of one sentence, as parsers and readers hand it to writers."""

from dataclasses import dataclass, field
from typing import Literal

from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.drawing import html
from ccgctx.grammar.drawing.text import visible

Fallback = Literal["deletion", "fragments"]


@dataclass(frozen=True, slots=True)
class Analysis:
    """One derivation of one sentence."""

    derivation: Derivation
    id: str = "1"
    """The sentence's name: its input line when parsed, its identifier when read."""
    score: float | None = None
    """Natural log of the derivation's weight under the model."""
    fallback: Fallback | None = None
    """How the parser backed off, if the grammar could not derive the sentence."""
    rank: int = 1
    """Place in the sentence's n-best list."""
    line: int | None = field(default=None, compare=False, repr=False)
    """Where a reader found it."""

    @property
    def caption(self) -> str:
        text = f"Sentence {visible(self.id)}"
        if self.rank != 1:
            text += f", rank {self.rank}"
        if self.score is not None:
            text += f", score {self.score:.2f}"
        if self.fallback:
            text += f", fallback: {self.fallback}"
        return text

    def _repr_html_(self) -> str:
        return html.STYLE + html.draw_section(self.derivation, self.caption, bool(self.fallback))
