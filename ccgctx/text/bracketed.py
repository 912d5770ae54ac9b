"""Corrections in raw text: `[[ the old man ]]` is a constituent, and `[[saw :: N]]` is a noun."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from ccgctx._util.errors import InputError
from ccgctx.grammar.category import CONJ, Category, parse_category, unifies
from ccgctx.grammar.dictionary import COORDINATORS, JOINER, without_spaces
from ccgctx.text.analysis import Analysis
from ccgctx.text.fusion import fused_tokens, written
from ccgctx.text.surface import surface_forms
from ccgctx.text.tokenize import UNSPACED

OPENING, CLOSING, HAS_CATEGORY = "[[", "]]", "::"
NEXT_WORD = " + "
"""Between the categories of a fused token's words."""
UNMET = "no derivation obeys everything in [[ ]]"
_STAND_IN = "\ue000"
_UNSPACED_LETTER = f"[{UNSPACED}]"
# In an odd run of brackets, the innermost is the sentence's own, or its category's.
_MARK = re.compile(r"(\[\[|\]\](?=(?:\]\]){0,250}(?!\])))")


@dataclass(frozen=True)
class Bracketed:
    """A sentence with (start, end) token spans that none of its constituents may cross, and with
    (token, category) corrections. Tokens count from 0."""

    tokens: list[str]
    spans: list[tuple[int, int]]
    corrections: Sequence[tuple[int, Category]] = ()
    glued: Collection[int] = field(default=(), compare=False)
    """The tokens that are written with no space after them."""

    def __post_init__(self) -> None:
        if not all(0 <= start < end <= len(self.tokens) for start, end in self.spans):
            raise InputError("a bracket is empty, or lies outside its sentence")
        open_ends = [len(self.tokens)]
        for start, end in sorted(self.spans, key=lambda span: (span[0], -span[1])):
            while open_ends[-1] <= start:
                open_ends.pop()
            if end > open_ends[-1]:
                raise InputError("two brackets overlap, and neither lies inside the other")
            open_ends.append(end)
        categories: dict[int, Category] = {}
        for place, category in self.corrections:
            if not (0 <= place < len(self.tokens) and isinstance(category, Category)):
                raise InputError("a correction is a token's place, from 0, and a Category")
            if categories.setdefault(place, category) is not category:
                raise InputError(f"'{self.tokens[place]}' is given two categories")

    @classmethod
    def parse(cls, line: str, split: Callable[[str], list[str]] = str.split) -> "Bracketed":
        """Brackets are doubled, so that a sentence's own `[` and `]` stay words."""
        pieces = _pieces(line)
        # Tokenising the whole line at once gives the tokens that it would have without brackets.
        # But a word with a category is taken as it is written, so the tokenizer must not see it.
        texts = [
            _STAND_IN if label and NEXT_WORD not in label and len(text.split()) == 1 else text
            for text, label, _ in pieces
        ]
        tokens = list(split(" ".join(texts)))
        token_ends = list(accumulate(len(_letters(written(token))) for token in tokens))
        opened: list[int] = []
        spans: list[tuple[int, int]] = []
        corrections: list[tuple[int, Category]] = []
        letters = 0
        for seen, (text, label, mark) in zip(texts, pieces, strict=True):
            letters += len(_letters(seen))
            if mark == OPENING:
                opened.append(bisect_right(token_ends, letters))
            elif mark and not opened:
                raise InputError(f"'{CLOSING}' closes no '{OPENING}'")
            elif mark:
                start, end = opened.pop(), bisect_left(token_ends, letters) + 1
                if end <= len(tokens):  # a fused token's words end together
                    end = bisect_right(token_ends, token_ends[end - 1])
                if seen != text:
                    tokens[end - 1] = text.strip()
                if label:
                    corrections += enumerate(_categories(label, tokens[start:end]), start)
                else:
                    spans.append((start, end))
        if opened:
            raise InputError(f"'{OPENING}' is never closed by '{CLOSING}'")
        return cls(tokens, spans, tuple(corrections))

    @classmethod
    def of(cls, analysis: Analysis) -> "Bracketed":
        """Every word with its supertag. A correction that the model could not follow stays."""
        sentence, tags = analysis.sentence, analysis.derivation.supertags()
        unmet = {at: given for at, given in sentence.corrections if not unifies(given, tags[at])}
        corrections = dict(enumerate(tags)) | unmet
        _, glued = surface_forms(sentence)
        return cls(list(sentence.words), list(sentence.spans), tuple(corrections.items()), glued)

    def __str__(self) -> str:
        """As `parse` reads it."""
        categories, edges = dict(self.corrections), {edge for span in self.spans for edge in span}
        fused = {
            start: (end, token)
            for start, end, token in fused_tokens(self.tokens)
            if edges.isdisjoint(range(start + 1, end))
            and len({place in categories for place in range(start, end)}) == 1
        }
        opens = Counter(start for start, _ in self.spans)
        closes = Counter(end for _, end in self.spans)
        line, start = "", 0
        while start < len(self.tokens):
            end, token = fused.get(start, (start + 1, self.tokens[start]))
            token = without_spaces(token).replace(OPENING, "-LSB-" * 2)
            token = token.replace(CLOSING, "-RSB-" * 2)
            if start in categories:
                label = NEXT_WORD.join(str(categories[place]) for place in range(start, end))
                token = f"{OPENING}{token} {HAS_CATEGORY} {label}{CLOSING}"
            before = "" if start - 1 in self.glued else " "
            after = "" if end - 1 in self.glued else " "
            line += (OPENING + before) * opens[start] + token + (after + CLOSING) * closes[end]
            line, start = line + after, end
        return line.rstrip(" ")


