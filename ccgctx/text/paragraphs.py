"""Where sentences end in running text, in any script."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from ccgctx.text.bracketed import CLOSING, OPENING
from ccgctx.text.inputs import Split

# Unicode names most scripts' final marks alike. Armenian's `?` and `!` stand inside a word.
_FINAL_NAMES = re.compile(
    r"(?!INVERTED|ARMENIAN [QE]).*(FULL STOP|QUESTION MARK|EXCLAMATION MARK|DANDA|INTERROBANG)"
    r"|HORIZONTAL ELLIPSIS|MYANMAR SIGN SECTION|KHMER SIGN (KHAN|BARIYOOSAN)|TIBETAN MARK SHAD"
)
_MARK = re.compile(r"[^\w\s]")
# The Greek question mark, and the bar that is often typed for a danda.
_BORROWED_MARK = re.compile(r"(?<=[\u0370-\u03ff\u1f00-\u1fff]);|(?<=[\u0900-\u09ff])\|")
# In however short a text, Mrs, Dr and St show by having no vowel.
_TITLE = re.compile(r"[A-Z][b-df-hj-np-tv-xz]{1,3}|Prof|Sra|Mme")
_WORD_BEFORE = re.compile(r"[\w.]*$")
_WORD_AFTER = re.compile(r"\s*\W{0,8}?(\w{1,40})")
_LONGEST_WORD = 40
_LEAST_SAMPLE = 20_000
"""From fewer characters, Punkt takes any short word that ends two sentences for an abbreviation."""


@cache
def is_final_mark(character: str) -> bool:
    is_mark = unicodedata.category(character) == "Po"
    return is_mark and bool(_FINAL_NAMES.match(unicodedata.name(character, "")))


class SentenceSplitter:
    """Abbreviations come from the dictionary, through `split`, and from `sample`, a stretch of the
    text, by the Punkt method of Kiss and Strunk (2006)."""

    def __init__(self, sample: str, split: Split) -> None:
        self._sample, self._split = sample, split
        self._stops_end = len(re.findall("[।॥]", sample)) < max(sample.count(". "), 1)
        starts = re.findall(r"(?:^|[.!?]\s)\s*(\w)", sample, re.MULTILINE)
        self._has_capitals = 4 * sum(map(str.isupper, starts)) >= sum(map(str.islower, starts))

    def __call__(self, paragraph: str, brackets: bool) -> Iterator[tuple[int, str]]:
        """Each sentence, and where it starts. With `brackets`, none ends inside `[[ ]]`."""
        start = counted = depth = 0
        for end in self._ends(paragraph):
            depth += paragraph.count(OPENING, counted, end) - paragraph.count(CLOSING, counted, end)
            counted = end
            if not brackets or depth <= 0 or end == len(paragraph):
                if sentence := paragraph[start:end].lstrip():
                    yield end - len(sentence), sentence.rstrip()
                start, depth = end, 0

    def _ends(self, text: str) -> Iterator[int]:
        end = quotes = 0
        for mark in _MARK.finditer(text):
            at = mark.start()
            if at >= end and (is_final_mark(mark[0]) or _BORROWED_MARK.match(text, at)):
                end = _after_closing_marks(text, at, quotes % 2 == 1)
                if self._is_end(text, at, end):
                    yield end
            quotes += mark[0] == '"'
        yield len(text)

    def _is_end(self, text: str, at: int, end: int) -> bool:
        """Whether the marks from `at` to `end` close a sentence."""
        following = _WORD_AFTER.match(text, end)
        if not following or text[end] in ",;:，、":
            return False
        if not text[at].isascii() and text[at] != "…":
            # A wide stop also serves as a decimal point, and a quotation may run on: 「…。」と
            is_decimal = text[at - 1 : at].isdigit() and text[at + 1].isdigit() and text[at] == "．"
            return not is_decimal and text[end - 1 : end + 1] not in ("」と", "」っ")
        if not text[end].isspace():
            return False
        if text[at] == "." and not self._stops_end:  # beside dandas, it marks an abbreviation
            return False
        before = _WORD_BEFORE.search(text, max(at - _LONGEST_WORD, 0), at)
        word = before[0] if before else ""
        if self._has_capitals and following[1][0].islower():
            return False
        if text[at:end] != "." or not word:
            return True
        if _TITLE.fullmatch(word) or (len(word) == 1 and word.isupper() and word != "I"):
            return False
        if word.isdigit() and len(word) == at:  # it numbers the paragraph
            return False
        if not word[-1].isdigit() and len(self._split(word + ".")) == 1:
            return False
        if len(self._sample) < _LEAST_SAMPLE:
            return True
        return bool(self._punkt.text_contains_sentbreak(f"{word}. {following[1]}"))

    @cached_property
    def _punkt(self) -> Any:
        from nltk.tokenize.punkt import PunktSentenceTokenizer

        return PunktSentenceTokenizer(self._sample)


def _after_closing_marks(text: str, at: int, in_quotes: bool) -> int:
    """Where the run of final marks at `at` ends, with the quotes and brackets that it is inside."""
    end = at + 1
    while end < len(text):
        is_spaced = text[end] == " " and end + 1 < len(text)
        character = text[end + is_spaced]
        kind = unicodedata.category(character)
        closes = kind in ("Pe", "Pf") or (character == '"' and in_quotes)
        # German closes with “ and opens with », so the side that has the space decides.
        beyond = text[end + is_spaced + 1 : end + is_spaced + 2]
        if is_spaced:
            closes = closes and not beyond.isalnum()
        else:
            closes = closes or (not beyond.strip() and (kind == "Pi" or character in "'\""))
        if not (closes or is_final_mark(character)):
            break
        in_quotes = in_quotes and character != '"'
        end += 1 + is_spaced
    return end
