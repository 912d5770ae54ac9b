"""Partial brackets in raw text: `[[ the old man ]] sleeps`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from ccgctx._util.errors import InputError
from ccgctx.grammar.dictionary import JOINER

OPENING, CLOSING = "[[", "]]"
# In an odd run of brackets, the innermost is the sentence's own.
_MARK = re.compile(r"(\[\[|\]\](?=(?:\]\]){0,250}(?!\])))")


@dataclass(frozen=True)
class Bracketed:
    """A sentence with (start, end) token spans that none of its constituents may cross."""

    tokens: list[str]
    spans: list[tuple[int, int]]

    def __post_init__(self) -> None:
        if not all(0 <= start < end <= len(self.tokens) for start, end in self.spans):
            raise InputError("a bracket is empty, or lies outside its sentence")

    @classmethod
    def parse(cls, line: str, split: Callable[[str], list[str]] = str.split) -> "Bracketed":
        """Brackets are doubled, so that a sentence's own `[` and `]` stay words."""
        pieces = _MARK.split(line)
        # Tokenising the whole line at once gives the tokens that it would have without brackets.
        tokens = split(without_brackets(line))
        token_ends = list(accumulate(len(_letters(token)) for token in tokens))
        opened: list[int] = []
        spans = []
        letters = 0
        for text, mark in zip(pieces[::2], pieces[1::2], strict=False):
            letters += len(_letters(text))
            if mark == OPENING:
                opened.append(bisect_right(token_ends, letters))
            elif opened:
                spans.append((opened.pop(), bisect_left(token_ends, letters) + 1))
            else:
                raise InputError(f"'{CLOSING}' closes no '{OPENING}'")
        if opened:
            raise InputError(f"'{OPENING}' is never closed by '{CLOSING}'")
        return cls(tokens, spans)


def without_brackets(line: str) -> str:
    return " ".join(_MARK.split(line)[::2])


def _letters(text: str) -> str:
    """What no tokenizer adds or removes."""
    return re.sub(rf"[\s\u200b\ufeff{JOINER}]", "", text)