def has_brackets(line: str) -> bool:
    return CLOSING in line.partition(OPENING)[2]


def without_brackets(line: str) -> str:
    """The sentence as it was written: `[[saw :: N]].` has no space before its full stop."""
    text = ""
    for piece, _, _ in _pieces(line):
        joint = text[-1:] + piece[:1]
        is_letters = len(joint) == 2 and joint.isalnum()
        divides_words = is_letters and not re.search(_UNSPACED_LETTER, joint)
        text += " " * divides_words + piece
    return text


def _pieces(line: str) -> list[tuple[str, str, str]]:
    """Each stretch of text, any category at its end, and the mark that follows."""
    parts = [*_MARK.split(line), ""]
    pieces: list[tuple[str, str, str]] = []
    for text, mark in zip(parts[::2], parts[1::2], strict=True):
        words, sign, label = text.rpartition(HAS_CATEGORY)
        # At either end of a bracket, the sign is a word.
        follows_word = words.strip() or (pieces and pieces[-1][2] == CLOSING)
        if mark == CLOSING and sign and follows_word and label.strip():
            pieces.append((words.rstrip(), label.strip(), mark))
        else:
            pieces.append((text, "", mark))
    return pieces


def _categories(label: str, tokens: Sequence[str]) -> list[Category]:
    parts = label.split(NEXT_WORD)
    if len(parts) > 1 and len(parts) != len(tokens):
        raise InputError(
            f"there are {len(parts)} categories, but '{' '.join(tokens)[:80]}' is not that many "
            "words; only a model trained on UD trees splits fused words"
        )
    if len(parts) != len(tokens):
        raise InputError(
            f"a category goes on one word, but '{' '.join(tokens)[:80]}' is {len(tokens)}; "
            "bracket a phrase without a category"
        )
    return [CONJ if each in COORDINATORS else each for each in map(parse_category, parts)]


def _letters(text: str) -> str:
    """What no tokenizer adds or removes."""
    return re.sub(rf"[\s\u200b\ufeff{JOINER}]", "", text)
